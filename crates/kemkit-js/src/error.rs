//! Which of the classes in `ts/errors.ts` each of the library's errors becomes.

use std::fmt::Display;

use kemkit_handles::Refusal;
use wasm_bindgen::prelude::*;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// An error that is thrown once the call has returned, so that every destructor has run.
pub struct Failure {
    class: &'static str,
    message: String,
}

impl Failure {
    /// `class` names an export of `ts/errors.ts`.
    pub fn new(class: &'static str, message: impl Display) -> Self {
        Self { class, message: message.to_string() }
    }

    pub fn input(message: impl Display) -> Self {
        Self::new("InputError", message)
    }

    /// This allocates nothing.
    pub fn out_of_memory() -> Self {
        Self { class: "MemoryError", message: String::new() }
    }
}

#[wasm_bindgen(raw_module = "../host.js")]
extern "C" {
    #[wasm_bindgen(js_name = makeError)]
    fn make_error(class: &str, message: &str) -> JsValue;
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        make_error(failure.class, &failure.message)
    }
}

impl From<kemkit::Error> for Failure {
    fn from(error: kemkit::Error) -> Self {
        use kemkit::Error::*;
        match error {
            Randomness => Self::new("KemkitError", "crypto.getRandomValues is missing, or failed"),
            Rejected | NotAddressed => Self::new("RejectedError", error),
            OutOfMemory => Self::out_of_memory(),
            SingleUse => Self::new("SingleUseError", error),
            _ => Self::input(error),
        }
    }
}

impl From<Refusal> for Failure {
    // A module cannot fork, so the key is spent.
    fn from(_: Refusal) -> Self {
        Self::new(
            "SingleUseError",
            "this ML-KEM-EtM key was already used: chosen ciphertexts recover a key that is reused, so \
             generate one for each exchange",
        )
    }
}

#[cfg(feature = "full")]
impl From<kemkit::keyfile::Error> for Failure {
    fn from(error: kemkit::keyfile::Error) -> Self {
        use kemkit::keyfile::Error::*;
        match error {
            Key(error) => error.into(),
            OutOfMemory => Self::out_of_memory(),
            PasswordRequired | WrongPassword => Self::new("PasswordError", error),
            _ => Self::input(error),
        }
    }
}

#[cfg(feature = "full")]
impl From<kemkit::hpke::Error> for Failure {
    fn from(error: kemkit::hpke::Error) -> Self {
        use kemkit::hpke::Error::*;
        match error {
            Kem(error) => error.into(),
            Rejected | Truncated { .. } => Self::new("RejectedError", error),
            OutOfMemory { .. } => Self::out_of_memory(),
            _ => Self::input(error),
        }
    }
}
