//! A file of age identities, in which one bad line does not spoil the others. This parser opens no file.

use anyhow::{Context, Result, bail, ensure};
use kemkit::any::DecapsulationKey;
use kemkit::keyfile;
use kemkit_age::internal::{ClassicalKey, MAX_IDENTITIES};
use kemkit_wire::pem;

use super::strings;

pub enum Identity {
    PostQuantum(DecapsulationKey),
    Classical(ClassicalKey),
}

/// Each line's identity, or why it is none. It returns None for a file of another kind.
pub fn parse(bytes: &[u8]) -> Result<Option<Vec<Result<Identity>>>> {
    let text = strings::text_of(bytes)?;
    let entries = strings::entries(&text);
    // An identity that follows a PEM block is text around that key.
    let mut before_pem =
        entries.clone().take_while(|(_, line)| pem::boundaries(line.as_bytes()).next().is_none());
    if !before_pem.any(|(_, line)| strings::is_identity(line)) {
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

fn identity(line: &str) -> Result<Identity> {
    if strings::is_classical_identity(line) {
        Ok(Identity::Classical(ClassicalKey::decode(line)?))
    } else if strings::is_identity(line) {
        Ok(Identity::PostQuantum(kemkit_age::decode_identity(line)?))
    } else if strings::is_key(line) {
        Err(keyfile::Error::NotPrivate.into())
    } else {
        bail!("it is not an age identity, or a # comment")
    }
}
