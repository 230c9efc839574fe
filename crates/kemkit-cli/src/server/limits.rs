//! How many sockets a server keeps open.

use crate::output;

/// A server with room for few connections still allows this many handshakes, since the lower the
/// limit is, the sooner a flood evicts an honest client.
const MIN_HANDSHAKES: u64 = 1024;
/// The descriptors kept for the standard streams, the listener, the runtime and look-ups of names.
const SPARE_FILES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The clients that have not finished their handshake.
    pub handshakes: usize,
    /// The clients that have.
    pub connections: usize,
}

impl Limits {
    /// Raises the limit on open files to suit `connections` of `files_each` descriptors. If the
    /// system allows fewer, both limits shrink, so that handshakes can never use up the descriptors.
    pub fn within_open_files(connections: u32, files_each: u64) -> Self {
        let wanted = Self::files_wanted(connections.into(), files_each) + SPARE_FILES;
        let allowed = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
        let limits = Self::scaled(connections.into(), files_each, allowed);
        if limits.connections < connections as usize {
            output::note(format_args!(
                "note: the limit of {allowed} open files allows only {} connections; `ulimit -n \
                 {wanted}` allows {connections}",
                limits.connections
            ));
        }
        limits
    }

    fn files_wanted(connections: u64, files_each: u64) -> u64 {
        connections.max(MIN_HANDSHAKES) + files_each * connections
    }

    fn scaled(connections: u64, files_each: u64, open_files: u64) -> Self {
        let wanted = Self::files_wanted(connections, files_each);
        let available = open_files.saturating_sub(SPARE_FILES).min(wanted);
        // Connections may take two thirds of what there is, or more if the handshakes need less.
        let handshakes = connections.max(MIN_HANDSHAKES);
        let for_connections = (available - available / 3).max(available.saturating_sub(handshakes));
        let connections = connections.min(for_connections / files_each).max(1);
        let handshakes = handshakes.min(available.saturating_sub(files_each * connections)).max(1);
        Self { handshakes: handshakes as usize, connections: connections as usize }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_limits_together_fit_in_the_open_files() {
        let limits = |handshakes, connections| Limits { handshakes, connections };
        assert_eq!(Limits::scaled(4096, 2, u64::MAX), limits(4096, 4096));
        assert_eq!(Limits::scaled(1, 2, u64::MAX), limits(1024, 1));
        assert_eq!(Limits::scaled(4096, 2, 1024), limits(320, 320));
        assert_eq!(Limits::scaled(10, 2, 1024), limits(940, 10));
        assert_eq!(Limits::scaled(1000, 1, 1024), limits(320, 640));
        assert_eq!(Limits::scaled(u32::MAX.into(), 2, 20), limits(1, 1));
    }
}
