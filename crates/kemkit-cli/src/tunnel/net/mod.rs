//! Sockets: naming them, listening, connecting, and getting them from another process.

pub mod dial;
pub mod endpoint;
#[cfg(unix)]
pub mod handover;
pub mod listener;
pub mod ports;
pub mod socket;
#[cfg(unix)]
mod socket_file;
pub mod stream;
pub mod systemd;
