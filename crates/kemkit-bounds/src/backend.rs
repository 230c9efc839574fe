//! The back ends, all of which run here on any CPU.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Portable,
    Avx2,
    Avx512,
    Neon,
    Simd128,
}

/// `dispatch.rs` adds the kernels to this type, as it does to the real one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(pub Level);

impl Backend {
    pub const ALL: [Self; 5] = [
        Self(Level::Portable),
        Self(Level::Avx2),
        Self(Level::Avx512),
        Self(Level::Neon),
        Self(Level::Simd128),
    ];

    /// The one whose lattice kernels `real` runs.
    pub fn of(real: kemkit_kernels::Backend) -> Self {
        Self(match real.name() {
            "portable" => Level::Portable,
            "avx2" | "avx512vl" => Level::Avx2,
            "avx512" => Level::Avx512,
            "neon" => Level::Neon,
            "simd128" => Level::Simd128,
            other => panic!("the back end {other} has no proof"),
        })
    }
}
