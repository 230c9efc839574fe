//! An HTTPS server for `localhost` that tells each client which group they agreed on.
//!
//! It makes a certificate, and writes it to CERTIFICATE for clients to trust.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use interop::{Result, negotiated_group, provider};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

fn answer(config: Arc<ServerConfig>, socket: TcpStream) -> Result {
    socket.set_read_timeout(Some(Duration::from_secs(10)))?;
    let mut tls = StreamOwned::new(ServerConnection::new(config)?, socket);
    for line in BufReader::new((&mut tls).take(64 << 10)).lines() {
        if line?.is_empty() {
            break;
        }
    }
    let group = negotiated_group(&tls.conn);
    write!(tls, "HTTP/1.0 200 OK\r\n\r\nthe server used {group}\n")?;
    tls.conn.send_close_notify();
    Ok(tls.flush()?)
}

fn main() -> Result {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [address, certificate_path, group @ ..] = &arguments[..] else {
        return Err("usage: server HOST:PORT CERTIFICATE [GROUP]".into());
    };
    let config = ServerConfig::builder_with_provider(provider(group.first())?)
        .with_safe_default_protocol_versions()?;

    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    std::fs::write(certificate_path, identity.cert.pem())?;
    let config = config.with_no_client_auth();
    let config =
        Arc::new(config.with_single_cert(vec![identity.cert.into()], identity.signing_key.into())?);

    let listener = TcpListener::bind(address)?;
    println!("listening on {}", listener.local_addr()?);
    for socket in listener.incoming() {
        if let Err(error) = answer(Arc::clone(&config), socket?) {
            eprintln!("{error}");
        }
    }
    Ok(())
}
