//! Trust by certificates.

use kemkit::OsRandom;
use x509_cert::der::Encode;
use x509_cert::der::asn1::{ObjectIdentifier, OctetString};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc5280::{
    ANY_EXTENDED_KEY_USAGE, ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH,
};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::constraints::name::GeneralSubtree;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, NameConstraints, SubjectAltName,
};

use super::handshakes::assert_refused;
use super::*;
use crate::HandshakeKind::{FallBack, Full, PreDistributed};
use crate::cert::profile::Profile;
use crate::cert::verify::Roots;
use crate::cert::{self, Certificate, entry, public_key};

pub fn with_many_names(key: &DecapsulationKey, count: usize) -> Result<Certificate, cert::Error> {
    AUTHORITY.issue(&key.encapsulation_key(), &vec![NAME; count], BOTH, days(10..20))
}

/// Critical, and in the place of any of its kind.
fn setting<T: AssociatedOid + Encode>(value: T) -> impl FnOnce(&mut Vec<Extension>) {
    let extn_value = OctetString::new(value.to_der().unwrap()).unwrap();
    move |all| {
        all.retain(|extension| extension.extn_id != T::OID);
        all.push(Extension { extn_id: T::OID, critical: true, extn_value });
    }
}

pub fn path_length(limit: u8) -> impl FnOnce(&mut Vec<Extension>) {
    setting(BasicConstraints { ca: true, path_len_constraint: Some(limit) })
}

pub fn leaf_of(issuer: &Authority, edit: impl FnOnce(&mut Vec<Extension>)) -> Certificate {
    let mut profile = Profile::leaf(&[NAME], BOTH).unwrap();
    edit(&mut profile.extensions);
    let spki = public_key::encode(&key(KEM, "server").encapsulation_key()).unwrap();
    issuer.certify(profile, &spki, days(10..20), &mut OsRandom).unwrap()
}

/// An authority whose key depends on its name alone.
pub fn named(name: &str, validity: Range<u32>) -> Authority {
    let algorithm = SignatureAlgorithm::EcdsaP256;
    Authority::generate_with_rng(algorithm, name, days(validity), &mut seeded(name)).unwrap()
}

/// The certificate of the authority [`named`] `name`.
pub fn signed_by(
    issuer: &Authority,
    name: &str,
    edit: impl FnOnce(&mut Vec<Extension>),
) -> Certificate {
    let spki = named(name, 0..100).certificate().spki().unwrap();
    let mut profile = Profile::authority(name, &spki).unwrap();
    edit(&mut profile.extensions);
    issuer.certify(profile, &spki, days(0..100), &mut OsRandom).unwrap()
}

