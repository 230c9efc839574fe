//! What this program's suites share with `papers`.

pub mod group;
pub mod kemtls;
pub mod mkem;
pub mod results;
