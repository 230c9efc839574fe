//! `kemkit._native`, which the Python package re-exports.
//!
//! The doc comments of exported items are their Python docstrings. Their types are in
//! `python/kemkit/_native.pyi`.

#![forbid(unsafe_code)]

mod age;
mod algorithm;
mod arguments;
mod batch;
mod encapsulation;
mod error;
mod gil;
mod group;
mod hpke;
mod keyfile;
mod load;
mod memory;
mod mkem;
mod private_key;
mod public_key;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        age::{
            AgeDecryptor, AgeEncryptor, decode_identity, decode_recipient, encode_identity,
            encode_recipient,
        },
        algorithm::{AlgorithmInfo, algorithms, backend},
        encapsulation::Encapsulation,
        group::Process,
        group::candidate::CandidateState,
        group::member::GroupState,
        group::public::{
            ServiceState, cut, inspect_commit, inspect_message, inspect_package, inspect_welcome,
        },
        hpke::context::{Receiver, Sender},
        hpke::{open, seal},
        load::{load_private_key, load_public_key},
        mkem::{decapsulate, encapsulate, extract},
        private_key::PrivateKey,
        public_key::PublicKey,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
