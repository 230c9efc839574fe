//! Handshakes on loopback between our groups and stock rustls, in both roles.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use kemkit_rustls::rustls_0_23 as kemkit;
use rustls::HandshakeKind::{Full, FullWithHelloRetryRequest};
use rustls::crypto::aws_lc_rs::{default_provider, kx_group as stock};
use rustls::crypto::{CryptoProvider, SupportedKxGroup};
use rustls::{ClientConfig, ClientConnection, HandshakeKind, NamedGroup, RootCertStore};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

fn with_groups(groups: &[&'static dyn SupportedKxGroup]) -> CryptoProvider {
    CryptoProvider { kx_groups: groups.to_vec(), ..default_provider() }
}

/// Echoes four bytes, and says how the handshake went.
fn connect(
    client: CryptoProvider,
    server: CryptoProvider,
) -> std::io::Result<(NamedGroup, HandshakeKind)> {
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(identity.cert.der().clone()).unwrap();
    let versions = [&rustls::version::TLS13];
    let client = ClientConfig::builder_with_provider(client.into())
        .with_protocol_versions(&versions)
        .unwrap();
    let client = client.with_root_certificates(roots).with_no_client_auth();
    let server = ServerConfig::builder_with_provider(server.into())
        .with_protocol_versions(&versions)
        .unwrap();
    let server = server
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.into()], identity.signing_key.into());

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let socket = TcpStream::connect(listener.local_addr()?)?;
    std::thread::spawn(move || {
        let mut tls = StreamOwned::new(
            ServerConnection::new(Arc::new(server.unwrap())).unwrap(),
            listener.accept()?.0,
        );
        let mut message = [0; 4];
        tls.read_exact(&mut message).and_then(|()| tls.write_all(&message))
    });
    let connection =
        ClientConnection::new(Arc::new(client), "localhost".try_into().unwrap()).unwrap();
    let (mut tls, mut echo) = (StreamOwned::new(connection, socket), [0; 4]);
    tls.write_all(b"ping").and_then(|()| tls.read_exact(&mut echo))?;
    assert_eq!(&echo, b"ping");
    Ok((
        tls.conn.negotiated_key_exchange_group().unwrap().name(),
        tls.conn.handshake_kind().unwrap(),
    ))
}

#[test]
fn the_standard_groups_against_stock_rustls() {
    for (ours, theirs) in [
        (kemkit::X25519MLKEM768, stock::X25519MLKEM768),
        (kemkit::MLKEM768, stock::MLKEM768),
        (kemkit::MLKEM1024, stock::MLKEM1024),
    ] {
        for [client, server] in [[ours, theirs], [theirs, ours]] {
            assert_eq!(
                connect(with_groups(&[client]), with_groups(&[server])).unwrap(),
                (theirs.name(), Full)
            );
        }
    }
}

#[test]
fn the_encrypt_then_mac_groups_work_only_where_both_ends_ask_for_them() {
    for group in [kemkit::MLKEM_ETM768, kemkit::X25519MLKEM_ETM768] {
        assert_eq!(
            connect(with_groups(&[group]), with_groups(&[group])).unwrap(),
            (group.name(), Full)
        );
        let second_choice = with_groups(&[stock::SECP256R1, group]);
        assert_eq!(
            connect(second_choice, with_groups(&[group])).unwrap(),
            (group.name(), FullWithHelloRetryRequest)
        );
        assert!(connect(with_groups(&[group]), kemkit::provider(default_provider())).is_err());
    }
}

#[test]
fn the_wrapped_provider_prefers_the_hybrid_and_falls_back_without_a_round_trip() {
    let ours = || kemkit::provider(default_provider());
    assert_eq!(connect(ours(), default_provider()).unwrap(), (NamedGroup::X25519MLKEM768, Full));
    let with_x25519 = kemkit::provider(with_groups(&[stock::X25519]));
    assert_eq!(
        connect(with_x25519, with_groups(&[stock::X25519])).unwrap(),
        (NamedGroup::X25519, Full)
    );
    assert_eq!(
        connect(with_groups(&[stock::SECP256R1]), ours()).unwrap(),
        (NamedGroup::secp256r1, Full)
    );
}

#[test]
fn wrapping_replaces_the_groups_that_we_have_and_keeps_the_rest() {
    let wrapped =
        kemkit::provider(with_groups(&[stock::X25519, stock::MLKEM1024, stock::X25519MLKEM768]));
    let expected = [stock::X25519, kemkit::MLKEM1024, kemkit::X25519MLKEM768];
    assert_eq!(format!("{:?}", wrapped.kx_groups), format!("{expected:?}"));
    assert_ne!(format!("{:?}", kemkit::MLKEM1024), format!("{:?}", stock::MLKEM1024));
}
