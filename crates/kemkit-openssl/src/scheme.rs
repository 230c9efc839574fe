//! The algorithms that the provider offers. Each is a type of key, a KEM, and usually a TLS group.

use std::ffi::CStr;

use kemkit_keyshare::Exchange;
use kemkit_keyshare::groups::{self, Group};

pub struct Scheme {
    /// Its names, between colons. Where OpenSSL has the algorithm, they are OpenSSL's, so that keys move
    /// between the two providers. A TLS group's name is among them.
    pub names: &'static CStr,
    pub exchange: Exchange,
    pub group: Option<Group>,
    pub family: Family,
    /// The number in the name of its ML-KEM parameter set, which OpenSSL reports as a key's size.
    pub bits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// The private key is the expanded one, and the seed is a parameter of its own.
    MlKem,
    /// The private key is the seed.
    XWing,
    /// The private key is ML-KEM's expanded one, and then X25519's scalar. There is no seed.
    TlsHybrid,
    /// The private key never leaves the provider.
    SingleUse,
}

const fn group(group: Group, family: Family, bits: u32, names: &'static CStr) -> Scheme {
    Scheme { names, exchange: group.exchange, group: Some(group), family, bits }
}

#[rustfmt::skip]
pub static SCHEMES: [Scheme; 7] = [
    group(groups::X25519MLKEM768, Family::TlsHybrid, 768, c"X25519MLKEM768"),
    group(groups::MLKEM512, Family::MlKem, 512, c"ML-KEM-512:MLKEM512:id-alg-ml-kem-512:2.16.840.1.101.3.4.4.1"),
    group(groups::MLKEM768, Family::MlKem, 768, c"ML-KEM-768:MLKEM768:id-alg-ml-kem-768:2.16.840.1.101.3.4.4.2"),
    group(groups::MLKEM1024, Family::MlKem, 1024, c"ML-KEM-1024:MLKEM1024:id-alg-ml-kem-1024:2.16.840.1.101.3.4.4.3"),
    group(groups::MLKEM_ETM768, Family::SingleUse, 768, c"MLKEM_ETM768:ML-KEM-EtM-768-Poly1305"),
    group(groups::X25519MLKEM_ETM768, Family::SingleUse, 768, c"X25519MLKEM_ETM768"),
    Scheme {
        names: c"X-Wing:MLKEM768-X25519:1.3.6.1.4.1.62253.25722",
        exchange: Exchange::alone("X-Wing"), group: None, family: Family::XWing, bits: 768,
    },
];

impl Scheme {
    /// 128, 192 or 256.
    pub fn security_bits(&self) -> u32 {
        self.bits / 4
    }

    /// NIST's category: 1, 3 or 5.
    pub fn security_category(&self) -> u32 {
        self.bits / 128 - 3
    }

    /// The size of the coins that a caller may choose for an encapsulation.
    pub fn coins_len(&self) -> Option<usize> {
        match self.family {
            Family::MlKem => Some(32),
            Family::XWing => Some(64),
            Family::TlsHybrid | Family::SingleUse => None,
        }
    }
}
