//! Saving and loading a state.
//!
//! The secrets are written last, after the buffer has its final size, so that growing it leaves no copy.

mod migration;
mod password;
mod sections;

use std::collections::BTreeMap;

use zeroize::Zeroizing;

pub use self::password::StateKey;
use self::sections::Sections;
use crate::format::{self, CHECKSUM_LEN, read_u32, read_u64};
use crate::group::Pending;
use crate::kind::Version;
use crate::limits::MAX_PENDING_COMMITS;
use crate::parameters::Parameters;
use crate::schedule::Epoch;
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::Signer;
use crate::tree::Tree;
use crate::{Candidate, Error, Group, Kind, Package};

fn close_with(mut bytes: Vec<u8>, secrets: &[&Secret]) -> Zeroizing<Vec<u8>> {
    let len: usize = secrets.iter().map(|secret| secret.as_bytes().len()).sum();
    // Wiping touches all of the capacity.
    bytes.shrink_to_fit();
    bytes.reserve_exact(len + CHECKSUM_LEN);
    secrets.iter().for_each(|secret| bytes.extend(secret.as_bytes()));
    format::close(&mut bytes);
    bytes.into()
}

impl Candidate {
    /// The candidate with its secrets, unencrypted. Erase this copy once it is in a group.
    pub fn save(&self) -> Zeroizing<Vec<u8>> {
        let mut bytes = Kind::Candidate.begin_versioned(self.package.version());
        self.package.write(&mut bytes);
        close_with(bytes, &[&self.signing_seed, &self.leaf_seed, &self.welcome_seed])
    }

    /// Loads what [`save`](Self::save) made.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        let (version, mut input) = password::open_unencrypted(Kind::Candidate, bytes)?;
        let candidate = Self {
            package: Package::read(&mut input, version)?,
            signing_seed: Secret::read(&mut input)?,
            leaf_seed: Secret::read(&mut input)?,
            welcome_seed: Secret::read(&mut input)?,
        };
        input.end().map(|()| candidate)
    }
}

impl Group {
    /// The whole state with its secrets and its pending commits, unencrypted.
    ///
    /// Let it replace the last copy: an old one still opens the epochs since.
    pub fn save(&self) -> Zeroizing<Vec<u8>> {
        let mut bytes = Kind::Group.begin();
        bytes.extend(self.parameters.id);
        bytes.extend(self.epoch.number.to_be_bytes());
        bytes.extend(self.epoch.transcript);
        bytes.extend(self.me.0.to_be_bytes());
        self.tree.draft().write(&mut bytes);
        bytes.push(self.seeds.len() as u8);
        bytes.extend(self.seeds.keys());
        bytes.push(self.pending.len() as u8);
        bytes.extend(self.pending.iter().flat_map(|pending| pending.seal));

        let mut secrets = vec![&self.signer.seed, &self.epoch.chain, &self.epoch.exporter];
        secrets.extend(self.seeds.values());
        secrets.extend(self.pending.iter().map(|pending| &pending.leaf_secret));
        sections::write(self, &mut bytes, &mut secrets);
        close_with(bytes, &secrets)
    }

    /// Loads what [`save`](Self::save) made. It finds damage, but checks no signature again.
    ///
    /// A state in format version 1 loads too, and is saved in version 2 from then on. It has no
    /// messages until it applies a version 2 commit.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        let (version, mut input) = password::open_unencrypted(Kind::Group, bytes)?;
        let parameters = Parameters::read(&mut input)?;
        let (number, transcript) = (read_u64(&mut input)?, *input.array()?);
        let me = LeafIndex(read_u32(&mut input)?);
        let tree = Tree::read(&mut input, &parameters)?;
        let levels = input.vector::<1>()?.rest();
        let seals = match input.number::<1>()? {
            count @ ..=MAX_PENDING_COMMITS => input.take(32 * count)?.as_chunks().0,
            _ => return Err(input.malformed()),
        };
        let sections = match version {
            Version::One => Sections::default(),
            Version::Two => sections::read(&mut input)?,
        };
        let can_remove = |&leaf: &LeafIndex| leaf != me && tree.leaf(leaf).is_some();
        // The levels must be ascending from the leaf, and each must have a key on this member's path.
        let draft = tree.draft();
        let has_key = |&level: &u8| {
            level <= draft.height() && draft.node(draft.ancestor(me, level)).is_some()
        };
        if levels.first() != Some(&0)
            || !levels.is_sorted_by(|a, b| a < b)
            || !levels.iter().all(has_key)
            || !sections.removals.pending.iter().all(can_remove)
        {
            return Err(input.malformed());
        }

        let mut secret = || Secret::read(&mut input);
        let signer = Signer::new(secret()?);
        let (chain, exporter) = (secret()?, secret()?);
        let seeds = levels.iter().map(|&level| Ok((level, secret()?)));
        let seeds = seeds.collect::<Result<BTreeMap<_, _>, Error>>()?;
        let pending = seals.iter().map(|&seal| Ok(Pending { seal, leaf_secret: secret()? }));
        let pending = pending.collect::<Result<_, Error>>()?;
        let messages = sections.message_keys(&mut input)?;
        let (late, removals) = (sections.late_epochs(&mut input)?, sections.removals);
        input.end()?;

        let seal = match &messages {
            Some(keys) => keys.seal,
            None => migration::recover_seal(&tree, number),
        };
        let epoch = Epoch { number, transcript, seal, chain, exporter, messages };
        let mut group =
            Self { parameters, tree, epoch, me, signer, seeds, pending, removals, late };
        if version == Version::One {
            group.removals = migration::recover_removals(&group);
        }
        Ok(group)
    }
}
