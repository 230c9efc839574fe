//! The welcome, which brings new members in: making, checking and opening one.
//!
//! One ciphertext gives all of them the epoch's secret. A secret of the path cannot go with it,
//! because each may learn only those above its own leaf. So each also gets the slot that it would
//! have had in the commit.

use std::collections::BTreeMap;
use std::fmt;

use kemkit::RandomSource;
use kemkit::any::Algorithm;

use crate::format::{self, Digest, HEADER_LEN, hash, read_u32, read_u64, take_last};
use crate::kind::Version;
use crate::make::Made;
use crate::parameters::Parameters;
use crate::path::Path;
use crate::schedule::{Context, Epoch, seal};
use crate::secret::{SECRET_LEN, Secret};
use crate::shape::LeafIndex;
use crate::tree::{Step, Tree};
use crate::{Error, Group, Identity, Kind, Package};

/// Hides or reveals the epoch's secret under the ciphertext's `key`, which is used for nothing else.
pub fn mask(key: &Secret, transcript: &Digest, secret: &[u8]) -> Secret {
    key.derive("welcome", &[transcript], SECRET_LEN).xor(secret)
}

/// The versions have the same fields, so the label is what stops an outsider from changing the version.
pub fn signed(version: Version, body: &[u8]) -> Digest {
    match version {
        Version::One => hash("welcome", &[body]),
        Version::Two => hash("welcome 2", &[body]),
    }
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

    let signed = signed(context.version, &bytes[HEADER_LEN..]);
    bytes.extend(group.signer.sign(Kind::Welcome, &signed, rng)?);
    format::close(&mut bytes);
    Ok(bytes)
}

/// A welcome whose signatures, keys and parent hashes have all been checked.
///
/// Anyone who has a candidate's package can make a welcome for it, and can list others in it by their
/// packages. Only the [inviter](Self::inviter) has signed it, and the rest is the inviter's word.
pub struct Welcome {
    pub(crate) parameters: Parameters,
    pub(crate) tree: Tree,
    version: Version,
    epoch: u64,
    transcript: Digest,
    tag: Digest,
    author: LeafIndex,
    route: Vec<Step>,
    masked_secret: Vec<u8>,
    /// The ciphertext for all the joiners' welcome keys.
    for_all: Vec<u8>,
    /// For each step, the ciphertext for the leaf keys of the joiners under it.
    by_step: Vec<Vec<u8>>,
}

/// What a joiner gets from a welcome with its private keys.
pub struct Opened {
    pub me: LeafIndex,
    pub epoch: Epoch,
    /// The seeds of the keys on its path, by level.
    pub seeds: BTreeMap<u8, Secret>,
}

impl Welcome {
    /// Parses a welcome, and checks its signature and its whole tree. That needs no secret.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (version, mut input) = Kind::Welcome.open_versioned(bytes)?;
        let signature = take_last(&mut input, Kind::Welcome)?;
        let body = signed(version, input.rest());
        let parameters = Parameters::read(&mut input)?;
        let (epoch, transcript) = (read_u64(&mut input)?, *input.array()?);
        let (author, tag) = (LeafIndex(read_u32(&mut input)?), *input.array()?);
        let tree = Tree::read(&mut input, &parameters)?;
        let draft = tree.draft();
        draft.identity(author)?.verify(Kind::Welcome, &body, signature)?;
        // The author's leaf and path must be from the commit that started this epoch.
        let route = draft.route(author, epoch);
        let node = draft.node(author.position()).filter(|node| node.since == epoch);
        let leaf = node.and_then(|node| node.leaf()).filter(|leaf| leaf.parent_hash.is_some());
        // The joiners' leaves must be from packages, so that no other leaf claims to have begun the epoch.
        let mut joiners = route.iter().flat_map(|step| &step.joiners);
        if leaf.is_none_or(|leaf| leaf.seal != seal(&transcript, &tag))
            || joiners.any(|&index| tree.leaf(index).is_some_and(|leaf| leaf.parent_hash.is_some()))
            || !draft.has_keys_of(author, &route)
        {
            return Err(input.malformed());
        }

        let masked_secret = input.take(SECRET_LEN)?.to_vec();
        let mut ciphertext = |slots| parameters.read_ciphertext(&mut input, slots).map(Vec::from);
        let for_all = ciphertext(route.iter().map(|step| step.joiners.len()).sum())?;
        let by_step = route.iter().map(|step| ciphertext(step.joiners.len()));
        let by_step = by_step.collect::<Result<_, _>>()?;
        input.end()?;
        draft.validate(&parameters, epoch)?;
        Ok(Self {
            parameters,
            tree,
            version,
            epoch,
            transcript,
            tag,
            author,
            route,
            masked_secret,
            for_all,
            by_step,
        })
    }

    /// The member who made and signed it. Anyone can claim any name, so go by the fingerprint.
    pub fn inviter(&self) -> &Identity {
        &self.tree.leaf(self.author).expect("the author's leaf was checked").identity
    }

    /// All members, the new ones too, in the order of their leaves.
    pub fn members(&self) -> impl Iterator<Item = &Identity> {
        self.tree.members()
    }

    /// The group's identifier.
    pub fn group_id(&self) -> &[u8] {
        &self.parameters.id
    }

    /// The group's KEM.
    pub fn algorithm(&self) -> Algorithm {
        self.parameters.setup.algorithm()
    }

    /// The epoch in which the new members start.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The seal of the epoch in which the new members start.
    pub(crate) fn seal(&self) -> Digest {
        seal(&self.transcript, &self.tag)
    }

    /// Decrypts the slots of the joiner with this package, and checks the secrets in them.
    pub(crate) fn open(
        &self,
        package: &Package,
        leaf_seed: &Secret,
        welcome_seed: &Secret,
    ) -> Result<Opened, Error> {
        let (expected, found) = (package.algorithm, self.algorithm());
        if expected != found {
            return Err(Error::WrongAlgorithm { expected, found });
        }
        let Self { parameters, route, transcript, .. } = self;
        let is_mine = |&index: &LeafIndex| {
            self.tree.leaf(index).is_some_and(|leaf| leaf.digest == package.leaf.digest)
        };
        let mut steps = route.iter().enumerate();
        let found =
            steps.find_map(|(index, step)| Some((index, step.joiners.iter().position(is_mine)?)));
        let (index, slot) = found.ok_or(Error::NotWelcomed)?;
        let (step, above) = (&route[index], &route[index + 1..]);
        let (me, tree) = (step.joiners[slot], self.tree.draft());

        let secret = parameters.decapsulate(leaf_seed, &self.by_step[index], slot)?;
        let path = Path::derive(parameters, self.epoch, step.position, secret, above)?;
        path.check(&tree)?;
        // Packages take the free leaves in order, so their slots are in the order of their leaves.
        let rank = route.iter().flat_map(|step| &step.joiners).filter(|&&leaf| leaf < me).count();
        let key = parameters.decapsulate(welcome_seed, &self.for_all, rank)?;
        let context = Context {
            version: self.version,
            group: &parameters.id,
            number: self.epoch,
            tree: tree.hash(),
            transcript: *transcript,
        };
        let epoch = context.confirm(&mask(&key, transcript, &self.masked_secret), &self.tag)?;
        let seeds = [(0, leaf_seed.clone())].into_iter().chain(path.into_seeds()).collect();
        Ok(Opened { me, epoch, seeds })
    }
}

impl fmt::Debug for Welcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Welcome").field("inviter", &self.inviter().name()))
            .field("epoch", &self.epoch)
            .finish_non_exhaustive()
    }
}
