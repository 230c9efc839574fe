//! Allowed and denied keys, allowed names, and judging an open connection by new settings.

use super::certificates::{leaf_of, named, signed_by};
use super::handshakes::assert_refused;
use super::*;
use crate::HandshakeKind::{FallBack, Full, PreDistributed};
use crate::{KeySet, cert};

fn set(owners: &[&str]) -> KeySet {
    pins(owners).keys.iter().collect()
}

fn fingerprint(owner: &str) -> [u8; 32] {
    key(KEM, owner).encapsulation_key().fingerprint()
}

impl Setup {
    /// The trust of the client, which is end 0, or of the server.
    pub fn trust(&mut self, end: usize) -> &mut Trust {
        if end == 0 { &mut self.client.trust } else { self.server.clients.as_mut().unwrap() }
    }

    /// What the settings of `end` say of the peer that it has in `pair`.
    pub fn admits(&self, end: usize, pair: &Pair) -> Result<(), Error> {
        let ((client, server), peer) = (self.ends(), pair.0[end].peer());
        if end == 0 { client.admits(peer.unwrap()) } else { server.admits(peer) }
    }
}

#[test]
fn a_denied_key_is_refused_however_it_would_be_accepted() {
    let pinned = modes().filter(|&(_, is_mutual)| is_mutual).map(Setup::new);
    for mut setup in pinned.flat_map(|it| [it.clone().with_certificates(), it]) {
        (setup.trust(0).denied, setup.trust(1).denied) = (set(&["other"]), set(&["other"]));
        let mut before = setup.run();
        before.assert_connected();
        for (end, owner) in [(0, "server"), (1, "client")] {
            let (mut setup, denied) =
                (setup.clone(), Error::DeniedKey { fingerprint: fingerprint(owner) });
            setup.trust(end).allowed = Some(set(&[owner]));
            assert_eq!(setup.admits(end, &before), Ok(()));
            setup.trust(end).denied = set(&["other", owner]);
            assert_refused(&setup, end, denied.clone());
            assert_eq!(setup.admits(end, &before), Err(denied));
        }
    }
}

#[test]
fn a_client_sends_nothing_under_a_denied_pre_distributed_key() {
    let mut setup = Setup::new((FallBack, true));
    setup.server.identities.push(Identity::new(key(KEM, "retired")));
    setup.client.trust.denied = set(&["retired"]);
    assert_eq!(records(setup.start().0[0].outgoing()).len(), 1);
    let pair = setup.run();
    assert_eq!(pair.0[0].handshake_kind(), Some(Full));
    assert_eq!(pair.0[0].peer().unwrap().fingerprint(), fingerprint("server"));
}

#[test]
fn a_list_admits_its_keys_and_an_empty_one_nobody() {
    for kind in HandshakeKind::ALL {
        let mut setup = Setup::new((*kind, true));
        *setup.trust(1) = Trust { allowed: Some(set(&["other", "client"])), ..Trust::default() };
        let mut before = setup.run();
        before.assert_connected();
        for owners in [&["other"][..], &[]] {
            setup.trust(1).allowed = Some(set(owners));
            let unlisted = Error::UnlistedKey { fingerprint: fingerprint("client") };
            assert_refused(&setup, 1, unlisted.clone());
            assert_eq!(setup.admits(1, &before), Err(unlisted));
        }
    }
}

#[test]
fn the_same_bytes_are_allowed_as_one_algorithm_and_denied_as_any() {
    let [aes, shake] = ["FrodoKEM-640-AES", "FrodoKEM-640-SHAKE"].map(|name| {
        kemkit::any::EncapsulationKey::from_bytes(algorithm(name), &[7; 9616]).unwrap()
    });
    let keys = KeySet::from_iter([&aes, &aes]);
    assert_eq!((keys.len(), keys.contains(&aes), keys.contains(&shake)), (1, true, false));
    assert!(keys.has_bytes(shake.fingerprint()));
}

