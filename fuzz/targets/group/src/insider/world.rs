//! The genuine groups that every forgery starts from.

use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use kemkit_testing::Stream;

use super::fields::wrap;
use super::{reload, rng};
use crate::format::{Digest, HEADER_LEN, hash};
use crate::kind::Version;
use crate::leaf::{Leaf, fingerprint};
use crate::make::{Intent, Made};
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::{SIGNATURE_LEN, Signature, Signer};
use crate::{Candidate, Error, Group, Identity, Kind, Package, Welcome, welcome};

pub struct World {
    pub scenes: Vec<Scene>,
    /// Whom the scenes add. The second has a package of version 1.
    pub joiners: [Candidate; 2],
    /// Whom no scene adds.
    pub stranger: Candidate,
    /// By fingerprint.
    pub signers: Vec<(Digest, Signer)>,
}

/// A group's members, and a commit that one of them holds as pending.
pub struct Scene {
    pub members: Vec<Group>,
    pub author: usize,
    pub version: Version,
    pub commit: Vec<u8>,
    /// Empty if nobody is added.
    pub welcome: Vec<u8>,
}

impl World {
    /// None for a key that an edit has made up.
    pub fn signer(&self, identity: &Identity) -> Option<&Signer> {
        let fingerprint = identity.fingerprint();
        self.signers.iter().find(|(known, _)| *known == fingerprint).map(|(_, signer)| signer)
    }

    pub fn sign(&self, identity: &Identity, kind: Kind, digest: &Digest) -> Option<Signature> {
        self.signer(identity)?.sign(kind, digest, &mut rng()).ok()
    }
}

/// The welcome of a commit, in that commit's version.
pub fn welcome_for(author: &Group, made: &Made, added: &[&Package]) -> Result<Vec<u8>, Error> {
    let welcome = welcome::make(author, made, added, &mut rng())?;
    Ok(wrap(Kind::Welcome, made.context.version, &[Kind::Welcome.open(&welcome)?.rest()]))
}

impl Scene {
    /// Has `author` make a commit. The crate itself signs none of version 1.
    pub fn new(
        members: &[Group],
        author: usize,
        version: Version,
        intent: Intent,
        stream: &mut Stream,
    ) -> Self {
        let mut members = Vec::from_iter(members.iter().map(reload));
        let (maker, leaf_secret) = (&mut members[author], Secret::copy(&stream.array::<32>()));
        let mut made = maker.make_commit_from(leaf_secret, intent, version).unwrap();
        let head_end = made.bytes.len() + size_of::<Digest>() + SIGNATURE_LEN;
        let mut commit = made.sign(maker, &mut stream.rng()).unwrap();
        if version == Version::One {
            commit = wrap(Kind::Commit, version, &[&commit[HEADER_LEN..head_end]]);
        }
        let welcome = match intent.added {
            [] => Vec::new(),
            added => welcome_for(maker, &made, added).unwrap(),
        };
        let pending = made.pending();
        maker.pending.push(pending);
        maker.removals.pending.extend(intent.removed);
        Self { members, author, version, commit, welcome }
    }

    /// The members of the next epoch. `added` are those whom the commit adds.
    pub fn play(mut self, added: &[Candidate]) -> Vec<Group> {
        self.members.retain_mut(|member| member.apply(&self.commit).is_ok());
        for person in added {
            let (welcome, person) = (Welcome::from_bytes(&self.welcome).unwrap(), copy(person));
            self.members.push(person.join(&welcome, welcome.inviter().fingerprint()).unwrap());
        }
        self.members
    }
}

fn copy(person: &Candidate) -> Candidate {
    Candidate::load(&person.save()).unwrap()
}

/// The hash through which a package's signature covers its welcome key and its expiry.
pub fn package_seal(version: Version, covered: &[u8]) -> Digest {
    hash(if version == Version::One { "package seal" } else { "package seal 2" }, &[covered])
}

