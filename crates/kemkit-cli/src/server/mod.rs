//! What `tunnel` and `kex serve` share, so that a stranger who opens sockets can stop neither.

mod admission;
mod bind;
mod limits;
mod log;

pub use admission::{Admission, GRACE, Ticket};
pub use bind::{BACKLOG, bind, listen_on};
pub use limits::Limits;
pub use log::Log;
