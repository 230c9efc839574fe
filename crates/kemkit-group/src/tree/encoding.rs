//! The tree in a welcome or a state: every node, level by level.

use super::draft::Draft;
use super::node::{Content, Node, Parent};
use super::store::Tree;
use crate::format::{Reader, read_u32, read_u64};
use crate::leaf::Leaf;
use crate::parameters::Parameters;
use crate::shape::{LeafIndex, Shape};
use crate::{Error, MAX_MEMBERS};

impl Draft<'_> {
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.shape().width.to_be_bytes());
        for node in self.shape().positions().map(|position| self.node(position)) {
            out.push(node.is_some().into());
            let Some(node) = node else { continue };
            out.extend(node.since.to_be_bytes());
            match &node.content {
                Content::Leaf(leaf) => leaf.write(out),
                Content::Parent(parent) => {
                    out.extend(&*parent.key);
                    out.extend(parent.parent_hash);
                }
            }
        }
    }
}

impl Tree {
    /// Checks the structure and the identities. A tree from a welcome must be
    /// [validated](Draft::validate) too.
    pub fn read(input: &mut Reader, parameters: &Parameters) -> Result<Self, Error> {
        let width = read_u32(input)?;
        if width as usize > MAX_MEMBERS {
            return Err(Error::TooManyMembers);
        }
        let (shape, mut tree) = (Shape::new(parameters.arity, width), Self::new(parameters.arity));
        let mut draft = tree.draft();
        draft.changes.shape = shape;
        for position in shape.positions() {
            let since = match input.array()? {
                [0] => continue,
                [1] => read_u64(input)?,
                _ => return Err(input.malformed()),
            };
            if position.level == 0 {
                let leaf = Leaf::read(input, parameters.setup.algorithm())?;
                draft.admit(LeafIndex(position.index), since, leaf.into())?;
            } else {
                let parent = Parent::new(input.take(parameters.key_len())?, *input.array()?);
                draft.put(position, Some(Node { since, content: Content::Parent(parent.into()) }));
            }
        }
        draft.settle();
        tree.apply(draft.into_changes());
        Ok(tree)
    }
}
