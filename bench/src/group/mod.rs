//! Groups: the sizes and times of updates, parts and messages, and updates beside `openmls`.

mod large;
mod messages;
mod parts;
mod sizes;
mod stage;
mod times;

pub use large::run as large;
pub use messages::run as messages;
pub use parts::run as parts;
pub use sizes::run as sizes;
pub use stage::{Stage, candidates, payload};
pub use times::{beside_openmls, by_size};
