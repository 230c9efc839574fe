//! Why a connection failed: a message for the log, and one of a fixed set of causes for the metrics.

use std::fmt::Display;
use std::io::{self, ErrorKind};

pub struct Failure {
    pub cause: &'static str,
    pub message: String,
}

impl Failure {
    pub fn new(cause: &'static str, message: impl Display) -> Self {
        Self { cause, message: message.to_string() }
    }

    pub fn context(self, context: impl Display) -> Self {
        Self::new(self.cause, format_args!("{context}: {}", self.message))
    }
}

impl From<kemkit_tls::Error> for Failure {
    fn from(error: kemkit_tls::Error) -> Self {
        Self::new(error.name(), &error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let of_kemtls = error.get_ref().and_then(|it| it.downcast_ref::<kemkit_tls::Error>());
        let cause = of_kemtls.map(kemkit_tls::Error::name).unwrap_or(match error.kind() {
            ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => "reset",
            ErrorKind::TimedOut => "timeout",
            _ => "io",
        });
        Self::new(cause, error)
    }
}
