//! The handshake's two state machines, and what they share.

pub mod client;
mod context;
mod finished;
pub mod message;
pub mod server;

pub use context::{Context, HandshakeKind};
use message::{Kind, Message};

use crate::Error;

/// One end's place in the handshake. A step consumes it.
pub enum State {
    Client(client::State),
    Server(server::State),
    Established,
}

impl State {
    /// The message that the handshake needs next.
    pub fn awaits(&self) -> Option<Kind> {
        match self {
            Self::Client(state) => Some(state.awaits()),
            Self::Server(state) => Some(state.awaits()),
            Self::Established => None,
        }
    }

    pub fn step(self, cx: &mut Context, message: Message<'_>) -> Result<Self, Error> {
        match self {
            Self::Client(state) => {
                Ok(state.step(cx, message)?.map_or(Self::Established, Self::Client))
            }
            Self::Server(state) => {
                Ok(state.step(cx, message)?.map_or(Self::Established, Self::Server))
            }
            Self::Established => {
                cx.owes_key_update |= message::decode_key_update(message)?;
                cx.inbox.update_key();
                cx.read_key_changed = true;
                Ok(Self::Established)
            }
        }
    }
}
