//! The stable names that `--json` gives to errors, and the commands that resolve some of them.

use std::fmt;

use anyhow::{Result, anyhow};
use kemkit_group::Error;
use serde_json::{Value, json};

use crate::output::{self, StdoutError};
use crate::usage::Usage;

/// The command's own failures. The library names the others.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    CannotRead,
    TooLarge,
    OutputRefused,
    CannotWrite,
    NotMarkedRead,
    NoGroup,
    PasswordRequired,
    WrongAssociatedData,
}

impl Cause {
    /// The names never change, and `docs/command.md` lists them.
    fn name(self) -> &'static str {
        match self {
            Self::CannotRead => "cannot_read",
            Self::TooLarge => "too_large",
            Self::OutputRefused => "output_refused",
            Self::CannotWrite => "cannot_write",
            Self::NotMarkedRead => "not_marked_read",
            Self::NoGroup => "no_group",
            Self::PasswordRequired => Error::PasswordRequired.name(),
            Self::WrongAssociatedData => "wrong_associated_data",
        }
    }

    pub fn error(self, message: impl fmt::Display) -> anyhow::Error {
        Failure { cause: self, message: message.to_string() }.into()
    }
}

#[derive(Debug)]
struct Failure {
    cause: Cause,
    message: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

pub trait Named<T> {
    /// Gives an error the name of `cause`, unless it already has one.
    fn named(self, cause: Cause) -> Result<T>;
}

impl<T> Named<T> for Result<T> {
    fn named(self, cause: Cause) -> Self {
        self.map_err(|error| match name_of(&error) {
            Some(_) => error,
            None => cause.error(format_args!("{error:#}")),
        })
    }
}

fn name_of(error: &anyhow::Error) -> Option<&'static str> {
    if let Some(failure) = error.downcast_ref::<Failure>() {
        Some(failure.cause.name())
    } else if error.is::<StdoutError>() {
        Some(Cause::CannotWrite.name())
    } else if error.is::<Usage>() {
        Some("usage")
    } else {
        error.downcast_ref().map(Error::name)
    }
}

/// Adds the commands that resolve a refusal to export or to seal.
pub fn with_way_out(error: Error) -> anyhow::Error {
    match error {
        Error::RemovalPending { .. } => {
            anyhow!("{error} (with `group remove` and `group apply`, or `group withdraw-removals`)")
        }
        Error::NoMessages => anyhow!("{error} (with `group update` and `group apply`)"),
        error => error.into(),
    }
}

pub fn to_json(error: &anyhow::Error) -> Value {
    let message = output::shown(&format!("{error:#}"));
    json!({"name": name_of(error).unwrap_or("other"), "message": message})
}
