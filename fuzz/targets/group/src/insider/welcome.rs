//! Forged welcomes, in both versions.

use std::sync::LazyLock;

use fuzz_support::check_message;

use super::fields::{Cutter, Fields, wrap};
use super::world::{Scene, WORLD, welcome_for};
use super::{assert_sound, package, reload, rng};
use crate::commit::Ciphertexts;
use crate::format::{Digest, Reader, read_u32, read_u64};
use crate::kind::Version;
use crate::leaf::Leaf;
use crate::make::Made;
use crate::parameters::Parameters;
use crate::path::Path;
use crate::schedule::{Context, seal};
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::{SIGNATURE_LEN, Signer};
use crate::tree::{Draft, Tree};
use crate::{Candidate, Error, Group, Kind, Welcome, welcome};

const SIGNATURE: u8 = 1;
/// The tag, the author's seal and the ciphertexts.
const SEAL: u8 = 2;
/// The author's keys and parent hashes. It needs `SEAL`, as does the next.
const PATH: u8 = 4;
/// The other leaves' signatures.
const LEAVES: u8 = 8;

static BODIES: LazyLock<Vec<(&Scene, Fields)>> = LazyLock::new(|| {
    let cut = |scene: &'static Scene| {
        let header = Cutter::new(Kind::Welcome, &scene.welcome).fields(&[37, 8, 32, 4, 32]);
        (scene, header.tree(&scene.members[0].parameters).fields(&[32]).finish(SIGNATURE_LEN))
    };
    WORLD.scenes.iter().filter(|scene| !scene.welcome.is_empty()).map(cut).collect()
});

pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    super::seeds(BODIES.len() + 1)
}

/// The author's view of the tree in `body`, and the epoch's number and transcript.
fn read(scene: &Scene, body: &[u8]) -> Result<(Group, u64, Digest), Error> {
    let input = &mut Reader::new("", body);
    let (parameters, number, transcript) =
        (Parameters::read(input)?, read_u64(input)?, *input.array()?);
    let (me, _tag) = (LeafIndex(read_u32(input)?), input.take(32)?);
    let tree = Tree::read(input, &parameters)?;
    let mut view = Group { parameters, tree, me, ..reload(&scene.members[scene.author]) };
    let signer = WORLD.signer(view.tree.draft().identity(me)?).ok_or(Error::NotWelcomed)?;
    view.signer = Signer::new(signer.seed.clone());
    Ok((view, number, transcript))
}

/// Signs the leaf at `index` for where and when it is, with another seal if one is given.
fn sign_leaf(view: &Group, tree: &mut Draft, index: LeafIndex, seal: Option<Digest>) -> Option<()> {
    let node = tree.node(index.position())?;
    let (since, mut leaf) = (node.since, node.leaf()?.clone());
    leaf.seal = seal.unwrap_or(leaf.seal);
    let (kind, digest) = match leaf.parent_hash {
        Some(_) => (Kind::Commit, leaf.as_committed(&view.parameters.id, since, index)),
        None => (Kind::Package, leaf.as_packaged(view.algorithm())),
    };
    if leaf.identity.verify(kind, &digest, &leaf.signature).is_err() {
        leaf.signature = WORLD.sign(&leaf.identity, kind, &digest)?;
    }
    tree.replace_leaf(index, since, leaf);
    Some(())
}

/// A whole new welcome around the edited tree.
fn rebuild(
    view: &Group,
    version: Version,
    number: u64,
    transcript: Digest,
    repairs: u8,
) -> Result<Vec<u8>, Error> {
    let (parameters, author, mut tree) = (&view.parameters, view.me, view.tree.draft());
    let (route, leaf_secret) = (tree.route(author, number), view.pending[0].leaf_secret.clone());
    let path = Path::derive(parameters, number, author.position(), leaf_secret.clone(), &route)?;
    if repairs & PATH != 0 {
        let keys = Vec::from_iter(path.keys.iter().map(|key| key.public.as_bytes()));
        let parent_hash = tree.replace_parents(author, number, &route, &keys[1..]);
        let leaf = Leaf::unsigned(tree.identity(author)?.clone(), keys[0], Some(parent_hash));
        tree.replace_leaf(author, number, leaf);
    }
    for index in (0..16).map(LeafIndex).filter(|&index| repairs & LEAVES != 0 && index != author) {
        sign_leaf(view, &mut tree, index, None);
    }
    let context = Context { version, group: &parameters.id, number, tree: tree.hash(), transcript };
    let secret = Secret::copy(&[7; 32]);
    let seal = seal(&transcript, &context.tag(&secret));
    sign_leaf(view, &mut tree, author, Some(seal));

    // Every joiner's slot is for the one candidate who will try.
    let joiners = route.iter().map(|step| step.joiners.len()).sum();
    // A welcome takes nothing from these.
    let (bytes, new_signer, leaf) = (Vec::new(), None, (*WORLD.stranger.package.leaf).clone());
    let ciphertexts = Ciphertexts::read_bare(Reader::new("", &[]), &parameters.setup, &[])?;
    let made = Made {
        bytes,
        ciphertexts,
        context,
        secret,
        leaf_secret,
        new_signer,
        leaf,
        tree,
        route,
        path,
    };
    welcome_for(view, &made, &vec![WORLD.joiners[0].package(); joiners])
}

fn forge(scene: &Scene, body: &[u8], repairs: u8) -> Vec<u8> {
    let genuine = Kind::Welcome.open(&scene.welcome).unwrap().rest();
    let mut signature = *genuine.last_chunk().unwrap();
    if let Some((view, number, transcript)) =
        read(scene, body).ok().filter(|_| repairs & SIGNATURE != 0)
    {
        if let Some(Ok(rebuilt)) = (repairs & SEAL != 0)
            .then(|| rebuild(&view, scene.version, number, transcript, repairs))
        {
            return rebuilt;
        }
        signature = view
            .signer
            .sign(Kind::Welcome, &welcome::signed(scene.version, body), &mut rng())
            .unwrap();
    }
    wrap(Kind::Welcome, scene.version, &[body, &signature])
}

pub fn run(input: &[u8]) {
    let [choice, repairs, plan, script @ ..] = input else { return };
    let Some((scene, fields)) = BODIES.get(usize::from(*choice) % (BODIES.len() + 1)) else {
        return package::run(*repairs, *plan, script);
    };
    let others = Vec::from_iter(BODIES.iter().map(|(_, fields)| fields));
    let welcome = forge(scene, &fields.edited(script, &others), *repairs);
    let Ok(parsed) = Welcome::from_bytes(&welcome).map_err(check_message) else {
        return assert!(!script.is_empty());
    };
    assert!(repairs & SIGNATURE != 0 || welcome == scene.welcome);
    let saved = WORLD.joiners[0].save();
    match Candidate::load(&saved).unwrap().join(&parsed, parsed.inviter().fingerprint()) {
        Ok(member) => {
            assert_eq!(member.identity(), WORLD.joiners[0].package.identity());
            assert_sound(&member, *plan);
        }
        Err(refused) => {
            check_message(&refused);
            assert!(!script.is_empty(), "{refused}");
            assert!(refused.into_candidate().save() == saved);
        }
    }
}
