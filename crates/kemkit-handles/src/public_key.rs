//! A public key that prepares itself.

use std::sync::atomic::{AtomicU32, Ordering};

use kemkit::any::EncapsulationKey;
use once_cell::race::OnceBox;

/// A public key that is prepared once its uses have shown that this pays. Most keys are used once.
pub struct PublicKey {
    plain: EncapsulationKey,
    uses: AtomicU32,
    /// It has no lock, which a `fork` could leave held for ever.
    prepared: OnceBox<EncapsulationKey>,
}

impl From<EncapsulationKey> for PublicKey {
    fn from(plain: EncapsulationKey) -> Self {
        Self { plain, uses: AtomicU32::new(0), prepared: OnceBox::new() }
    }
}

impl PublicKey {
    /// The key, for anything but encapsulation.
    pub fn plain(&self) -> &EncapsulationKey {
        &self.plain
    }

    /// The key to encapsulate to, without preparing it or counting a use.
    pub fn as_it_is(&self) -> &EncapsulationKey {
        self.prepared.get().unwrap_or(&self.plain)
    }

    /// The key to encapsulate to. Each call counts as a use.
    pub fn for_encapsulation(&self) -> &EncapsulationKey {
        match self.prepared.get() {
            Some(prepared) => prepared,
            None if self.uses.fetch_add(1, Ordering::Relaxed)
                >= self.plain.algorithm().plain_uses() =>
            {
                self.prepared.get_or_init(|| Box::new(self.plain.prepare()))
            }
            None => &self.plain,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use kemkit::any::DecapsulationKey;
    use kemkit_kernels::Backend;

    use super::*;

    #[test]
    fn a_key_is_prepared_when_that_pays() {
        let x_wing = if Backend::current().has_x25519_lanes() { 3 } else { 1 };
        for (algorithm, plain_uses) in [("ML-KEM-512", 1), ("X-Wing", x_wing)] {
            let private = DecapsulationKey::generate(algorithm.parse().unwrap()).unwrap();
            let key = PublicKey::from(private.encapsulation_key());
            for _ in 0..plain_uses {
                assert!(ptr::eq(key.for_encapsulation(), &key.plain));
            }
            assert!(key.prepared.get().is_none());
            for _ in 0..2 {
                assert!(ptr::eq(key.for_encapsulation(), key.prepared.get().unwrap()));
            }
        }
    }
}