/// As a server's chain.
fn verify(roots: &[&Certificate], chain: &[&Certificate]) -> Result<(), cert::Error> {
    let roots = Roots::new(&Vec::from_iter(roots.iter().copied().cloned()), Some(NAME))?;
    let others = Vec::from_iter(chain[1..].iter().map(|certificate| certificate.as_der()));
    roots.verify(chain[0], &others, day(15)).map(drop)
}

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
    for name in ["ml-dsa-44", "MLDSA_65", "ML-DSA-87", "ECDSA-P256"] {
        let made = Authority::generate(name.parse().unwrap(), "Größe, \"Inc.\" + CA", days(0..100))
            .unwrap();
        let root =
            Certificate::read_all(made.certificate().to_pem().replace('\n', "\r\n").as_bytes())
                .unwrap()
                .remove(0);
        let authority = Authority::read(made.key_pem().unwrap().as_bytes(), root.clone()).unwrap();
        assert!(Authority::read(AUTHORITY.key_pem().unwrap().as_bytes(), root.clone()).is_err());

        let leaf = authority
            .issue(&key(KEM, "server").encapsulation_key(), &["::1"], BOTH, days(10..20))
            .unwrap();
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
            &Setup { now: Some(day(21)), ..good.clone() },
            finder,
            cert::Error::Expired.into(),
        );
        assert_refused(
            &Setup { now: Some(day(9)), ..good.clone() },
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
fn the_clock_is_read_unless_a_time_is_set() {
    let mut setup = Setup { now: None, ..Setup::new((Full, false)).with_certificates() };
    assert_refused(&setup, 0, cert::Error::Expired.into());
    let always = SystemTime::now() - DAY..=SystemTime::now() + DAY;
    let authority =
        Authority::generate(SignatureAlgorithm::EcdsaP256, "Now", always.clone()).unwrap();
    let identity = &mut setup.server.identities[0];
    identity.chain =
        vec![authority.issue(&identity.key.encapsulation_key(), &[NAME], BOTH, always).unwrap()];
    setup.client.trust.authorities = vec![authority.certificate().clone()];
    setup.run().assert_connected();
}

#[test]
fn a_root_vouches_only_within_its_validity_or_that_of_a_renewal() {
    let [old, current, future] = [0..14, 15..15, 16..100].map(|validity| named("Root", validity));
    let leaf = leaf_of(&current, |_| {});
    let [old, current, future] = [&old, &current, &future].map(Authority::certificate);
    assert_eq!(verify(&[old], &[&leaf]), Err(cert::Error::Expired));
    assert_eq!(verify(&[future], &[&leaf]), Err(cert::Error::NotYetValid));
    assert_eq!(verify(&[old, AUTHORITY.certificate()], &[&leaf]), Err(cert::Error::Expired));
    assert_eq!(verify(&[old, current, future], &[&leaf]), Ok(()));

    let roots = Roots::new(std::slice::from_ref(current), None).unwrap();
    assert!(roots.verify(&leaf, &[], day(15) + Duration::from_millis(999)).is_ok());
    assert_eq!(
        roots.verify(&leaf, &[], day(15) + Duration::from_secs(1)),
        Err(cert::Error::Expired)
    );
}

#[test]
fn a_leaf_needs_its_usages_and_no_unknown_critical_extension() {
    let check = |leaf| verify(&[AUTHORITY.certificate()], &[&leaf]);
    let lacks = |missing| Err(cert::Error::KeyUsage { missing });
    let signing = setting(KeyUsage(KeyUsages::DigitalSignature.into()));
    assert_eq!(check(leaf_of(&AUTHORITY, signing)), lacks("keyEncipherment"));
    assert_eq!(check(leaf_of(&AUTHORITY, |all| _ = all.remove(0))), lacks("keyEncipherment"));

    let [server, client] = [ID_KP_SERVER_AUTH, ID_KP_CLIENT_AUTH]
        .map(|purpose| leaf_of(&AUTHORITY, setting(ExtendedKeyUsage(vec![purpose]))));
    let clients = Roots::new(&[AUTHORITY.certificate().clone()], None).unwrap();
    let as_client = |leaf| clients.verify(leaf, &[], day(15)).map(drop);
    assert_eq!([as_client(&client), as_client(&server)], [Ok(()), lacks("clientAuth")]);
    assert_eq!([check(server.clone()), check(client.clone())], [Ok(()), lacks("serverAuth")]);

    let unknown = |all: &mut Vec<Extension>| {
        all.push(Extension { extn_id: ObjectIdentifier::new_unwrap("1.2.3.4"), ..all[0].clone() })
    };
    for leaf in [leaf_of(&AUTHORITY, unknown), leaf_of(&AUTHORITY, path_length(0))] {
        assert!(matches!(check(leaf), Err(cert::Error::Unsupported { .. })));
    }
}

#[test]
fn every_issuer_must_be_an_authority_that_may_sign_certificates() {
    let middle = named("Middle", 0..100);
    let (root, leaf) = (AUTHORITY.certificate(), leaf_of(&middle, |_| {}));
    let good = signed_by(&AUTHORITY, "Middle", |_| {});
    with_server_chain(vec![leaf.clone(), good.clone()]).run().assert_connected();

    let no_ca = setting(BasicConstraints { ca: false, path_len_constraint: None });
    let no_signing = setting(KeyUsage(KeyUsages::CRLSign.into()));
    for (bad, error) in [
        (signed_by(&AUTHORITY, "Middle", no_ca), cert::Error::NotAnAuthority),
        (
            signed_by(&AUTHORITY, "Middle", no_signing),
            cert::Error::KeyUsage { missing: "keyCertSign" },
        ),
    ] {
        assert_eq!(verify(&[root], &[&leaf, &bad]), Err(error.clone()));
        assert_eq!(Roots::new(std::slice::from_ref(&bad), None).err(), Some(error.clone()));
        let key = middle.key_pem().unwrap();
        assert_eq!(Authority::read(key.as_bytes(), bad.clone()).err(), Some(error));
        // One bad path hides no good one.
        assert_eq!(verify(&[root], &[&leaf, &bad, &good]), Ok(()));
    }
}

#[test]
fn the_constraints_of_roots_and_intermediates_hold() {
    let [upper, lower] = ["Upper", "Lower"].map(|name| named(name, 0..100));
    let (leaf, below) = (leaf_of(&lower, |_| {}), signed_by(&upper, "Lower", |_| {}));
    let within = |domain: &str| {
        let base = GeneralName::DnsName(domain.to_owned().try_into().unwrap());
        let permitted_subtrees = Some(vec![GeneralSubtree { base, minimum: 0, maximum: None }]);
        setting(NameConstraints { permitted_subtrees, excluded_subtrees: None })
    };
    let broken = |what| Err(cert::Error::Constraint { what });
    for (above, expected) in [
        (signed_by(&AUTHORITY, "Upper", path_length(1)), Ok(())),
        (signed_by(&AUTHORITY, "Upper", path_length(0)), broken("path length")),
        (signed_by(&AUTHORITY, "Upper", within("example")), Ok(())),
        (signed_by(&AUTHORITY, "Upper", within("test")), broken("name")),
    ] {
        assert_eq!(verify(&[&above], &[&leaf, &below]), expected);
        assert_eq!(verify(&[AUTHORITY.certificate()], &[&leaf, &above, &below]), expected);
    }
}

#[test]
fn an_authority_that_is_limited_to_one_role_vouches_for_no_other() {
    let middle = named("Middle", 0..100);
    let limited =
        signed_by(&AUTHORITY, "Middle", setting(ExtendedKeyUsage(vec![ID_KP_CLIENT_AUTH])));
    let (leaf, lacks) = (leaf_of(&middle, |_| {}), cert::Error::KeyUsage { missing: "serverAuth" });
    assert_eq!(verify(&[&limited], &[&leaf]), Err(lacks.clone()));
    assert_eq!(verify(&[AUTHORITY.certificate()], &[&leaf, &limited]), Err(lacks.clone()));
    let clients = Roots::new(std::slice::from_ref(&limited), None).unwrap();
    assert!(clients.verify(&leaf, &[], day(15)).is_ok());

    let middle = Authority::read(middle.key_pem().unwrap().as_bytes(), limited).unwrap();
    let public = key(KEM, "server").encapsulation_key();
    let issue = |roles| middle.issue(&public, &[NAME], roles, days(10..20)).err();
    assert_eq!([issue(&[Role::Client]), issue(BOTH)], [None, Some(lacks)]);
}

#[test]
fn an_end_starts_with_exactly_the_chains_whose_roles_its_peers_accept() {
    let only = |purpose| setting(ExtendedKeyUsage(vec![purpose]));
    let [top, upper, lower] = ["Top", "Upper", "Lower"].map(|name| named(name, 0..100));
    let root = signed_by(&top, "Top", only(ANY_EXTENDED_KEY_USAGE));
    let [server, client, any] = [ID_KP_SERVER_AUTH, ID_KP_CLIENT_AUTH, ANY_EXTENDED_KEY_USAGE]
        .map(|purpose| signed_by(&top, "Upper", only(purpose)));
    let (leaf, link) = (leaf_of(&lower, |_| {}), signed_by(&upper, "Lower", |_| {}));
    let (direct, any_leaf) = (leaf_of(&top, |_| {}), leaf_of(&top, only(ANY_EXTENDED_KEY_USAGE)));
    for (chain, is_good) in [
        (&[&any_leaf][..], false),
        (&[&leaf, &link, &client], false),
        (&[&leaf, &any, &link, &root], false),
        (&[&leaf, &link, &server, &root], true),
        (&[&leaf, &link, &client, &server], true),
        (&[&direct, &client], true),
    ] {
        let refusal = (!is_good).then_some(cert::Error::KeyUsage { missing: "serverAuth" });
        assert_eq!(verify(&[&root], chain).err(), refusal);
        let setup = with_server_chain(chain.iter().copied().cloned().collect());
        assert_eq!(Server::new(setup.server).err(), refusal.map(Error::from));
    }
}

#[test]
fn chains_are_bounded_in_depth_number_and_size() {
    let authorities = Vec::from_iter((0..8).map(|n| named(&n.to_string(), 0..100)));
    let links =
        Vec::from_iter((0..7).map(|n| signed_by(&authorities[n + 1], &n.to_string(), |_| {})));
    let leaf = leaf_of(&authorities[0], |_| {});
    let check = |root: usize, extra: &[&Certificate]| {
        let chain =
            Vec::from_iter([&leaf].into_iter().chain(&links[..root]).chain(extra.iter().copied()));
        verify(&[authorities[root].certificate()], &chain)
    };
    let (spare, too_many) = (AUTHORITY.certificate(), Err(cert::Error::TooMany));
    assert_eq!(check(6, &[spare; 3]), Ok(()));
    assert_eq!(check(7, &[]), too_many);
    assert_eq!(check(6, &[spare, spare, spare, &links[6]]), too_many);
    assert_eq!(check(0, &[spare; 4]), too_many);

    let mut identity = certified("server", NAME);
    assert!(matches!(with_many_names(&identity.key, 4000), Err(cert::Error::TooLong { .. })));
    identity.chain = vec![with_many_names(&identity.key, 3800).unwrap()];
    with_server_chain(identity.chain.clone()).run().assert_connected();
    identity.chain.push(spare.clone());
    let refusal = Server::new(ServerConfig { accept_anyone: true, ..ServerConfig::new(identity) });
    assert!(matches!(refusal, Err(Error::Certificate(cert::Error::TooLong { .. }))));
}

#[test]
fn only_what_can_be_verified_is_issued() {
    let public = key(KEM, "server").encapsulation_key();
    let longest = ["a"; 127].join(".");
    let names = [&longest, "*.example.org", "localhost", "192.0.2.1"];
    let leaf = AUTHORITY.issue(&public, &names, BOTH, days(10..20)).unwrap();
    assert_eq!(leaf.validity(), days(10..20));
    for name in [&longest, "www.example.org", "LOCALHOST", "192.0.2.1"] {
        let roots = Roots::new(&[AUTHORITY.certificate().clone()], Some(name)).unwrap();
        assert_eq!(roots.verify(&leaf, &[], day(15)).unwrap(), names);
    }

    let refusal =
        |names: &[&str], validity| AUTHORITY.issue(&public, names, BOTH, validity).unwrap_err();
    for name in ["", "a b", "example.org.", "*.org", "a.*.org", "é.org", &format!("*.{longest}")] {
        assert_eq!(
            refusal(&[NAME, name], days(1..2)),
            cert::Error::InvalidName { name: name.into() }
        );
    }
    assert_eq!(refusal(&[], days(1..2)), cert::Error::NoName);
    for validity in [day(2)..=day(1), day(1)..=day(3_000_000)] {
        assert_eq!(refusal(&[NAME], validity), cert::Error::InvalidValidity);
    }
    for validity in [days(101..102), day(0) - DAY..=day(0) - DAY] {
        assert_eq!(refusal(&[NAME], validity), cert::Error::OutsideAuthority);
    }

    let generate = |name: &str, byte| {
        let (algorithm, rng) =
            (SignatureAlgorithm::EcdsaP256, &mut |bytes: &mut [u8]| bytes.fill(byte));
        Authority::generate_with_rng(algorithm, name, days(0..1), rng).err()
    };
    assert_eq!(generate(&"é".repeat(64), 1), None);
    assert_eq!(generate(&"é".repeat(65), 1), Some(cert::Error::NameTooLong));
    assert_eq!(generate("", 1), Some(cert::Error::NoName));
    assert_eq!(generate("Stuck", 0), Some(cert::Error::Randomness));
}

#[test]
fn a_pinned_key_needs_no_valid_certificate_and_gets_no_names() {
    let mut setup = Setup { now: Some(day(99)), ..Setup::new((Full, false)).with_certificates() };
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
        assert!(
            entry::decode_leaf(entry).unwrap_err().to_string().contains("malformed certificate")
        );
    }
}

