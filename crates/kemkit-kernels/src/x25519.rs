//! X25519 (RFC 7748): from graviola where it runs, which is twice as fast, and from dalek elsewhere.

#[cfg(all(feature = "std", target_arch = "x86_64"))]
use graviola::key_agreement::x25519 as fast;
use x25519_dalek::{PublicKey, StaticSecret};

use crate::Backend;

impl Backend {
    /// Whether to use graviola, which panics on a CPU that lacks one of these features, such as a
    /// Haswell or valgrind's.
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    pub fn runs_graviola(self) -> bool {
        // Bochs 2.7 claims ADX, and gets `adox` wrong.
        !cfg!(kemkit_bochs)
            && self.name() != crate::portable::KERNELS.name
            && crate::backend::cpu_has!("adx", "aes", "avx", "avx2", "bmi1", "bmi2", "pclmulqdq")
    }

    /// X25519(`scalar`, 9).
    pub fn x25519_base(self, scalar: &[u8; 32]) -> [u8; 32] {
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        if self.runs_graviola() {
            return fast::StaticPrivateKey::from_array(scalar).public_key().as_bytes();
        }
        PublicKey::from(&StaticSecret::from(*scalar)).to_bytes()
    }

    /// X25519(`scalar`, `point`). A point of small order gives all zeros, whatever the scalar.
    pub fn x25519(self, scalar: &[u8; 32], point: &[u8; 32], out: &mut [u8; 32]) {
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        if self.runs_graviola() {
            let shared = fast::StaticPrivateKey::from_array(scalar)
                .diffie_hellman(&fast::PublicKey::from_array(point));
            // Its only error is the all-zero result, and the public point alone decides that.
            *out = shared.map_or([0; 32], |shared| shared.as_bytes());
            return;
        }
        *out = *StaticSecret::from(*scalar).diffie_hellman(&PublicKey::from(*point)).as_bytes();
    }
}
