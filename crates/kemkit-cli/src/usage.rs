//! Mistakes on the command line that the argument parser cannot see.

use std::fmt;

/// An error that makes the command exit with status 2.
#[derive(Debug)]
pub struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn usage(message: impl ToString) -> anyhow::Error {
    Usage(message.to_string()).into()
}
