//! Doctored states. One that loads may be useless, but no call on it may panic.

use std::sync::LazyLock;

use fuzz_support::check_message;

use super::parts::{Cutter, Parts, wrap};
use super::welcome::{cut_leaf, repair_package};
use super::world::{Scene, WORLD};
use super::{attempt, commit_by, reload, rng};
use crate::format::{self, CHECKSUM_LEN, HEADER_LEN};
use crate::invariants::key;
use crate::{Candidate, Group, Kind, Welcome};

/// Each scene's author, who has a pending commit, and another member.
static MEMBERS: LazyLock<Vec<(&Scene, Parts)>> = LazyLock::new(|| {
    let cut = |scene: &'static Scene, index: usize| {
        let (member, saved) = (&scene.members[index], scene.members[index].save());
        let tree =
            Cutter::new(Kind::Group, &saved).fields(&[37, 8, 32, 4]).tree(&member.parameters);
        let lists = tree.fields(&[1 + member.seeds.len(), 1 + 32 * member.pending.len()]);
        (scene, lists.sections().fields(&[32, 32, 32, 32]).finish(0))
    };
    WORLD.scenes.iter().flat_map(|scene| [cut(scene, scene.author), cut(scene, 2)]).collect()
});

static CANDIDATES: LazyLock<[Parts; 2]> = LazyLock::new(|| {
    WORLD.joiners.each_ref().map(|joiner| {
        let (saved, key) = (joiner.save(), joiner.package.welcome_key.len());
        cut_leaf(Cutter::new(Kind::Candidate, &saved)).fields(&[key, 32, 32]).finish(0)
    })
});

pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    // The sections are the sixth part from the end, and this script replaces them with nothing.
    let version_1 = MEMBERS.iter().enumerate().map(|(choice, (_, parts))| {
        vec![choice as u8, 1 << 6, 2, parts.count() as u8 - 6, 0, 0, 0]
    });
    super::seeds(MEMBERS.len() + 1).chain(version_1)
}

/// Takes the scene's commit if `plan` says so, and then makes and applies two of its own.
fn exercise(mut member: Group, scene: &Scene, plan: u8) {
    if plan & 1 != 0 {
        let _ = attempt(&mut member, |member| member.apply(&scene.commit));
    }
    for choice in [plan >> 1 & 3, plan >> 3 & 3] {
        let epoch = member.epoch();
        let commit = commit_by(&mut member, choice);
        member = reload(&member);
        let applied =
            commit.and_then(|commit| attempt(&mut member, |member| member.apply(&commit)));
        assert_eq!(member.epoch() - epoch, u64::from(applied.is_ok()));
    }
    assert!(member.members().any(|other| other == member.identity()));
    assert_eq!(key(&reload(&member)), key(&member));
}

fn run_candidate(plan: u8, script: &[u8]) {
    let contents = CANDIDATES[0].edited(script, &CANDIDATES.each_ref());
    let bytes = wrap(Kind::Candidate, &[&repair_package(&contents, plan >> 6).unwrap_or(contents)]);
    let Ok(candidate) = Candidate::load(&bytes).map_err(check_message) else { return };
    assert!(*candidate.save() == bytes);
    let scene = WORLD.scenes.iter().find(|scene| !scene.welcome.is_empty()).unwrap();
    let member = match plan & 32 {
        0 => candidate.create_with_rng(None, &mut rng()),
        _ => {
            let welcome = Welcome::from_bytes(&scene.welcome).unwrap();
            candidate.join(&welcome, welcome.inviter().fingerprint())
        }
    };
    match member {
        Ok(member) => exercise(member, scene, plan),
        Err(refused) => assert!(*refused.into_candidate().save() == bytes),
    }
}

pub fn run(input: &[u8]) {
    let [choice, plan, script @ ..] = input else { return };
    let Some((scene, parts)) = MEMBERS.get(usize::from(*choice) % (MEMBERS.len() + 1)) else {
        return run_candidate(*plan, script);
    };
    let others = Vec::from_iter(MEMBERS.iter().map(|(_, parts)| parts));
    let mut bytes = wrap(Kind::Group, &[&parts.edited(script, &others)]);
    // Once a script has taken the sections out, the rest can be a version 1 state.
    let is_version_1 = plan >> 6 == 1;
    if is_version_1 {
        bytes[HEADER_LEN - 1] = 1;
        bytes.truncate(bytes.len() - CHECKSUM_LEN);
        format::close(&mut bytes);
    }
    let Ok(member) = Group::load(&bytes).map_err(check_message) else {
        return assert!(is_version_1 || !script.is_empty());
    };
    assert!(is_version_1 || *member.save() == bytes);
    exercise(member, scene, *plan);
}
