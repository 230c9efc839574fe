//! Both ends of a full TLS 1.3 handshake in memory, on aws-lc-rs, with one P-256 certificate and no
//! tickets. Only the key exchange differs between the rows. `bench` builds and starts this.

use std::sync::Arc;

use harness::Suite;
use kemkit_rustls::rustls_0_23 as kemkit;
use rustls::crypto::aws_lc_rs::{default_provider, kx_group as stock};
use rustls::crypto::{CryptoProvider, SupportedKxGroup};
use rustls::{
    ClientConfig, ClientConnection, Connection, RootCertStore, ServerConfig, ServerConnection,
};

fn configs(group: &'static dyn SupportedKxGroup) -> (Arc<ClientConfig>, Arc<ServerConfig>) {
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(identity.cert.der().clone()).unwrap();
    let provider = Arc::new(CryptoProvider { kx_groups: vec![group], ..default_provider() });
    let versions = [&rustls::version::TLS13];

    let client = ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&versions)
        .unwrap();
    let mut client = client.with_root_certificates(roots).with_no_client_auth();
    client.resumption = rustls::client::Resumption::disabled();
    let server =
        ServerConfig::builder_with_provider(provider).with_protocol_versions(&versions).unwrap();
    let server = server
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.into()], identity.signing_key.into());
    let mut server = server.unwrap();
    server.send_tls13_tickets = 0;
    (Arc::new(client), Arc::new(server))
}

fn handshake(client: &Arc<ClientConfig>, server: &Arc<ServerConfig>) {
    let client = ClientConnection::new(client.clone(), "localhost".try_into().unwrap()).unwrap();
    let (mut client, mut server) = (
        Connection::from(client),
        Connection::from(ServerConnection::new(server.clone()).unwrap()),
    );
    let (mut from, mut to, mut flight) = (&mut client, &mut server, Vec::new());
    for _ in 0..3 {
        flight.clear();
        while from.wants_write() {
            from.write_tls(&mut flight).unwrap();
        }
        let mut unread = &flight[..];
        while !unread.is_empty() {
            to.read_tls(&mut unread).unwrap();
            to.process_new_packets().unwrap();
        }
        (from, to) = (to, from);
    }
    assert!(!client.is_handshaking() && !server.is_handshaking());
}

fn main() {
    let mut cases = Vec::new();
    for (scheme, ours, theirs) in [
        ("X25519MLKEM768", kemkit::X25519MLKEM768, stock::X25519MLKEM768),
        ("MLKEM768", kemkit::MLKEM768, stock::MLKEM768),
        ("MLKEM1024", kemkit::MLKEM1024, stock::MLKEM1024),
        ("X25519MLKEM_ETM768", kemkit::X25519MLKEM_ETM768, stock::X25519MLKEM768),
        ("MLKEM_ETM768", kemkit::MLKEM_ETM768, stock::MLKEM768),
    ] {
        for (implementation, group) in
            [("kemkit", ours), (&format!("stock {:?}", theirs.name()), theirs)]
        {
            let (client, server) = configs(group);
            let mut suite = Suite { cases: &mut cases, scheme, implementation };
            suite.each("handshake", "both ends", 0..8, move |_| handshake(&client, &server));
        }
    }
    harness::serve(cases);
}
