//! Files that `kemkit cert` 0.1.0 wrote. They must keep working, so they are never made again.

use super::*;
use crate::HandshakeKind::Full;
use crate::cert::Certificate;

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
        let fresh = authority.issue(&key.encapsulation_key(), &names, days(900..1000)).unwrap();
        for leaf in [stored, fresh] {
            let mut setup = Setup::new((Full, false));
            (setup.now, setup.client.server_name) = (Some(day(950)), Some(NAME.into()));
            setup.client.trust = Trust { authorities: vec![root.clone()], ..Trust::default() };
            setup.server.identities = vec![Identity { key: key.clone(), chain: vec![leaf] }];
            assert_eq!(setup.run().0[0].peer().unwrap().names, names);
        }
    }
}
