//! The way of a commit from its author, through a delivery service, to each member.

use std::collections::BTreeSet;

use kemkit_testing::Stream;

use crate::tests::invariants::key;
use crate::tests::{World, refusal, reload};
use crate::{Applied, Commit, DeliveryService, Error, Group, Welcome};

pub struct Relay {
    pub service: DeliveryService,
    /// A copy of a member that has gone offline. The service keeps the commits that it has missed.
    sleeper: Option<Group>,
    /// The part of the latest commit that was last handed out.
    last_part: Option<Vec<u8>>,
    pub events: BTreeSet<&'static str>,
}

impl Relay {
    pub fn new(member: &Group) -> Self {
        let service = DeliveryService::load(&member.public_state()).unwrap();
        Self { service, sleeper: None, last_part: None, events: BTreeSet::new() }
    }

    pub fn accept(
        &mut self,
        author: &Group,
        commit: &[u8],
        welcome: Option<&Welcome>,
        stream: &mut Stream,
    ) {
        // The copy lacks the secret of its original's commit, so it must catch up before that.
        if let Some(sleeper) = self.sleeper.take_if(|it| it.me == author.me || stream.below(6) == 0)
        {
            self.wake(sleeper, author);
        }
        self.offer(commit, welcome).unwrap();
        self.last_part = None;
    }

    /// Offers a rival of the commit that was just accepted.
    pub fn refuse(&mut self, commit: &[u8], welcome: Option<&Welcome>) {
        let (before, epoch) = (self.service.save(), self.service.epoch());
        let result = self.offer(commit, welcome);
        assert_eq!(result, Err(Error::PastEpoch { starts: epoch, current: epoch }));
        assert!(self.service.save() == before);
    }

    fn offer(&mut self, commit: &[u8], welcome: Option<&Welcome>) -> Result<(), Error> {
        let commit = Commit::from_bytes(commit).unwrap();
        match welcome {
            Some(welcome) => self.service.accept_with_welcome(commit, welcome),
            None => self.service.accept(commit),
        }
    }

    /// Gives a member the accepted commit or its part, and now and then another's part first.
    pub fn deliver(
        &mut self,
        commit: &[u8],
        member: &mut Group,
        stream: &mut Stream,
    ) -> Result<Applied, Error> {
        if stream.below(4) == 0 {
            *member = reload(member);
            self.events.insert("member reloaded");
        }
        if stream.below(2) == 0 {
            self.events.insert("whole commit");
            return member.apply(commit);
        }
        let part = self.service.part(self.service.epoch(), member.me.0).unwrap();
        let other = self.last_part.replace(part.clone());
        if let Some(other) = other.filter(|other| *other != part && stream.below(4) == 0) {
            assert_eq!(refusal(member, &other), Error::WrongPart);
            self.events.insert("wrong_part");
        }
        self.events.insert("part");
        member.apply(&part)
    }

    /// Compares the service with the members, who have all had the commit.
    pub fn end_epoch(&mut self, world: &mut World) {
        let member = &world.members[world.stream.below(world.members.len())];
        assert!(self.service.members().eq(member.members()));
        let sleeper = self.sleeper.get_or_insert_with(|| reload(member));
        self.service.forget_through(sleeper.epoch());
        if sleeper.epoch() == member.epoch() {
            assert!(self.service.save() == member.public_state());
        }
        if world.stream.below(12) == 0 {
            self.service = DeliveryService::load(&self.service.save()).unwrap();
            self.events.insert("service reloaded");
        }
    }

    /// The sleeper reaches the epoch of `awake` by its parts, unless one of them removes it.
    fn wake(&mut self, mut sleeper: Group, awake: &Group) {
        let missed = sleeper.epoch() + 1..=awake.epoch();
        let result = missed.clone().try_for_each(|epoch| {
            sleeper.apply(&self.service.part(epoch, sleeper.me.0).unwrap()).map(drop)
        });
        if awake.leaf_of(sleeper.identity().name()).is_none() {
            return assert!(matches!(result, Err(Error::Removed { .. })));
        }
        assert_eq!((result, key(&sleeper)), (Ok(()), key(awake)));
        self.events.extend((missed.count() > 2).then_some("sleeper caught up"));
    }
}
