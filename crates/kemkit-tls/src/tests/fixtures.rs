//! Files that `kemkit cert` wrote. They must keep working, so they are never made again.

use super::*;
use crate::HandshakeKind::Full;
use crate::cert::verify::Roots;
use crate::cert::{self, Certificate, Crl};

fn read(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn stored_authorities_and_certificates_open_verify_and_issue() {
    let key = kemkit::keyfile::read(&read("server"), &Default::default()).unwrap();
    let key = key.decapsulation_key().unwrap();
    for name in ["ml-dsa-65", "ecdsa-p256"] {
        let [root, stored] = [".crt", "-server.crt"].map(|suffix| {
            Certificate::read_all(&read(&[name, suffix].concat())).unwrap().remove(0)
        });
        let authority = Authority::read(&read(name), root.clone()).unwrap();
        assert_eq!(authority.key_pem().unwrap().as_bytes(), read(name));
        assert_eq!(root.to_pem().as_bytes(), read(&format!("{name}.crt")));

        let names = [NAME, "192.0.2.1"];
        let fresh =
            authority.issue(&key.encapsulation_key(), &names, BOTH, days(900..1000)).unwrap();
        for leaf in [stored, fresh] {
            let mut setup = Setup::new((Full, false));
            (setup.now, setup.client.server_name) = (Some(day(950)), Some(NAME.into()));
            setup.client.trust = Trust { authorities: vec![root.clone()], ..Trust::default() };
            setup.server.identities = vec![Identity { key: key.clone(), chain: vec![leaf] }];
            assert_eq!(setup.run().0[0].peer().unwrap().names, names);
        }
    }
}

fn certificate(name: &str) -> Certificate {
    Certificate::read_all(&read(name)).unwrap().remove(0)
}

#[test]
fn stored_certificates_have_their_role_or_else_both() {
    let root = [certificate("ecdsa-p256.crt")];
    let lacks = |missing| Some(cert::Error::KeyUsage { missing });
    for (name, as_server, as_client) in [
        ("ecdsa-p256-server.crt", None, None),
        ("ecdsa-p256-role-server.crt", None, lacks("clientAuth")),
        ("ecdsa-p256-role-client.crt", lacks("serverAuth"), None),
    ] {
        let leaf = certificate(name);
        for (role, server_name, refusal) in
            [(Role::Server, Some(NAME), as_server), (Role::Client, None, as_client)]
        {
            let roots = Roots::new(&root, server_name).unwrap();
            assert_eq!(roots.verify(&leaf, &[], day(950)).err(), refusal, "{name}");
            assert_eq!(leaf.ensure_role(role).err(), refusal, "{name}");
        }
    }
}

#[test]
fn a_stored_authority_opens_only_with_its_password() {
    use kemkit::keyfile::Error::{PasswordRequired, WrongPassword};

    let (key, root) = (read("encrypted"), certificate("encrypted.crt"));
    assert_eq!(
        Authority::read(&key, root.clone()).err(),
        Some(cert::Error::File(PasswordRequired))
    );
    let open = |password: &[u8]| Authority::read_encrypted(&key, password, root.clone()).err();
    assert_eq!([open(b"password"), open(b"wrong")], [None, Some(cert::Error::File(WrongPassword))]);
}

#[test]
fn a_stored_list_revokes_under_its_renewed_authority_only() {
    for name in ["ml-dsa-65", "ecdsa-p256"] {
        let [old, renewed, leaf] =
            [".crt", "-renewed.crt", "-server.crt"].map(|end| certificate(&[name, end].concat()));
        let lists = Crl::read_all(&read(&format!("{name}.crl"))).unwrap();
        assert_eq!(lists[0].to_pem().as_bytes(), read(&format!("{name}.crl")));
        assert_eq!((lists[0].number(), lists[0].len()), (Some(2), 1));

        let verify = |roots: &[Certificate], lists| {
            Roots::new(roots, Some(NAME))?.narrowed(&[], lists)?.verify(&leaf, &[], day(950))
        };
        let revoked = Err(cert::Error::Revoked { serial: leaf.serial() });
        let roots = [old, renewed];
        assert_eq!(verify(&roots[..1], &lists), Err(cert::Error::KeyUsage { missing: "cRLSign" }));
        assert_eq!(verify(&roots[1..], &[]).unwrap(), [NAME, "192.0.2.1"]);
        assert_eq!(
            [verify(&roots[1..], &lists), verify(&roots, &lists)],
            [revoked.clone(), revoked]
        );

        let mut authority = Authority::read(&read(name), roots[0].clone()).unwrap();
        assert!(authority.revoke(None, &[], days(900..1000)).is_err());
        authority.renew(days(900..1000)).unwrap();
        assert!(authority.revoke(lists.first(), &[], days(900..1000)).unwrap().revokes(&leaf));
    }
}
