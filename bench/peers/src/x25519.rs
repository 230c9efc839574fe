//! X25519 from graviola, aws-lc-rs and dalek: one half of a hybrid's floor.

use aws_lc_rs::agreement::{self, PrivateKey, UnparsedPublicKey, X25519};
use graviola::key_agreement::x25519::{PublicKey, StaticPrivateKey};
use harness::{Case, KEYS, Suite, seed};

pub fn cases(cases: &mut Vec<Case>) {
    let scalars = || (0..KEYS).map(seed::<32>);
    let point = x25519_dalek::x25519(seed(KEYS), x25519_dalek::X25519_BASEPOINT_BYTES);

    let mut suite = Suite { cases, scheme: "X25519", implementation: "graviola" };
    let keys = || scalars().map(|scalar| StaticPrivateKey::from_array(&scalar));
    suite.each("fixed base", "", keys(), StaticPrivateKey::public_key);
    suite.each("variable base", "", keys(), move |key| {
        key.diffie_hellman(&PublicKey::from_array(&point)).unwrap()
    });

    suite.implementation = "aws-lc-rs";
    let key = |scalar: &[u8; 32]| PrivateKey::from_private_key(&X25519, scalar).unwrap();
    suite
        .each("fixed base", "", scalars(), move |scalar| key(scalar).compute_public_key().unwrap());
    suite.each("variable base", "", scalars().map(|scalar| key(&scalar)), move |key| {
        let peer = UnparsedPublicKey::new(&X25519, point);
        agreement::agree(key, peer, (), |secret| Ok(secret[0])).unwrap()
    });

    suite.implementation = "x25519-dalek";
    let keys = || scalars().map(x25519_dalek::StaticSecret::from);
    suite.each("fixed base", "", keys(), |key| x25519_dalek::PublicKey::from(key));
    suite.each("variable base", "", keys(), move |key| key.diffie_hellman(&point.into()));
}
