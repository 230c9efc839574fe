//! Groups run in memory, with seeded randomness.

mod fixtures;
mod forgeries;
mod histories;
mod invariants;
mod invitations;
mod messages;
mod parts;
mod removals;
mod service;
mod sizes;
mod states;
mod tampering;
mod thief;
mod turns;
mod upkeep;

use kemkit::any::Algorithm;
use kemkit_testing::Stream;

use self::invariants::key;
use crate::limits::MAX_EXPORT_LEN;
use crate::make::Intent;
use crate::{Candidate, Error, Group, Welcome};

fn algorithms() -> impl Iterator<Item = Algorithm> {
    Algorithm::all().filter(|algorithm| algorithm.is_multi_recipient())
}

fn reload(group: &Group) -> Group {
    Group::load(&group.save()).unwrap()
}

/// Joins with a welcome from anyone.
fn join(candidate: Candidate, welcome: &[u8]) -> Result<Group, Error> {
    let welcome = Welcome::from_bytes(welcome)?;
    Ok(candidate.join(&welcome, welcome.inviter().fingerprint())?)
}

/// Expects `commit` to be refused without a change.
#[track_caller]
fn refusal(group: &mut Group, commit: &[u8]) -> Error {
    let before = group.save();
    let error = group.apply(commit).unwrap_err();
    assert!(group.save() == before);
    error
}

/// Every member of a group, in the order in which they came.
struct World {
    members: Vec<Group>,
    stream: Stream,
    candidates: usize,
}

impl World {
    /// The first member has added the others in one commit.
    fn new(algorithm: &str, arity: usize, size: usize) -> Self {
        let mut stream = Stream::new(&format!("{algorithm} {arity} {size}"));
        let first =
            Candidate::generate_with_rng(algorithm.parse().unwrap(), "0", &mut stream.rng());
        let group = first.unwrap().create_with_rng(Some(arity), &mut stream.rng()).unwrap();
        let mut world = Self { members: vec![group], stream, candidates: 1 };
        if size > 1 {
            world.add(0, size - 1);
        }
        world
    }

    fn candidate(&mut self) -> Candidate {
        let (name, algorithm) = (self.candidates.to_string(), self.members[0].algorithm());
        self.candidates += 1;
        Candidate::generate_with_rng(algorithm, &name, &mut self.stream.rng()).unwrap()
    }

    fn make_update(&mut self, author: usize) -> Vec<u8> {
        self.members[author].update_with_rng(&mut self.stream.rng()).unwrap()
    }

    fn make_add(&mut self, author: usize, count: usize) -> (Vec<Candidate>, Vec<u8>, Vec<u8>) {
        let candidates = Vec::from_iter((0..count).map(|_| self.candidate()));
        let packages = candidates.iter().map(Candidate::package);
        let made = self.members[author].add_with_rng(packages, &mut self.stream.rng());
        made.map(|made| (candidates, made.commit, made.welcome)).unwrap()
    }

    fn make_remove(&mut self, author: usize, names: &[&str]) -> Vec<u8> {
        self.members[author].remove_with_rng(names, &mut self.stream.rng()).unwrap()
    }

    /// A commit that the public calls do not make. Its author does not hold it as pending.
    fn make_with(&mut self, author: usize, intent: Intent) -> Vec<u8> {
        let (author, rng) = (&self.members[author], &mut self.stream.rng());
        author.make_commit(intent, rng).unwrap().sign(author, rng).unwrap()
    }

    /// Has everyone apply a commit, and returns those whom it removes.
    fn deliver(&mut self, commit: &[u8]) -> Vec<Group> {
        let is_removed = |member: &mut Group| match member.apply(commit) {
            Err(Error::Removed { .. }) => true,
            result => result.map(|_| false).unwrap(),
        };
        let removed = self.members.extract_if(.., is_removed).collect();
        self.assert_agreement();
        removed
    }

    fn welcome(&mut self, candidates: Vec<Candidate>, welcome: &[u8]) {
        self.members
            .extend(candidates.into_iter().map(|candidate| join(candidate, welcome).unwrap()));
        self.assert_agreement();
    }

    fn update(&mut self, author: usize) -> Vec<u8> {
        let commit = self.make_update(author);
        assert!(self.deliver(&commit).is_empty());
        commit
    }

    fn add(&mut self, author: usize, count: usize) {
        let (candidates, commit, welcome) = self.make_add(author, count);
        assert!(self.deliver(&commit).is_empty());
        self.welcome(candidates, &welcome);
    }

    fn remove(&mut self, author: usize, names: &[&str]) {
        let commit = self.make_remove(author, names);
        assert_eq!(self.deliver(&commit).len(), names.len());
    }

    fn assert_agreement(&self) {
        let view = |member: &Group| (member.epoch(), key(member), member.tree.draft().hash());
        let first = view(&self.members[0]);
        self.members.iter().for_each(|member| assert_eq!(view(member), first));
    }
}

#[test]
fn every_algorithm_runs_a_group() {
    for algorithm in algorithms() {
        let mut world = World::new(algorithm.name(), 3, 5);
        world.update(3);
        world.remove(4, &["1"]);
        world.add(0, 2);
        world.members = world.members.iter().map(reload).collect();
        world.update(5);
        let names = Vec::from_iter(world.members[0].members().map(|member| member.name()));
        assert_eq!(names, ["0", "5", "2", "3", "4", "6"], "{algorithm}");
    }
}

#[test]
fn progress_counts_the_slots_of_a_commit() {
    let mut world = World::new("mKEM-512", 8, 4);
    let (report, reports) = std::sync::mpsc::channel();
    world.members[0].set_progress(move |count, total| report.send((count, total)).unwrap());
    world.update(0);
    assert_eq!(Vec::from_iter(reports.try_iter()), [(3, 3)]);
}

#[test]
fn exports_differ_by_label_context_length_and_epoch() {
    let mut world = World::new("mKEM-512", 2, 1);
    let export = |world: &World, label: &str, context: &str, len| {
        let mut out = vec![0; len];
        world.members[0].export(label.as_bytes(), context.as_bytes(), &mut out).unwrap();
        out[..16].to_vec()
    };
    let before = export(&world, "a", "a", 16);
    for (label, context, len) in [("b", "a", 16), ("a", "b", 16), ("aa", "", 16), ("a", "a", 17)] {
        assert_ne!(before, export(&world, label, context, len));
    }
    world.update(0);
    assert_ne!(before, export(&world, "a", "a", 16));
}

#[test]
fn an_export_has_a_limit() {
    let (group, mut long) = (&World::new("mKEM-512", 2, 1).members[0], vec![0; MAX_EXPORT_LEN + 1]);
    assert_eq!(group.export(b"", b"", &mut long), Err(Error::ExportTooLong));
    assert_eq!(group.export(b"", &long, &mut [0]), Err(Error::ExportTooLong));
    group.export(b"", &long.clone()[1..], &mut long[1..]).unwrap();
}

#[test]
fn debug_shows_no_secret() {
    let mut world = World::new("mKEM-512", 2, 1);
    let (candidate, group) = (world.candidate(), &world.members[0]);
    assert_eq!(
        format!("{candidate:?} {group:?}"),
        r#"Candidate(Package("1", mKEM-512)) Group { me: "0", algorithm: mKEM-512, epoch: 0, .. }"#
    );
}
