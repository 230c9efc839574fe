//! What `tunnel` and `kex serve` share, so that a stranger who opens sockets can stop neither.

mod admission;
mod bind;
mod limits;
mod log;

pub use admission::{Admission, Ticket};
pub use bind::bind;
pub use limits::Limits;
pub use log::Log;
