//! The calls of a member whose arguments or results cannot cross to another language as they are.

use std::ops::Deref;

use kemkit_group::{
    Addition, Applied, CheckedCommit, Error as Cause, Group, Identity, MAX_EXPORT_LEN, MAX_MEMBERS,
    Package,
};
use zeroize::Zeroizing;

use super::{Error, State};

/// What a commit does.
pub struct Change {
    /// The member who made it, with the signing key that it had before.
    pub author: Identity,
    /// The members that it adds.
    pub added: Vec<Identity>,
    /// The members that it removes.
    pub removed: Vec<Identity>,
    /// The author's fingerprint from now on, if it replaces its signing key.
    pub new_fingerprint: Option<[u8; 32]>,
}

impl Change {
    fn of(commit: &CheckedCommit) -> Self {
        Self {
            author: commit.author().clone(),
            added: commit.added().cloned().collect(),
            removed: commit.removed().cloned().collect(),
            new_fingerprint: commit.replaced_key().map(|key| key.new),
        }
    }
}

impl State<Group> {
    /// Makes a commit that adds the owners of these packages, and their welcome.
    pub fn add(&mut self, packages: &[impl Deref<Target = [u8]>]) -> Result<Addition, Error> {
        let group = self.get_mut()?;
        if packages.len() >= MAX_MEMBERS {
            return Err(Cause::TooManyMembers.into());
        }
        let packages = packages.iter().enumerate().map(|(index, package)| {
            Package::from_bytes(package).map_err(|cause| Error {
                message: format!("the package at index {index}: {cause}"),
                ..cause.into()
            })
        });
        Ok(group.add(&packages.collect::<Result<Vec<_>, _>>()?)?)
    }

    /// Checks a commit or a part, and changes nothing.
    pub fn check(&mut self, commit: &[u8]) -> Result<Change, Error> {
        Ok(Change::of(&self.get_mut()?.check(commit)?))
    }

    /// Checks a commit or a part, and enters its epoch.
    pub fn apply(&mut self, commit: &[u8]) -> Result<(Change, Applied), Error> {
        let commit = self.get_mut()?.check(commit)?;
        Ok((Change::of(&commit), commit.apply()))
    }

    /// A secret of `len` bytes that every member of this epoch gets.
    pub fn export(
        &self,
        label: &[u8],
        context: &[u8],
        len: usize,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        if len > MAX_EXPORT_LEN {
            return Err(Cause::ExportTooLong.into());
        }
        let mut secret = Zeroizing::new(vec![0; len]);
        self.get()?.export(label, context, &mut secret)?;
        Ok(secret)
    }

    /// The names of those whom this member has asked to remove, and whom no commit has removed yet.
    pub fn pending_removals(&self) -> Result<Vec<String>, Error> {
        match self.get()?.export(b"", b"", &mut []) {
            Err(Cause::RemovalPending { names }) => Ok(names),
            _ => Ok(Vec::new()),
        }
    }
}
