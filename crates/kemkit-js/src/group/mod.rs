//! What `ts/group/` wraps. It has the comments, and the types of the records that are made here.

mod candidate;
mod member;
mod public;

use kemkit_handles::group::{self, Class, Identity};
use wasm_bindgen::prelude::*;

use crate::bytes::Bytes;
use crate::error::Failure;
use crate::memory::ensure_room;

#[wasm_bindgen(raw_module = "../group/host.js")]
extern "C" {
    #[wasm_bindgen(js_name = makeGroupError)]
    fn make_group_error(class: &str, message: &str, code: &str) -> JsValue;

    #[wasm_bindgen(js_name = makeRecord)]
    fn make_record(keys: &str, values: Vec<JsValue>) -> JsValue;
}

type Result<T> = std::result::Result<T, Refusal>;

/// An error that is thrown once the call has returned.
pub struct Refusal(JsValue);

impl From<Refusal> for JsValue {
    fn from(refusal: Refusal) -> Self {
        refusal.0
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self(failure.into())
    }
}

impl<E: Into<group::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        let group::Error { class, code, message } = error.into();
        let coded = |class| Self(make_group_error(class, &message, code));
        match class {
            Class::Refused => coded("GroupError"),
            Class::TooEarly => coded("TooEarlyError"),
            Class::TooLate => coded("TooLateError"),
            Class::RemovalPending => coded("RemovalPendingError"),
            Class::Removed => coded("RemovedError"),
            Class::Diverged => coded("DivergedError"),
            Class::Password => Failure::new("PasswordError", message).into(),
            Class::UsedUp => Failure::new("SingleUseError", message).into(),
            Class::Closed => Failure::new("FreedError", message).into(),
            Class::Memory => Failure::out_of_memory().into(),
            Class::Randomness => Failure::from(kemkit::Error::Randomness).into(),
        }
    }
}

fn call<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    crate::call(|| Ok(body()))?
}

/// Copies an input in, if there is also room for what is parsed or made from it.
fn read(input: &Bytes) -> Result<Vec<u8>> {
    let copy = input.read()?;
    ensure_room(copy.len().saturating_mul(3))?;
    Ok(copy)
}

fn read_optional(input: Option<Bytes>) -> Result<Option<Vec<u8>>> {
    input.as_ref().map(read).transpose()
}

/// Fails unless a tree with these members could be written out, in a buffer that grows by doubling.
fn ensure_room_for_tree(members: usize) -> Result<()> {
    // A member's leaf and its share of the nodes above have less than 8 KiB.
    Ok(ensure_room(members.saturating_mul(3 * (8 << 10)))?)
}

fn bytes(contents: &[u8]) -> Result<JsValue> {
    Ok(Bytes::new(contents)?.into())
}

/// An object with these fields.
fn record<const N: usize>(fields: [(&str, JsValue); N]) -> JsValue {
    let (keys, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    make_record(&keys.join(" "), values)
}

/// An epoch as a number. No group comes near the 2⁵³ from which that would be inexact.
fn epoch(number: u64) -> JsValue {
    JsValue::from_f64(number as f64)
}

fn member(identity: &Identity) -> Result<JsValue> {
    Ok(record([("name", identity.name().into()), ("fingerprint", bytes(&identity.fingerprint())?)]))
}

fn members<'a>(identities: impl IntoIterator<Item = &'a Identity>) -> Result<JsValue> {
    Ok(identities.into_iter().map(member).collect::<Result<Vec<_>>>()?.into())
}
