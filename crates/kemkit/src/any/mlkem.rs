//! ML-KEM's rows of the table.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::Status;
use super::schemes::{
    Encapsulation, Ephemeral, LongTerm, Prepared, Public, Reusable, Scheme, ephemeral_use,
    public_keys,
};
use crate::mlkem::{self, MlKem512, MlKem768, MlKem1024, Params};
use crate::{Error, RandomSource, SharedSecret};

pub(super) static SCHEMES: &[Scheme] = &[
    row::<MlKem512>("ML-KEM-512", 0x01),
    row::<MlKem768>("ML-KEM-768", 0x02),
    row::<MlKem1024>("ML-KEM-1024", 0x03),
];

const fn row<P: Params>(name: &'static str, code: u8) -> Scheme {
    Scheme {
        name,
        code,
        status: Status::Standard,
        public_len: size_of::<P::KeyBytes>(),
        ciphertext_len: size_of::<P::Ciphertext>(),
        secret_len: 32,
        parse: |bytes| Ok(Arc::new(mlkem::EncapsulationKey::<P>::from_bytes(bytes)?)),
        generate: |rng| Ok(Box::new(mlkem::DecapsulationKey::<P>::generate_with_rng(rng)?)),
        long_term: Some(LongTerm {
            seed_len: 64,
            matrix_seed_len: 0,
            expanded_len: Some(size_of::<P::ExpandedKey>()),
            from_seed: |seed| Ok(Arc::new(mlkem::DecapsulationKey::<P>::from_seed(seed)?)),
            from_expanded: |bytes| {
                Ok(Arc::new(mlkem::DecapsulationKey::<P>::from_expanded(bytes)?))
            },
            from_pair: None,
        }),
    }
}

public_keys!(mlkem, P: Params);
ephemeral_use!(mlkem, P: Params);

impl<P: Params> Reusable for mlkem::DecapsulationKey<P> {
    fn seed(&self) -> Option<&[u8]> {
        self.seed()
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        Some(Zeroizing::new((*self.to_expanded()).as_ref().to_vec()))
    }
}
