//! Doctored public states, and what must hold whenever a delivery service is offered a commit.

use std::sync::LazyLock;

use fuzz_support::check_message;

use super::conversation::CONVERSATION;
use super::fields::{Cutter, Fields, wrap};
use crate::kind::Version;
use crate::{Commit, DeliveryService, Kind};

/// Set in the repairs, it has the script edit the kept commits, whose envelopes are then made again.
const COMMITS: u8 = 1;

/// The fields up to the end of the tree, and for each kept commit, the last tree's hash and the
/// commit's contents.
static SAVED: LazyLock<[Fields; 2]> = LazyLock::new(|| {
    let (saved, parameters) = (CONVERSATION.service.save(), &CONVERSATION.epochs[0][0].parameters);
    let tree = Cutter::new(Kind::PublicState, &saved).fields(&[37, 8, 32]).tree(parameters);
    let (mut rest, mut commits) = (tree.rest(), Vec::new());
    let commits_len = rest.rest().len();
    while let Ok(len) = rest.array().map(|&len| u64::from_be_bytes(len)) {
        let commit = Kind::Commit.open(rest.take(len as usize).unwrap()).unwrap();
        commits.push([rest.take(32).unwrap(), commit.rest()].concat());
    }
    [tree.finish(commits_len), Fields(commits)]
});

/// Whether the service accepts a commit. If it does, it can be stored, and has every member's part.
pub fn offer(service: &mut DeliveryService, commit: Commit) -> bool {
    let before = service.save();
    let leaves = service.members().map(|member| service.leaf_of(member.name()).unwrap());
    let leaves = Vec::from_iter(leaves);
    if let Err(error) = service.accept(commit) {
        assert!(service.save() == before, "{error} changed the service");
        check_message(error);
        return false;
    }
    let (saved, epoch) = (service.save(), service.epoch());
    let loaded = DeliveryService::load(&saved).unwrap();
    assert!(loaded.save() == saved);
    for leaf in leaves {
        assert!(loaded.part(epoch, leaf).unwrap() == service.part(epoch, leaf).unwrap());
    }
    true
}

/// The genuine service goes back to a doctored state only if that has an epoch's true tree.
fn rewind(doctored: &DeliveryService, bytes: &[u8]) {
    let saved = CONVERSATION.service.save();
    let mut service = DeliveryService::load(&saved).unwrap();
    if service.rewind(bytes).map_err(check_message).is_err() {
        return assert!(service.save() == saved);
    }
    let mut views = CONVERSATION.epochs.iter().map(|members| &members[0]);
    let view = views.find(|view| view.epoch() == doctored.epoch()).unwrap();
    service.forget_through(view.epoch());
    assert!(service.save() == view.public_state());
}

pub fn run(repairs: u8, plan: u8, script: &[u8]) {
    let ([tree, commits], others) = (&*SAVED, SAVED.each_ref());
    let (for_tree, for_commits) =
        if repairs & COMMITS == 0 { (script, &[][..]) } else { (&[][..], script) };
    let mut contents = tree.edited(for_tree, &others);
    // Without commits, it is what a member hands out.
    for kept in commits.edited_apart(for_commits, &others).iter().skip(usize::from(plan & 3)) {
        let (tree_hash, commit) = kept.split_at(kept.len().min(32));
        let commit = wrap(Kind::Commit, Version::Two, &[commit]);
        contents.extend((commit.len() as u64).to_be_bytes());
        contents.extend(commit);
        contents.extend(tree_hash);
    }
    let bytes = wrap(Kind::PublicState, Version::One, &[&contents]);
    let Ok(mut service) = DeliveryService::load(&bytes).map_err(check_message) else {
        return assert!(!script.is_empty());
    };
    assert!(service.save() == bytes);
    rewind(&service, &bytes);
    for (age, leaf) in (0..4).zip([0, 2, 5, u32::from(plan) << 8]) {
        let _ = service.part(service.epoch().saturating_sub(age), leaf).map_err(check_message);
    }
    let is_accepted = offer(&mut service, Commit::from_bytes(&CONVERSATION.scene.commit).unwrap());
    assert!(is_accepted || !script.is_empty());
}
