//! Bringing new members in.
//!
//! One ciphertext gives all of them the epoch's secret. A secret of the path cannot go with it,
//! because each may learn only those above its own leaf. So each also gets the slot that it would
//! have had in the commit.

use std::collections::BTreeMap;

use kemkit::RandomSource;

use crate::commit::{Made, seal};
use crate::format::{self, Digest, HEADER_LEN, hash, read_u32, read_u64, take_last};
use crate::parameters::Parameters;
use crate::path::Path;
use crate::schedule::Context;
use crate::secret::{SECRET_LEN, Secret};
use crate::signature::Signer;
use crate::tree::{LeafIndex, Tree};
use crate::{Candidate, Error, Group, Kind, Package};

/// Hides or reveals the epoch's secret under the ciphertext's `key`, which is used for nothing else.
pub fn mask(key: &Secret, transcript: &Digest, secret: &[u8]) -> Secret {
    key.derive("welcome", &[transcript], SECRET_LEN).xor(secret)
}

pub fn signed(body: &[u8]) -> Digest {
    hash("welcome", &[body])
}

pub fn make(
    group: &Group,
    commit: &Made,
    packages: &[&Package],
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>, Error> {
    let (parameters, Made { context, secret, tree, .. }) = (&group.parameters, commit);
    let mut bytes = Kind::Welcome.begin();
    bytes.extend(parameters.id);
    bytes.extend(context.number.to_be_bytes());
    bytes.extend(context.transcript);
    bytes.extend(group.me.0.to_be_bytes());
    bytes.extend(context.tag(secret));
    tree.write(&mut bytes);

    let coins = Secret::random(parameters.setup.coins_len(), rng)?;
    let key = Secret::copy(parameters.setup.secret_of(coins.as_bytes())?.as_bytes());
    bytes.extend(mask(&key, &context.transcript, secret.as_bytes()).as_bytes());
    let welcome_keys: Vec<_> = packages.iter().map(|package| &*package.welcome_key).collect();
    parameters.encapsulate(&welcome_keys, &coins, &mut bytes)?;
    for (step, coins) in commit.route.iter().zip(&commit.path.coins) {
        let keys: Vec<_> = step.joiners.iter().map(|leaf| tree.key(leaf.position())).collect();
        parameters.encapsulate(&keys, coins, &mut bytes)?;
    }

    bytes.extend(group.signer.sign(Kind::Welcome, &signed(&bytes[HEADER_LEN..]), rng)?);
    format::close(&mut bytes);
    Ok(bytes)
}

pub fn open(candidate: &Candidate, welcome: &[u8]) -> Result<Group, Error> {
    let mut input = Kind::Welcome.open(welcome)?;
    let signature = take_last(&mut input, Kind::Welcome)?;
    let body = signed(input.rest());
    let parameters = Parameters::read(&mut input)?;
    let (expected, found) = (candidate.package.algorithm, parameters.setup.algorithm());
    if expected != found {
        return Err(Error::WrongAlgorithm { expected, found });
    }
    let (number, transcript) = (read_u64(&mut input)?, *input.array()?);
    let (author, tag) = (LeafIndex(read_u32(&mut input)?), input.array()?);
    let whole_tree = Tree::read(&mut input, &parameters)?;
    let tree = whole_tree.draft();
    tree.identity(author)?.verify(Kind::Welcome, &body, signature)?;
    // The author's leaf and path must be from the very commit that this epoch started with.
    let route = tree.route(author, number);
    let node = tree.node(author.position()).filter(|node| node.since == number);
    let leaf = node.and_then(|node| node.leaf()).filter(|leaf| leaf.parent_hash.is_some());
    if leaf.is_none_or(|leaf| leaf.seal != seal(&transcript, tag))
        || !tree.has_keys_of(author, &route)
    {
        return Err(input.malformed());
    }

    let joiners = || route.iter().flat_map(|step| &step.joiners);
    let masked = input.take(SECRET_LEN)?;
    let for_all = parameters.read_ciphertext(&mut input, joiners().count())?;
    let by_step =
        route.iter().map(|step| parameters.read_ciphertext(&mut input, step.joiners.len()));
    let by_step = by_step.collect::<Result<Vec<_>, _>>()?;
    input.end()?;

    let is_mine = |&index: &LeafIndex| {
        whole_tree.leaf(index).is_some_and(|leaf| leaf.digest == candidate.package.leaf.digest)
    };
    let mut steps = route.iter().enumerate();
    let found =
        steps.find_map(|(index, step)| Some((index, step.joiners.iter().position(is_mine)?)));
    let (index, slot) = found.ok_or(Error::NotWelcomed)?;
    let (step, above) = (&route[index], &route[index + 1..]);
    let me = step.joiners[slot];
    tree.validate(&parameters, number)?;

    let secret = parameters.decapsulate(&candidate.leaf_seed, by_step[index], slot)?;
    let path = Path::derive(&parameters, number, step.position, secret, above)?;
    path.check(&tree)?;
    // Packages take the free leaves in order.
    let rank = joiners().filter(|&&leaf| leaf < me).count();
    let key = parameters.decapsulate(&candidate.welcome_seed, for_all, rank)?;
    let context = Context { group: &parameters.id, number, tree: tree.hash(), transcript };
    let epoch = context.confirm(&mask(&key, &transcript, masked), tag)?;

    let mut seeds = BTreeMap::from([(0, candidate.leaf_seed.clone())]);
    seeds.extend(path.into_seeds());
    let signer = Signer::new(candidate.signing_seed.clone());
    Ok(Group { parameters, tree: whole_tree, epoch, me, signer, seeds, pending: Vec::new() })
}
