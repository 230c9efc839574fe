//! Where randomness comes from.

use kemkit_kernels::ct::Secret;

use crate::Error;

/// A cryptographically secure generator, for the `_with_rng` calls.
///
/// A closure that fills a slice is one, so any generator fits:
/// `&mut |bytes: &mut [u8]| rng.fill_bytes(bytes)`.
pub trait RandomSource {
    /// Fills `bytes` with secret random bytes, or returns [`Error::Randomness`].
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error>;
}

impl<F: FnMut(&mut [u8])> RandomSource for F {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        self(bytes);
        Ok(())
    }
}

/// The operating system's generator. kemkit adds no generator or buffer of its own, so it is safe across
/// `fork`.
///
/// On Linux it keeps no file open, and from version 6.11 on it needs no system call on x86-64 and 64-bit
/// Arm.
#[cfg(feature = "getrandom")]
#[derive(Clone, Copy, Debug, Default)]
pub struct OsRandom;

#[cfg(feature = "getrandom")]
impl RandomSource for OsRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        kemkit_kernels::random::fill(bytes).map_err(|_| Error::Randomness)
    }
}

/// `N` fresh bytes, in one request.
#[inline]
pub(crate) fn draw<const N: usize>(rng: &mut dyn RandomSource) -> Result<Secret<[u8; N]>, Error> {
    let mut bytes = Secret::<[u8; N]>::ZERO;
    rng.fill(&mut *bytes)?;
    Ok(bytes)
}
