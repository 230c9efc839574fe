//! The two sides, and which of them prove who they are.

use core::fmt;

/// Which sides prove who they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Auth {
    /// Neither. This hides the key from an eavesdropper, and **stops no man in the middle**.
    None = 0,
    /// The server, to a client that has its public key.
    Server = 1,
    /// The client, to a server that has its public key. The client cannot tell who answered.
    Client = 2,
    /// Both.
    All = 3,
}

impl Auth {
    pub(super) fn from_code(code: u8) -> Option<Self> {
        [Self::None, Self::Server, Self::Client, Self::All].get(usize::from(code)).copied()
    }

    /// Whether the server needs a long-term key.
    pub fn covers_server(self) -> bool {
        matches!(self, Self::Server | Self::All)
    }

    /// Whether the client needs a long-term key.
    pub fn covers_client(self) -> bool {
        matches!(self, Self::Client | Self::All)
    }
}

impl fmt::Display for Auth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["none", "server", "client", "all"][*self as usize])
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Client,
    Server,
}
