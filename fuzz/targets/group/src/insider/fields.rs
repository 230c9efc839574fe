//! A message cut into its fields and nodes, so that a short script can reach any of them.

use crate::Kind;
use crate::format;
use crate::kind::Version;
use crate::leaf::Leaf;
use crate::parameters::Parameters;
use crate::tree::Tree;

pub const OPERATIONS: u8 = 7;

#[derive(Clone)]
pub struct Fields(pub Vec<Vec<u8>>);

/// Cuts the contents of a genuine message, from the front.
pub struct Cutter<'a> {
    rest: format::Reader<'a>,
    fields: Vec<Vec<u8>>,
}

impl<'a> Cutter<'a> {
    pub fn new(kind: Kind, bytes: &'a [u8]) -> Self {
        Self { rest: kind.open(bytes).unwrap(), fields: Vec::new() }
    }

    pub fn fields(mut self, lengths: &[usize]) -> Self {
        self.fields.extend(lengths.iter().map(|&len| self.rest.take(len).unwrap().to_vec()));
        self
    }

    /// A count, and as many fields.
    pub fn list(self, len: usize) -> Self {
        let count = { self.rest }.number::<4>().unwrap();
        self.fields(&[4]).fields(&vec![len; count])
    }

    /// The bytes that have not been cut yet.
    pub fn rest(&self) -> format::Reader<'a> {
        self.rest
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

    /// What is left, but for `unused` bytes, becomes the last field.
    pub fn finish(self, unused: usize) -> Fields {
        let len = self.rest.rest().len() - unused;
        Fields(self.fields(&[len]).fields)
    }
}

impl Fields {
    pub fn edited(&self, script: &[u8], others: &[&Self]) -> Vec<u8> {
        self.edited_apart(script, others).concat()
    }

    /// Each edit is an operation, a field, an offset (2) and some bytes behind their length.
    /// It can take fields from `others`.
    pub fn edited_apart(&self, mut script: &[u8], others: &[&Self]) -> Vec<Vec<u8>> {
        let mut fields = self.0.clone();
        while let [operation, index, high, low, len, rest @ ..] = script {
            let bytes;
            (bytes, script) = rest.split_at(rest.len().min((*len).into()));
            let index = usize::from(*index) % fields.len();
            let field = &mut fields[index];
            let offset = usize::from(u16::from_be_bytes([*high, *low])) % (field.len() + 1);
            let donor = &others[usize::from(*high) % others.len()].0;
            let donated = &donor[usize::from(*low) % donor.len()];
            match operation % OPERATIONS {
                0 => field[offset..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new),
                1 => field
                    .iter_mut()
                    .rev()
                    .skip(offset)
                    .zip(bytes)
                    .for_each(|(old, new)| *old ^= new),
                2 => *field = bytes.to_vec(),
                3 => drop(field.splice(offset..offset, bytes.iter().copied())),
                4 => field.truncate(offset),
                5 => field.clone_from(donated),
                _ if fields.len() < 64 => fields.insert(index, donated.clone()),
                _ => {}
            }
        }
        fields
    }
}

/// `contents` in an envelope.
pub fn wrap(kind: Kind, version: Version, contents: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [kind.begin_versioned(version), contents.concat()].concat();
    format::close(&mut bytes);
    bytes
}
