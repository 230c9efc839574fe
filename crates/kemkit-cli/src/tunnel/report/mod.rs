//! What an operator sees: the log, the metrics and the health check.

pub mod expiry;
pub mod http;
pub mod log;
pub mod metrics;
