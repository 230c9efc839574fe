//! ML-KEM-EtM's rows of the table.

use alloc::boxed::Box;
use alloc::sync::Arc;

use super::Status;
use super::schemes::{Encapsulation, Ephemeral, Prepared, Public, Scheme, public_keys};
use crate::etm::{self, Cmac, Gmac, Kmac256, Mac, Poly1305};
use crate::mlkem::{MlKem512, MlKem768, MlKem1024, Params};
use crate::{Error, RandomSource, SharedSecret};

pub(super) static SCHEMES: &[Scheme] = &[
    row::<MlKem512, Poly1305>("ML-KEM-EtM-512-Poly1305", 0x10),
    row::<MlKem512, Gmac>("ML-KEM-EtM-512-GMAC", 0x11),
    row::<MlKem512, Cmac>("ML-KEM-EtM-512-CMAC", 0x12),
    row::<MlKem512, Kmac256>("ML-KEM-EtM-512-KMAC256", 0x13),
    row::<MlKem768, Poly1305>("ML-KEM-EtM-768-Poly1305", 0x14),
    row::<MlKem768, Gmac>("ML-KEM-EtM-768-GMAC", 0x15),
    row::<MlKem768, Cmac>("ML-KEM-EtM-768-CMAC", 0x16),
    row::<MlKem768, Kmac256>("ML-KEM-EtM-768-KMAC256", 0x17),
    row::<MlKem1024, Poly1305>("ML-KEM-EtM-1024-Poly1305", 0x18),
    row::<MlKem1024, Gmac>("ML-KEM-EtM-1024-GMAC", 0x19),
    row::<MlKem1024, Cmac>("ML-KEM-EtM-1024-CMAC", 0x1a),
    row::<MlKem1024, Kmac256>("ML-KEM-EtM-1024-KMAC256", 0x1b),
];

const fn row<P: Params, M: Mac>(name: &'static str, code: u8) -> Scheme {
    Scheme {
        name,
        code,
        status: Status::Research,
        public_len: size_of::<P::KeyBytes>(),
        ciphertext_len: size_of::<P::EtmCiphertext>(),
        secret_len: 32,
        parse: |bytes| Ok(Arc::new(etm::EncapsulationKey::<P, M>::from_bytes(bytes)?)),
        generate: |rng| Ok(Box::new(etm::DecapsulationKey::<P, M>::generate_with_rng(rng)?)),
        long_term: None,
    }
}

public_keys!(etm, P: Params, M: Mac);

impl<P: Params, M: Mac> Ephemeral for etm::DecapsulationKey<P, M> {
    fn public(&self) -> Arc<dyn Public> {
        Arc::new(self.encapsulation_key().clone())
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.explicit(ciphertext)
    }

    fn decapsulate_implicit(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.implicit(ciphertext)
    }
}
