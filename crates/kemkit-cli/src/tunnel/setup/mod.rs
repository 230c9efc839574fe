//! From flags, or a file of them, to checked settings.

mod config;
pub mod flags;
pub mod inputs;
pub mod plan;
pub mod settings;
mod withdrawals;
