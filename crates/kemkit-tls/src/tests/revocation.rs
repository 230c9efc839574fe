//! Revocation lists: making them, reading them, and applying them.

use std::slice::from_ref;

use kemkit_testing::flipped;
use x509_cert::crl::CertificateList;
use x509_cert::der::asn1::{ObjectIdentifier, OctetString};
use x509_cert::der::oid::db::rfc5280::{
    ID_CE_CERTIFICATE_ISSUER, ID_CE_DELTA_CRL_INDICATOR, ID_CE_ISSUING_DISTRIBUTION_POINT,
};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::Extension;

use super::certificates::{leaf_of, named, path_length, signed_by};
use super::handshakes::assert_refused;
use super::*;
use crate::cert::Error::{CrlNotYetValid, ForeignCrl, NoCrl, OtherIssuer, Revoked, StaleCrl};
use crate::cert::verify::Roots;
use crate::cert::{self, Certificate, Crl};

fn list_of(authority: &Authority, revoked: &[Certificate]) -> Crl {
    authority.revoke(None, revoked, days(12..18)).unwrap()
}

fn revoked<T>(certificate: &Certificate) -> Result<T, cert::Error> {
    Err(Revoked { serial: certificate.serial() })
}

fn verify(
    roots: &[&Certificate],
    lists: &[&Crl],
    chain: &[&Certificate],
) -> Result<(), cert::Error> {
    let roots = Roots::new(&Vec::from_iter(roots.iter().copied().cloned()), Some(NAME))?;
    let roots = roots.narrowed(&[], &Vec::from_iter(lists.iter().copied().cloned()))?;
    let others = Vec::from_iter(chain[1..].iter().map(|certificate| certificate.as_der()));
    roots.verify(chain[0], &others, day(15)).map(drop)
}

/// Each end that sees a certificate, in each kind of handshake, with its peer's certificate.
fn judges() -> impl Iterator<Item = (Setup, usize, Certificate)> {
    let cases = HandshakeKind::ALL.iter().flat_map(|&kind| [(kind, 0), (kind, 1)]);
    cases.filter(|&case| case != (HandshakeKind::PreDistributed, 0)).map(|(kind, end)| {
        let setup = Setup::new((kind, true)).with_certificates();
        let peer = [&setup.server.identities[0], setup.client.identity.as_ref().unwrap()][end];
        let leaf = peer.chain[0].clone();
        (setup, end, leaf)
    })
}

#[test]
fn both_ends_refuse_a_revoked_peer_and_no_other() {
    for (mut setup, end, leaf) in judges() {
        let others = list_of(&AUTHORITY, &certified("other", NAME).chain);
        setup.trust(end).crls = vec![others.clone()];
        let mut before = setup.run();
        before.assert_connected();
        assert_eq!(setup.admits(end, &before), Ok(()));

        let next = AUTHORITY.revoke(Some(&others), from_ref(&leaf), days(12..18)).unwrap();
        // An older list beside the new one takes nothing back.
        setup.trust(end).crls = vec![others, next];
        let refusal = Error::from(Revoked { serial: leaf.serial() });
        assert_refused(&setup, end, refusal.clone());
        assert_eq!(setup.admits(end, &before), Err(refusal));
    }
}

#[test]
fn a_list_out_of_its_dates_stops_handshakes_and_ends_only_revoked_connections() {
    for (mut setup, end, leaf) in judges() {
        let before = setup.run();
        for (now, refusal) in [(19, StaleCrl), (11, CrlNotYetValid)] {
            setup.now = Some(day(now));
            setup.trust(end).crls = vec![list_of(&AUTHORITY, &[])];
            assert_refused(&setup, end, refusal.into());
            assert_eq!(setup.admits(end, &before), Ok(()));
            setup.trust(end).crls = vec![list_of(&AUTHORITY, from_ref(&leaf))];
            assert_eq!(setup.admits(end, &before), revoked(&leaf).map_err(Error::from));
        }
    }
}

