//! One history: who commits what in each epoch, and what the thieves get from it.

use std::collections::{BTreeSet, HashSet, VecDeque};

use super::mail::Mail;
use super::relay::Relay;
use crate::secret::Secret;
use crate::tests::invariants::{assert_holds_own_path, public_key};
use crate::tests::thief::{Recording, Thief};
use crate::tests::{World, refusal};
use crate::{Candidate, Error, Group, Identity, Welcome};

/// How many shut-out thieves, and how many past commits, are tried slot by slot in each epoch.
const RECENT: usize = 3;

pub struct History {
    pub world: World,
    relay: Relay,
    mail: Mail,
    /// A request to leave that nobody has acted on, with its signer and its epoch.
    leaver: Option<(Vec<u8>, Identity, u64)>,
    recordings: VecDeque<Recording>,
    /// Has a state whose owner has not committed since.
    following: Option<Thief>,
    /// Removed members, and thieves whose victims have committed.
    shut_out: VecDeque<Thief>,
    /// Every public key whose private key one of those has ever had.
    pub burnt: HashSet<Vec<u8>>,
    events: BTreeSet<&'static str>,
}

/// A pending commit, and what it is meant to do.
#[derive(Default)]
pub struct Proposal {
    event: &'static str,
    author: usize,
    commit: Vec<u8>,
    candidates: Vec<Candidate>,
    welcome: Vec<u8>,
    removed: Vec<String>,
    replaces_key: bool,
}

impl Proposal {
    fn parse_welcome(&self) -> Option<Welcome> {
        (!self.welcome.is_empty()).then(|| Welcome::from_bytes(&self.welcome).unwrap())
    }
}

fn name(member: &Group) -> String {
    member.identity().name().into()
}

impl History {
    pub fn new(world: World) -> Self {
        let (relay, mut mail) = (Relay::new(&world.members[0]), Mail::default());
        world.members.iter().for_each(|member| mail.enrol(member));
        let (leaver, recordings, following, shut_out, burnt, events) = Default::default();
        Self { world, relay, mail, leaver, recordings, following, shut_out, burnt, events }
    }

