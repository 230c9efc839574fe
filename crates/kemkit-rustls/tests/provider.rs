//! Which groups a wrapped provider has, and in what order.

use std::sync::Arc;

use kemkit_rustls::rustls_0_23::*;
use rustls::crypto::{
    ActiveKeyExchange, CryptoProvider, GetRandomFailed, KeyProvider, SecureRandom, SupportedKxGroup,
};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::SigningKey;
use rustls::{Error, NamedGroup};

/// A part of another provider. Wrapping looks only at a group's name.
#[derive(Debug)]
struct Theirs(NamedGroup);

impl SupportedKxGroup for Theirs {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        unreachable!()
    }

    fn name(&self) -> NamedGroup {
        self.0
    }
}

impl SecureRandom for Theirs {
    fn fill(&self, _: &mut [u8]) -> Result<(), GetRandomFailed> {
        unreachable!()
    }
}

impl KeyProvider for Theirs {
    fn load_private_key(&self, _: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, Error> {
        unreachable!()
    }
}

static X25519: &Theirs = &Theirs(NamedGroup::X25519);

fn theirs(name: NamedGroup) -> &'static dyn SupportedKxGroup {
    Box::leak(Box::new(Theirs(name)))
}

#[track_caller]
fn assert_wraps(base: &[&'static dyn SupportedKxGroup], expected: &[&dyn SupportedKxGroup]) {
    let wrapped = provider(CryptoProvider {
        kx_groups: base.to_vec(),
        cipher_suites: Vec::new(),
        signature_verification_algorithms: rustls::crypto::WebPkiSupportedAlgorithms {
            all: &[],
            mapping: &[],
        },
        secure_random: X25519,
        key_provider: X25519,
    });
    assert_eq!(format!("{:?}", wrapped.kx_groups), format!("{expected:?}"));
}

#[test]
fn groups_are_replaced_in_place() {
    let [hybrid, small, large] =
        [X25519MLKEM768, MLKEM768, MLKEM1024].map(|ours| theirs(ours.name()));
    assert_wraps(&[large], &[MLKEM1024]);
    assert_wraps(&[large, X25519, hybrid, small], &[MLKEM1024, X25519, X25519MLKEM768, MLKEM768]);
}

#[test]
fn the_hybrid_is_added_only_where_no_group_is_post_quantum() {
    let finite_field = theirs(NamedGroup::FFDHE2048);
    assert_wraps(&[X25519, finite_field], &[X25519MLKEM768, X25519, finite_field]);
    // These are MLKEM512, SecP256r1MLKEM768, SecP384r1MLKEM1024 and a private-use group.
    for code in [0x0200, 0x11eb, 0x11ed, 0xfee0] {
        let groups = [theirs(code.into()), X25519];
        assert_wraps(&groups, &groups);
    }
}
