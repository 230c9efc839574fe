//! Large groups for the suites, built from real commits.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use kemkit::any::Algorithm;
use kemkit_group::{Candidate, Group, hazmat};

pub const DEFAULT_KEM: &str = "mKEM-768-X25519";

pub fn key(member: &Group) -> [u8; 32] {
    let mut key = [0; 32];
    member.export(b"", b"", &mut key).map(|()| key).unwrap()
}

pub fn candidates(algorithm: Algorithm, count: usize) -> Vec<Candidate> {
    (0..count).map(|index| Candidate::generate(algorithm, &index.to_string()).unwrap()).collect()
}

/// A commit's keys and ciphertexts.
pub fn payload(commit: &[u8]) -> usize {
    hazmat::payload_len(commit).unwrap()
}

/// These members, in a fixed order that looks random.
pub fn shuffled(members: Range<usize>) -> Vec<usize> {
    let mut members = Vec::from_iter(members);
    members.sort_by_key(|member| BuildHasherDefault::<DefaultHasher>::new().hash_one(member));
    members
}

/// A group whose members take turns on one copy of the tree. Each commit is made, signed, checked
/// and applied as usual.
pub struct Stage<'a> {
    pub(super) group: Group,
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

    pub(super) fn copy(&self) -> Self {
        Self { group: Group::load(&self.group.save()).unwrap(), members: self.members }
    }

    pub fn update(&mut self, member: usize) -> Vec<u8> {
        hazmat::act_as(&mut self.group, &self.members[member]).unwrap();
        let commit = self.group.update().unwrap();
        let _ = self.group.apply(&commit).unwrap();
        commit
    }

    /// The first member removes these in one commit.
    pub(super) fn remove(&mut self, members: impl IntoIterator<Item = usize>) {
        hazmat::act_as(&mut self.group, &self.members[0]).unwrap();
        let commit = self.group.remove(members.into_iter().map(|it| it.to_string())).unwrap();
        let _ = self.group.apply(&commit).unwrap();
    }

    /// The true states of the first and the last member.
    pub(super) fn first_and_last(mut self) -> [Group; 2] {
        self.update(0);
        let mut last = self.copy();
        let _ = self.group.apply(&last.update(self.members.len() - 1)).unwrap();
        [self.group, last.group]
    }

    /// The leaves under a node, for each level between the root and the leaves, from the top.
    fn spans(&self) -> Vec<usize> {
        let (arity, size) = (self.group.arity(), self.members.len());
        (1..=(size - 1).ilog(arity)).rev().map(|level| arity.pow(level)).collect()
    }

    /// Gives every parent a key.
    pub(super) fn fill(&mut self) {
        self.fill_where(|_| true);
    }

    /// Gives keys to the paths of the lowest parents whose first leaf `is_wanted`. Going from the top
    /// keeps the early commits small.
    pub(super) fn fill_where(&mut self, is_wanted: impl Fn(usize) -> bool) {
        for span in self.spans() {
            for member in (0..self.members.len()).step_by(span) {
                if member % (span * self.group.arity()) > 0 && is_wanted(member) {
                    self.update(member);
                }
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
