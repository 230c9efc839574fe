//! All that a member holds for the messages of one epoch.

use std::collections::BTreeMap;

use super::chain::{Advance, Chain};
use super::secret_tree::{Descent, SecretTree};
use crate::Error;
use crate::format::{Digest, Reader, read_map, read_u32};
use crate::secret::Secret;
use crate::shape::LeafIndex;

pub struct MessageKeys {
    /// The epoch's seal.
    pub seal: Digest,
    /// The hash of the epoch's context and tag, which each sender signs.
    pub context: Digest,
    /// The secret under which each message hides its sender and position.
    pub origin_secret: Secret,
    tree: SecretTree,
    /// The chains of those who have sent a message.
    chains: BTreeMap<LeafIndex, Chain>,
}

/// A message's key, and the change to the keys when it is used. Nothing changes before that, so a
/// forgery cannot make a member erase the key of a real message.
pub struct Lookup {
    sender: LeafIndex,
    /// For a sender's first message, its new chain.
    first: Option<(Chain, Descent)>,
    advance: Advance,
}

impl Lookup {
    pub fn key(&self) -> &Secret {
        &self.advance.key
    }
}

impl MessageKeys {
    pub fn new(seal: Digest, context: Digest, origin_secret: Secret, root: Secret) -> Self {
        Self { seal, context, origin_secret, tree: SecretTree::new(root), chains: BTreeMap::new() }
    }

    /// The position after the last one that was used in a sender's chain.
    pub fn next_position(&self, sender: LeafIndex) -> u32 {
        self.chains.get(&sender).map_or(0, Chain::next)
    }

    pub fn look_up(&self, sender: LeafIndex, position: u32) -> Result<Lookup, Error> {
        if let Some(chain) = self.chains.get(&sender) {
            return Ok(Lookup { sender, first: None, advance: chain.advance_to(position)? });
        }
        // Every leaf has a chain or a node above it, except in an altered state.
        let (secret, descent) = self.tree.descend(sender).ok_or(Error::KeyErased)?;
        let chain = Chain::new(secret);
        Ok(Lookup { sender, advance: chain.advance_to(position)?, first: Some((chain, descent)) })
    }

    pub fn consume(&mut self, Lookup { sender, first, advance }: Lookup) {
        if let Some((chain, descent)) = first {
            self.tree.consume(descent);
            self.chains.insert(sender, chain);
        }
        self.chains.entry(sender).and_modify(|chain| chain.consume(advance));
    }

    /// Appends what is public to `out`, and lists the rest in `secrets`.
    pub fn write<'a>(&'a self, out: &mut Vec<u8>, secrets: &mut Vec<&'a Secret>) {
        out.extend(self.seal);
        out.extend(self.context);
        secrets.push(&self.origin_secret);
        self.tree.write(out, secrets);
        out.extend((self.chains.len() as u32).to_be_bytes());
        for (sender, chain) in &self.chains {
            out.extend(sender.0.to_be_bytes());
            chain.write(out, secrets);
        }
    }

    pub fn read(input: &mut Reader, secrets: &mut Reader) -> Result<Self, Error> {
        Ok(Self {
            seal: *input.array()?,
            context: *input.array()?,
            origin_secret: Secret::read(secrets)?,
            tree: SecretTree::read(input, secrets)?,
            chains: read_map(input, |input| {
                Ok((LeafIndex(read_u32(input)?), Chain::read(input, secrets)?))
            })?,
        })
    }
}
