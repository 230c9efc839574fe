//! Forged packages, with an expiry and without.

use std::sync::LazyLock;
use std::time::SystemTime;

use fuzz_support::check_message;

use super::fields::{Cutter, Fields, wrap};
use super::world::{WORLD, package_seal};
use super::{attempt, reload, rng};
use crate::format::Reader;
use crate::invariants::key;
use crate::kind::Version;
use crate::leaf::Leaf;
use crate::parameters::read_setup;
use crate::signature::SIGNATURE_LEN;
use crate::{Error, Kind, Package};

const SIGNATURE: u8 = 1;
const SEAL: u8 = 2;

/// Cuts up to the end of a package's welcome key.
pub fn cut(package: Cutter) -> Cutter {
    let key = WORLD.stranger.package.welcome_key.len();
    package.fields(&[1, 2, 1312, key, 1, 32, SIGNATURE_LEN, key])
}

static PACKAGES: LazyLock<[Fields; 2]> = LazyLock::new(|| {
    let packages = WORLD.joiners.each_ref().map(|joiner| joiner.package.to_bytes());
    packages.map(|bytes| cut(Cutter::new(Kind::Package, &bytes)).finish(0))
});

/// Seals and signs the package at the start of `contents`.
pub fn repair(contents: &[u8], version: Version, repairs: u8) -> Option<Vec<u8>> {
    let mut input = Reader::new("", contents);
    let algorithm = read_setup(&mut input).ok()?.algorithm();
    let mut leaf = Leaf::read(&mut input, algorithm).ok()?;
    if repairs & SEAL != 0 {
        let expiry_len = if version == Version::One { 0 } else { 8 };
        leaf.seal = package_seal(version, input.rest().get(..leaf.key.len() + expiry_len)?);
    }
    if repairs & SIGNATURE != 0 {
        leaf.signature = WORLD.sign(&leaf.identity, Kind::Package, &leaf.as_packaged(algorithm))?;
    }
    let mut repaired = vec![algorithm.code()];
    leaf.write(&mut repaired);
    Some([&repaired, input.rest()].concat())
}

pub fn run(repairs: u8, plan: u8, script: &[u8]) {
    let index = usize::from(plan & 1);
    let version = WORLD.joiners[index].package.version();
    let contents = PACKAGES[index].edited(script, &PACKAGES.each_ref());
    let contents = repair(&contents, version, repairs).unwrap_or(contents);
    let bytes = wrap(Kind::Package, version, &[&contents]);
    let Ok(package) = Package::from_bytes(&bytes).map_err(check_message) else {
        return assert!(!script.is_empty());
    };
    assert!(package.to_bytes() == bytes);
    let is_genuine = WORLD.joiners.iter().any(|joiner| joiner.package.to_bytes() == bytes);
    assert!(repairs & SIGNATURE != 0 || is_genuine);

    // What one member can add, the others accept.
    let [mut author, mut other] = [1, 2].map(|index| reload(&WORLD.scenes[0].members[index]));
    let has_expired = || package.expires().is_some_and(|end| end <= SystemTime::now());
    let had_expired = has_expired();
    match attempt(&mut author, |author| author.add_with_rng([&package], &mut rng())) {
        Ok(added) => {
            assert!(!had_expired);
            drop(author.apply(&added.commit).and(other.apply(&added.commit)).unwrap());
        }
        Err(Error::PackageExpired { .. }) => assert!(has_expired()),
        Err(
            Error::NameTaken { .. } | Error::FingerprintTaken { .. } | Error::WasRemoved { .. },
        ) => {}
        Err(error) => panic!("{error}"),
    }
    assert_eq!(key(&author), key(&other));
}
