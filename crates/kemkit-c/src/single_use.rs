//! What Rust's ownership does for an ML-KEM-EtM key, done at run time.

use std::process;
use std::sync::{Mutex, PoisonError};

use kemkit::any::{EncapsulationKey, EphemeralKey};

use crate::status::*;

pub struct SingleUseKey {
    unspent: Mutex<Option<EphemeralKey>>,
    /// A fork copies the key, and each copy could decapsulate once.
    owner_pid: u32,
    /// Kept apart, so that it outlives the decapsulation.
    pub public: EncapsulationKey,
}

impl SingleUseKey {
    pub fn new(key: EphemeralKey) -> Self {
        let public = key.encapsulation_key();
        Self { unspent: Mutex::new(Some(key)), owner_pid: process::id(), public }
    }

    /// Gives the key to one caller only.
    pub fn spend(&self) -> Result<EphemeralKey, Status> {
        // This comes first, because a child may inherit the lock held.
        if process::id() != self.owner_pid {
            return Err(KEMKIT_ERROR_FORKED);
        }
        self.unspent.lock().unwrap_or_else(PoisonError::into_inner).take().ok_or(KEMKIT_ERROR_SPENT)
    }
}
