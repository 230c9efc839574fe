//! The papers' tables beside ours: their data and verdicts, and how they are shown.
//!
//! Nothing here measures, and nothing depends on kemkit, so its tests build in seconds.

mod chart;
pub mod manual;
mod model;
pub mod page;
mod unit;

pub use chart::{Chart, Panel, Series, Shape};
pub use model::{Basis, Cell, Paper, Row, Run, Summary, Table, Verdict};
pub use unit::Unit;
