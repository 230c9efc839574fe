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
        let (limits, shortage) = Self::sharing_open_files(&[connections], files_each, 0);
        shortage.iter().for_each(|shortage| output::note(format_args!("note: {shortage}")));
        limits[0]
    }

    /// The same for several servers in one process, which shrink in proportion. It keeps `reserved`
    /// descriptors for other uses, and returns what is to be said of a shortage.
    pub fn sharing_open_files(
        connections: &[u32],
        files_each: u64,
        reserved: u64,
    ) -> (Vec<Self>, Option<String>) {
        let files = connections.iter().map(|&count| Self::files_wanted(count.into(), files_each));
        let wanted = files.sum::<u64>() + SPARE_FILES + reserved;
        let allowed = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
        let limits = Self::shared(connections, files_each, allowed.saturating_sub(reserved));

        let asked: u64 = connections.iter().copied().map(u64::from).sum();
        let given: u64 = limits.iter().map(|limits| limits.connections as u64).sum();
        let shortage = (given < asked).then(|| {
            format!(
                "the limit of {allowed} open files allows only {given} connections; `ulimit -n \
                 {wanted}` allows {asked}"
            )
        });
        (limits, shortage)
    }

    fn shared(connections: &[u32], files_each: u64, open_files: u64) -> Vec<Self> {
        let files = |&count: &u32| u128::from(Self::files_wanted(count.into(), files_each));
        let total: u128 = connections.iter().map(files).sum();
        let available = u128::from(open_files.saturating_sub(SPARE_FILES));
        let limits = connections.iter().map(|count| {
            let share = (available * files(count) / total) as u64;
            Self::scaled((*count).into(), files_each, share + SPARE_FILES)
        });
        limits.collect()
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
        assert_eq!(
            Limits::shared(&[4096, 10], 2, u64::MAX),
            [limits(4096, 4096), limits(1024, 10)]
        );
        assert_eq!(
            Limits::shared(&[4096, 2048], 2, 1024 - 60),
            [limits(200, 200), limits(100, 100)]
        );
    }
}
