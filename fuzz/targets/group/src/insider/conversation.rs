//! A genuine group that has talked through four epochs, while its members changed.

use std::sync::LazyLock;

use kemkit_testing::Stream;

use super::reload;
use super::world::{Scene, WORLD};
use crate::kind::Version;
use crate::make::Intent;
use crate::shape::LeafIndex;
use crate::{Candidate, Commit, DeliveryService, Group};

/// The leaf whose member seals messages at positions 0 to 2 of each epoch.
pub const SPEAKER: LeafIndex = LeafIndex(3);
/// The one of those that the others have opened.
pub const OPENED: u32 = 2;

pub struct Conversation {
    /// The members as they entered each epoch, when they could still derive every message's key.
    pub epochs: Vec<Vec<Group>>,
    /// The members now, and their next commit.
    pub scene: Scene,
    /// The speaker's messages that nobody has opened.
    pub unread: Vec<Vec<u8>>,
    /// It has kept every commit.
    pub service: DeliveryService,
}

pub static CONVERSATION: LazyLock<Conversation> = LazyLock::new(|| {
    let stream = &mut Stream::new("conversation");
    let mut members = Vec::from_iter(WORLD.scenes[0].members.iter().map(reload));
    let mut service = DeliveryService::load(&members[0].public_state()).unwrap();
    let (mut epochs, mut unread) = (Vec::new(), Vec::new());

    // The third commit gives leaf 1 a member, gives leaf 4 another one, and leaves leaf 5 empty.
    let (removed, added) =
        (&[4, 5].map(LeafIndex), &WORLD.joiners.each_ref().map(Candidate::package));
    let commits = [
        Some((0, Intent::default())),
        Some((1, Intent { replaces_signing_key: true, ..Intent::default() })),
        Some((0, Intent { removed, added, ..Intent::default() })),
        None,
    ];
    for commit in commits {
        epochs.push(members.iter().map(reload).collect());
        let speaker = members.iter_mut().find(|member| member.me == SPEAKER).unwrap();
        let mut seal = || speaker.seal_with_rng(b"data", b"text", &mut stream.rng()).unwrap();
        unread.extend((0..OPENED).map(|_| seal()));
        let opened = seal();
        for member in members.iter_mut().filter(|member| member.me != SPEAKER) {
            member.open(&opened).unwrap();
        }
        if let Some((author, intent)) = commit {
            let scene = Scene::new(&members, author, Version::Two, intent, stream);
            service.accept(Commit::from_bytes(&scene.commit).unwrap()).unwrap();
            members = scene.play(&WORLD.joiners[..intent.added.len()]);
        }
    }
    let scene = Scene::new(&members, 1, Version::Two, Intent::default(), stream);
    Conversation { epochs, scene, unread, service }
});
