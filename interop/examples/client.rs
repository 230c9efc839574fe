//! Fetches `/` from an HTTPS server for `localhost`, and says which group they agreed on.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use interop::{Result, negotiated_group, provider};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

fn main() -> Result {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [address, certificate_path, group @ ..] = &arguments[..] else {
        return Err("usage: client HOST:PORT CERTIFICATE [GROUP]".into());
    };
    let config = ClientConfig::builder_with_provider(provider(group.first())?)
        .with_safe_default_protocol_versions()?;

    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(certificate_path)?)?;
    let config = config.with_root_certificates(roots).with_no_client_auth();
    let connection = ClientConnection::new(Arc::new(config), "localhost".try_into()?)?;

    let (mut tls, mut response) =
        (StreamOwned::new(connection, TcpStream::connect(address)?), String::new());
    tls.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
    tls.read_to_string(&mut response)?;
    println!("the client used {}", negotiated_group(&tls.conn));
    response.lines().for_each(|line| println!("{}", line.escape_debug()));
    Ok(())
}