/// Its package does not depend on the clock, so that a finding can be replayed.
fn person(name: &str, version: Version, stream: &mut Stream) -> Candidate {
    let algorithm = "mKEM-512".parse().unwrap();
    let mut person = Candidate::generate_with_rng(algorithm, name, &mut stream.rng()).unwrap();
    let (package, signer) = (&mut person.package, Signer::new(person.signing_seed.clone()));
    package.sign(&signer, UNIX_EPOCH + Duration::from_secs(1 << 36), &mut rng()).unwrap();
    if version == Version::One {
        let seal = package_seal(version, &package.welcome_key);
        let mut leaf = Leaf { seal, ..(*package.leaf).clone() };
        leaf.signature =
            signer.sign(Kind::Package, &leaf.as_packaged(algorithm), &mut rng()).unwrap();
        (package.leaf, package.expiry) = (leaf.into(), None);
    }
    person
}

/// Five members at leaves 0 and 2 to 5, with a parent's key and a leaf that is unmerged at it.
fn worn_group(
    arity: usize,
    version: Version,
    people: &[Candidate],
    stream: &mut Stream,
) -> Vec<Group> {
    let mut members =
        vec![copy(&people[0]).create_with_rng(Some(arity), &mut stream.rng()).unwrap()];
    if version == Version::One {
        members[0].epoch.messages = None;
    }
    let commits: [(_, &[_], _); 4] =
        [(0, &[], &people[1..5]), (3, &[], &[]), (0, &[], &people[5..]), (0, &[LeafIndex(1)], &[])];
    for (author, removed, newcomers) in commits {
        let added = &Vec::from_iter(newcomers.iter().map(Candidate::package));
        let intent = Intent { removed, added, ..Intent::default() };
        members = Scene::new(&members, author, version, intent, stream).play(newcomers);
    }
    assert_eq!(members.len(), 5);
    members
}

pub static WORLD: LazyLock<World> = LazyLock::new(|| {
    use Version::{One, Two};

    let stream = &mut Stream::new("group");
    let people = ["0", "1", "2", "3", "4", "5"].map(|name| person(name, Two, stream));
    let joiners = [person("6", Two, stream), person("7", One, stream)];
    let (stranger, packages) =
        (person("8", Two, stream), joiners.each_ref().map(Candidate::package));
    let [binary, ternary, old] = [(2, Two), (3, Two), (2, One)]
        .map(|(arity, version)| worn_group(arity, version, &people, stream));

    let intent = |removed, added: usize, replaces_signing_key| Intent {
        removed,
        added: &packages[..added],
        replaces_signing_key,
    };
    let plans = [
        (0, intent(&[], 0, false)),
        (4, intent(&[], 2, false)),
        (1, intent(&[LeafIndex(0), LeafIndex(4)], 0, false)),
        (0, intent(&[LeafIndex(2)], 1, false)),
        (3, intent(&[LeafIndex(5)], 0, true)),
    ];
    // The last two rows migrate a group, and try to take one back to version 1.
    let rows = [
        (&binary, Two, &plans[..]),
        (&ternary, Two, &plans[..]),
        (&old, One, &plans[1..4]),
        (&old, Two, &plans[3..4]),
        (&binary, One, &plans[..1]),
    ];
    let mut scenes = Vec::new();
    for (group, version, plans) in rows {
        scenes.extend(
            plans
                .iter()
                .map(|&(author, intent)| Scene::new(group, author, version, intent, stream)),
        );
    }

    let first_keys =
        people.iter().chain(&joiners).map(|person| Signer::new(person.signing_seed.clone()));
    let next_key =
        |scene: &Scene| Signer::derive(&scene.members[scene.author].pending[0].leaf_secret);
    let signers = first_keys.chain(scenes.iter().map(next_key));
    let signers = signers.map(|signer| (fingerprint(&signer.verifying_key()), signer)).collect();
    World { scenes, joiners, stranger, signers }
});