#[test]
fn names_narrow_the_authorities() {
    for (certified_as, allowed, is_admitted) in [
        ("web.prod.example", "web.prod.example", true),
        ("Web.Prod.example", "WEB.prod.Example", true),
        ("web.prod.example", "*.prod.example", true),
        ("web.internal", "*.internal", true),
        ("*.prod.example", "*.prod.example", true),
        ("2001:db8::1", "2001:0db8:0::1", true),
        ("web.prod.example", "db.prod.example", false),
        ("prod.example", "*.prod.example", false),
        ("a.web.prod.example", "*.prod.example", false),
        ("web.notprod.example", "*.prod.example", false),
        ("*.prod.example", "web.prod.example", false),
        ("192.0.2.1", "192.0.2.10", false),
    ] {
        for kind in [PreDistributed, Full] {
            let mut setup = Setup::new((kind, true)).with_certificates();
            setup.client.identity = Some(certified("client", certified_as));
            let before = setup.run();
            setup.trust(1).names = vec!["unrelated.example".into(), allowed.into()];
            let refusal = cert::Error::NameNotAllowed { names: vec![certified_as.into()] };
            assert_eq!(setup.admits(1, &before).is_ok(), is_admitted, "{certified_as}, {allowed}");
            if !is_admitted {
                assert_refused(&setup, 1, refusal.into());
                // A pinned key needs no name.
                setup.trust(1).allowed = Some(set(&["client"]));
            }
            setup.run().assert_connected();
        }
    }
}

#[test]
fn a_name_that_could_never_match_is_an_error() {
    let mut setup = Setup::new((Full, true));
    setup.trust(1).names = vec![NAME.into()];
    assert_eq!(Server::new(setup.server.clone()).err(), Some(Error::NamesWithoutAuthority));
    setup = setup.with_certificates();
    for name in [
        "",
        "*",
        "*.",
        "*.*.a.example",
        "a*.example",
        "a.*.example",
        "a.example.",
        "*.192.0.2.1",
        "a b",
    ] {
        setup.trust(1).names = vec![name.into()];
        let invalid = cert::Error::InvalidName { name: name.into() };
        assert_eq!(Server::new(setup.server.clone()).err(), Some(invalid.into()));
    }
}

#[test]
fn new_settings_judge_what_the_peer_presented() {
    let certified = Setup::new((Full, true)).with_certificates();
    let mut pinned = certified.clone();
    *pinned.trust(1) = pins(&["client"]);
    let [by_certificate, by_pin] = [&certified, &pinned].map(Setup::run);
    let leaves = [&by_certificate, &by_pin].map(|pair| pair.0[1].peer().unwrap().certificate());
    assert_eq!(leaves, [certified.client.identity.as_ref().unwrap().chain.first(), None]);
    // Moving between pins and an authority ends no connection.
    assert_eq!([pinned.admits(1, &by_certificate), certified.admits(1, &by_pin)], [Ok(()), Ok(())]);

    let expired = Setup { now: Some(day(21)), ..certified.clone() };
    // Only a certificate that the handshake checked may have expired since.
    assert_eq!(expired.admits(1, &by_certificate), Ok(()));
    assert_eq!(expired.admits(1, &by_pin), Err(cert::Error::Expired.into()));
    let mut replaced = certified.clone();
    replaced.trust(1).authorities = vec![named("Other", 0..100).certificate().clone()];
    for pair in [&by_certificate, &by_pin] {
        assert_eq!(replaced.admits(1, pair), Err(cert::Error::UnknownIssuer.into()));
    }

    let public = Setup::new((Full, false));
    assert_eq!(public.admits(1, &by_pin), Ok(()));
    assert_eq!(pinned.admits(1, &public.run()), Err(Error::Anonymous));
}

