//! FrodoKEM's rows of the table.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::Status;
use super::schemes::{
    Encapsulation, Ephemeral, LongTerm, Prepared, Public, Reusable, Scheme, ephemeral_use,
    public_keys,
};
use crate::frodo::{self, DecapsulationKey, EncapsulationKey, Params};
use crate::{Error, RandomSource, SharedSecret};

pub(super) static SCHEMES: &[Scheme] = &[
    row::<frodo::Frodo640Aes>("FrodoKEM-640-AES", 0x20),
    row::<frodo::Frodo640Shake>("FrodoKEM-640-SHAKE", 0x21),
    row::<frodo::Frodo976Aes>("FrodoKEM-976-AES", 0x22),
    row::<frodo::Frodo976Shake>("FrodoKEM-976-SHAKE", 0x23),
    row::<frodo::Frodo1344Aes>("FrodoKEM-1344-AES", 0x24),
    row::<frodo::Frodo1344Shake>("FrodoKEM-1344-SHAKE", 0x25),
];

const fn row<P: Params>(name: &'static str, code: u8) -> Scheme {
    Scheme {
        name,
        code,
        status: Status::Specification,
        public_len: P::SET.public_len(),
        ciphertext_len: P::SET.ciphertext_len(),
        secret_len: P::SET.secret_len(),
        parse: |bytes| Ok(Arc::new(EncapsulationKey::<P>::from_bytes(bytes)?)),
        generate: |rng| Ok(Box::new(DecapsulationKey::<P>::generate_with_rng(rng)?)),
        long_term: Some(LongTerm {
            seed_len: P::SET.seed_len(),
            matrix_seed_len: 0,
            expanded_len: Some(P::SET.expanded_len()),
            from_seed: |seed| Ok(Arc::new(DecapsulationKey::<P>::from_seed(seed)?)),
            from_expanded: |bytes| Ok(Arc::new(DecapsulationKey::<P>::from_expanded(bytes)?)),
            from_pair: None,
        }),
    }
}

public_keys!(frodo, P: Params);
ephemeral_use!(frodo, P: Params);

impl<P: Params> Reusable for DecapsulationKey<P> {
    fn seed(&self) -> Option<&[u8]> {
        self.seed()
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        Some(self.to_expanded())
    }
}
