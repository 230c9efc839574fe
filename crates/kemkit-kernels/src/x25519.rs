//! X25519 (RFC 7748): from graviola where it runs, which is twice as fast, and from dalek elsewhere.

#[cfg(all(feature = "std", target_arch = "x86_64"))]
use graviola::key_agreement::x25519 as fast;
use x25519_dalek::{PublicKey, StaticSecret};

use crate::Backend;

/// Whether X25519 gives all zeros on `point`, which it then does for every scalar.
pub fn has_small_order(point: &[u8; 32]) -> bool {
    let halves = point.as_chunks().0;
    let (low, high) = (u128::from_le_bytes(halves[0]), u128::from_le_bytes(halves[1]));
    const TOP: u128 = u128::MAX >> 1;
    const P_LOW: u128 = u128::MAX - 18;
    match (high & TOP, low) {
        // 0, 1 and -1, and the first two again as p and p + 1.
        (0, _) => low <= 1,
        (TOP, _) => low.abs_diff(P_LOW) <= 1,
        // The points of order 8.
        (0x00b8495f16056286fdb1329ceb8d09da, 0x6ac49ff1fae35616aeb8413b7c7aebe0) => true,
        (0x57119fd0dd4e22d8868e1c58c45c4404, 0x5bef839c55b1d0b1248c50a3bc959c5f) => true,
        _ => false,
    }
}

impl Backend {
    /// Whether to use graviola, which panics on a CPU that lacks one of these features, such as a
    /// Haswell or valgrind's.
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    pub fn runs_graviola(self) -> bool {
        // Bochs 2.7, where the AVX-512 back end is tested, claims ADX and gets `adox` wrong.
        !(cfg!(kemkit_bochs) && self.name() == crate::avx512::KERNELS.name)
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
