//! The pairs of a KDF and an AEAD.

use super::aead::Aead;
use super::kdf::Kdf;

macro_rules! suites {
    ($($suite:ident = $kdf:ident + $aead:ident;)+) => {
        /// The KDF and the AEAD. A sealed message does not name them, so both ends must agree.
        ///
        /// `Sha256`, `Sha384` and `Sha512` stand for HKDF over that hash. An `ExportOnly` suite has no
        /// AEAD, so its contexts only export secrets.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Suite {
            $(
                #[doc = concat!("The KDF `", stringify!($kdf), "` with `", stringify!($aead), "`.")]
                $suite,
            )+
        }

        /// One row for each variant, in the order of the variants.
        const SUITES: &[(Suite, Kdf, Aead)] = &[$((Suite::$suite, Kdf::$kdf, Aead::$aead)),+];
    };
}

// A cast shows the order of the variants, so a new one goes last.
suites! {
    Sha256Aes128Gcm = Sha256 + Aes128Gcm;
    Sha256Aes256Gcm = Sha256 + Aes256Gcm;
    Sha256ChaCha20Poly1305 = Sha256 + ChaCha20Poly1305;
    Sha384Aes256Gcm = Sha384 + Aes256Gcm;
    Sha256ExportOnly = Sha256 + ExportOnly;
    Sha384Aes128Gcm = Sha384 + Aes128Gcm;
    Sha384ChaCha20Poly1305 = Sha384 + ChaCha20Poly1305;
    Sha384ExportOnly = Sha384 + ExportOnly;
    Sha512Aes128Gcm = Sha512 + Aes128Gcm;
    Sha512Aes256Gcm = Sha512 + Aes256Gcm;
    Sha512ChaCha20Poly1305 = Sha512 + ChaCha20Poly1305;
    Sha512ExportOnly = Sha512 + ExportOnly;
    Shake128Aes128Gcm = Shake128 + Aes128Gcm;
    Shake128Aes256Gcm = Shake128 + Aes256Gcm;
    Shake128ChaCha20Poly1305 = Shake128 + ChaCha20Poly1305;
    Shake128ExportOnly = Shake128 + ExportOnly;
    Shake256Aes128Gcm = Shake256 + Aes128Gcm;
    Shake256Aes256Gcm = Shake256 + Aes256Gcm;
    Shake256ChaCha20Poly1305 = Shake256 + ChaCha20Poly1305;
    Shake256ExportOnly = Shake256 + ExportOnly;
    TurboShake128Aes128Gcm = TurboShake128 + Aes128Gcm;
    TurboShake128Aes256Gcm = TurboShake128 + Aes256Gcm;
    TurboShake128ChaCha20Poly1305 = TurboShake128 + ChaCha20Poly1305;
    TurboShake128ExportOnly = TurboShake128 + ExportOnly;
    TurboShake256Aes128Gcm = TurboShake256 + Aes128Gcm;
    TurboShake256Aes256Gcm = TurboShake256 + Aes256Gcm;
    TurboShake256ChaCha20Poly1305 = TurboShake256 + ChaCha20Poly1305;
    TurboShake256ExportOnly = TurboShake256 + ExportOnly;
}

impl Suite {
    /// The suite with these identifiers from IANA's HPKE registries, if there is one here.
    pub fn from_ids(kdf_id: u16, aead_id: u16) -> Option<Self> {
        SUITES.iter().map(|&(suite, ..)| suite).find(|suite| suite.ids() == (kdf_id, aead_id))
    }

    /// The identifiers of its KDF and its AEAD.
    pub fn ids(self) -> (u16, u16) {
        (self.kdf() as u16, self.aead() as u16)
    }

    pub(super) fn kdf(self) -> Kdf {
        SUITES[self as usize].1
    }

    pub(super) fn aead(self) -> Aead {
        SUITES[self as usize].2
    }
}
