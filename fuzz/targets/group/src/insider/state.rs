//! Doctored states. One that loads may be useless, but no call on it may panic.

use std::sync::LazyLock;

use fuzz_support::check_message;
use kemkit_wire::Writer;

use super::conversation::CONVERSATION;
use super::fields::{Cutter, Fields, wrap};
use super::world::{Scene, WORLD};
use super::{attempt, commit_by, package, password, reload, rng, service};
use crate::format::Reader;
use crate::invariants::key;
use crate::kind::Version;
use crate::message::{LateEpochs, MessageKeys};
use crate::{Candidate, DeliveryService, Group, Kind, Welcome};

/// The script edits the sections, which then get the right lengths and the right number of secrets.
const SECTIONS: u8 = 1;
/// Without `SECTIONS`, this leaves the sections out, and makes it a state of version 1.
const VERSION_1: u8 = 2;

const MESSAGE_KEYS: u8 = 5;
const LATE_EPOCHS: u8 = 6;

/// A member's state in pieces.
struct Saved {
    scene: &'static Scene,
    /// All that comes before the sections.
    front: Fields,
    /// Each is its code and its body.
    sections: Fields,
    /// Those that are not of a section, and those that are.
    secrets: [Vec<u8>; 2],
}

impl Saved {
    fn new(scene: &'static Scene, index: usize) -> Self {
        let (member, saved) = (&scene.members[index], scene.members[index].save());
        let tree =
            Cutter::new(Kind::Group, &saved).fields(&[37, 8, 32, 4]).tree(&member.parameters);
        let front = tree.fields(&[1 + member.seeds.len(), 1 + 32 * member.pending.len()]);
        let mut rest = front.rest();
        let front = front.finish(rest.rest().len());
        let sections = (0..rest.number::<1>().unwrap())
            .map(|_| [rest.take(1).unwrap(), rest.vector::<4>().unwrap().rest()].concat());
        // The empty one is for a script to fill.
        let sections = Fields([Vec::new()].into_iter().chain(sections).collect());
        let secrets = rest.rest().split_at(32 * (3 + member.seeds.len() + member.pending.len()));
        Self { scene, front, sections, secrets: [secrets.0.to_vec(), secrets.1.to_vec()] }
    }

    /// The fields of a version 2 state with these sections.
    fn with_sections(&self, mut sections: Vec<Vec<u8>>) -> Fields {
        sections.retain(|section| !section.is_empty());
        let supply = [&self.secrets[1][..], &[7; 64 * 32]].concat();
        let (mut fields, mut secrets) = (self.front.0.clone(), Reader::new("", &supply));
        fields.push(vec![sections.len() as u8]);
        for section in &sections {
            let (mut framed, mut body) = (vec![section[0]], Reader::new("", &section[1..]));
            framed.vector::<4>(body.rest());
            fields.push(framed);
            match section[0] {
                MESSAGE_KEYS => drop(MessageKeys::read(&mut body, &mut secrets)),
                LATE_EPOCHS => drop(LateEpochs::read(body, &mut secrets)),
                _ => {}
            }
        }
        fields.extend(self.secrets[0].chunks(32).map(Vec::from));
        fields.push(supply[..supply.len() - secrets.rest().len()].to_vec());
        Fields(fields)
    }

    fn forge(&self, repairs: u8, script: &[u8]) -> (Version, Vec<u8>) {
        if repairs & SECTIONS != 0 {
            let others = Vec::from_iter(MEMBERS.iter().map(|saved| &saved.sections));
            let sections = self.sections.edited_apart(script, &others);
            return (Version::Two, self.with_sections(sections).0.concat());
        }
        let (version, fields) = match repairs & VERSION_1 {
            0 => (Version::Two, self.with_sections(self.sections.0.clone())),
            _ => (Version::One, Fields([&self.front.0[..], &self.secrets[..1]].concat())),
        };
        let others = MEMBERS.iter().map(|saved| &saved.front).chain([&fields]);
        (version, fields.edited(script, &Vec::from_iter(others)))
    }
}

/// Each scene's author, who has a pending commit, and the members who have sent and opened messages.
static MEMBERS: LazyLock<Vec<Saved>> = LazyLock::new(|| {
    let talkers =
        (0..CONVERSATION.scene.members.len()).map(|at| Saved::new(&CONVERSATION.scene, at));
    WORLD.scenes.iter().map(|scene| Saved::new(scene, scene.author)).chain(talkers).collect()
});

static CANDIDATES: LazyLock<[Fields; 2]> = LazyLock::new(|| {
    WORLD.joiners.each_ref().map(|joiner| {
        let (saved, expiry) = (joiner.save(), joiner.package.expiry.map_or(0, |_| 8));
        package::cut(Cutter::new(Kind::Candidate, &saved)).fields(&[expiry, 32, 32]).finish(0)
    })
});

/// The states that are not a member's, each with a function of the repairs, the plan and the script.
const OTHERS: [fn(u8, u8, &[u8]); 3] = [run_candidate, service::run, password::run];

pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let version_1 = (0..MEMBERS.len() as u8).map(|choice| vec![choice, VERSION_1, choice]);
    super::seeds(MEMBERS.len() + OTHERS.len()).chain(version_1)
}

/// Seals a message and opens the unread ones. Whatever the state, none opens twice.
fn talk(member: &mut Group) {
    let sealed = attempt(member, |member| member.seal_with_rng(b"", b"", &mut rng()));
    for message in CONVERSATION.unread.iter().step_by(2).chain(&sealed) {
        if attempt(member, |member| member.open(message)).is_ok() {
            reload(member).open(message).unwrap_err();
        }
    }
}

/// Talks, takes the scene's commit if `plan` says so, and then makes and applies two of its own.
fn exercise(mut member: Group, scene: &Scene, plan: u8) {
    talk(&mut member);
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
    if plan & 128 != 0 {
        let _ = DeliveryService::load(&member.public_state()).map_err(check_message);
    }
}

fn run_candidate(repairs: u8, plan: u8, script: &[u8]) {
    let index = usize::from(plan >> 6 & 1);
    let version = WORLD.joiners[index].package.version();
    let contents = CANDIDATES[index].edited(script, &CANDIDATES.each_ref());
    let contents = package::repair(&contents, version, repairs).unwrap_or(contents);
    let bytes = wrap(Kind::Candidate, version, &[&contents]);
    let Ok(candidate) = Candidate::load(&bytes).map_err(check_message) else {
        return assert!(!script.is_empty());
    };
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
    let [choice, repairs, plan, script @ ..] = input else { return };
    let index = usize::from(*choice) % (MEMBERS.len() + OTHERS.len());
    let Some(saved) = MEMBERS.get(index) else {
        return OTHERS[index - MEMBERS.len()](*repairs, *plan, script);
    };
    let (version, contents) = saved.forge(*repairs, script);
    let bytes = wrap(Kind::Group, version, &[&contents]);
    let Ok(member) = Group::load(&bytes).map_err(check_message) else {
        return assert!(!script.is_empty());
    };
    assert!(version == Version::One || *member.save() == bytes);
    exercise(member, saved.scene, *plan);
}
