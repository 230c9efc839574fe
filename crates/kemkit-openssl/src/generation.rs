//! Key generation, between `EVP_PKEY_keygen_init` and the freeing of its context.

use crate::error::Result;
use crate::key::Key;
use crate::material::Material;
use crate::scheme::Scheme;
use crate::value::Selection;

pub struct Generation {
    scheme: &'static Scheme,
    selection: Selection,
    /// The key of a seed that the caller gave.
    seeded: Option<Material>,
}

impl Generation {
    pub fn new(scheme: &'static Scheme, selection: Selection) -> Self {
        Self { scheme, selection, seeded: None }
    }

    /// The seed serves the next key only, so that a context that is used again does not repeat a key.
    pub fn set_seed(&mut self, seed: &[u8]) -> Result {
        self.seeded = None;
        self.seeded = Some(Material::from_seed(self.scheme, seed)?);
        Ok(())
    }

    pub fn generate(&mut self) -> Result<Key> {
        // A TLS server generates "parameters", and then sets the client's share in them.
        if !self.selection.has_key() {
            return Ok(Key::empty(self.scheme));
        }
        self.seeded.take().map_or_else(|| Material::generate(self.scheme), Ok).map(Key::from)
    }
}
