//! Making commits and holding them as pending: the operations Add, Remove and Update.

use kemkit::{OsRandom, RandomSource};

use crate::group::Pending;
use crate::limits::MAX_PENDING_COMMITS;
use crate::make::Intent;
use crate::{Error, Group, Identity, Package, clock, welcome};

/// The two messages that add members.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Addition {
    /// The commit, for every member to [apply](Group::apply).
    pub commit: Vec<u8>,
    /// The bytes of the [`Welcome`](crate::Welcome) for all the new members. Deliver it only once the
    /// commit has been accepted for its epoch.
    pub welcome: Vec<u8>,
}

impl Group {
    /// Makes a commit that replaces every key that this member holds, except its signing key.
    pub fn update(&mut self) -> Result<Vec<u8>, Error> {
        self.update_with_rng(&mut OsRandom)
    }

    /// Like [`update`](Self::update), with the caller's generator.
    pub fn update_with_rng(&mut self, rng: &mut dyn RandomSource) -> Result<Vec<u8>, Error> {
        self.commit(Intent::default(), rng)
    }

    /// Makes a commit that replaces every key that this member holds, its signing key too.
    ///
    /// Both signing keys sign it. The member keeps its name and its leaf, and has a new
    /// [fingerprint](Identity::fingerprint) once the commit is applied.
    pub fn replace_signing_key(&mut self) -> Result<Vec<u8>, Error> {
        self.replace_signing_key_with_rng(&mut OsRandom)
    }

    /// Like [`replace_signing_key`](Self::replace_signing_key), with the caller's generator.
    pub fn replace_signing_key_with_rng(
        &mut self,
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>, Error> {
        self.commit(Intent { replaces_signing_key: true, ..Intent::default() }, rng)
    }

    /// Makes a commit that updates and adds members, and one welcome for all of them.
    ///
    /// It refuses a package that has [expired](Package::expires) by the system's clock, or whose signing
    /// key this member has seen removed or replaced. The last 65,536 such keys are remembered.
    pub fn add<'a>(
        &mut self,
        packages: impl IntoIterator<Item = &'a Package>,
    ) -> Result<Addition, Error> {
        self.add_with_rng(packages, &mut OsRandom)
    }

    /// Like [`add`](Self::add), with the caller's generator.
    pub fn add_with_rng<'a>(
        &mut self,
        packages: impl IntoIterator<Item = &'a Package>,
        rng: &mut dyn RandomSource,
    ) -> Result<Addition, Error> {
        let packages = Vec::from_iter(packages);
        if packages.is_empty() {
            return Err(Error::EmptyList);
        }
        let identities = packages.iter().map(|package| package.identity());
        if let Some(identity) = self.removals.removed_before(identities).first() {
            return Err(Error::WasRemoved { name: identity.name().into() });
        }
        // Only the author looks at a clock. Members whose clocks differ must agree on every commit.
        let now = clock::now();
        let has_expired = |package: &Package| package.expires().is_some_and(|end| end <= now);
        if let Some(package) = packages.iter().find(|package| has_expired(package)) {
            return Err(Error::PackageExpired { name: package.identity().name().into() });
        }
        let mut made = self.make_commit(Intent { added: &packages, ..Intent::default() }, rng)?;
        let commit = made.sign(self, rng)?;
        let welcome = welcome::make(self, &made, &packages, rng)?;
        self.hold(made.pending());
        Ok(Addition { commit, welcome })
    }

    /// Makes a commit that updates and removes other members.
    ///
    /// [`export`](Self::export) and [`seal`](Self::seal) are refused until some commit has removed them,
    /// or the removal is [withdrawn](Self::withdraw_removals). If this commit loses its epoch,
    /// [`apply`](Self::apply) returns those who are [still members](crate::Applied::still_members).
    pub fn remove(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<u8>, Error> {
        self.remove_with_rng(names, &mut OsRandom)
    }

    /// Like [`remove`](Self::remove), with the caller's generator.
    pub fn remove_with_rng(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>, Error> {
        let find = |name: &str| {
            self.tree.find(name).ok_or_else(|| Error::NoSuchMember { name: name.into() })
        };
        let removed = names.into_iter().map(|name| find(name.as_ref()));
        let mut removed = removed.collect::<Result<Vec<_>, _>>()?;
        removed.sort();
        removed.dedup();
        if removed.is_empty() {
            return Err(Error::EmptyList);
        }
        self.commit(Intent { removed: &removed, ..Intent::default() }, rng)
    }

    /// Reports the slots of each ciphertext in this member's commits and welcomes as they are filled, as
    /// [`Setup::with_progress`](kemkit::mkem::Setup::with_progress) does. It is not saved with the group.
    pub fn set_progress(&mut self, progress: impl Fn(usize, usize) + Send + Sync + 'static) {
        self.parameters.setup = self.parameters.setup.clone().with_progress(progress);
    }

    /// Gives up all pending removals, and returns the members who were to be removed.
    /// [`export`](Self::export) then gives secrets that they have too.
    ///
    /// A pending commit may have been sent already, so it can still be applied.
    pub fn withdraw_removals(&mut self) -> Vec<Identity> {
        let kept = self.removals.pending_in(&self.tree).cloned().collect();
        self.removals.withdraw();
        kept
    }

    fn commit(&mut self, intent: Intent, rng: &mut dyn RandomSource) -> Result<Vec<u8>, Error> {
        let mut made = self.make_commit(intent, rng)?;
        let commit = made.sign(self, rng)?;
        self.hold(made.pending());
        self.removals.pending.extend(intent.removed);
        Ok(commit)
    }

    fn hold(&mut self, commit: Pending) {
        if self.pending.len() == MAX_PENDING_COMMITS {
            self.pending.remove(0);
        }
        self.pending.push(commit);
    }
}
