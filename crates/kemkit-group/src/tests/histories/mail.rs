//! Messages that come late, out of order, twice or never, and a model that predicts what each gives.
//!
//! The model has no key. It takes nothing from a member but its identity and its epoch.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use kemkit_testing::Stream;

use crate::tests::World;
use crate::tests::messages::refusal;
use crate::tests::thief::{Wiretap, every_secret};
use crate::{Error, Group, Identity, Received};

/// How many of the latest messages may still be delivered. They span about five epochs.
const IN_FLIGHT: usize = 20;

struct Letter {
    bytes: Vec<u8>,
    wiretap: Wiretap,
    sender: Identity,
    associated_data: Vec<u8>,
    text: Vec<u8>,
    /// The names of those who have opened it.
    readers: BTreeSet<String>,
}

/// What the model knows of someone who is or was a member.
#[derive(Default)]
struct Person {
    late_epochs: u64,
    /// It has no key from before this epoch, even if it has raised `late_epochs` since.
    first_kept: u64,
    /// The epoch that began with its removal.
    removed_in: Option<u64>,
    /// Those whom it has asked to remove.
    unwanted: BTreeSet<String>,
}

impl Person {
    fn oldest_epoch(&self, current: u64) -> u64 {
        self.first_kept.max(current.saturating_sub(self.late_epochs))
    }

    fn is_member_in(&self, epoch: u64) -> bool {
        self.removed_in.is_none_or(|removed_in| epoch < removed_in)
    }
}

#[derive(Default)]
pub struct Mail {
    people: BTreeMap<String, Person>,
    /// The signing keys that were replaced, by their owner's name and the epoch of the new key.
    replacements: BTreeSet<(String, u64)>,
    /// Oldest first.
    letters: VecDeque<Letter>,
    /// A member who was removed, and goes on sealing and opening as if it were not.
    outcast: Option<Group>,
    pub events: BTreeSet<&'static str>,
}

impl Mail {
    pub fn enrol(&mut self, member: &Group) {
        let person = Person { late_epochs: 2, first_kept: member.epoch(), ..Person::default() };
        self.people.insert(member.identity().name().into(), person);
    }

    pub fn note_pending_removal(&mut self, author: &Group, names: &[String]) {
        self.person(author).unwanted.extend(names.iter().cloned());
    }

    /// Records the commit that starts `epoch`, before any member has it.
    pub fn note_commit(&mut self, epoch: u64, has_new_key: Option<&String>, removed: &[String]) {
        self.replacements.extend(has_new_key.map(|name| (name.clone(), epoch)));
        for name in removed {
            self.people.entry(name.clone()).or_default().removed_in = Some(epoch);
        }
    }

    pub fn keep_outcast(&mut self, mut removed: Vec<Group>) {
        self.outcast = removed.pop().or(self.outcast.take());
    }

    fn person(&mut self, member: &Group) -> &mut Person {
        self.people.get_mut(member.identity().name()).unwrap()
    }

    /// A few members seal, and a few open. The choice favours the same few, so that they meet again.
    pub fn run_round(&mut self, World { members, stream, .. }: &mut World) {
        let mut outcast = self.outcast.take();
        for _ in 0..16 {
            let among = if stream.below(3) == 0 { members.len() } else { members.len().min(3) };
            let member = match &mut outcast {
                Some(outcast) if stream.below(10) == 0 => outcast,
                _ => &mut members[stream.below(among)],
            };
            match stream.below(64) {
                0 => self.set_late_epochs(member, stream.below(5)),
                1..6 => (0..=stream.below(2)).for_each(|_| self.seal(member, stream)),
                _ if self.letters.is_empty() => {}
                _ => {
                    let age =
                        stream.below(self.letters.len()).min(stream.below(self.letters.len()));
                    self.open(member, self.letters.len() - 1 - age, stream);
                }
            }
        }
        self.outcast = outcast;
    }

    fn set_late_epochs(&mut self, member: &mut Group, late_epochs: usize) {
        member.set_late_epochs(late_epochs).unwrap();
        let person = self.person(member);
        (person.first_kept, person.late_epochs) =
            (person.oldest_epoch(member.epoch()), late_epochs as u64);
        self.events.insert("late epochs set");
    }