#[test]
fn a_peers_container_holds_only_a_public_key() {
    use kemkit::keyfile::{Form, read_blocks, write_private};
    let private = key("FrodoKEM-640-AES", "server");
    let public = private.encapsulation_key();
    let mut entry = public_key::encode(&public).unwrap();
    assert_eq!(entry::decode_leaf(&entry).unwrap(), (public, None));

    let pem = write_private(&private, Form::Seed).unwrap();
    let seed = &read_blocks(pem.as_bytes(), "KEMKIT PRIVATE KEY").unwrap()[0];
    assert!(entry::decode_leaf(seed).unwrap_err().to_string().contains("malformed certificate"));

    // Any bytes are a FrodoKEM key, even those of a key file.
    entry[100..][..pem.len() + 1].copy_from_slice(format!("\n{}", *pem).as_bytes());
    assert!(entry.ends_with(entry::decode_leaf(&entry).unwrap().0.as_bytes()));
}

#[test]
fn a_certified_name_is_safe_to_show() {
    let name = GeneralName::DnsName("a\x1b[2J\n".to_owned().try_into().unwrap());
    let leaf = leaf_of(&AUTHORITY, setting(SubjectAltName(vec![name])));
    let clients = Roots::new(&[AUTHORITY.certificate().clone()], None).unwrap();
    assert_eq!(clients.verify(&leaf, &[], day(15)).unwrap(), [r"a\u{1b}[2J\n"]);
}

