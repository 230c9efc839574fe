//! Forged commits.

use std::sync::LazyLock;

use super::parts::{Cutter, Parts, wrap};
use super::world::{Scene, WORLD};
use super::{assert_sound, attempt, reload};
use crate::commit::{Edits, seal};
use crate::format::{Digest, Reader, read_u32, read_u64};
use crate::invariants::key;
use crate::leaf::Leaf;
use crate::path::Path;
use crate::schedule::{Context, Epoch};
use crate::shape::LeafIndex;
use crate::signature::SIGNATURE_LEN;
use crate::{Error, Group, Kind};

const SIGNATURE: u8 = 1;
/// The keys and ciphertexts of the steps.
const PATH: u8 = 2;
const PARENT_HASH: u8 = 4;

/// The bytes before the author's key.
const HEADER: usize = 37 + 8 + 32 + 4;

static BODIES: LazyLock<Vec<Parts>> = LazyLock::new(|| {
    let mut leaf = Vec::new();
    WORLD.stranger.package.leaf.write(&mut leaf);
    let cut = |scene: &Scene| {
        let key = scene.members[0].parameters.key_len();
        let header = Cutter::new(Kind::Commit, &scene.commit).fields(&[37, 8, 32, 4, key, 32]);
        header.list(4).list(leaf.len()).finish(32 + SIGNATURE_LEN)
    };
    WORLD.scenes.iter().map(cut).collect()
});

pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    super::seeds(BODIES.len())
}

/// The epoch, the author and its new leaf.
fn read_leaf(view: &Group, input: &mut Reader) -> Result<(u64, LeafIndex, Leaf), Error> {
    let (_, epoch, _) = (input.take(37)?, read_u64(input)?, input.take(32)?);
    let author = LeafIndex(read_u32(input)?);
    let identity = view.tree.draft().identity(author)?.clone();
    let key = input.take(view.parameters.key_len())?;
    Ok((epoch, author, Leaf::unsigned(identity, key, Some(*input.array()?))))
}

/// Repairs `body`, and returns the tag that its receivers will expect.
fn repair(view: &Group, body: &mut Vec<u8>, repairs: u8) -> Result<Digest, Error> {
    let (parameters, edited) = (&view.parameters, body.clone());
    let (mut input, mut tree) = (Reader::new("", &edited), view.tree.draft());
    let (epoch, author, leaf) = read_leaf(view, &mut input)?;
    let route = Edits::read(&mut input, parameters)?.stage(&mut tree, author, epoch)?;
    let secret = view.pending[0].leaf_secret.clone();
    let path = Path::derive(parameters, epoch, author.position(), secret, &route)?;

    let start = edited.len() - input.rest().len();
    if repairs & PATH != 0 {
        body.truncate(start);
        path.keys[1..].iter().for_each(|key| body.extend(key.public.as_bytes()));
        for (step, coins) in route.iter().zip(&path.coins) {
            let keys = Vec::from_iter(step.recipients.iter().map(|&node| tree.key(node)));
            parameters.encapsulate(&keys, coins, body)?;
        }
    }
    let keys = body[start..].chunks_exact(parameters.key_len()).take(path.keys.len() - 1);
    let parent_hash = tree.replace_parents(author, epoch, &route, &Vec::from_iter(keys));
    if repairs & PARENT_HASH != 0 {
        body[HEADER + parameters.key_len()..][..32].copy_from_slice(&parent_hash);
    }
    tree.replace_leaf(author, epoch, Leaf::unsigned(leaf.identity, &leaf.key, Some(parent_hash)));
    let transcript = Epoch::transcript_after(body);
    let context = Context { group: &parameters.id, number: epoch, tree: tree.hash(), transcript };
    Ok(context.tag(&view.epoch.next_secret(&path.root)))
}

fn forge(scene: &Scene, mut body: Vec<u8>, repairs: u8) -> Vec<u8> {
    let view = &scene.members[scene.author];
    let tag = repair(view, &mut body, repairs).unwrap_or_default();
    let sign = |(epoch, author, leaf)| {
        let leaf = Leaf { seal: seal(&Epoch::transcript_after(&body), &tag), ..leaf };
        WORLD.sign(
            &leaf.identity,
            Kind::Commit,
            &leaf.as_committed(&view.parameters.id, epoch, author),
        )
    };
    let leaf = read_leaf(view, &mut Reader::new("", &body)).ok();
    let signature = leaf.filter(|_| repairs & SIGNATURE != 0).and_then(sign);
    let genuine = Kind::Commit.open(&scene.commit).unwrap().rest().last_chunk().unwrap();
    wrap(Kind::Commit, &[&body, &tag, signature.as_ref().unwrap_or(genuine)])
}

pub fn run(input: &[u8]) {
    let [choice, repairs, script @ ..] = input else { return };
    let index = usize::from(*choice) % BODIES.len();
    let scene = &WORLD.scenes[index];
    let commit = forge(scene, BODIES[index].edited(script, &Vec::from_iter(&*BODIES)), *repairs);

    // Two members get it. The high bits choose the first.
    let first = usize::from(choice >> 4);
    let accepted = [first, first + 2].map(|receiver| {
        let mut member = reload(&scene.members[receiver % scene.members.len()]);
        match attempt(&mut member, |member| member.apply(&commit)) {
            Ok(_) => assert!(repairs & SIGNATURE != 0 || commit == scene.commit),
            Err(Error::Removed { .. }) => return None,
            Err(error) => {
                assert!(!script.is_empty(), "{error}");
                return None;
            }
        }
        Some(member)
    });
    if let [Some(one), Some(other)] = &accepted {
        assert_eq!(key(one), key(other));
        assert!(one.members().eq(other.members()));
    }
    accepted.iter().flatten().take(1).for_each(|member| assert_sound(member, repairs >> 4));
}