#[test]
fn a_remembered_signature_does_not_outlive_the_list() {
    let leaf = certified("server", NAME).chain.remove(0);
    let roots = Roots::new(from_ref(AUTHORITY.certificate()), Some(NAME)).unwrap();
    let roots = roots.narrowed(&[], &[list_of(&AUTHORITY, &[])]).unwrap();
    let verdicts = [0, 999, 1000]
        .map(|ms| roots.verify(&leaf, &[], day(18) + Duration::from_millis(ms)).err());
    assert_eq!(verdicts, [None, None, Some(StaleCrl)]);
}

#[test]
fn every_authority_needs_a_list_of_its_own() {
    let [first, second] = ["First", "Second"].map(|name| named(name, 0..100));
    let namesake =
        Authority::generate(SignatureAlgorithm::EcdsaP256, "First", days(0..100)).unwrap();
    let [of_first, of_second, of_namesake] =
        [&first, &second, &namesake].map(|it| list_of(it, &[]));
    let (roots, leaf) = ([first.certificate(), second.certificate()], leaf_of(&first, |_| {}));
    assert_eq!(verify(&roots, &[&of_second, &of_first], &[&leaf]), Ok(()));
    assert_eq!(
        verify(&roots, &[&of_first], &[&leaf]),
        Err(NoCrl { authority: "CN=Second".into() })
    );
    for foreign in [&of_second, &of_namesake] {
        assert_eq!(verify(&roots[..1], &[&of_first, foreign], &[&leaf]), Err(ForeignCrl));
    }
    // One authority's stale list does not stop the peers of another.
    let stale = second.revoke(None, &[], days(1..2)).unwrap();
    assert_eq!(verify(&roots, &[&stale, &of_first], &[&leaf]), Ok(()));

    let mut setup = Setup::new((HandshakeKind::Full, true));
    setup.trust(1).crls = vec![of_first];
    assert_eq!(Server::new(setup.server).err(), Some(ForeignCrl.into()));
}

#[test]
fn an_intermediate_needs_a_list_and_can_be_revoked() {
    let (root, middle) = (named("Root", 0..100), named("Middle", 0..100));
    let (issuer, leaf) = (signed_by(&root, "Middle", |_| {}), leaf_of(&middle, |_| {}));
    let (roots, chain) = ([root.certificate(), &issuer], [&leaf, &issuer]);
    let [of_root, of_middle] = [&root, &middle].map(|it| list_of(it, &[]));
    assert_eq!(
        verify(&roots[..1], &[&of_root], &chain),
        Err(NoCrl { authority: "CN=Middle".into() })
    );
    assert_eq!(verify(&roots, &[&of_root, &of_middle], &chain), Ok(()));

    let [no_issuer, no_leaf] =
        [list_of(&root, from_ref(&issuer)), list_of(&middle, from_ref(&leaf))];
    assert_eq!(verify(&roots, &[&of_root, &no_leaf], &chain), revoked(&leaf));
    for chain in [&chain[..], &chain[..1]] {
        assert_eq!(verify(&roots, &[&no_issuer, &of_middle], chain), revoked(&issuer));
    }
    let stale = root.revoke(None, &[], days(1..2)).unwrap();
    assert_eq!(verify(&roots, &[&stale, &of_middle], &chain), Err(StaleCrl));
}

#[test]
fn a_list_keeps_its_entries_and_takes_only_its_authoritys_certificates() {
    let authority = named("Root", 0..100);
    let [a, b] = [(); 2].map(|()| leaf_of(&authority, |_| {}));
    let first = list_of(&authority, from_ref(&a));
    let second =
        authority.revoke(Some(&first), &[b.clone(), a.clone(), b.clone()], days(13..14)).unwrap();
    let third = authority.revoke(Some(&second), &[], days(14..15)).unwrap();
    assert_eq!(Vec::from_iter(third.revoked()), [(a.serial(), day(12)), (b.serial(), day(13))]);
    assert_eq!((third.number(), third.validity()), (Some(3), days(14..15)));

    let namesake =
        Authority::generate(SignatureAlgorithm::EcdsaP256, "Root", days(0..100)).unwrap();
    assert_eq!(namesake.revoke(None, &[a], days(1..2)).err(), Some(OtherIssuer));
    assert_eq!(namesake.revoke(Some(&first), &[], days(1..2)).err(), Some(ForeignCrl));
    assert!(authority.revoke(None, from_ref(authority.certificate()), days(1..2)).is_err());
}

