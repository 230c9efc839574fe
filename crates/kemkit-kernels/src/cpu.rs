//! The sets of CPU features that kernels are written for, and how to detect them.

/// Whether the CPU has every one of the named features.
#[allow(unused_macros)] // A target with no vector back end has nothing to detect.
macro_rules! cpu_has {
    ($($feature:tt),+) => {{
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        let present = $(std::arch::is_x86_feature_detected!($feature))&&+;
        #[cfg(all(feature = "std", target_arch = "aarch64"))]
        let present = $(std::arch::is_aarch64_feature_detected!($feature))&&+;
        // An engine refuses a whole module for one instruction that it lacks, so a module that runs has them all.
        #[cfg(any(not(feature = "std"), target_arch = "wasm32"))]
        let present = cfg!(all($(target_feature = $feature),+));
        present
    }};
}
#[allow(unused_imports)]
pub(crate) use cpu_has;

/// Defines [`Level`] from one row for each level above the portable one.
///
/// A level is supported only if the one that it extends is, so it can always use that one's kernels.
macro_rules! levels {
    ($(
        $(#[doc = $doc:literal])+
        #[cfg($target:meta)]
        $level:ident($name:literal) extends $base:ident with $($feature:tt),+;
    )+) => {
        /// A set of CPU features. Naming one proves nothing about this CPU; a `Backend` does.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Level {
            /// Only what the compiler's target has.
            Portable,
            $($(#[doc = $doc])+ #[cfg($target)] $level,)+
        }

        impl Level {
            /// The levels of this target, slowest first.
            pub const ALL: &[Self] = &[Self::Portable, $(#[cfg($target)] Self::$level,)+];

            /// The back end's name, as users see it.
            pub const fn name(self) -> &'static str {
                match self {
                    Self::Portable => "portable",
                    $(#[cfg($target)] Self::$level => $name,)+
                }
            }

            /// The level that this one extends.
            pub const fn base(self) -> Option<Self> {
                match self {
                    Self::Portable => None,
                    $(#[cfg($target)] Self::$level => Some(Self::$base),)+
                }
            }

            /// Whether this CPU has all of the level's features.
            pub fn is_supported(self) -> bool {
                match self {
                    Self::Portable => true,
                    $(#[cfg($target)] Self::$level => {
                        Self::$base.is_supported() && cpu_has!($($feature),+)
                    })+
                }
            }
        }
    };
}

// The rows go from slowest to fastest, because the last one that the CPU supports is the default.
levels! {
    /// Haswell, Zen and later.
    #[cfg(target_arch = "x86_64")]
    Avx2("avx2") extends Portable with "avx2", "bmi1", "bmi2", "popcnt";

    /// Skylake and Cascade Lake servers. A 512-bit vector would slow their clock for the whole
    /// program, so kernels of this level use none.
    #[cfg(target_arch = "x86_64")]
    Avx512Vl("avx512vl") extends Avx2 with "avx512f", "avx512vl";

    /// Ice Lake, Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512("avx512") extends Avx512Vl with "avx512bw", "avx512vbmi", "avx512vbmi2", "avx512ifma";

    /// Any little-endian 64-bit Arm.
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    Neon("neon") extends Portable with "neon";

    /// 64-bit Arm with the SHA-3 instructions. It has the same name, and so replaces `Neon`.
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    NeonSha3("neon") extends Neon with "sha3";

    /// WebAssembly with its fixed-width vectors, and without the relaxed ones.
    #[cfg(target_feature = "simd128")]
    Simd128("simd128") extends Portable with "simd128";
}