    /// The kinds of event that have happened.
    pub fn events(&self) -> BTreeSet<&'static str> {
        &(&self.events | &self.relay.events) | &self.mail.events
    }

    /// Makes a commit that moves the group towards `target` members.
    fn propose(&mut self, author: usize, target: usize) -> Proposal {
        let world = &mut self.world;
        let size = world.members.len();
        let count = 1 + world.stream.below(1 + size.abs_diff(target) / 2);
        let grows = (size < target) != (world.stream.below(4) == 0);
        let plain = Proposal { author, ..Proposal::default() };
        match world.stream.below(9) {
            0 | 1 => Proposal { event: "update", commit: world.make_update(author), ..plain },
            2 => {
                let rng = &mut world.stream.rng();
                let commit = world.members[author].replace_signing_key_with_rng(rng).unwrap();
                Proposal { event: "new signing key", commit, replaces_key: true, ..plain }
            }
            _ if grows || size == 1 => {
                let (candidates, commit, welcome) =
                    world.make_add(author, if size < target { count } else { 1 });
                Proposal { event: "addition", commit, candidates, welcome, ..plain }
            }
            _ => {
                let other = |_| &world.members[(author + 1 + world.stream.below(size - 1)) % size];
                let names =
                    (0..if size > target { count } else { 1 }).map(other).map(name).collect();
                self.propose_removal(author, names)
            }
        }
    }

    pub fn propose_removal(&mut self, author: usize, removed: Vec<String>) -> Proposal {
        let commit =
            self.world.make_remove(author, &Vec::from_iter(removed.iter().map(String::as_str)));
        self.mail.note_pending_removal(&self.world.members[author], &removed);
        Proposal { event: "removal", author, commit, removed, ..Proposal::default() }
    }

    /// Has `author` act on the request to leave, if there is one and it is still good.
    fn propose_for_leaver(&mut self, author: usize) -> Option<Proposal> {
        let member = &self.world.members[author];
        let (request, leaver, epoch) =
            self.leaver.take_if(|(_, leaver, _)| leaver != member.identity())?;
        let mut identities = self.world.members.iter().map(Group::identity);
        let expected = match identities.find(|member| member.name() == leaver.name()) {
            None => Err(Error::NoSuchMember { name: leaver.name().into() }),
            Some(today) if *today != leaver => {
                Err(Error::OutdatedRequest { name: leaver.name().into() })
            }
            Some(_) => Ok(leaver),
        };
        assert_eq!(member.check_leave_request(&request), expected);
        assert_eq!(self.relay.service.check_leave_request(&request), expected);
        let leaver = expected.ok()?.name().into();
        self.events.extend((epoch < member.epoch()).then_some("leaver crossed a commit"));
        Some(Proposal { event: "leaver removed", ..self.propose_removal(author, vec![leaver]) })
    }

    fn shut_out(&mut self, thief: Thief) {
        self.burnt.extend(thief.seeds.iter().map(|seed| public_key(&self.world.members[0], seed)));
        self.shut_out.push_front(thief);
    }

    pub fn run_epoch(&mut self, target: usize) {
        let size = self.world.members.len();
        let [mut author, rival, victim, leaver] = [(); 4].map(|()| self.world.stream.below(size));
        self.mail.run_round(&mut self.world);
        if self.world.stream.below(8) == 0 {
            let leaver = &self.world.members[leaver];
            self.leaver =
                Some((leaver.ask_to_leave().unwrap(), leaver.identity().clone(), leaver.epoch()));
        }
        // It loses, or if it is the author too, tries again.
        let lost = (self.world.stream.below(3) == 0).then(|| self.propose(rival, target));
        let thief = self.following.get_or_insert_with(|| Thief::rob(&self.world.members[victim]));
        if self.world.stream.below(5) == 0 {
            author =
                self.world.members.iter().position(|member| name(member) == thief.victim).unwrap();
        }
        let for_leaver = (self.world.stream.below(2) == 0).then(|| self.propose_for_leaver(author));
        let proposal = for_leaver.flatten().unwrap_or_else(|| self.propose(author, target));
        self.carry_out(proposal, lost);
        self.mail.rob_someone(&mut self.world);
    }

    /// Takes the group into the epoch of a commit, while the rival that has `lost` comes too late.
    pub fn carry_out(&mut self, proposal: Proposal, lost: Option<Proposal>) {
        if proposal.replaces_key {
            // Chance alone seldom leaves a message under the old key in flight.
            self.mail.seal(&mut self.world.members[proposal.author], &mut self.world.stream);
        }
        let Proposal { commit, welcome, candidates, .. } = &proposal;
        let author = &self.world.members[proposal.author];
        let (recording, epoch) = (Recording::new(author, commit, welcome), author.epoch() + 1);
        let welcome = proposal.parse_welcome();
        self.relay.accept(author, commit, welcome.as_ref(), &mut self.world.stream);
        let author = name(author);
        self.mail.note_commit(epoch, proposal.replaces_key.then_some(&author), &proposal.removed);
        self.events.insert(proposal.event);

        let removed = self.deliver(&proposal, &author);
        if let Some(lost) = lost {
            self.relay.refuse(&lost.commit, lost.parse_welcome().as_ref());
            let error = refusal(&mut self.world.members[0], &lost.commit);
            assert_eq!(error, Error::PastEpoch { starts: epoch, current: epoch });
            self.events.insert("rival");
        }
        let welcome_seed = candidates.last().map(|candidate| candidate.welcome_seed.clone());
        for (candidate, welcome) in proposal.candidates.into_iter().zip(welcome.iter().cycle()) {
            let joiner = candidate.join(welcome, welcome.inviter().fingerprint()).unwrap();
            self.mail.enrol(&joiner);
            self.world.members.push(joiner);
        }
        self.world.assert_agreement();
        if let Some(welcome_seed) = welcome_seed {
            self.check_joiner(&recording, welcome_seed);
        }
        self.relay.end_epoch(&mut self.world);

        if let Some(mut thief) = self.following.take() {
            if thief.victim == author || proposal.removed.contains(&thief.victim) {
                self.shut_out(thief);
                self.events.insert("thief shut out");
            } else {
                assert!(thief.follow(&recording, &self.world.members[0]), "the thief is no threat");
                self.following = Some(thief);
                self.events.insert("thief follows");
            }
        }
        removed.iter().for_each(|member| self.shut_out(Thief::rob(member)));
        self.check_epoch(&recording, 1 + removed.len());
        self.mail.keep_outcast(removed);
        self.recordings.push_front(recording);
        self.recordings.truncate(RECENT);
    }

    /// Gives the commit to each member, and returns those whom it removes. Part of the way through,
    /// messages pass between those who have it and those who do not.
    fn deliver(&mut self, proposal: &Proposal, author: &str) -> Vec<Group> {
        let world = &mut self.world;
        let (pause, old) = (
            world.stream.below(world.members.len()),
            world.members[proposal.author].identity().fingerprint(),
        );
        for index in 0..world.members.len() {
            if index == pause {
                self.mail.run_round(world);
            }
            let member = &mut world.members[index];
            let result = self.relay.deliver(&proposal.commit, member, &mut world.stream);
            if proposal.removed.contains(&name(member)) {
                assert_eq!(result, Err(Error::Removed { by: author.into() }));
                continue;
            }
            let replaced = result.unwrap().replaced_key.map(|key| (key.name, key.old));
            assert_eq!(replaced, proposal.replaces_key.then(|| (author.into(), old)));
        }
        world.members.extract_if(.., |member| proposal.removed.contains(&name(member))).collect()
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
        assert!(
            self.world
                .members
                .iter()
                .all(|member| first.members().any(|it| it == member.identity()))
        );
        for member in &self.world.members {
            assert_holds_own_path(member);
            assert!(!member.has_pending_commit());
            let mut path = (0..=tree.height()).map(|level| tree.ancestor(member.me, level));
            assert!(path.all(|node| !self.burnt.contains(tree.key(node))));
        }
        tree.validate(&first.parameters, first.epoch()).unwrap();
    }
}
