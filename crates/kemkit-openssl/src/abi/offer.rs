//! Which functions the provider offers for each operation and each algorithm.

use std::ffi::c_int;

use super::tables::{Algorithms, Dispatch};
use super::{decoder, encoder, kem, keymgmt};
use crate::description::PROPERTIES;
use crate::file::Encoding;
use crate::scheme::{Family, SCHEMES};

/// The tables that depend on the scheme: its key manager, and its private and public decoders.
const fn of<const I: usize>() -> [&'static [Dispatch]; 3] {
    [keymgmt::functions::<I>(), decoder::functions::<I, true>(), decoder::functions::<I, false>()]
}

const FUNCTIONS: [[&[Dispatch]; 3]; SCHEMES.len()] =
    [of::<0>(), of::<1>(), of::<2>(), of::<3>(), of::<4>(), of::<5>(), of::<6>()];

/// The algorithms for each `OSSL_OP_*`. Where OpenSSL has ML-KEM, its own code keeps reading and writing
/// those keys, with all of its options.
pub fn operations(has_own_ml_kem: bool) -> Vec<(c_int, Algorithms)> {
    let [mut keys, mut kems, mut encoders, mut decoders] = [(); 4].map(|()| Algorithms::new());
    for (scheme, [keymgmt, private, public]) in SCHEMES.iter().zip(FUNCTIONS) {
        keys.add(scheme.names, PROPERTIES, keymgmt);
        kems.add(scheme.names, PROPERTIES, kem::FUNCTIONS);
        if scheme.family == Family::XWing || (scheme.family == Family::MlKem && !has_own_ml_kem) {
            for (encoding, functions) in Encoding::ALL.into_iter().zip(encoder::FUNCTIONS) {
                let properties = format!("{PROPERTIES},{}", encoding.as_output());
                encoders.add(scheme.names, &properties, functions);
            }
            for (structure, functions) in
                [("PrivateKeyInfo", private), ("SubjectPublicKeyInfo", public)]
            {
                let properties = format!("{PROPERTIES},input=der,structure={structure}");
                decoders.add(scheme.names, &properties, functions);
            }
        }
    }
    vec![(10, keys), (14, kems), (20, encoders), (21, decoders)]
}