#[test]
fn no_byte_of_a_list_can_be_changed_or_cut() {
    let authority = named("Root", 0..100);
    let list = list_of(&authority, &[leaf_of(&authority, |_| {})]);
    let is_taken = |der: &[u8]| {
        Crl::read_all(der).is_ok_and(|all| all[0].verify(from_ref(authority.certificate())).is_ok())
    };
    assert!(is_taken(list.as_der()));
    for at in 0..list.as_der().len() {
        assert!(!is_taken(&flipped(list.as_der(), at)) && !is_taken(&list.as_der()[..at]), "{at}");
    }
    let too_long = vec![b'\n'; kemkit::keyfile::MAX_LEN + 1];
    assert_eq!(Crl::read_all(&too_long).err(), Some(cert::Error::CrlTooLong));
}

#[test]
fn only_a_complete_list_with_an_end_is_read() {
    let authority = named("Root", 0..100);
    let list = list_of(&authority, &[leaf_of(&authority, |_| {})]);
    let refusal = |edit: &dyn Fn(&mut x509_cert::crl::TbsCertList)| {
        let mut list = CertificateList::from_der(list.as_der()).unwrap();
        edit(&mut list.tbs_cert_list);
        Crl::read_all(&list.to_der().unwrap()).err().map_or(String::new(), |it| it.to_string())
    };
    assert!(refusal(&|list| list.next_update = None).contains("no next update"));
    let unknown = ObjectIdentifier::new_unwrap("1.2.3.4");
    for (extn_id, critical, cause) in [
        (ID_CE_DELTA_CRL_INDICATOR, false, "delta"),
        (ID_CE_ISSUING_DISTRIBUTION_POINT, false, "distribution point"),
        (ID_CE_CERTIFICATE_ISSUER, false, "indirect"),
        (unknown, true, "unknown critical"),
        (unknown, false, ""),
    ] {
        let extension =
            Extension { extn_id, critical, extn_value: OctetString::new([5, 0]).unwrap() };
        let extensions = || Some(vec![extension.clone()]);
        for refusal in [
            refusal(&|list| list.crl_extensions = extensions()),
            refusal(&|list| {
                list.revoked_certificates.as_mut().unwrap()[0].crl_entry_extensions = extensions()
            }),
        ] {
            assert!(refusal.contains(cause) && refusal.is_empty() == cause.is_empty(), "{refusal}");
        }
    }
}

#[test]
fn a_renewal_keeps_the_constraints_and_is_only_for_a_root() {
    let (root, middle) = (named("Root", 0..100), named("Middle", 0..100));
    let (issuer, leaf) = (signed_by(&root, "Middle", |_| {}), leaf_of(&middle, |_| {}));
    let reopened = |authority: &Authority, certificate| {
        Authority::read(authority.key_pem().unwrap().as_bytes(), certificate).unwrap()
    };
    let mut limited = reopened(&root, signed_by(&root, "Root", path_length(0)));
    limited.renew(days(5..200)).unwrap();
    assert_eq!(limited.certificate().validity(), days(5..200));
    assert_eq!(verify(&[limited.certificate()], &[], &[&leaf_of(&root, |_| {})]), Ok(()));
    let too_deep = cert::Error::Constraint { what: "path length" };
    assert_eq!(verify(&[limited.certificate()], &[], &[&leaf, &issuer]), Err(too_deep));
    assert_eq!(reopened(&middle, issuer).renew(days(5..200)), Err(cert::Error::NotSelfSigned));
}
