//! Forged commits of both versions, given to a delivery service and to members, whole and in parts.

use std::sync::LazyLock;

use fuzz_support::check_message;

use super::fields::{Cutter, Fields, wrap};
use super::world::{Scene, WORLD};
use super::{assert_sound, attempt, reload, service};
use crate::commit::{Body, Ciphertexts, Head, endorsed};
use crate::format::{Digest, Reader};
use crate::invariants::key;
use crate::kind::Version;
use crate::leaf::Leaf;
use crate::parameters::Parameters;
use crate::path::Path;
use crate::schedule::{Context, seal};
use crate::shape::{ADDRESS_LEN, Position};
use crate::signature::{SIGNATURE_LEN, VerifyingKey};
use crate::tree::Step;
use crate::{Commit, DeliveryService, Error, Group, Kind};

const SIGNATURE: u8 = 1;
/// The signature of the old signing key, if the commit replaces that.
const ENDORSEMENT: u8 = 2;
const PARENT_KEYS: u8 = 4;
const PARENT_HASH: u8 = 8;
const CIPHERTEXTS: u8 = 16;
/// The Merkle root, over whatever ciphertexts there are.
const ROOT: u8 = 32;
const TAG: u8 = 64;

/// Set in a plan, it has the script edit one member's part, and not the whole commit.
const EDITS_PART: u8 = 8;

/// Cuts a commit or a part up to the end of its head. In version 1, it stops after the edits.
fn cut_head<'a>(kind: Kind, bytes: &'a [u8], scene: &Scene) -> Cutter<'a> {
    let (key, mut leaf) = (scene.members[0].parameters.key_len(), Vec::new());
    WORLD.stranger.package.leaf.write(&mut leaf);
    let edits = Cutter::new(kind, bytes).fields(&[37, 8, 32, 4, key, 32]).list(4).list(leaf.len());
    if scene.version == Version::One {
        return edits;
    }
    let new_keys = edits.rest().number::<1>().unwrap();
    let signing_key = edits.fields(&[1]).fields(&vec![size_of::<VerifyingKey>(); new_keys]);
    let parents = signing_key.rest().number::<1>().unwrap();
    let body = signing_key.fields(&[1]).fields(&vec![key; parents]).fields(&[32]);
    body.fields(&[32]).fields(&vec![SIGNATURE_LEN; 1 + new_keys])
}

/// Each scene's commit. The last entry is none, but has every signing key for the scripts to take.
static COMMITS: LazyLock<Vec<Fields>> = LazyLock::new(|| {
    let cut = |scene: &Scene| {
        let mut cutter = cut_head(Kind::Commit, &scene.commit, scene);
        let setup = &scene.members[0].parameters.setup;
        if scene.version == Version::One {
            let path = cutter.rest().rest().len() - 32 - SIGNATURE_LEN;
            return cutter.fields(&[path, 32]).finish(0);
        }
        while let Ok(slots) = cutter.rest().number::<2>() {
            cutter = cutter.fields(&[2]).fields(&vec![ADDRESS_LEN; slots]);
            cutter = cutter.fields(&[setup.shared_len()]).fields(&vec![setup.slot_len(); slots]);
        }
        cutter.finish(0)
    };
    let keys = WORLD.signers.iter().map(|(_, signer)| signer.verifying_key().to_vec());
    WORLD.scenes.iter().map(cut).chain([Fields(keys.collect())]).collect()
});

pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let flips = |scene: usize, repairs, plan| {
        let fields = 0..COMMITS[scene].0.len() as u8;
        fields.map(move |field| vec![scene as u8, repairs, plan, 1, field, 0, 0, 1, 1])
    };
    // The last commit that replaces a signing key has every kind of field, and parts with a Merkle path.
    // One bit changes in each field, with repairs that do not undo the change.
    let has_new_key =
        |scene: &Scene| Commit::from_bytes(&scene.commit).unwrap().new_fingerprint().is_some();
    let scene = WORLD.scenes.iter().rposition(has_new_key).unwrap();
    let heads = [[!(PARENT_KEYS | CIPHERTEXTS), 0], [SIGNATURE | ROOT, 0x10], [0, EDITS_PART]];
    let flipped = heads.into_iter().flat_map(move |[repairs, plan]| flips(scene, repairs, plan));
    // These reach the members that a plan of 0 does not.
    let genuine = (0..WORLD.scenes.len() as u8)
        .flat_map(|scene| [0x30, 0x40].map(|plan| vec![scene, 0, plan]));
    super::seeds(WORLD.scenes.len()).chain(flipped).chain(genuine)
}

/// The Merkle root over ciphertexts with any addresses.
fn root_of(ciphertexts: &[u8], parameters: &Parameters) -> Result<Digest, Error> {
    let (mut input, mut route, mut bare) = (Reader::new("", ciphertexts), Vec::new(), Vec::new());
    while !input.is_empty() {
        let slots = input.number::<2>()?;
        let addresses = input.take(slots * ADDRESS_LEN)?.as_chunks().0;
        let recipients = addresses.iter().map(Position::from_address).collect();
        route.push(Step {
            position: Position { level: 0, index: 0 },
            recipients,
            joiners: Vec::new(),
        });
        bare.extend(parameters.read_ciphertext(&mut input, slots)?);
    }
    Ok(Ciphertexts::read_bare(Reader::new("", &bare), &parameters.setup, &route)?.root())
}

/// What the author's path gives for a body, where `repairs` asks for it, and otherwise what was stated.
struct Derived {
    /// In version 1, the ciphertexts follow the keys.
    parent_keys: Vec<u8>,
    parent_hash: Digest,
    ciphertexts: Vec<u8>,
    /// The tree's hash, and the secret at the root of the path.
    outcome: Option<(Digest, Path)>,
}

impl Derived {
    fn stated(body: &Body, ciphertexts: &[u8]) -> Self {
        let (parent_keys, ciphertexts) = (body.parent_keys.to_vec(), ciphertexts.to_vec());
        Self { parent_keys, parent_hash: *body.parent_hash, ciphertexts, outcome: None }
    }

    fn repair(&mut self, view: &Group, body: &Body, repairs: u8) -> Result<(), Error> {
        let (parameters, mut tree) = (&view.parameters, view.tree.draft());
        let (&Body { epoch, author, .. }, key_len) = (body, parameters.key_len());
        let route = body.edits.stage(&mut tree, author, epoch)?;
        let identity = match body.signing_key {
            Some(key) => tree.replace_signing_key(author, key)?,
            None => tree.identity(author)?.clone(),
        };
        let secret = view.pending[0].leaf_secret.clone();
        let path = Path::derive(parameters, epoch, author.position(), secret, &route)?;
        let parents = Vec::from_iter(path.keys[1..].iter().map(|key| key.public.as_bytes()));

        let keys_len = body.parent_keys.len().min(parents.len() * key_len);
        let (stated_keys, after_keys) = body.parent_keys.split_at(keys_len);
        let keys = if repairs & PARENT_KEYS != 0 { parents.concat() } else { stated_keys.to_vec() };
        let mut after_keys = after_keys.to_vec();
        if repairs & CIPHERTEXTS != 0 {
            let mut bare = Vec::new();
            for (step, coins) in route.iter().zip(&path.coins) {
                let keys = Vec::from_iter(step.recipients.iter().map(|&node| tree.key(node)));
                parameters.encapsulate(&keys, coins, &mut bare)?;
            }
            if body.version() == Version::One {
                after_keys = bare;
            } else {
                (after_keys, self.ciphertexts) = Default::default();
                let input = Reader::new("", &bare);
                Ciphertexts::read_bare(input, &parameters.setup, &route)?
                    .write(&mut self.ciphertexts);
            }
        }
        self.parent_keys = [&keys[..], &after_keys].concat();

        let keys = Vec::from_iter(keys.chunks_exact(key_len));
        let parent_hash = tree.replace_parents(author, epoch, &route, &keys);
        if repairs & PARENT_HASH != 0 {
            self.parent_hash = parent_hash;
        }
        tree.replace_leaf(
            author,
            epoch,
            Leaf::unsigned(identity, body.leaf_key, Some(parent_hash)),
        );
        self.outcome = Some((tree.hash(), path));
        Ok(())
    }
}

