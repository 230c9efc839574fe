//! The ciphertexts of a commit, and the Merkle tree over them.
//!
//! ```text
//! root ──┬── step: shared part, and ──┬── slot, with the node that it is for
//!        │                            └── slot …
//!        └── step …
//! ```
//!
//! Each slot has the address of its node, so that a part can be cut without the group's tree. A member
//! does not rely on the addresses: it finds its place from its own tree.

use kemkit::mkem::Setup;

use super::merkle::{MerkleTree, read_path};
use crate::format::{Digest, Reader, hash};
use crate::parameters::Parameters;
use crate::shape::{ADDRESS_LEN, Position};
use crate::tree::Step;
use crate::{Error, Kind};

/// Where a slot is in a commit.
#[derive(Clone, Copy)]
pub struct Place {
    /// The index among the steps that have a ciphertext.
    pub step: usize,
    pub slot: usize,
}

/// One step's ciphertext.
#[derive(Clone)]
struct Addressed {
    recipients: Vec<Position>,
    shared: Vec<u8>,
    slots: Vec<u8>,
    tree: MerkleTree,
}

/// The ciphertexts of the steps that have recipients, from the leaf up.
#[derive(Clone)]
pub struct Ciphertexts {
    steps: Vec<Addressed>,
    tree: MerkleTree,
}

fn hash_slot(recipient: Position, slot: &[u8]) -> Digest {
    hash("slot", &[&recipient.to_address(), slot])
}

fn hash_step(shared: &[u8], root_of_slots: &Digest) -> Digest {
    hash("step", &[shared, root_of_slots])
}

/// The recipients of each step that has any.
fn recipients(route: &[Step]) -> impl Iterator<Item = &Vec<Position>> {
    route.iter().map(|step| &step.recipients).filter(|recipients| !recipients.is_empty())
}

impl Addressed {
    fn read(input: &mut Reader, setup: &Setup, recipients: Vec<Position>) -> Result<Self, Error> {
        let shared = input.take(setup.shared_len())?.to_vec();
        let slots = input.take(recipients.len() * setup.slot_len())?.to_vec();
        let leaves = recipients.iter().zip(slots.chunks(setup.slot_len()));
        let tree = MerkleTree::new(leaves.map(|(&recipient, slot)| hash_slot(recipient, slot)));
        Ok(Self { recipients, shared, slots, tree })
    }
}

impl Ciphertexts {
    fn new(steps: Vec<Addressed>) -> Self {
        let tree = MerkleTree::new(steps.iter().map(|s| hash_step(&s.shared, &s.tree.root())));
        Self { steps, tree }
    }

    /// Reads the ciphertexts for a known route, with no addresses between them.
    pub fn read_bare(mut input: Reader, setup: &Setup, route: &[Step]) -> Result<Self, Error> {
        let steps =
            recipients(route).map(|nodes| Addressed::read(&mut input, setup, nodes.clone()));
        let steps = steps.collect::<Result<_, _>>()?;
        input.end().map(|()| Self::new(steps))
    }

    /// Reads what [`write`](Self::write) wrote, and checks it against the `root` in the signed head.
    pub fn read(mut input: Reader, parameters: &Parameters, root: &Digest) -> Result<Self, Error> {
        let (mut steps, shape) = (Vec::new(), parameters.largest_shape());
        while !input.is_empty() {
            // A step has a slot for fewer nodes than the group has members.
            let count = input.number::<2>()?;
            let addresses = input.take(count * ADDRESS_LEN)?.as_chunks().0;
            let recipients = Vec::from_iter(addresses.iter().map(Position::from_address));
            let is_in_tree = recipients.iter().all(|&node| shape.contains(node));
            if count == 0 || !is_in_tree || steps.len() == usize::from(shape.height) {
                return Err(input.malformed());
            }
            steps.push(Addressed::read(&mut input, &parameters.setup, recipients)?);
        }
        let ciphertexts = Self::new(steps);
        if ciphertexts.root() != *root {
            return Err(Error::BadSignature { kind: Kind::Commit });
        }
        Ok(ciphertexts)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        for Addressed { recipients, shared, slots, .. } in &self.steps {
            out.extend((recipients.len() as u16).to_be_bytes());
            out.extend(recipients.iter().flat_map(|node| node.to_address()));
            out.extend(shared);
            out.extend(slots);
        }
    }

    pub fn root(&self) -> Digest {
        self.tree.root()
    }

    /// Checks that the slots are for the recipients of `route`, in their order.
    pub fn check_recipients(&self, route: &[Step]) -> Result<(), Error> {
        let is_right = self.steps.iter().map(|step| &step.recipients).eq(recipients(route));
        if is_right { Ok(()) } else { Err(Error::Malformed { what: "list of recipients" }) }
    }

    /// Each recipient, with the place of its slot.
    pub fn places(&self) -> impl Iterator<Item = (Position, Place)> {
        self.steps.iter().enumerate().flat_map(|(step, addressed)| {
            let slots = addressed.recipients.iter().enumerate();
            slots.map(move |(slot, &recipient)| (recipient, Place { step, slot }))
        })
    }

    /// The shared part and the slot at `place`.
    pub fn extract(&self, place: Place) -> [&[u8]; 2] {
        let Addressed { recipients, shared, slots, .. } = &self.steps[place.step];
        let slot_len = slots.len() / recipients.len();
        [shared, &slots[place.slot * slot_len..][..slot_len]]
    }

    /// Appends what a part has after its head.
    pub fn write_slot(&self, place: Place, out: &mut Vec<u8>) {
        let step = &self.steps[place.step];
        out.extend(step.recipients[place.slot].to_address());
        self.extract(place).iter().for_each(|bytes| out.extend_from_slice(bytes));
        step.tree.write_path(place.slot, out);
        self.tree.write_path(place.step, out);
    }
}

impl Place {
    /// The place of the first recipient in `route` that `is_own` accepts, and that recipient.
    pub fn find(route: &[Step], is_own: impl Fn(&Position) -> bool) -> Option<(Self, Position)> {
        recipients(route).enumerate().find_map(|(step, recipients)| {
            let slot = recipients.iter().position(&is_own)?;
            Some((Self { step, slot }, recipients[slot]))
        })
    }

    /// Reads what [`Ciphertexts::write_slot`] wrote, and returns the shared part and the slot, if they
    /// are at this place under `root`. The shape of the Merkle tree comes from `route`.
    pub fn read_slot<'a>(
        self,
        mut input: Reader<'a>,
        setup: &Setup,
        route: &[Step],
        root: &Digest,
    ) -> Result<[&'a [u8]; 2], Error> {
        let steps = Vec::from_iter(recipients(route));
        let recipient = steps[self.step][self.slot];
        if input.is_empty() || *input.array()? != recipient.to_address() {
            return Err(Error::WrongPart);
        }
        let (shared, slot) = (input.take(setup.shared_len())?, input.take(setup.slot_len())?);
        let leaf = hash_slot(recipient, slot);
        let root_of_slots = read_path(&mut input, leaf, self.slot, steps[self.step].len())?;
        let step = hash_step(shared, &root_of_slots);
        if read_path(&mut input, step, self.step, steps.len())? != *root {
            return Err(Error::BadSignature { kind: Kind::Part });
        }
        input.end().map(|()| [shared, slot])
    }
}
