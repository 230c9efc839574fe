//! At run time, what the compiler enforces for an `EphemeralKey` in Rust.

use std::process;
use std::sync::{Mutex, PoisonError};

use kemkit::any::EphemeralKey;
use pyo3::PyResult;

use crate::error::SingleUseError;

/// A key that can be taken once, and only by the process that made it.
pub struct SingleUseKey {
    key: Mutex<Option<EphemeralKey>>,
    process_id: u32,
}

impl SingleUseKey {
    pub fn new(key: EphemeralKey) -> Self {
        Self { key: Mutex::new(Some(key)), process_id: process::id() }
    }

    pub fn take(&self) -> PyResult<EphemeralKey> {
        if process::id() != self.process_id {
            return Err(SingleUseError::new_err(
                "this ML-KEM-EtM key was made before a fork, and each child that used it would \
                 be a reuse; generate the key in the process that decapsulates",
            ));
        }
        let key = self.key.lock().unwrap_or_else(PoisonError::into_inner).take();
        key.ok_or_else(|| {
            SingleUseError::new_err(
                "this ML-KEM-EtM key was already used: chosen ciphertexts recover a key that is \
                 reused, so generate one for each exchange",
            )
        })
    }
}