/// Repairs and signs the contents of a commit, if their head parses and names a member as its author.
fn forge(scene: &Scene, contents: &[u8], repairs: u8) -> Option<Vec<u8>> {
    let (view, version) = (&scene.members[scene.author], scene.version);
    let (group, mut input) = (&view.parameters.id, Reader::new("", contents));
    let Head { body, tag, signature, endorsement, .. } = Head::read(&mut input, version).ok()?;
    let author = view.tree.draft().identity(body.author).ok()?.clone();

    // Edits that the tree refuses are still signed, so that the receivers get as far as refusing them.
    let mut derived = Derived::stated(&body, input.rest());
    let _ = derived.repair(view, &body, repairs);
    let Derived { parent_keys, parent_hash, ciphertexts, outcome } = &derived;
    let root = root_of(ciphertexts, &view.parameters).ok().filter(|_| repairs & ROOT != 0);
    let root = body.root.map(|stated| root.as_ref().unwrap_or(stated));
    let (body, mut bytes) = (Body { parent_keys, parent_hash, root, ..body }, Vec::new());
    let (transcript, number) = (body.write(&mut bytes), body.epoch);
    let tag = outcome.as_ref().filter(|_| repairs & TAG != 0).map_or(*tag, |(tree, path)| {
        let context = Context { version, group, number, tree: *tree, transcript };
        context.tag(&view.epoch.next_secret(&path.root))
    });

    let identity = body.signing_key.map_or(author.clone(), |key| author.with_key(key).into());
    let leaf = Leaf::unsigned(identity, body.leaf_key, Some(*parent_hash));
    let leaf = Leaf { seal: seal(&transcript, &tag), ..leaf };
    let signed = leaf.as_committed(group, number, body.author);
    let sign = |repair, signer, digest| {
        (repairs & repair != 0).then(|| WORLD.sign(signer, Kind::Commit, &digest)).flatten()
    };
    bytes.extend(tag);
    bytes.extend(sign(SIGNATURE, &leaf.identity, signed).unwrap_or(*signature));
    if let Some(endorsement) = endorsement {
        bytes.extend(sign(ENDORSEMENT, &author, endorsed(&signed)).unwrap_or(*endorsement));
    }
    bytes.extend(ciphertexts);
    Some(bytes)
}

/// A copy of `member` that has applied a commit or a part.
fn after(member: &Group, commit: &[u8]) -> Result<Group, Error> {
    let mut member = reload(member);
    attempt(&mut member, |member| member.apply(commit)).map(|_| member)
}

fn parse(bytes: &[u8]) -> Option<Commit> {
    let commit = Commit::from_bytes(bytes).map_err(check_message).ok()?;
    assert!(commit.to_bytes().is_err() || commit.to_bytes().unwrap() == bytes);
    assert!(commit.addressed().is_none_or(|leaves| !leaves.is_empty()));
    for leaf in [7, u16::MAX.into(), u32::MAX] {
        let _ = commit.cut(leaf).map_err(check_message);
    }
    Some(commit)
}

