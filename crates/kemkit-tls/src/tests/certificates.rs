//! Trust by certificates.

use x509_cert::ext::pkix::KeyUsages;

use super::handshakes::assert_refused;
use super::*;
use crate::HandshakeKind::{FallBack, Full, PreDistributed};
use crate::cert::authority::host;
use crate::cert::{self, Certificate, spki_of};

fn with_server_chain(chain: Vec<Certificate>) -> Setup {
    let mut setup = Setup::new((FallBack, false)).with_certificates();
    setup.server.identities[0].chain = chain;
    setup
}

#[test]
fn every_mode_learns_the_certified_names() {
    for mode in modes() {
        let mut pair = Setup::new(mode).with_certificates().run();
        pair.assert_connected();
        let names = pair
            .0
            .each_ref()
            .map(|end| end.peer().map_or(String::new(), |peer| peer.names.concat()));
        assert_eq!(
            names,
            [
                if mode.0 == PreDistributed { "" } else { NAME },
                if mode.1 { "client.example" } else { "" }
            ]
        );
    }
}

#[test]
fn each_kind_of_authority_survives_storage_and_checks_its_signatures() {
    for name in ["ml-dsa-44", "ML-DSA-65", "ML-DSA-87", "ECDSA-P256"] {
        let made = Authority::generate(name.parse().unwrap(), "Größe, \"Inc.\" + CA", days(0..100))
            .unwrap();
        let root =
            Certificate::read_all(made.certificate().to_pem().replace('\n', "\r\n").as_bytes())
                .unwrap()
                .remove(0);
        let authority = Authority::read(made.key_pem().unwrap().as_bytes(), root.clone()).unwrap();
        assert!(Authority::read(AUTHORITY.key_pem().unwrap().as_bytes(), root.clone()).is_err());

        let leaf =
            authority.issue(&key(KEM, "server").encapsulation_key(), "::1", days(10..20)).unwrap();
        let mut setup = with_server_chain(vec![leaf.clone()]);
        (setup.client.trust.authorities, setup.client.server_name) =
            (vec![root], Some("::1".into()));
        assert_eq!(setup.run().0[0].peer().unwrap().names, ["::1"]);

        let mut forged = leaf.as_der().to_vec();
        forged[20] ^= 1; // In the serial number.
        setup.server.identities[0].chain = Certificate::read_all(&forged).unwrap();
        assert_refused(&setup, 0, cert::Error::BadSignature.into());
    }
}

#[test]
fn time_name_and_issuer_are_checked_on_both_ends() {
    for (mode, finder) in [((Full, false), 0), ((FallBack, false), 0), ((PreDistributed, true), 1)]
    {
        let good = Setup::new(mode).with_certificates();
        assert_refused(
            &Setup { now: day(21), ..good.clone() },
            finder,
            cert::Error::Expired.into(),
        );
        assert_refused(
            &Setup { now: day(9), ..good.clone() },
            finder,
            cert::Error::NotYetValid.into(),
        );

        let mut setup = good.clone();
        let stranger =
            Authority::generate(SignatureAlgorithm::EcdsaP256, "Stranger", days(0..100)).unwrap();
        for trust in setup.server.clients.iter_mut().chain([&mut setup.client.trust]) {
            trust.authorities = vec![stranger.certificate().clone()];
        }
        assert_refused(&setup, finder, cert::Error::UnknownIssuer.into());
    }
    let setup = with_server_chain(certified("server", "other.example").chain);
    assert_refused(&setup, 0, cert::Error::WrongName { expected: NAME.into() }.into());
    let fingerprint = key(KEM, "server").encapsulation_key().fingerprint();
    assert_refused(&with_server_chain(vec![]), 0, Error::UnlistedKey { fingerprint });
}

#[test]
fn an_expired_authority_vouches_for_nothing() {
    let leaf =
        AUTHORITY.issue(&key(KEM, "server").encapsulation_key(), NAME, days(0..200)).unwrap();
    assert_refused(
        &Setup { now: day(150), ..with_server_chain(vec![leaf]) },
        0,
        cert::Error::Expired.into(),
    );
}

#[test]
fn a_leaf_needs_key_encipherment() {
    let spki = spki_of(&key(KEM, "server").encapsulation_key()).unwrap();
    let leaf = AUTHORITY
        .certify(&spki, NAME, host(NAME).ok(), KeyUsages::DigitalSignature, days(10..20))
        .unwrap();
    assert_refused(
        &with_server_chain(vec![leaf]),
        0,
        cert::Error::KeyUsage { missing: "keyEncipherment" }.into(),
    );
}

#[test]
fn an_intermediate_needs_key_cert_sign() {
    use x509_cert::der::{Decode, Encode};
    let middle =
        Authority::generate(SignatureAlgorithm::EcdsaP256, "Middle", days(0..100)).unwrap();
    let parsed = x509_cert::Certificate::from_der(middle.certificate().as_der()).unwrap();
    let spki = parsed.tbs_certificate().subject_public_key_info().to_der().unwrap();
    let leaf = middle
        .issue(&key(KEM, "server").encapsulation_key(), "*.example.org", days(10..20))
        .unwrap();
    let setup = |usage| {
        let mut setup = with_server_chain(vec![
            leaf.clone(),
            AUTHORITY.certify(&spki, "Middle", None, usage, days(0..100)).unwrap(),
        ]);
        setup.client.server_name = Some("www.example.org".into());
        setup
    };
    setup(KeyUsages::KeyCertSign).run().assert_connected();
    assert!(matches!(setup(KeyUsages::CRLSign).run().errors()[0], Some(Error::Certificate(_))));
}

#[test]
fn a_pinned_key_needs_no_valid_certificate_and_gets_no_names() {
    let mut setup = Setup { now: day(99), ..Setup::new((Full, false)).with_certificates() };
    setup.client.trust.keys = pins(&["server"]).keys;
    assert!(setup.run().0[0].peer().unwrap().names.is_empty());
}

#[test]
fn a_leaf_is_no_authority() {
    let mut config = Setup::new((Full, false)).with_certificates().client;
    config.trust.authorities = certified("server", NAME).chain;
    assert!(Client::new(config).unwrap_err().to_string().contains("is not one"));
}

#[test]
fn a_peers_entry_is_never_read_as_a_key_file() {
    let pem = kemkit::keyfile::write_public(&key(KEM, "server").encapsulation_key()).unwrap();
    let disguised =
        [&[0x30, 0x82][..], &(pem.len() as u16 + 2).to_be_bytes(), &[0x30, 0], pem.as_bytes()]
            .concat();
    for entry in [pem.as_bytes(), &disguised] {
        assert!(cert::key_in(entry).unwrap_err().to_string().contains("not a certificate"));
    }
}

#[test]
fn a_peers_container_holds_only_a_public_key() {
    use kemkit::keyfile::{Form, read_blocks, write_private};
    let private = key("FrodoKEM-640-AES", "server");
    let public = private.encapsulation_key();
    let mut entry = cert::bare(&public).unwrap();
    assert_eq!(cert::key_in(&entry).unwrap(), (public, false));

    let pem = write_private(&private, Form::Seed).unwrap();
    let seed = &read_blocks(pem.as_bytes(), "KEMKIT PRIVATE KEY").unwrap()[0];
    assert!(cert::key_in(seed).unwrap_err().to_string().contains("not a certificate"));

    // Any bytes are a FrodoKEM key, even those of a key file.
    entry[100..][..pem.len() + 1].copy_from_slice(format!("\n{}", *pem).as_bytes());
    assert!(entry.ends_with(cert::key_in(&entry).unwrap().0.as_bytes()));
}
