//! A commit as anyone can read it, and cutting it into parts.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use kemkit::any::Algorithm;

use super::ciphertexts::{Ciphertexts, Place};
use super::edits::Edits;
use super::head::{Body, Head};
use crate::format::{self, Digest, Prefix, Reader};
use crate::kind::Version;
use crate::leaf::fingerprint;
use crate::parameters::Parameters;
use crate::shape::{LeafIndex, Position};
use crate::{Error, Identity, Kind};

/// A commit, or a part of one, as it reads without the group.
///
/// **Its signature has not been checked**, because that takes the group's tree. So all that it says is
/// a claim, until a member or a [`DeliveryService`](crate::DeliveryService) has accepted it.
#[derive(Clone)]
pub struct Commit {
    parameters: Parameters,
    epoch: u64,
    author: LeafIndex,
    edits: Edits,
    new_fingerprint: Option<Digest>,
    pub(crate) seal: Digest,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Version1,
    /// A part, with the node that its slot is for.
    Part(Option<Position>),
    Whole(Box<Index>),
}

/// A whole commit, arranged so that cutting a part hashes only that part's slot.
#[derive(Clone)]
struct Index {
    head: Prefix,
    ciphertexts: Ciphertexts,
    places: BTreeMap<Position, Place>,
}

impl Commit {
    /// Parses a commit or a part. A whole commit is indexed, which takes time in proportion to its length.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (kind, version, mut input) = Head::open(bytes)?;
        let (parameters, contents) = (Parameters::read(&mut input.clone())?, input.rest());
        let head = Head::read(&mut input, version)?;
        let form = match head.body.root {
            None => Form::Version1,
            Some(_) if kind == Kind::Part => Form::Part(read_recipient(input, &parameters)?),
            Some(root) => {
                let ciphertexts = Ciphertexts::read(input, &parameters, root)?;
                let head =
                    Prefix::new(Kind::Part, &contents[..contents.len() - input.rest().len()]);
                let places = ciphertexts.places().collect();
                Form::Whole(Box::new(Index { head, ciphertexts, places }))
            }
        };
        let (seal, Body { epoch, author, edits, signing_key, .. }) = (head.seal(), head.body);
        let new_fingerprint = signing_key.map(fingerprint);
        Ok(Self { parameters, epoch, author, edits, new_fingerprint, seal, form })
    }

    /// The part for the member at `leaf`, which leads it to the same epoch as the whole commit does.
    ///
    /// The author and the removed members get a part without a slot. Those whom the commit adds need
    /// its welcome instead.
    pub fn cut(&self, leaf: u32) -> Result<Vec<u8>, Error> {
        let (Index { head, ciphertexts, places }, index) = (self.index()?, LeafIndex(leaf));
        let mut slot = Vec::new();
        if index != self.author && self.edits.removed.binary_search(&index).is_err() {
            // An unmerged leaf has a slot of its own below that of its parent, so the lowest counts.
            let shape = self.parameters.largest_shape();
            let place =
                (0..=shape.height).find_map(|level| places.get(&shape.ancestor(index, level)));
            ciphertexts.write_slot(*place.ok_or(Error::NoSuchLeaf { leaf })?, &mut slot);
        }
        Ok(head.close_with(&slot))
    }

    /// The group's identifier.
    pub fn group_id(&self) -> &[u8] {
        &self.parameters.id
    }

    /// The group's KEM.
    pub fn algorithm(&self) -> Algorithm {
        self.parameters.setup.algorithm()
    }

    /// The epoch that it starts.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The commit's format version. One of version 1 cannot be cut.
    pub fn version(&self) -> u8 {
        (if matches!(self.form, Form::Version1) { Version::One } else { Version::Two }) as u8
    }

    /// The leaf of its author.
    pub fn author(&self) -> u32 {
        self.author.0
    }

    /// The members that it adds.
    pub fn added(&self) -> impl Iterator<Item = &Identity> {
        self.edits.added.iter().map(|leaf| &*leaf.identity)
    }

    /// The leaves of the members that it removes.
    pub fn removed(&self) -> impl Iterator<Item = u32> {
        self.edits.removed.iter().map(|leaf| leaf.0)
    }

    /// The fingerprint that its author has from now on, if it replaces its signing key.
    pub fn new_fingerprint(&self) -> Option<[u8; 32]> {
        self.new_fingerprint
    }

    /// For a part with a slot, the leaves under the node that the slot is for.
    pub fn addressed(&self) -> Option<Range<u32>> {
        let Form::Part(recipient) = self.form else { return None };
        recipient.map(|node| self.parameters.largest_shape().leaves_under(node))
    }

    /// The head and the ciphertexts of a whole commit in version 2.
    pub(crate) fn contents(&self) -> Result<(Head<'_>, &Ciphertexts), Error> {
        let Index { head, ciphertexts, .. } = self.index()?;
        let mut input = Reader::new(Kind::Commit.name(), head.contents());
        Ok((Head::read(&mut input, Version::Two)?, ciphertexts))
    }

    /// The bytes of a whole commit in version 2.
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (Index { head, ciphertexts, .. }, mut bytes) = (self.index()?, Kind::Commit.begin());
        bytes.extend(head.contents());
        ciphertexts.write(&mut bytes);
        format::close(&mut bytes);
        Ok(bytes)
    }

    fn index(&self) -> Result<&Index, Error> {
        match &self.form {
            Form::Version1 => Err(Error::OutdatedCommit),
            Form::Part(_) => {
                Err(Error::WrongKind { expected: Kind::Commit, found: Some(Kind::Part) })
            }
            Form::Whole(index) => Ok(index),
        }
    }
}

/// The node that a part's slot is for. Only a member knows how long the Merkle path must be.
fn read_recipient(mut input: Reader, parameters: &Parameters) -> Result<Option<Position>, Error> {
    if input.is_empty() {
        return Ok(None);
    }
    let recipient = Position::from_address(input.array()?);
    parameters.read_ciphertext(&mut input, 1)?;
    let is_path = input.rest().len().is_multiple_of(size_of::<Digest>());
    if is_path && parameters.largest_shape().contains(recipient) {
        Ok(Some(recipient))
    } else {
        Err(input.malformed())
    }
}

impl fmt::Debug for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Commit").field("epoch", &self.epoch))
            .field("author", &self.author.0)
            .finish_non_exhaustive()
    }
}
