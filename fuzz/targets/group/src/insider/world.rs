//! The genuine groups that every forgery starts from.

use std::sync::LazyLock;

use kemkit_testing::Stream;

use super::reload;
use crate::commit::Made;
use crate::format::Digest;
use crate::shape::LeafIndex;
use crate::signature::{Signature, Signer};
use crate::{Candidate, Group, Identity, Kind, Welcome, welcome};

pub struct World {
    pub scenes: Vec<Scene>,
    /// Whom the scenes add.
    pub joiners: [Candidate; 2],
    /// Whom no scene adds.
    pub stranger: Candidate,
    signers: Vec<([u8; 32], Signer)>,
}

/// A group's members, and a commit that one of them holds as pending.
pub struct Scene {
    pub members: Vec<Group>,
    pub author: usize,
    pub commit: Vec<u8>,
    /// Empty if nobody is added.
    pub welcome: Vec<u8>,
}

impl World {
    /// None for a key that an edit has made up.
    pub fn signer(&self, identity: &Identity) -> Option<&Signer> {
        let fingerprint = identity.fingerprint();
        self.signers.iter().find(|(known, _)| *known == fingerprint).map(|(_, signer)| signer)
    }

    pub fn sign(&self, identity: &Identity, kind: Kind, digest: &Digest) -> Option<Signature> {
        self.signer(identity)?.sign(kind, digest, &mut super::rng()).ok()
    }
}

fn deliver(members: &mut Vec<Group>, commit: &[u8]) {
    members.retain_mut(|member| member.apply(commit).is_ok());
}

/// Five members, with a parent's key, a leaf that is unmerged at it, and a free leaf.
fn worn_group(arity: usize, people: &[Candidate], stream: &mut Stream) -> Vec<Group> {
    let rng = &mut stream.rng();
    let copy = |person: &Candidate| Candidate::load(&person.save()).unwrap();
    let mut members = vec![copy(&people[0]).create_with_rng(Some(arity), rng).unwrap()];
    let (first, last) = people[1..].split_at(4);
    for (newcomers, updater) in [(first, Some(3)), (last, None)] {
        let added = members[0].add_with_rng(newcomers.iter().map(Candidate::package), rng).unwrap();
        deliver(&mut members, &added.commit);
        let welcome = Welcome::from_bytes(&added.welcome).unwrap();
        let inviter = members[0].identity().fingerprint();
        members
            .extend(newcomers.iter().map(|person| copy(person).join(&welcome, inviter).unwrap()));
        let commit = match updater {
            Some(updater) => members[updater].update_with_rng(rng),
            None => members[0].remove_with_rng(["1"], rng),
        };
        deliver(&mut members, &commit.unwrap());
    }
    assert_eq!(members.len(), 5);
    members
}

pub static WORLD: LazyLock<World> = LazyLock::new(|| {
    let mut stream = Stream::new("group");
    let mut person = |name: &str| {
        Candidate::generate_with_rng("mKEM-512".parse().unwrap(), name, &mut stream.rng()).unwrap()
    };
    let people = ["0", "1", "2", "3", "4", "5"].map(&mut person);
    let (joiners, stranger) = (["6", "7"].map(&mut person), person("8"));

    let mut scenes = Vec::new();
    for arity in [2, 3] {
        let group = worn_group(arity, &people, &mut stream);
        let plans: [(_, &[_], _); 4] = [
            (0, &[], 0),
            (4, &[], 2),
            (1, &[LeafIndex(0), LeafIndex(4)], 0),
            (0, &[LeafIndex(2)], 1),
        ];
        for (author, removed, added) in plans {
            let mut members = Vec::from_iter(group.iter().map(reload));
            let packages = Vec::from_iter(joiners[..added].iter().map(Candidate::package));
            let (maker, rng) = (&mut members[author], &mut stream.rng());
            let made = maker.make_commit(removed, &packages, rng).unwrap();
            let welcome = (added > 0).then(|| welcome::make(maker, &made, &packages, rng).unwrap());
            let Made { bytes: commit, pending, .. } = made;
            maker.pending.push(pending);
            maker.removals.pending.extend(removed);
            scenes.push(Scene { members, author, commit, welcome: welcome.unwrap_or_default() });
        }
    }
    let signer = |person: &Candidate| {
        (person.package.identity().fingerprint(), Signer::new(person.signing_seed.clone()))
    };
    let signers = people.iter().chain(&joiners).map(signer).collect();
    World { scenes, joiners, stranger, signers }
});