fn run_whole(scene: &Scene, bytes: &[u8], is_edited: bool, repairs: u8, plan: u8) {
    let commit = parse(bytes);
    let mut service = DeliveryService::load(&scene.members[0].public_state()).unwrap();
    let is_served = commit.clone().is_some_and(|commit| service::offer(&mut service, commit));
    service.forget_through(service.epoch());
    let is_downgrade = scene.version < scene.members[0].epoch.version();

    // Two members get it, each both whole and as its part.
    let mut accepted = Vec::new();
    for receiver in [plan >> 4, (plan >> 4) + 2] {
        let member = &scene.members[usize::from(receiver) % scene.members.len()];
        let whole = after(member, bytes);
        let part = commit.as_ref().and_then(|commit| commit.cut(member.me.0).ok());
        let part = part.map(|part| after(member, &part));
        if matches!(whole, Ok(_) | Err(Error::Removed { .. })) {
            assert!(!is_downgrade && commit.is_some());
            assert!(repairs & (SIGNATURE | ENDORSEMENT) != 0 || bytes == scene.commit);
            assert_eq!(is_served, scene.version == Version::Two);
        } else {
            assert!(is_edited || is_downgrade, "{whole:?}");
        }
        if is_served {
            let [whole, part] =
                [&whole, part.as_ref().unwrap()].map(|it| it.as_ref().map(Group::save));
            assert!(whole == part);
        }
        // A part does not show that the other slots are there, so it may pass where the whole does not.
        accepted.extend(whole.into_iter().chain(part.into_iter().flatten()));
    }
    let Some(first) = accepted.first() else { return };
    assert!(!is_served || service.save() == first.public_state());
    for other in &accepted[1..] {
        assert!(key(other) == key(first) && other.public_state() == first.public_state());
    }
    assert_sound(first, plan);
}

/// A member takes its own part of the genuine commit, and no other bytes.
fn run_part(scene: &Scene, plan: u8, script: &[u8]) {
    let (commit, setup) =
        (Commit::from_bytes(&scene.commit).unwrap(), &scene.members[0].parameters.setup);
    let parts = Vec::from_iter(scene.members.iter().map(|member| commit.cut(member.me.0).unwrap()));
    let fields = Vec::from_iter(parts.iter().map(|part| {
        let head = cut_head(Kind::Part, part, scene);
        let Some(hashes) = head
            .rest()
            .rest()
            .len()
            .checked_sub(ADDRESS_LEN + setup.shared_len() + setup.slot_len())
        else {
            return head.finish(0);
        };
        let slot = head.fields(&[ADDRESS_LEN, setup.shared_len(), setup.slot_len()]);
        slot.fields(&vec![32; hashes / 32]).finish(0)
    }));
    let [receiver, source] =
        [plan >> 4, (plan >> 4) + (plan & 3)].map(|at| usize::from(at) % parts.len());
    let contents = fields[source].edited(script, &Vec::from_iter(&fields));
    let (bytes, member) = (wrap(Kind::Part, Version::One, &[&contents]), &scene.members[receiver]);
    let addressed = parse(&bytes).map(|part| part.addressed());
    match after(member, &bytes) {
        Ok(member) => {
            assert!(bytes == parts[receiver]);
            let has_slot = addressed.unwrap().is_some_and(|leaves| leaves.contains(&member.me.0));
            assert_eq!(has_slot, receiver != scene.author);
        }
        Err(Error::Removed { .. }) => assert!(commit.removed().any(|leaf| leaf == member.me.0)),
        Err(error) => assert!(bytes != parts[receiver], "{error}"),
    }
}

pub fn run(input: &[u8]) {
    let [choice, repairs, plan, script @ ..] = input else { return };
    let index = usize::from(*choice) % WORLD.scenes.len();
    let scene = &WORLD.scenes[index];
    if plan & EDITS_PART != 0 && scene.version == Version::Two {
        return run_part(scene, *plan, script);
    }
    let contents = COMMITS[index].edited(script, &Vec::from_iter(&*COMMITS));
    let contents = forge(scene, &contents, *repairs).unwrap_or(contents);
    let bytes = wrap(Kind::Commit, scene.version, &[&contents]);
    run_whole(scene, &bytes, !script.is_empty(), *repairs, *plan);
}
