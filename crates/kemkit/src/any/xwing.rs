//! X-Wing's row of the table.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::Status;
use super::schemes::{
    Encapsulation, Ephemeral, LongTerm, Prepared, Public, Reusable, Scheme, ephemeral_use,
    public_keys,
};
use crate::{Error, RandomSource, SharedSecret, xwing};

pub(super) static SCHEMES: &[Scheme] = &[Scheme {
    name: "X-Wing",
    code: 0x08,
    status: Status::Draft,
    public_len: xwing::PUBLIC_LEN,
    ciphertext_len: xwing::CIPHERTEXT_LEN,
    secret_len: 32,
    parse: |bytes| Ok(Arc::new(xwing::EncapsulationKey::from_bytes(bytes)?)),
    generate: |rng| Ok(Box::new(xwing::DecapsulationKey::generate_with_rng(rng)?)),
    long_term: Some(LongTerm {
        seed_len: xwing::SEED_LEN,
        matrix_seed_len: 0,
        expanded_len: None,
        from_seed: |seed| Ok(Arc::new(xwing::DecapsulationKey::from_seed(seed)?)),
        from_expanded: |_| Err(Error::NoExpandedForm),
        from_pair: None,
    }),
}];

public_keys!(xwing);
ephemeral_use!(xwing);

impl Reusable for xwing::DecapsulationKey {
    fn seed(&self) -> Option<&[u8]> {
        self.seed()
    }

    fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        None
    }
}
