//! TLS 1.3's cipher suites.

use std::cmp::Reverse;

/// An AEAD for the records, and a hash for the transcript and the key schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CipherSuite {
    /// TLS_AES_128_GCM_SHA256.
    Aes128GcmSha256,
    /// TLS_AES_256_GCM_SHA384.
    Aes256GcmSha384,
    /// TLS_CHACHA20_POLY1305_SHA256.
    ChaCha20Poly1305Sha256,
}

impl CipherSuite {
    pub(crate) const ALL: [Self; 3] =
        [Self::Aes128GcmSha256, Self::Aes256GcmSha384, Self::ChaCha20Poly1305Sha256];

    /// Its name in IANA's registry, such as `TLS_AES_128_GCM_SHA256`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Aes128GcmSha256 => "TLS_AES_128_GCM_SHA256",
            Self::Aes256GcmSha384 => "TLS_AES_256_GCM_SHA384",
            Self::ChaCha20Poly1305Sha256 => "TLS_CHACHA20_POLY1305_SHA256",
        }
    }

    /// NIST's category 5 is the strength of a 256-bit key, which AES-128 would throw away.
    pub(crate) fn put_longest_keys_first(suites: &mut [Self]) {
        suites.sort_by_key(|suite| Reverse(suite.key_len()));
    }

    pub(crate) fn code(self) -> u16 {
        match self {
            Self::Aes128GcmSha256 => 0x1301,
            Self::Aes256GcmSha384 => 0x1302,
            Self::ChaCha20Poly1305Sha256 => 0x1303,
        }
    }

    pub(crate) fn find(suites: &[Self], code: u16) -> Option<Self> {
        suites.iter().copied().find(|&suite| suite.code() == code)
    }

    pub(crate) fn key_len(self) -> usize {
        if self == Self::Aes128GcmSha256 { 16 } else { 32 }
    }

    pub(crate) fn hash_len(self) -> usize {
        if self == Self::Aes256GcmSha384 { 48 } else { 32 }
    }
}
