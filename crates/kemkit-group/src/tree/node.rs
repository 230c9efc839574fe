//! The contents of a node that is not blank.

use std::sync::Arc;

use crate::format::{Digest, hash};
use crate::leaf::Leaf;

pub struct Parent {
    pub key: Box<[u8]>,
    pub parent_hash: Digest,
    /// The hash of the fields above.
    digest: Digest,
}

impl Parent {
    pub fn new(key: &[u8], parent_hash: Digest) -> Self {
        Self { key: key.into(), parent_hash, digest: hash("parent", &[&parent_hash, key]) }
    }
}

#[derive(Clone)]
pub enum Content {
    Leaf(Arc<Leaf>),
    Parent(Arc<Parent>),
}

/// A node that is not blank.
#[derive(Clone)]
pub struct Node {
    pub since: u64,
    pub content: Content,
}

impl Node {
    pub fn leaf(&self) -> Option<&Leaf> {
        match &self.content {
            Content::Leaf(leaf) => Some(leaf),
            Content::Parent(_) => None,
        }
    }

    pub(super) fn key(&self) -> &[u8] {
        match &self.content {
            Content::Leaf(leaf) => &leaf.key,
            Content::Parent(parent) => &parent.key,
        }
    }

    pub(super) fn parent_hash(&self) -> Option<&Digest> {
        match &self.content {
            Content::Leaf(leaf) => leaf.parent_hash.as_ref(),
            Content::Parent(parent) => Some(&parent.parent_hash),
        }
    }

    pub(super) fn digest(&self) -> &Digest {
        match &self.content {
            Content::Leaf(leaf) => &leaf.digest,
            Content::Parent(parent) => &parent.digest,
        }
    }
}
