//! A public key that prepares itself.

use std::sync::atomic::{AtomicBool, Ordering};

use kemkit::any::EncapsulationKey;
use once_cell::race::OnceBox;

/// A public key that is prepared from its second use on. Most are used once, and would not repay it.
pub struct PublicKey {
    plain: EncapsulationKey,
    was_used: AtomicBool,
    /// It has no lock, which a `fork` could leave held for ever.
    prepared: OnceBox<EncapsulationKey>,
}

impl From<EncapsulationKey> for PublicKey {
    fn from(plain: EncapsulationKey) -> Self {
        Self { plain, was_used: AtomicBool::new(false), prepared: OnceBox::new() }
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
            None if self.was_used.swap(true, Ordering::Relaxed) => {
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

    use super::*;

    #[test]
    fn the_second_use_prepares_a_key() {
        let private = DecapsulationKey::generate("ML-KEM-512".parse().unwrap()).unwrap();
        let key = PublicKey::from(private.encapsulation_key());
        assert!(ptr::eq(key.for_encapsulation(), &key.plain));
        assert!(key.prepared.get().is_none());
        for _ in 0..2 {
            assert!(ptr::eq(key.for_encapsulation(), key.prepared.get().unwrap()));
        }
    }
}
