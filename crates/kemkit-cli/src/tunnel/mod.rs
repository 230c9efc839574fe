//! `kemkit tunnel`: any TCP service behind KEMTLS.
//!
//! [`setup`] reads the settings, and [`process`] runs them. A connection comes in by an [`entrance`],
//! has its handshake in [`relay`], and is copied by [`pump`].

mod command;
mod entrance;
mod failure;
mod fleet;
mod monitor;
mod net;
mod orders;
mod process;
mod proxy;
mod pump;
mod record;
mod relay;
mod report;
mod runtime;
mod setup;
mod signals;

pub use command::Tunnel;
