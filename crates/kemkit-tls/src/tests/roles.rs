//! A certificate is good only in the roles that it was issued for.

use std::sync::Arc;

use super::*;
use crate::cert;
use crate::identity::Credential;

const LACKS_SERVER: cert::Error = cert::Error::KeyUsage { missing: "serverAuth" };
const LACKS_CLIENT: cert::Error = cert::Error::KeyUsage { missing: "clientAuth" };

#[test]
fn a_server_cannot_log_in_as_a_client() {
    for mode in modes().filter(|&(_, is_mutual)| is_mutual) {
        let (mut client, server) = Setup::new(mode).with_certificates().ends();
        // A dishonest peer skips the check of its own certificate.
        let credential = Credential::new(certified("server", NAME), Role::Server).unwrap();
        Arc::get_mut(&mut client.0).unwrap().identity = Some(credential);
        let mut pair = Pair::new(&(client, server));
        pair.settle();
        assert_eq!(pair.errors(), [Some(Error::Alert { code: 42 }), Some(LACKS_CLIENT.into())]);
    }
}

#[test]
fn a_client_cannot_pose_as_a_server() {
    let (client, mut server) = Setup::new((HandshakeKind::Full, false)).with_certificates().ends();
    let credential = Credential::new(certified("client", NAME), Role::Client).unwrap();
    Arc::get_mut(&mut server.0).unwrap().identities = vec![credential];
    let mut pair = Pair::new(&(client, server));
    pair.settle();
    assert_eq!(pair.errors(), [Some(LACKS_SERVER.into()), Some(Error::Alert { code: 42 })]);
}

#[test]
fn an_end_refuses_to_start_with_a_certificate_for_the_other_role() {
    let Setup { mut client, mut server, .. } = Setup::new((HandshakeKind::Full, true));
    client.identity = Some(certified("server", NAME));
    server.identities.push(certified("client", NAME));
    assert_eq!(Client::new(client).err(), Some(LACKS_CLIENT.into()));
    assert_eq!(Server::new(server).err(), Some(LACKS_SERVER.into()));
}

#[test]
fn a_certificate_may_have_both_roles_but_not_none() {
    let key = key(KEM, "server");
    let issue = |roles| AUTHORITY.issue(&key.encapsulation_key(), &[NAME], roles, days(10..20));
    assert_eq!(issue(&[]), Err(cert::Error::NoRole));

    let chain = vec![issue(&[Role::Client, Role::Server, Role::Client]).unwrap()];
    let identity = Identity { key: key.clone(), chain };
    let mut setup = Setup::new((HandshakeKind::Full, true)).with_certificates();
    (setup.client.identity, setup.server.identities) = (Some(identity.clone()), vec![identity]);
    setup.run().assert_connected();
}
