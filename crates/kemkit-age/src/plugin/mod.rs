//! The plugin's side of age's plugin protocol (C2SP, age-plugin).

mod buffer;
mod client;
mod unwrap;
mod wrap;

pub use client::MAX_IDENTITIES;
pub use unwrap::identity_v1;
pub use wrap::{recipient_v1, suits_plugin};
