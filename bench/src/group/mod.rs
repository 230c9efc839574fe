//! Group keys: updates beside `openmls`, their sizes and times as groups grow, and a group of 50,000.

mod large;
mod sizes;
mod times;

use kemkit::any::Algorithm;
use kemkit_group::{Candidate, Group, hazmat};

pub use large::run as large;
pub use sizes::run as sizes;
pub use times::{beside_openmls, by_size};

/// The bytes of an update's signature, and of all else that is neither key nor ciphertext.
const SIGNATURE: usize = 2420;
const FRAMING: usize = 178;

fn key(member: &Group) -> [u8; 32] {
    let mut key = [0; 32];
    member.export(b"", b"", &mut key).map(|()| key).unwrap()
}

pub fn candidates(algorithm: Algorithm, count: usize) -> Vec<Candidate> {
    (0..count).map(|index| Candidate::generate(algorithm, &index.to_string()).unwrap()).collect()
}

/// A commit's keys and ciphertexts.
pub fn payload(commit: &[u8]) -> usize {
    commit.len() - FRAMING - SIGNATURE
}

/// A group whose members take turns on one copy of the tree. Each commit is made, signed, checked
/// and applied as usual.
pub struct Stage<'a> {
    group: Group,
    members: &'a [Candidate],
}

impl<'a> Stage<'a> {
    /// The first member has added all the others in one commit.
    pub fn new(members: &'a [Candidate], arity: Option<usize>) -> Self {
        let mut group = Candidate::load(&members[0].save()).unwrap().create(arity).unwrap();
        let commit = group.add(members[1..].iter().map(Candidate::package)).unwrap().commit;
        let _ = group.apply(&commit).unwrap();
        Self { group, members }
    }

    fn copy(&self) -> Self {
        Self { group: Group::load(&self.group.save()).unwrap(), members: self.members }
    }

    pub fn update(&mut self, member: usize) -> Vec<u8> {
        hazmat::act_as(&mut self.group, &self.members[member]).unwrap();
        let commit = self.group.update().unwrap();
        let _ = self.group.apply(&commit).unwrap();
        commit
    }

    /// The leaves under a node, for each level between the root and the leaves, from the top.
    fn spans(&self) -> Vec<usize> {
        let (arity, size) = (self.group.arity(), self.members.len());
        (1..=(size - 1).ilog(arity)).rev().map(|level| arity.pow(level)).collect()
    }

    /// Gives every parent a key. Going from the top keeps the early commits small.
    fn fill(&mut self) {
        for span in self.spans() {
            let members = (0..self.members.len()).step_by(span);
            for member in
                Vec::from_iter(members.filter(|&member| member % (span * self.group.arity()) > 0))
            {
                self.update(member);
            }
        }
    }

    /// Gives a key to the siblings of the first member's path, which are all that it addresses.
    pub fn fill_copath(&mut self) {
        for span in self.spans() {
            for member in (span..self.members.len()).step_by(span).take(self.group.arity() - 1) {
                self.update(member);
            }
        }
    }
}
