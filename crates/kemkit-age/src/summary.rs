//! What a header shows of its recipients to someone who has no key.

use std::collections::BTreeMap;

use kemkit::any::Algorithm;

use crate::format::Stanza;
use crate::strings::X_WING;
use crate::{Error, classical, native, passphrase, stanza, tagged};

/// The stanzas for classical keys, of age itself and of well-known plugins.
const CLASSICAL: [&str; 7] =
    [classical::TAG, "ssh-ed25519", "ssh-rsa", "p256tag", "p256tagv2", "piv-p256", "tpm-ecc"];

/// The recipients of one kind in a file.
pub struct RecipientKind<'a> {
    /// The first word of their stanzas. It is the file's own text, of any length.
    pub stanza: &'a str,
    /// Their KEM, if kemkit has it.
    pub algorithm: Option<Algorithm>,
    /// How many there are. An unknown stanza counts as one.
    pub count: usize,
    /// Whether the stanza withstands a quantum computer, if that is known.
    pub is_post_quantum: Option<bool>,
}

/// The kinds of recipient, in the order in which they first appear.
pub(crate) fn kinds(stanzas: &[Stanza]) -> Result<Vec<RecipientKind<'_>>, Error> {
    let (mut kinds, mut positions) = (Vec::<RecipientKind>::new(), BTreeMap::new());
    // rage adds a stanza of random contents, which is for nobody.
    for stanza in stanzas.iter().filter(|stanza| !stanza.tag.ends_with("-grease")) {
        let kind = kind_of(stanza)?;
        let key = (kind.stanza, kind.algorithm.map(Algorithm::name));
        let position = *positions.entry(key).or_insert(kinds.len());
        match kinds.get_mut(position) {
            Some(earlier) => earlier.count += kind.count,
            None => kinds.push(kind),
        }
    }
    Ok(kinds)
}

fn kind_of(stanza: &Stanza) -> Result<RecipientKind<'_>, Error> {
    let tag = &stanza.tag[..];
    let (algorithm, count) = match stanza::recipients(stanza)? {
        Some((algorithm, count)) => (Some(algorithm), count),
        None if tag == native::TAG => (Some(X_WING), 1),
        None => (tagged::is_tagged(stanza).then_some(tagged::ALGORITHM), 1),
    };
    let is_post_quantum = match algorithm.is_some() || tag == passphrase::TAG {
        true => Some(true),
        false => CLASSICAL.contains(&tag).then_some(false),
    };
    Ok(RecipientKind { stanza: tag, algorithm, count, is_post_quantum })
}
