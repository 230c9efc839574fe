//! Both ends of a full TLS 1.3 handshake in memory, on aws-lc-rs, with AES-128-GCM, one P-256
//! certificate and no tickets. Only the key exchange differs between the rows. `bench` builds and
//! starts this.

use std::io::{Read, Write};
use std::sync::Arc;

use harness::{Case, Suite};
use kemkit_rustls::rustls_0_23 as kemkit;
use rustls::crypto::aws_lc_rs::cipher_suite::TLS13_AES_128_GCM_SHA256;
use rustls::crypto::aws_lc_rs::{default_provider, kx_group as stock};
use rustls::crypto::{CryptoProvider, SupportedKxGroup};
use rustls::{
    ClientConfig, ClientConnection, Connection, RootCertStore, ServerConfig, ServerConnection,
};

fn configs(group: &'static dyn SupportedKxGroup) -> (Arc<ClientConfig>, Arc<ServerConfig>) {
    // rcgen's default is P-384, which would make the handshake twice as slow.
    let signing_key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let cert = rcgen::CertificateParams::new(["localhost".to_owned()])
        .unwrap()
        .self_signed(&signing_key)
        .unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(cert.der().clone()).unwrap();
    let provider = Arc::new(CryptoProvider {
        kx_groups: vec![group],
        cipher_suites: vec![TLS13_AES_128_GCM_SHA256],
        ..default_provider()
    });
    let versions = [&rustls::version::TLS13];

    let client = ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&versions)
        .unwrap();
    let mut client = client.with_root_certificates(roots).with_no_client_auth();
    client.resumption = rustls::client::Resumption::disabled();
    let server =
        ServerConfig::builder_with_provider(provider).with_protocol_versions(&versions).unwrap();
    let server =
        server.with_no_client_auth().with_single_cert(vec![cert.into()], signing_key.into());
    let mut server = server.unwrap();
    server.send_tls13_tickets = 0;
    (Arc::new(client), Arc::new(server))
}

fn handshake(client: &Arc<ClientConfig>, server: &Arc<ServerConfig>) -> (Connection, Connection) {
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
    (client, server)
}

/// What KEMTLS is compared with.
fn stock_cases(cases: &mut Vec<Case>) {
    let mut suite = Suite { cases, scheme: "TLS", implementation: "rustls" };
    let (client, server) = configs(stock::X25519MLKEM768);
    let (mut sender, mut receiver) = handshake(&client, &server);
    assert_eq!(sender.negotiated_cipher_suite(), Some(TLS13_AES_128_GCM_SHA256));
    suite.each("handshake", "both ends", 0..8, move |_| handshake(&client, &server));

    // Like kemkit's, the records go straight from one end's buffer to the other's.
    struct Into<'a>(&'a mut Connection, &'a mut [u8]);
    impl Write for Into<'_> {
        fn write(&mut self, mut bytes: &[u8]) -> std::io::Result<usize> {
            let count = bytes.len();
            while !bytes.is_empty() {
                self.0.read_tls(&mut bytes)?;
            }
            let ready = self.0.process_new_packets().unwrap().plaintext_bytes_to_read();
            self.0.reader().read_exact(&mut self.1[..ready]).map(|()| count)
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let (data, mut received) = (vec![7; 16 << 10], vec![0; 16 << 10]);
    suite.each("16 KiB", "both ends", 0..32, move |_| {
        received[0] = 0;
        sender.writer().write_all(&data).unwrap();
        while sender.wants_write() {
            sender.write_tls(&mut Into(&mut receiver, &mut received)).unwrap();
        }
        assert_eq!(received[0], 7);
    });
}

fn main() {
    let mut cases = Vec::new();
    if std::env::args().nth(1).as_deref() == Some("stock") {
        stock_cases(&mut cases);
        return harness::serve(cases);
    }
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
