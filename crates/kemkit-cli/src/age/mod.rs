//! The commands on age files: `encrypt`, `decrypt` and `rekey`.

mod audience;
mod cut_short;
mod decrypt;
mod encrypt;
mod identity_file;
pub mod inspect;
mod keyring;
pub mod list;
pub mod list_syntax;
mod recipients;
mod rekey;
mod streams;
pub mod strings;
pub mod team;
mod team_store;

pub use decrypt::Decrypt;
pub use encrypt::Encrypt;
pub use rekey::Rekey;