#[test]
fn an_identity_is_checked_up_to_its_last_intermediate() {
    let mut identity = certified("server", NAME);
    let check = |identity: &Identity, role, now| identity.check(role, day(now));
    assert_eq!(check(&identity, Role::Server, 15), Ok(Some(day(20))));
    assert_eq!(check(&identity, Role::Server, 21), Err(cert::Error::Expired));
    assert_eq!(check(&identity, Role::Server, 9), Err(cert::Error::NotYetValid));
    assert_eq!(
        check(&identity, Role::Client, 15),
        Err(cert::Error::KeyUsage { missing: "clientAuth" })
    );
    let stranger = Identity { key: key(KEM, "other"), ..identity.clone() };
    assert_eq!(check(&stranger, Role::Server, 15), Err(cert::Error::KeyMismatch));
    assert_eq!(check(&Identity::new(stranger.key), Role::Server, 15), Ok(None));

    // The root's copy has expired, which is no concern of peers who have renewed it.
    let (root, middle) = (named("Root", 0..5), named("Middle", 0..100));
    let spki = middle.certificate().spki().unwrap();
    let profile = cert::profile::Profile::authority("Middle", &spki).unwrap();
    let short = root.certify(profile, &spki, days(0..17), &mut kemkit::OsRandom).unwrap();
    identity.chain = vec![leaf_of(&middle, |_| {}), root.certificate().clone(), short];
    assert_eq!(check(&identity, Role::Server, 15), Ok(Some(day(17))));
    assert_eq!(check(&identity, Role::Server, 18), Err(cert::Error::Expired));
    identity.chain.push(signed_by(&root, "Middle", |_| {}));
    assert_eq!(check(&identity, Role::Server, 18), Ok(Some(day(20))));
}

#[test]
fn a_handshake_says_what_it_waits_for() {
    let mut pair = Setup::new((Full, true)).start();
    let mut stages = vec![pair.0.each_ref().map(Connection::awaits)];
    for from in [0, 1, 0, 1, 0, 1] {
        let flight = pair.take(from);
        feed(&mut pair.0[1 - from], &flight, usize::MAX);
        stages.push(pair.0.each_ref().map(Connection::awaits));
    }
    let [hello, encapsulation, finished] =
        ["ServerHello", "KEMEncapsulation", "Finished"].map(Some);
    let expected = [
        [hello, Some("ClientHello")],
        [hello, encapsulation],
        [encapsulation, encapsulation],
        [encapsulation, finished],
        [finished, finished],
        [finished, None],
        [None, None],
    ];
    assert_eq!(stages, expected);
}

#[test]
fn the_manual_has_each_refusals_name_and_alert() {
    use cert::Error::*;
    let manual = include_str!("../../../../docs/kemtls.md");
    let (fingerprint, text) = ([0; 32], String::new);
    let certificates = [
        NameNotAllowed { names: Vec::new() },
        Revoked { serial: text() },
        StaleCrl,
        CrlNotYetValid,
        NoCrl { authority: text() },
        Expired,
        NotYetValid,
        UnknownIssuer,
        WrongName { expected: text() },
        Unsupported { found: text() },
        BadSignature,
    ];
    let others = [
        Error::Foreign { looks_like: None },
        Error::KemNotAccepted { theirs: None },
        Error::NoCommonSuite,
        Error::NoUsableKey,
        Error::Anonymous,
        Error::UnlistedKey { fingerprint },
        Error::DeniedKey { fingerprint },
        Error::Malformed { what: "" },
        Error::Illegal { what: "" },
        Error::Unexpected { what: "" },
        Error::MissingExtension { code: 0 },
        Error::UnsolicitedExtension { code: 0 },
        Error::RecordTooLong { limit: 0, actual: 0 },
        Error::BadRecord,
        Error::BadFinished,
        Error::Kem(kemkit::Error::Randomness),
    ];
    for error in certificates.map(Error::from).into_iter().chain(others) {
        let cells = format!("({}) | `{}` |", error.alert().unwrap(), error.name());
        assert!(manual.contains(&cells), "{error:?}: {cells}");
    }
}
