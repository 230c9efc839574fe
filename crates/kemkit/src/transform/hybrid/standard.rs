//! The hybrids of draft-irtf-cfrg-concrete-hybrid-kems, which draft-ietf-hpke-pq uses.

#![cfg(feature = "xwing")]

use super::combiner::{Combiner, Scheme};
use crate::mlkem::{self, MlKem};

/// X-Wing, which those drafts call MLKEM768-X25519.
pub(crate) enum XWing {}

impl Scheme for XWing {
    type Kem = MlKem<mlkem::MlKem768>;
    type Group = super::X25519;
    const LABEL: &[u8] = br"\.//^\";
    const COMBINER: Combiner<Self::Kem> = Combiner::FAST;
}

#[cfg(feature = "nist_curves")]
pub(crate) enum MlKem768P256 {}

#[cfg(feature = "nist_curves")]
impl Scheme for MlKem768P256 {
    type Kem = MlKem<mlkem::MlKem768>;
    type Group = super::P256;
    const LABEL: &[u8] = b"MLKEM768-P256";
    const COMBINER: Combiner<Self::Kem> = Combiner::FAST;
}

#[cfg(feature = "nist_curves")]
pub(crate) enum MlKem1024P384 {}

#[cfg(feature = "nist_curves")]
impl Scheme for MlKem1024P384 {
    type Kem = MlKem<mlkem::MlKem1024>;
    type Group = super::P384;
    const LABEL: &[u8] = b"MLKEM1024-P384";
    const COMBINER: Combiner<Self::Kem> = Combiner::FAST;
}
