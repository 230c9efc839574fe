//! An encapsulation or a decapsulation, between its `_init` call and the freeing of its context.

use std::sync::Arc;

use kemkit::OsRandom;
use kemkit_keyshare::{Exchange, Secret};
use zeroize::Zeroizing;

use crate::error::{Error, Result};
use crate::key::Key;
use crate::material::{Material, fixed};
use crate::value::name;

#[derive(Default)]
pub struct Operation {
    key: Option<Arc<Material>>,
    coins: Option<Zeroizing<Vec<u8>>>,
}

impl Operation {
    pub fn with_public(key: &Key) -> Result<Self> {
        Ok(Self { key: Some(key.material()?.clone()), coins: None })
    }

    pub fn with_private(key: &Key) -> Result<Self> {
        if key.material()?.has_private() {
            Self::with_public(key)
        } else {
            Err(Error::NoPrivateKey)
        }
    }

    fn key(&self) -> Result<&Material> {
        self.key.as_deref().ok_or(Error::NoPublicKey)
    }

    /// The sizes of the ciphertext and of the secret follow from this.
    pub fn exchange(&self) -> Result<Exchange> {
        Ok(self.key()?.scheme.exchange)
    }

    /// The coins serve the next encapsulation only, so that a context that is used again does not repeat
    /// a secret.
    pub fn set_coins(&mut self, coins: &[u8]) -> Result {
        self.coins = None;
        let expected = self.key()?.scheme.coins_len().ok_or(Error::Unsupported(name::IKME))?;
        if coins.len() != expected {
            return Err(kemkit::Error::CoinsLength { expected, actual: coins.len() }.into());
        }
        self.coins = Some(coins.to_vec().into());
        Ok(())
    }

    pub fn encapsulate(&mut self) -> Result<(Vec<u8>, Secret)> {
        match self.coins.take() {
            Some(coins) => self.key()?.encapsulate(&mut fixed(&coins)),
            None => self.key()?.encapsulate(&mut OsRandom),
        }
    }

    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<Secret> {
        self.key()?.decapsulate(ciphertext)
    }
}
