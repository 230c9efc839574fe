//! The changes of membership in a commit.

use std::sync::Arc;

use kemkit::any::Algorithm;

use crate::format::{Reader, read_u32};
use crate::leaf::Leaf;
use crate::shape::LeafIndex;
use crate::tree::{Draft, Step};
use crate::{Error, MAX_MEMBERS};

/// The members that a commit removes, in the order of their leaves, and those that it adds.
#[derive(Clone)]
pub struct Edits {
    pub removed: Vec<LeafIndex>,
    pub added: Vec<Arc<Leaf>>,
}

impl Edits {
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend((self.removed.len() as u32).to_be_bytes());
        out.extend(self.removed.iter().flat_map(|leaf| leaf.0.to_be_bytes()));
        out.extend((self.added.len() as u32).to_be_bytes());
        self.added.iter().for_each(|leaf| leaf.write(out));
    }

    pub fn read(input: &mut Reader, algorithm: Algorithm) -> Result<Self, Error> {
        fn list<T>(
            input: &mut Reader,
            read: impl Fn(&mut Reader) -> Result<T, Error>,
        ) -> Result<Vec<T>, Error> {
            match input.number::<4>()? {
                count @ ..MAX_MEMBERS => (0..count).map(|_| read(input)).collect(),
                _ => Err(Error::TooManyMembers),
            }
        }
        let removed = list(input, |input| read_u32(input).map(LeafIndex))?;
        let added = list(input, |input| Leaf::read_packaged(input, algorithm).map(Arc::new))?;
        if removed.is_sorted_by(|a, b| a < b) {
            Ok(Self { removed, added })
        } else {
            Err(input.malformed())
        }
    }

    /// Edits `tree`, and returns the steps of the author's path in the result.
    pub fn stage(
        &self,
        tree: &mut Draft,
        author: LeafIndex,
        epoch: u64,
    ) -> Result<Vec<Step>, Error> {
        if self.removed.contains(&author) {
            return Err(Error::RemovesAuthor);
        }
        tree.remove(&self.removed)?;
        tree.add(&self.added, epoch)?;
        Ok(tree.route(author, epoch))
    }
}
