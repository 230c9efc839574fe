//! A file of age identities, in which one bad line does not spoil the others. This parser opens no file.

use anyhow::{Context, Result, ensure};
pub use kemkit_age::internal::Identity;
use kemkit_age::internal::{MAX_IDENTITIES, entries, identity, is_identity, text_of};
use kemkit_wire::pem;

/// Each line's identity, or why it is none. It returns None for a file of another kind.
pub fn parse(bytes: &[u8]) -> Result<Option<Vec<Result<Identity>>>> {
    let text = text_of(bytes)?;
    let entries = entries(&text);
    // An identity that follows a PEM block is text around that key.
    let mut before_pem =
        entries.clone().take_while(|(_, line)| pem::boundaries(line.as_bytes()).next().is_none());
    if !before_pem.any(|(_, line)| is_identity(line)) {
        return Ok(None);
    }
    ensure!(
        entries.clone().nth(MAX_IDENTITIES).is_none(),
        "the file holds over {MAX_IDENTITIES} keys"
    );
    let all =
        entries.map(|(number, line)| identity(line).with_context(|| format!("line {number}")));
    Ok(Some(all.collect()))
}
