//! A message cut into its fields and nodes, so that a short script can reach any of them.

use crate::Kind;
use crate::format;
use crate::leaf::Leaf;
use crate::parameters::Parameters;
use crate::tree::Tree;

pub const OPERATIONS: u8 = 7;

#[derive(Clone)]
pub struct Parts(Vec<Vec<u8>>);

/// Cuts the contents of a genuine message, from the front.
pub struct Cutter<'a> {
    rest: format::Reader<'a>,
    parts: Vec<Vec<u8>>,
}

impl<'a> Cutter<'a> {
    pub fn new(kind: Kind, bytes: &'a [u8]) -> Self {
        Self { rest: kind.open(bytes).unwrap(), parts: Vec::new() }
    }

    pub fn fields(mut self, lengths: &[usize]) -> Self {
        self.parts.extend(lengths.iter().map(|&len| self.rest.take(len).unwrap().to_vec()));
        self
    }

    /// A count, and as many parts.
    pub fn list(self, len: usize) -> Self {
        let count = { self.rest }.number::<4>().unwrap();
        self.fields(&[4]).fields(&vec![len; count])
    }

    /// A state's sections, as one part.
    pub fn sections(self) -> Self {
        let mut after = self.rest;
        for _ in 0..after.number::<1>().unwrap() {
            after.take(1).and_then(|_| after.vector::<4>()).unwrap();
        }
        let len = self.rest.rest().len() - after.rest().len();
        self.fields(&[len])
    }

    pub fn tree(mut self, parameters: &Parameters) -> Self {
        let mut after = self.rest;
        Tree::read(&mut after, parameters).unwrap();
        let mut leaves = { self.rest }.number::<4>().unwrap();
        self = self.fields(&[4]);
        while self.rest.rest().len() > after.rest().len() {
            let mut node = self.rest;
            if node.array() == Ok(&[1]) {
                node.take(8).unwrap();
                match leaves {
                    0 => drop(node.take(parameters.key_len() + 32).unwrap()),
                    _ => drop(Leaf::read(&mut node, parameters.setup.algorithm()).unwrap()),
                }
            }
            leaves = leaves.saturating_sub(1);
            let len = self.rest.rest().len() - node.rest().len();
            self = self.fields(&[len]);
        }
        self
    }

    /// What is left, but for `unused` bytes, becomes the last part.
    pub fn finish(self, unused: usize) -> Parts {
        let len = self.rest.rest().len() - unused;
        Parts(self.fields(&[len]).parts)
    }
}

impl Parts {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Each edit is an operation, a part, an offset (2) and some bytes behind their length.
    /// It can take parts from `others`.
    pub fn edited(&self, mut script: &[u8], others: &[&Self]) -> Vec<u8> {
        let mut parts = self.0.clone();
        while let [operation, index, high, low, len, rest @ ..] = script {
            let bytes;
            (bytes, script) = rest.split_at(rest.len().min((*len).into()));
            let index = usize::from(*index) % parts.len();
            let part = &mut parts[index];
            let offset = usize::from(u16::from_be_bytes([*high, *low])) % (part.len() + 1);
            let donor = &others[usize::from(*high) % others.len()].0;
            let donated = &donor[usize::from(*low) % donor.len()];
            match operation % OPERATIONS {
                0 => part[offset..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new),
                1 => {
                    part.iter_mut().rev().skip(offset).zip(bytes).for_each(|(old, new)| *old ^= new)
                }
                2 => *part = bytes.to_vec(),
                3 => drop(part.splice(offset..offset, bytes.iter().copied())),
                4 => part.truncate(offset),
                5 => part.clone_from(donated),
                _ if parts.len() < 64 => parts.insert(index, donated.clone()),
                _ => {}
            }
        }
        parts.concat()
    }
}

/// `contents` in an envelope.
pub fn wrap(kind: Kind, contents: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [kind.begin(), contents.concat()].concat();
    format::close(&mut bytes);
    bytes
}
