//! The table of kernels that a back end fills in, and the choice between back ends.

use core::fmt;

use crate::keccak::{Lanes, State};
use crate::lattice::{Candidates, Coefficients, Multiplier, NttPoly, Poly, Width};

/// One back end. The contracts are on the [`Backend`] methods of the same names.
///
/// The functions are `unsafe` for one reason: they may use instructions that only `is_supported`
/// vouches for.
pub(crate) struct Kernels {
    pub name: &'static str,
    pub is_supported: fn() -> bool,
    pub lanes: usize,

    pub permute: unsafe fn(&mut State),
    pub permute_lanes: unsafe fn(&mut Lanes<'_>),

    pub ntt: unsafe fn(&Poly, &mut NttPoly),
    pub inverse_ntt: unsafe fn(&NttPoly, &mut Poly),
    pub multiplier: unsafe fn(&NttPoly, &mut Multiplier),
    pub dot: unsafe fn(&[NttPoly], usize, &[Multiplier], &mut NttPoly),
    pub add: unsafe fn(&mut Coefficients, &Coefficients),
    pub subtract: unsafe fn(&mut Coefficients, &Coefficients),

    pub sample_uniform: unsafe fn(&State, &mut Candidates) -> usize,
    pub sample_cbd2: unsafe fn(&[u8; 128], &mut Poly),
    pub sample_cbd3: unsafe fn(&[u8; 192], &mut Poly),

    pub encode: unsafe fn(&NttPoly, &mut [u8; 384]),
    pub decode: unsafe fn(&[u8; 384], &mut NttPoly),
    pub is_canonical: unsafe fn(&[u8; 384]) -> bool,
    pub compress: unsafe fn(Width, &Poly, &mut [u8]),
    pub decompress: unsafe fn(Width, &[u8], &mut Poly),

    pub poly1305: unsafe fn(&[u8; 32], &[u8]) -> [u8; 16],

    #[cfg(feature = "frodo")]
    pub frodo: crate::frodo::Kernels,
    #[cfg(feature = "mceliece")]
    pub goppa: crate::goppa::Kernels,
}

/// Slowest first.
static COMPILED: &[&Kernels] = &[
    &crate::portable::KERNELS,
    #[cfg(target_arch = "x86_64")]
    &crate::avx2::KERNELS,
    #[cfg(target_arch = "x86_64")]
    &crate::avx512::NARROW_KERNELS,
    #[cfg(target_arch = "x86_64")]
    &crate::avx512::KERNELS,
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    &crate::neon::KERNELS,
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    &crate::neon::KERNELS_WITH_SHA3,
];

/// Whether the CPU has every one of the named features.
#[allow(unused_macros)] // On a target with no vector back end.
macro_rules! cpu_has {
    ($($feature:tt),+) => {{
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        let present = $(std::arch::is_x86_feature_detected!($feature))&&+;
        #[cfg(all(feature = "std", target_arch = "aarch64"))]
        let present = $(std::arch::is_aarch64_feature_detected!($feature))&&+;
        #[cfg(not(feature = "std"))]
        let present = cfg!(all($(target_feature = $feature),+));
        present
    }};
}
#[allow(unused_imports)]
pub(crate) use cpu_has;

/// Calls a kernel of a [`Backend`].
macro_rules! call {
    ($backend:ident$(.$field:ident)+($($argument:expr),*)) => {{
        let kernel = $backend.kernels()$(.$field)+;
        // SAFETY: a `Backend` is only ever made from kernels whose `is_supported` returned true.
        unsafe { kernel($($argument),*) }
    }};
}
pub(crate) use call;

/// A back end that this CPU can run. All back ends share one data layout.
#[derive(Clone, Copy)]
pub struct Backend(&'static Kernels);

impl Backend {
    /// The back ends that this CPU can run, slowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        let supported = COMPILED.iter().filter(|kernels| (kernels.is_supported)());
        supported.map(|&kernels| Self(kernels))
    }

    /// The back end that `KEMKIT_BACKEND` names, or the fastest if it is unset or empty.
    pub fn requested() -> Result<Self, UnusableBackend> {
        #[cfg(feature = "std")]
        if let Some(name) = std::env::var_os("KEMKIT_BACKEND").filter(|name| !name.is_empty()) {
            return Self::supported()
                .find(|backend| name.eq_ignore_ascii_case(backend.name()))
                .ok_or(UnusableBackend);
        }
        Ok(Self::fastest())
    }

    /// The back end for this process: the requested one, or the fastest if that cannot run.
    #[inline]
    pub fn current() -> Self {
        #[cfg(feature = "std")]
        {
            static CURRENT: std::sync::OnceLock<Backend> = std::sync::OnceLock::new();
            *CURRENT.get_or_init(|| Self::requested().unwrap_or_else(|_| Self::fastest()))
        }
        #[cfg(not(feature = "std"))]
        Self::fastest()
    }

    fn fastest() -> Self {
        let portable = Self(&crate::portable::KERNELS);
        Self::supported().last().unwrap_or(portable)
    }

    /// The name that `KEMKIT_BACKEND` knows it by.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// How many Keccak states it permutes at once.
    #[inline]
    pub fn lanes(self) -> usize {
        self.0.lanes
    }

    #[inline]
    pub(crate) fn kernels(self) -> &'static Kernels {
        self.0
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `KEMKIT_BACKEND` names a back end that does not exist or that this CPU cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnusableBackend;
