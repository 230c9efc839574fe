//! Telling a process from its forked children.

/// The process that made a value. Neither of its two marks is enough: a child in a new PID namespace can
/// have its parent's ID, and a raw `clone` runs no fork handler.
#[cfg(unix)]
pub struct Process {
    id: u32,
    forks: forkguard::Guard,
}

#[cfg(unix)]
impl Process {
    /// The calling process.
    pub fn current() -> Self {
        Self { id: std::process::id(), forks: forkguard::new() }
    }

    /// Whether this is still the calling process.
    pub fn is_current(&self) -> bool {
        self.id == std::process::id() && !self.forks.clone().detected_fork()
    }
}

/// Windows and WebAssembly have no `fork`.
#[cfg(not(unix))]
pub struct Process;

#[cfg(not(unix))]
impl Process {
    /// The calling process.
    pub fn current() -> Self {
        Self
    }

    /// Whether this is still the calling process.
    pub fn is_current(&self) -> bool {
        true
    }
}
