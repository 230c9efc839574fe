//! X25519 (RFC 7748): from graviola where it runs, which is twice as fast, and from dalek elsewhere.

use crate::backend::Backend;
use crate::cpu::Level;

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
    /// Whether to use graviola. The portable back end does not use it, so that the tests also cover
    /// x25519-dalek.
    pub fn runs_graviola(self) -> bool {
        // Bochs 2.7, where the AVX-512 back ends are tested, claims ADX and gets `adox` wrong.
        !(cfg!(kemkit_bochs) && self.name().starts_with("avx512"))
            && self.level() != Level::Portable
            && fast::is_supported()
    }

    /// X25519(`scalar`, 9).
    pub fn x25519_base(self, scalar: &[u8; 32]) -> [u8; 32] {
        if self.runs_graviola() { fast::base(scalar) } else { dalek::base(scalar) }
    }

    /// X25519(`scalar`, `point`). A point of small order gives all zeros, whatever the scalar.
    pub fn x25519(self, scalar: &[u8; 32], point: &[u8; 32], out: &mut [u8; 32]) {
        let agree = if self.runs_graviola() { fast::agree } else { dalek::agree };
        agree(scalar, point, out);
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