    pub fn seal(&mut self, member: &mut Group, stream: &mut Stream) {
        let unwanted = std::mem::take(&mut self.person(member).unwanted).into_iter();
        let unwanted =
            Vec::from_iter(unwanted.filter(|name| self.people[name].is_member_in(member.epoch())));
        if !unwanted.is_empty() {
            let Err(Error::RemovalPending { mut names }) = member.seal(b"", b"") else {
                panic!("{member:?} seals for {unwanted:?}");
            };
            names.sort();
            assert_eq!(names, unwanted);
            assert_eq!(member.withdraw_removals().len(), unwanted.len());
            self.events.insert("removal_pending");
        }

        let [associated_data, text] = [8, 200].map(|bound| {
            let len = stream.below(bound);
            stream.bytes(len)
        });
        let (wiretap, bytes) = Wiretap::new(member, |member| {
            member.seal_with_rng(&associated_data, &text, &mut stream.rng()).unwrap()
        });
        if self.person(member).removed_in.is_some() {
            self.events.insert("sealed after removal");
        }
        let (sender, readers) = (member.identity().clone(), BTreeSet::new());
        self.letters.push_back(Letter { bytes, wiretap, sender, associated_data, text, readers });
        if self.letters.len() > IN_FLIGHT && self.letters.pop_front().unwrap().readers.is_empty() {
            self.events.insert("never delivered");
        }
    }

    /// Why `member` has no key for a message, if it has none.
    fn why_no_key(&self, member: &Group, letter: &Letter) -> Option<Error> {
        let (name, epoch, current) =
            (member.identity().name(), letter.wiretap.epoch, member.epoch());
        if epoch > current {
            Some(Error::FutureMessage { epoch, current })
        } else if epoch < self.people[name].oldest_epoch(current) {
            Some(Error::EpochNotKept { epoch, current })
        } else if letter.sender.name() == name {
            Some(Error::OwnMessage)
        } else {
            letter.readers.contains(name).then_some(Error::Replayed)
        }
    }

    fn predict(&self, member: &Group, letter: &Letter) -> Result<Received, Error> {
        let (sender, epoch, current) = (letter.sender.name(), letter.wiretap.epoch, member.epoch());
        match self.why_no_key(member, letter) {
            None | Some(Error::Replayed) if !self.people[sender].is_member_in(current) => {
                Err(Error::SenderRemoved)
            }
            Some(error) => Err(error),
            None => Ok(Received {
                sender: letter.sender.clone(),
                has_replaced_key: (epoch + 1..=current)
                    .any(|at| self.replacements.contains(&(sender.into(), at))),
                epoch,
                associated_data: letter.associated_data.clone(),
                text: letter.text.clone().into(),
            }),
        }
    }

    fn open(&mut self, member: &mut Group, index: usize, stream: &mut Stream) {
        let (letter, name) = (&self.letters[index], member.identity().name().to_owned());
        let expected = match self.predict(member, letter) {
            Ok(expected) => expected,
            Err(expected) => {
                self.events.insert(expected.name());
                // Showing that the state is unchanged takes most of the time, so it is done for a sample.
                let error = match stream.below(4) {
                    0 => refusal(member, &letter.bytes),
                    _ => member.open(&letter.bytes).unwrap_err(),
                };
                return assert_eq!(error, expected);
            }
        };
        assert_eq!(member.open(&letter.bytes).as_ref(), Ok(&expected));
        let is_of_chain = |later: &&Letter| {
            later.sender == letter.sender && later.wiretap.epoch == expected.epoch
        };
        let is_overtaken = self
            .letters
            .range(index..)
            .filter(is_of_chain)
            .any(|later| later.readers.contains(&name));
        self.events.insert(if expected.epoch < member.epoch() { "late" } else { "in time" });
        self.events.extend(is_overtaken.then_some("out of order"));
        self.events.extend(expected.has_replaced_key.then_some("under a replaced key"));
        self.letters[index].readers.insert(name);
    }

    /// Now and then steals a state, and tries all its secrets on the latest message of each kind. Only
    /// those open that the victim has yet to read. A removed member is its own thief.
    pub fn rob_someone(&mut self, World { members, stream, .. }: &mut World) {
        let victim = match (stream.below(16), &self.outcast) {
            (0, Some(outcast)) => outcast,
            (1 | 2, _) => &members[stream.below(members.len().min(3))],
            _ => return,
        };
        let (secrets, mut tried) = (every_secret(victim), BTreeSet::new());
        for letter in self.letters.iter().rev() {
            let obstacle = self.why_no_key(victim, letter);
            let event = match obstacle {
                None => "thief opens unread",
                Some(Error::Replayed) => "thief fails on read",
                Some(Error::OwnMessage) => "thief fails on own",
                Some(Error::FutureMessage { .. }) => "thief fails on later",
                Some(_) => "thief fails on expired",
            };
            if tried.insert(event) {
                assert_eq!(letter.wiretap.is_opened_by(&secrets), obstacle.is_none(), "{event}");
            }
        }
        self.events.extend(tried);
    }
}
