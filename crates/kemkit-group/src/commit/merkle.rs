//! A binary Merkle tree. The last node of a row of odd length moves up unchanged.

use crate::Error;
use crate::format::{Digest, Reader, hash};

/// No leaf is hashed under this label, so an inner node cannot pass for a leaf.
fn inner_node(left: &Digest, right: &Digest) -> Digest {
    hash("merkle node", &[left, right])
}

#[derive(Clone)]
pub struct MerkleTree {
    /// From the leaves up to the root.
    rows: Vec<Vec<Digest>>,
}

impl MerkleTree {
    pub fn new(leaves: impl IntoIterator<Item = Digest>) -> Self {
        let row_above = |row: &Vec<Digest>| {
            let (pairs, odd) = row.as_chunks();
            let parents = pairs.iter().map(|[left, right]| inner_node(left, right));
            (row.len() > 1).then(|| parents.chain(odd.iter().copied()).collect())
        };
        Self { rows: std::iter::successors(Some(Vec::from_iter(leaves)), row_above).collect() }
    }

    /// The root of a tree without leaves is 32 zero bytes.
    pub fn root(&self) -> Digest {
        self.rows.last().and_then(|row| row.first()).copied().unwrap_or_default()
    }

    /// Appends the sibling of each node from leaf `index` up, where the node has one.
    pub fn write_path(&self, index: usize, out: &mut Vec<u8>) {
        for (level, row) in self.rows.iter().enumerate() {
            out.extend(row.get((index >> level) ^ 1).into_iter().flatten());
        }
    }
}

/// Reads the path of leaf `index` in a tree of `count` leaves, and returns the root that it leads to.
pub fn read_path(
    input: &mut Reader,
    leaf: Digest,
    mut index: usize,
    mut count: usize,
) -> Result<Digest, Error> {
    let mut node = leaf;
    while count > 1 {
        if index % 2 == 1 {
            node = inner_node(input.array()?, &node);
        } else if index + 1 < count {
            node = inner_node(&node, input.array()?);
        }
        (index, count) = (index / 2, count.div_ceil(2));
    }
    Ok(node)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_leads_to_the_root_from_its_own_leaf_and_index_only() {
        for count in 1..=17 {
            let leaves = Vec::from_iter((0..count).map(|index| [index as u8; 32]));
            let tree = MerkleTree::new(leaves.clone());
            for (index, &leaf) in leaves.iter().enumerate() {
                let mut path = Vec::new();
                tree.write_path(index, &mut path);
                let reaches_root = |leaf, index| {
                    let mut input = Reader::new("path", &path);
                    read_path(&mut input, leaf, index, count) == Ok(tree.root()) && input.is_empty()
                };
                assert!((0..count).filter(|&tried| reaches_root(leaf, tried)).eq([index]));
                assert!(!reaches_root([0xff; 32], index));
            }
        }
        assert_eq!(MerkleTree::new([]).root(), [0; 32]);
    }
}
