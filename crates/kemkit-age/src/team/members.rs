//! A team's members, and the hash that stands for them.

use std::collections::BTreeMap;

use kemkit::any::EncapsulationKey;
use sha2::{Digest, Sha256};

use super::name::Name;
use crate::strings::TeamId;
use crate::{Error, Recipients};

const HASH_LABEL: &str = "kemkit-team-v1";

/// A key in a team. Several members may have one name, as a person may have several keys.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Member {
    pub name: Name,
    pub key: EncapsulationKey,
    pub fingerprint: [u8; 32],
}

/// A set of named keys, to all of which one file can be encrypted.
#[derive(Clone, Debug, Default)]
pub struct Team {
    /// They are filed by their algorithm's code and their fingerprint, which is the hash's order.
    members: BTreeMap<(u8, [u8; 32]), Member>,
    recipients: Recipients,
}

impl Team {
    /// Adds a key. One that is there already counts once, and keeps the first name that it was given.
    pub fn add(&mut self, key: &EncapsulationKey, name: Name) -> Result<(), Error> {
        self.recipients.add(key)?;
        let fingerprint = key.fingerprint();
        let new = || Member { name: Name::unnamed(), key: key.clone(), fingerprint };
        let member = self.members.entry((key.algorithm().code(), fingerprint)).or_insert_with(new);
        if member.name == Name::unnamed() {
            member.name = name;
        }
        Ok(())
    }

    /// The team that is left without the members for which `leaves` holds.
    pub fn without(&self, leaves: impl Fn(&Member) -> bool) -> Result<Self, Error> {
        let mut team = Self::default();
        for member in self.members.values().filter(|member| !leaves(member)) {
            team.add(&member.key, member.name.clone())?;
        }
        Ok(team)
    }

    /// The member that has `key`.
    pub fn member(&self, key: &EncapsulationKey) -> Option<&Member> {
        self.members.get(&(key.algorithm().code(), key.fingerprint()))
    }

    /// The members, in the order of their names.
    pub fn members(&self) -> Vec<&Member> {
        let mut members = Vec::from_iter(self.members.values());
        members.sort_by_key(|member| &member.name);
        members
    }

    /// The members' keys.
    pub fn recipients(&self) -> &Recipients {
        &self.recipients
    }

    /// The hash of the set of keys. It covers each key's algorithm, which a fingerprint does not.
    pub fn id(&self) -> TeamId {
        let mut hash = Sha256::new_with_prefix(HASH_LABEL);
        for (code, fingerprint) in self.members.keys() {
            hash.update([*code]);
            hash.update(fingerprint);
        }
        TeamId(hash.finalize().into())
    }
}
