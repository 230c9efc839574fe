//! How the commands show a member, and bytes that a member chose.

use kemkit_group::Identity;
use serde_json::{Value, json};

use crate::output;

pub fn describe(member: &Identity) -> String {
    format!("{} (fingerprint {})", member.name(), output::fingerprint(member.fingerprint()))
}

pub fn to_json(member: &Identity) -> Value {
    json!({"name": member.name(), "fingerprint": output::fingerprint(member.fingerprint())})
}

pub fn list_to_json<'a>(members: impl IntoIterator<Item = &'a Identity>) -> Value {
    members.into_iter().map(to_json).collect()
}

/// Quotes bytes, with their control characters escaped. Unless they are UTF-8, so is all but ASCII.
pub fn quote(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => format!("{text:?}"),
        Err(_) => format!("\"{}\"", bytes.escape_ascii()),
    }
}

/// JSON has no bytes. So they go into the field `name` if they are UTF-8, and into `name_hex` if not.
pub fn set_bytes(object: &mut Value, name: &str, bytes: Option<&[u8]>) {
    let text = bytes.and_then(|bytes| str::from_utf8(bytes).ok());
    object[name] = text.into();
    object[format!("{name}_hex")] =
        bytes.filter(|_| text.is_none()).map(base16ct::lower::encode_string).into();
}
