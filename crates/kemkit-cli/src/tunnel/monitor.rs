//! The connections to the `--metrics` address.

use std::sync::Arc;

use super::entrance::{Accepted, Evictor, Host};
use super::net::socket::Socket;
use super::report::http::Status;
use super::report::log::Log;
use crate::server::{Admission, Limits};

/// A further socket evicts an older one, so idle sockets can neither take the tunnel's descriptors
/// nor keep a health check out.
pub const MAX_SOCKETS: usize = 32;

pub struct Monitor {
    status: Arc<Status>,
    admission: Arc<Admission<Evictor>>,
    log: Log,
}

impl Monitor {
    pub fn new(status: Arc<Status>, log: Log) -> Arc<Self> {
        let admission = Admission::new(Limits { handshakes: MAX_SOCKETS, connections: 0 });
        Arc::new(Self { status, admission, log })
    }
}

impl Host for Monitor {
    fn admission(&self) -> &Arc<Admission<Evictor>> {
        &self.admission
    }

    fn log(&self) -> &Log {
        &self.log
    }

    fn attend(self: Arc<Self>, accepted: Accepted) {
        tokio::spawn(async move {
            let Accepted { stream, ticket: _place, mut is_evicted, .. } = accepted;
            let Ok(socket) = Socket::new(stream) else { return };
            tokio::select! {
                () = self.status.answer(&socket) => {}
                _ = is_evicted.wait_for(|&it| it) => {}
            }
        });
    }
}
