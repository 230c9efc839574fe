//! The checks of a commit that need no secret. Members and the delivery service both make them.

use std::sync::Arc;

use crate::commit::{Body, Head, endorsed};
use crate::format::{Digest, Reader};
use crate::leaf::Leaf;
use crate::parameters::{Parameters, check_key};
use crate::tree::{Draft, Step, Tree};
use crate::{Error, Identity, Kind};

/// Checks that a commit is the next one of a group. It must name the `current` epoch as `name`.
pub fn check_turn(
    body: &Body,
    parameters: &Parameters,
    current: u64,
    name: &Digest,
) -> Result<(), Error> {
    let starts = body.epoch;
    if *body.group != parameters.id {
        Err(Error::WrongGroup)
    } else if starts <= current {
        Err(Error::PastEpoch { starts, current })
    } else if starts - current > 1 {
        Err(Error::FutureEpoch { starts, current })
    } else if body.follows != name {
        Err(Error::Forked)
    } else {
        Ok(())
    }
}

/// Checks the keys that a commit brings into the tree, and the signatures of the packages that it adds.
fn check_keys(body: &Body, parent_keys: &[&[u8]], parameters: &Parameters) -> Result<(), Error> {
    let mut added = body.edits.added.iter();
    let leaf_keys = added.clone().map(|leaf| &*leaf.key).chain([body.leaf_key]);
    let mut keys = leaf_keys.chain(parent_keys.iter().copied());
    keys.try_for_each(|key| check_key(&parameters.setup, key))?;
    added.try_for_each(|leaf| leaf.verify_packaged(parameters.setup.algorithm()))
}

/// The public effect of a commit whose head has passed its checks.
pub struct Transition<'a, 'c> {
    /// The author, with the signing key that it had before the commit.
    pub author: Arc<Identity>,
    /// The author with its new signing key, if it replaces that.
    pub successor: Option<Arc<Identity>>,
    pub tree: Draft<'a>,
    pub route: Vec<Step>,
    /// What follows the keys in the body. In version 1 that is the ciphertexts, and otherwise nothing.
    pub after_keys: Reader<'c>,
}

impl<'a, 'c> Transition<'a, 'c> {
    /// An author checked its packages when it parsed them, and made the other keys. So `is_own` skips
    /// those checks.
    pub fn check(
        head: &Head<'c>,
        parameters: &Parameters,
        tree: &'a Tree,
        is_own: bool,
    ) -> Result<Self, Error> {
        let (body, mut tree) = (&head.body, tree.draft());
        let &Body { epoch, author: index, .. } = body;

        // The signatures cover the whole body, so nothing after them runs for an outsider.
        let author = tree.identity(index)?.clone();
        let successor = body.signing_key.map(|key| Arc::new(author.with_key(key)));
        let identity = successor.as_ref().unwrap_or(&author).clone();
        let leaf = Leaf::unsigned(identity, body.leaf_key, Some(*body.parent_hash));
        let leaf = Leaf { seal: head.seal(), signature: *head.signature, ..leaf };
        if let Some(endorsement) = head.endorsement {
            let signed = leaf.as_committed(&parameters.id, epoch, index);
            author.verify(Kind::Commit, &endorsed(&signed), endorsement)?;
        }
        leaf.verify_committed(&parameters.id, epoch, index)?;

        let route = body.edits.stage(&mut tree, index, epoch)?;
        if let Some(key) = body.signing_key {
            tree.replace_signing_key(index, key)?;
        }
        let mut after_keys = Reader::new(Kind::Commit.name(), body.parent_keys);
        let keys = route.iter().skip(1).map(|_| after_keys.take(parameters.key_len()));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        if body.root.is_some() {
            after_keys.end()?;
        }
        if !is_own {
            check_keys(body, &keys, parameters)?;
        }

        // P1: the new public keys.
        if *body.parent_hash != tree.replace_parents(index, epoch, &route, &keys) {
            return Err(Error::BadParentHash);
        }
        tree.replace_leaf(index, epoch, leaf);
        Ok(Self { author, successor, tree, route, after_keys })
    }
}
