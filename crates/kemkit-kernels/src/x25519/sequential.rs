//! One product at a time, from other crates: graviola where it runs, and dalek elsewhere.

use super::point::{Point, Product};
use crate::backend::Backend;
use crate::cpu::Level;

impl Backend {
    /// Whether to use graviola. The portable back end does not use it, so that the tests also cover
    /// x25519-dalek.
    pub fn runs_graviola(self) -> bool {
        // Bochs 2.7, where the AVX-512 back ends are tested, claims ADX and gets `adox` wrong.
        !(cfg!(kemkit_bochs) && self.name().starts_with("avx512"))
            && self.level() != Level::Portable
            && fast::is_supported()
    }

    /// Does [`x25519_each`](Self::x25519_each) without the vector kernels, even where they are faster.
    pub fn x25519_sequentially(self, products: &[Product<'_>], out: &mut [[u8; 32]]) {
        assert_eq!(products.len(), out.len());
        let is_fast = self.runs_graviola();
        let base = if is_fast { fast::base } else { dalek::base };
        let agree = if is_fast { fast::agree } else { dalek::agree };
        for (&(scalar, point), out) in products.iter().zip(out) {
            match point {
                Point::Base => *out = base(scalar),
                Point::Encoded(u) | Point::Tabulated(u, _) => agree(scalar, u, out),
            }
        }
    }
}

mod dalek {
    use x25519_dalek::{PublicKey, StaticSecret};

    pub fn base(scalar: &[u8; 32]) -> [u8; 32] {
        PublicKey::from(&StaticSecret::from(*scalar)).to_bytes()
    }

    pub fn agree(scalar: &[u8; 32], point: &[u8; 32], out: &mut [u8; 32]) {
        *out = *StaticSecret::from(*scalar).diffie_hellman(&PublicKey::from(*point)).as_bytes();
    }
}

#[cfg(not(all(
    feature = "std",
    any(unix, windows),
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod fast {
    pub use super::dalek::{agree, base};

    pub fn is_supported() -> bool {
        false
    }
}

#[cfg(all(
    feature = "std",
    any(unix, windows),
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod fast {
    use graviola::key_agreement::x25519::{PublicKey, StaticPrivateKey};

    use crate::cpu::cpu_has;

    /// Graviola panics on a CPU that lacks one of these, such as a Haswell or a Raspberry Pi 4.
    pub fn is_supported() -> bool {
        #[cfg(target_arch = "x86_64")]
        return cpu_has!("adx", "aes", "avx", "avx2", "bmi1", "bmi2", "pclmulqdq");
        #[cfg(target_arch = "aarch64")]
        return cpu_has!("aes", "pmull", "sha2");
    }

    pub fn base(scalar: &[u8; 32]) -> [u8; 32] {
        StaticPrivateKey::from_array(scalar).public_key().as_bytes()
    }

    pub fn agree(scalar: &[u8; 32], point: &[u8; 32], out: &mut [u8; 32]) {
        let shared =
            StaticPrivateKey::from_array(scalar).diffie_hellman(&PublicKey::from_array(point));
        // Its only error is the all-zero result, and the public point alone decides that.
        *out = shared.map_or([0; 32], |shared| shared.as_bytes());
    }
}