#[test]
fn a_key_and_its_certificate_cannot_be_swapped() {
    let (key, certificate) = (AUTHORITY.key_pem().unwrap(), AUTHORITY.certificate());
    assert_eq!(Certificate::read_all(key.as_bytes()), Err(cert::Error::NoCertificate));
    let refusal = Authority::read(certificate.to_pem().as_bytes(), certificate.clone());
    assert_eq!(refusal.err(), Some(cert::Error::NoSigningKey));
}

#[test]
fn a_frodokem_key_is_certified_under_its_iso_identifier_and_pinned_in_the_container() {
    let [server, client] =
        [("FrodoKEM-976-AES", "server"), ("FrodoKEM-1344-SHAKE", "client")].map(|(kem, owner)| {
            let key = key(kem, owner);
            let public = key.encapsulation_key();
            assert!(public_key::encode(&public).unwrap()[9..].starts_with(kem.as_bytes()));
            Identity {
                chain: vec![AUTHORITY.issue(&public, &[NAME], BOTH, days(10..20)).unwrap()],
                key,
            }
        });
    for kind in [HandshakeKind::Full, HandshakeKind::PreDistributed] {
        let mut setup = Setup::new((kind, true)).with_certificates();
        setup.client.server_key = setup.client.server_key.map(|_| server.key.encapsulation_key());
        (setup.server.identities, setup.client.identity) =
            (vec![server.clone()], Some(client.clone()));
        let mut pair = setup.run();
        pair.assert_connected();
        assert_eq!(pair.0[1].peer().unwrap().key, client.key.encapsulation_key());
    }
}

#[test]
fn an_authoritys_seed_is_found_in_each_layout() {
    use x509_cert::der::{Any, Decode, Encode, Tag};
    let der = &kemkit::keyfile::read_blocks(AUTHORITY.key_pem().unwrap().as_bytes(), "PRIVATE KEY")
        .unwrap()[0];
    let string = |bytes: &[u8]| Any::new(Tag::OctetString, bytes).unwrap();
    let open = |private_key: Vec<u8>| {
        let mut fields = Vec::<Any>::from_der(der).unwrap();
        fields[2] = string(&private_key);
        Authority::read(&fields.to_der().unwrap(), AUTHORITY.certificate().clone()).err()
    };
    let (seed, other) = (&der[der.len() - 32..], string(&[0; 2560]));
    assert_eq!([open(seed.into()), open(string(seed).to_der().unwrap())], [None, None]);
    assert!(open(other.to_der().unwrap()).unwrap().to_string().contains("without its seed"));
    let mismatch = cert::Error::File(kemkit::keyfile::Error::SeedMismatch);
    assert_eq!(open(vec![string(seed), other].to_der().unwrap()), Some(mismatch));
}
