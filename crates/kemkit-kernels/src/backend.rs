//! The token that proves which features the CPU has, and the choice between back ends.

use core::fmt;

use crate::cpu::Level;

/// A back end that this CPU can run. All back ends share one data layout.
///
/// Only this module makes one, and only after it has detected the level's features. Each primitive
/// adds its kernels to this type as safe methods.
#[derive(Clone, Copy)]
pub struct Backend(Level);

/// In a browser, no environment can ask for a slower back end. So only the fastest is offered there, and the
/// optimizer leaves the others' code and tables out of the module.
const ONLY_LEVEL: Option<Level> = match cfg!(all(target_arch = "wasm32", target_os = "unknown")) {
    true => Level::ALL.last().copied(),
    false => None,
};

impl Backend {
    /// The back ends that this CPU can run, slowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        // Of several levels that share a name, only the fastest is offered.
        let is_replaced =
            |level| Self::detected().any(|other| other.0 > level && other.name() == level.name());
        Self::detected().filter(move |backend| !is_replaced(backend.0))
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
        Self::detected().next_back().unwrap_or(Self(Level::Portable))
    }

    fn detected() -> impl DoubleEndedIterator<Item = Self> {
        let is_offered = |level: &Level| ONLY_LEVEL.is_none_or(|only| only == *level);
        Level::ALL.iter().copied().filter(is_offered).filter(|level| level.is_supported()).map(Self)
    }

    /// The name that `KEMKIT_BACKEND` knows it by.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    #[inline]
    pub(crate) fn level(self) -> Level {
        ONLY_LEVEL.unwrap_or(self.0)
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
