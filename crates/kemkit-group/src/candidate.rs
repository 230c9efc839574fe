//! Someone who is in no group yet, and how it creates or joins one.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};
use std::{fmt, slice};

use kemkit::any::Algorithm;
use kemkit::mkem::Setup;
use kemkit::{OsRandom, RandomSource};

use crate::format::Digest;
use crate::kind::Version;
use crate::leaf::{Identity, Leaf};
use crate::parameters::{Parameters, default_arity};
use crate::schedule::Context;
use crate::secret::{SECRET_LEN, Secret};
use crate::shape::LeafIndex;
use crate::signature::Signer;
use crate::tree::Tree;
use crate::welcome::{Opened, Welcome};
use crate::{Error, Group, Package, clock};

const PACKAGE_LIFETIME: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// The private half of a [`Package`]. Creating or joining a group uses it up.
pub struct Candidate {
    pub(crate) package: Package,
    pub(crate) signing_seed: Secret,
    pub(crate) leaf_seed: Secret,
    pub(crate) welcome_seed: Secret,
}

impl Candidate {
    /// Makes fresh keys for groups over the multi-recipient KEM `algorithm`. The package expires in 90 days.
    pub fn generate(algorithm: Algorithm, name: &str) -> Result<Self, Error> {
        Self::generate_with_rng(algorithm, name, &mut OsRandom)
    }

    /// Like [`generate`](Self::generate), with the caller's generator.
    pub fn generate_with_rng(
        algorithm: Algorithm,
        name: &str,
        rng: &mut dyn RandomSource,
    ) -> Result<Self, Error> {
        let setup = Setup::new(algorithm)?;
        let mut seed = || Secret::random(SECRET_LEN, rng);
        let (signer, leaf_seed, welcome_seed) = (Signer::new(seed()?), seed()?, seed()?);
        let identity = Identity::new(name, signer.verifying_key())?;
        let leaf_key = setup.key_from_seed(leaf_seed.as_bytes())?.encapsulation_key();
        let welcome_key = setup.key_from_seed(welcome_seed.as_bytes())?.encapsulation_key();

        let mut package = Package {
            algorithm,
            leaf: Leaf::unsigned(identity.into(), leaf_key.as_bytes(), None).into(),
            welcome_key: welcome_key.as_bytes().into(),
            expiry: None,
        };
        package.sign(&signer, clock::now() + PACKAGE_LIFETIME, rng)?;
        Ok(Self { package, signing_seed: signer.seed, leaf_seed, welcome_seed })
    }

    /// What a member needs to add this candidate.
    pub fn package(&self) -> &Package {
        &self.package
    }

    /// Signs the package again, to [expire](Package::expires) at another time. Its keys stay the same,
    /// so a welcome for the earlier package still opens.
    pub fn set_expiry(&mut self, expires: SystemTime) -> Result<(), Error> {
        self.package.sign(&Signer::new(self.signing_seed.clone()), expires, &mut OsRandom)
    }

    /// Starts a group of one, in epoch 0. An error hands the candidate back.
    ///
    /// The default `arity` is the one that makes updates smallest at 32,768 members.
    pub fn create(self, arity: Option<usize>) -> Result<Group, CandidateError> {
        self.create_with_rng(arity, &mut OsRandom)
    }

    /// Like [`create`](Self::create), with the caller's generator.
    pub fn create_with_rng(
        self,
        arity: Option<usize>,
        rng: &mut dyn RandomSource,
    ) -> Result<Group, CandidateError> {
        self.new_group(arity, rng).map_err(|error| CandidateError(Box::new((error, self))))
    }

    fn new_group(&self, arity: Option<usize>, rng: &mut dyn RandomSource) -> Result<Group, Error> {
        let setup = Setup::new(self.package.algorithm)?;
        let (arity, mut nonce) = (arity.unwrap_or_else(|| default_arity(&setup)), [0; 32]);
        rng.fill(&mut nonce)?;
        let parameters = Parameters::new(setup, arity, &nonce)?;

        let mut tree = Tree::new(parameters.arity);
        let mut draft = tree.draft();
        draft.add(slice::from_ref(&self.package.leaf), 0)?;
        let context = Context {
            version: Version::Two,
            group: &parameters.id,
            number: 0,
            tree: draft.hash(),
            transcript: Digest::default(),
        };
        let secret = Secret::random(SECRET_LEN, rng)?;
        let epoch = context.confirm(&secret, &context.tag(&secret))?;
        tree.apply(draft.into_changes());

        let (me, seeds) = (LeafIndex(0), BTreeMap::from([(0, self.leaf_seed.clone())]));
        Ok(self.member(parameters, tree, Opened { me, epoch, seeds }))
    }

    /// Checks that a welcome is for this candidate and that its secrets are right, without joining.
    pub fn check(&self, welcome: &Welcome) -> Result<(), Error> {
        self.open(welcome).map(drop)
    }

    /// Enters the group, if the welcome is signed by the member whose
    /// [fingerprint](Identity::fingerprint) is `inviter`. An error hands the candidate back.
    ///
    /// Anyone with this candidate's package can make a welcome, so the fingerprint must come from a
    /// source that the application trusts, and not from the welcome itself.
    pub fn join(self, welcome: &Welcome, inviter: [u8; 32]) -> Result<Group, CandidateError> {
        let opened = if welcome.inviter().fingerprint() == inviter {
            self.open(welcome)
        } else {
            Err(Error::WrongInviter { name: welcome.inviter().name().into() })
        };
        match opened {
            Ok(opened) => Ok(self.member(welcome.parameters.clone(), welcome.tree.clone(), opened)),
            Err(error) => Err(CandidateError(Box::new((error, self)))),
        }
    }

    fn open(&self, welcome: &Welcome) -> Result<Opened, Error> {
        welcome.open(&self.package, &self.leaf_seed, &self.welcome_seed)
    }

    fn member(
        &self,
        parameters: Parameters,
        tree: Tree,
        Opened { me, epoch, seeds }: Opened,
    ) -> Group {
        let signer = Signer::new(self.signing_seed.clone());
        let (pending, removals, late) = Default::default();
        Group { parameters, tree, epoch, me, signer, seeds, pending, removals, late }
    }
}

impl fmt::Debug for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Candidate").field(&self.package).finish()
    }
}

/// Creating or joining a group failed. The candidate can try again.
#[derive(Debug)]
pub struct CandidateError(Box<(Error, Candidate)>);

impl CandidateError {
    /// Why it failed.
    pub fn error(&self) -> &Error {
        &self.0.0
    }

    /// The candidate, unchanged.
    pub fn into_candidate(self) -> Candidate {
        self.0.1
    }
}

impl From<CandidateError> for Error {
    fn from(refusal: CandidateError) -> Self {
        refusal.0.0
    }
}

impl fmt::Display for CandidateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error().fmt(f)
    }
}

impl std::error::Error for CandidateError {}
