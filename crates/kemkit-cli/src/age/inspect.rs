//! What `kemkit inspect` says of an age file. It has no key, so nothing here is authenticated.

use std::io::Read;

use anyhow::Result;
use kemkit_age::internal::{ARMOR_LABEL, RecipientKind, Sealed, begins_like_age};
use kemkit_wire::pem;
use serde_json::{Value, json};

use crate::{files, output};

/// An armored block must begin within 64 KiB of text, which is less than this even as UTF-32.
const MAX_START_LEN: usize = 512 << 10;
/// The name of an unknown stanza is cut to this many characters.
const MAX_NAME_LEN: usize = 64;

/// Whether `bytes` are the start of an age file. They may be a key, so no copy is left unwiped.
pub fn is_age_file(bytes: &[u8]) -> bool {
    let has_armor = |text: &[u8]| pem::boundaries(text).any(|line| line.label == ARMOR_LABEL);
    begins_like_age(bytes)
        || files::decode(&bytes[..bytes.len().min(MAX_START_LEN)])
            .is_ok_and(|text| has_armor(&text))
}

/// An age file, as lines for people and as JSON.
pub fn describe(input: impl Read) -> Result<(String, Value)> {
    let file = Sealed::read(input)?;
    let kinds = file.recipients()?;
    let count: usize = kinds.iter().map(|kind| kind.count).sum();
    let is_post_quantum = is_post_quantum(&kinds);
    let warnings = Vec::from_iter(kinds.iter().filter_map(|kind| kind.algorithm?.warning()));

    let mut lines = vec![
        ("kind", "age file".to_owned()),
        ("format", if file.is_armored() { "armored" } else { "binary" }.to_owned()),
        ("recipients", count.to_string()),
    ];
    lines.extend(kinds.iter().map(|kind| ("", format!("{} × {}", kind.count, title(kind)))));
    let verdict = match is_post_quantum {
        Some(true) => "yes",
        Some(false) => "no: a classical recipient opens it; `kemkit rekey` can change that",
        None => "unknown: kemkit does not know every kind of recipient in it",
    };
    lines.push(("post-quantum", verdict.to_owned()));
    lines.extend(warnings.iter().map(|&warning| ("warning", warning.to_owned())));
    let lines = lines.iter().map(|(label, text)| format!("{label:<13}{}", output::escape(text)));

    let fields = json!({
        "kind": "age file",
        "armored": file.is_armored(),
        "recipients": count,
        "post_quantum": is_post_quantum,
        "kinds": Vec::from_iter(kinds.iter().map(fields_of)),
    });
    let text = Vec::from_iter(lines).join("\n");
    file.ensure_binary_payload()?;
    Ok((text, fields))
}

/// A file is as weak as its weakest recipient.
fn is_post_quantum(kinds: &[RecipientKind]) -> Option<bool> {
    let has = |verdict| kinds.iter().any(|kind| kind.is_post_quantum == verdict);
    if has(Some(false)) { Some(false) } else { (has(Some(true)) && !has(None)).then_some(true) }
}

fn stanza_name(kind: &RecipientKind) -> String {
    kind.stanza.chars().take(MAX_NAME_LEN).collect()
}

fn title(kind: &RecipientKind) -> String {
    let stanza = stanza_name(kind);
    match (kind.algorithm, kind.is_post_quantum) {
        (Some(algorithm), _) => format!("{algorithm} ({stanza})"),
        (None, Some(true)) => format!("passphrase ({stanza})"),
        (None, Some(false)) => format!("classical key ({stanza})"),
        (None, None) => format!("unknown stanza ({stanza})"),
    }
}

fn fields_of(kind: &RecipientKind) -> Value {
    json!({
        "stanza": stanza_name(kind),
        "alg": kind.algorithm.map(|algorithm| algorithm.name()),
        "count": kind.count,
        "post_quantum": kind.is_post_quantum,
        "warning": kind.algorithm.and_then(|algorithm| algorithm.warning()),
    })
}
