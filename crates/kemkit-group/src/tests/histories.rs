//! Random histories, with every promise checked in every epoch.
//!
//! `KEMKIT_GROUP_EPOCHS` makes them longer, and the groups larger.

use std::collections::{HashSet, VecDeque};

use super::invariants::{assert_holds_own_path, public_key};
use super::thief::{Recording, Thief};
use super::{World, refusal, reload};
use crate::secret::Secret;
use crate::{Candidate, Error, Group};

/// How many shut-out thieves, and how many past commits, are tried slot by slot in each epoch.
const RECENT: usize = 3;

struct History {
    world: World,
    recordings: VecDeque<Recording>,
    /// Has a state whose owner has not committed since.
    following: Option<Thief>,
    /// Removed members, and thieves whose victims have committed.
    shut_out: VecDeque<Thief>,
    /// Every public key whose private key one of those has ever had.
    burnt: HashSet<Vec<u8>>,
}

impl History {
    /// Makes a commit that moves the group towards `target` members.
    fn propose(&mut self, author: usize, target: usize) -> (Vec<Candidate>, Vec<u8>, Vec<u8>) {
        let world = &mut self.world;
        let size = world.members.len();
        let count = 1 + world.stream.below(1 + size.abs_diff(target) / 2);
        let grows = (size < target) != (world.stream.below(4) == 0);
        if world.stream.below(3) == 0 {
            (Vec::new(), world.make_update(author), Vec::new())
        } else if grows || size == 1 {
            world.make_add(author, if size < target { count } else { 1 })
        } else {
            let other = |_| &world.members[(author + 1 + world.stream.below(size - 1)) % size];
            let count = if size > target { count } else { 1 };
            let names =
                Vec::from_iter((0..count).map(other).map(|m| m.identity().name().to_owned()));
            let commit =
                world.make_remove(author, &Vec::from_iter(names.iter().map(String::as_str)));
            (Vec::new(), commit, Vec::new())
        }
    }

    fn shut_out(&mut self, thief: Thief) {
        self.burnt.extend(thief.seeds.iter().map(|seed| public_key(&self.world.members[0], seed)));
        self.shut_out.push_front(thief);
    }

    fn run_epoch(&mut self, target: usize) {
        let size = self.world.members.len();
        let [mut author, rival, victim] = [(); 3].map(|()| self.world.stream.below(size));
        // It loses, or if it is the author too, tries again.
        let lost = (self.world.stream.below(3) == 0).then(|| self.propose(rival, target).1);
        let thief = self.following.get_or_insert_with(|| Thief::rob(&self.world.members[victim]));
        if self.world.stream.below(5) == 0 {
            let is_victim = |member: &Group| member.identity().name() == thief.victim;
            author = self.world.members.iter().position(is_victim).unwrap();
        }
        let (candidates, commit, welcome) = self.propose(author, target);
        let recording = Recording::new(&self.world.members[author], &commit, &welcome);
        let author = self.world.members[author].identity().name().to_owned();
        for member in &mut self.world.members {
            if self.world.stream.below(4) == 0 {
                *member = reload(member);
            }
        }

        let removed = self.world.deliver(&commit);
        if let Some(lost) = lost {
            assert!(matches!(refusal(&mut self.world.members[0], &lost), Error::PastEpoch { .. }));
        }
        let welcome_seed = candidates.last().map(|candidate| candidate.welcome_seed.clone());
        self.world.welcome(candidates, &welcome);
        if let Some(welcome_seed) = welcome_seed {
            self.check_joiner(&recording, welcome_seed);
        }

        let mut thief = self.following.take().unwrap();
        if thief.victim == author || removed.iter().any(|m| m.identity().name() == thief.victim) {
            self.shut_out(thief);
        } else {
            assert!(thief.follow(&recording, &self.world.members[0]), "the thief is no threat");
            self.following = Some(thief);
        }
        removed.iter().for_each(|member| self.shut_out(Thief::rob(member)));
        self.check_epoch(&recording, 1 + removed.len());
        self.recordings.push_front(recording);
        self.recordings.truncate(RECENT);
    }

    fn check_joiner(&self, recording: &Recording, welcome_seed: Secret) {
        let joiner = self.world.members.last().unwrap();
        let mut seeds = Thief::rob(joiner).seeds;
        // Once it has joined, its state no longer opens even its own welcome.
        assert!(!recording.welcome_opens(&seeds, joiner));
        seeds.push(welcome_seed);
        assert!(recording.welcome_opens(&seeds, joiner));
        assert!(self.recordings.iter().all(|earlier| earlier.lowest_opened(&seeds).is_none()));
    }

    fn check_epoch(&mut self, recording: &Recording, newly_shut_out: usize) {
        let first = &self.world.members[0];
        self.shut_out.truncate(RECENT.max(newly_shut_out));
        for thief in &mut self.shut_out {
            assert!(!thief.follow(recording, first), "{} still reads", thief.victim);
            assert!(!recording.welcome_opens(&thief.seeds, first));
        }
        let tree = first.tree.draft();
        assert_eq!(first.members().count(), self.world.members.len());
        for member in &self.world.members {
            assert_holds_own_path(member);
            assert!(!member.has_pending_commit());
            let mut path = (0..=tree.height()).map(|level| tree.ancestor(member.me, level));
            assert!(path.all(|node| !self.burnt.contains(tree.key(node))));
        }
        tree.validate(&first.parameters, first.epoch()).unwrap();
    }
}

/// The group swells to `peak`, dwindles to one or two, and does both again.
fn run(algorithm: &str, arity: usize, peak: usize) {
    let epochs = std::env::var("KEMKIT_GROUP_EPOCHS").map_or(100, |epochs| epochs.parse().unwrap());
    let peak = if epochs > 100 { 3 * peak } else { peak };
    let mut history = History {
        world: World::new(algorithm, arity, 1),
        recordings: VecDeque::new(),
        following: None,
        shut_out: VecDeque::new(),
        burnt: HashSet::new(),
    };
    for epoch in 0..epochs {
        history.run_epoch(if epoch % 60 < 40 { peak } else { 1 });
    }
    assert!(history.world.members[0].tree.draft().height() >= 2 && history.burnt.len() > peak);
}

#[test]
fn arity_2() {
    run("mKEM-768-X25519", 2, 18);
}

#[test]
fn arity_3() {
    run("mKEM-1024", 3, 28);
}

#[test]
fn arity_8() {
    run("mKEM-768", 8, 28);
}

#[test]
fn arity_16() {
    run("mKEM-512", 16, 36);
}

#[test]
fn a_state_keeps_nothing_of_the_last_epoch() {
    let mut world = World::new("mKEM-512", 2, 4);
    world.make_update(1);
    let member = &world.members[1];
    let mut old = Vec::from_iter(member.seeds.values().cloned());
    old.extend([member.epoch.chain.clone(), member.epoch.exporter.clone()]);
    old.push(member.pending.last().unwrap().leaf_secret.clone());
    let holds = |member: &Group, secret: &Secret| {
        member.save().windows(32).any(|bytes| bytes == secret.as_bytes())
    };
    assert!(old.iter().all(|secret| holds(member, secret)));

    let commit = world.make_update(1);
    old.push(world.members[1].pending.last().unwrap().leaf_secret.clone());
    world.deliver(&commit);
    assert!(!old.iter().any(|secret| holds(&world.members[1], secret)));
}
