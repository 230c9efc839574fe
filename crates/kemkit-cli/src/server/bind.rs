//! Opening the listening socket.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};

use anyhow::{Context, Result};
use socket2::{Domain, Socket, Type};

/// The standard library's backlog of 128 would drop clients that arrive during a burst.
pub const BACKLOG: i32 = 4096;

/// Listens on the first of the name's addresses that can be bound.
pub fn bind(address: &str) -> Result<TcpListener> {
    let listener = address.to_socket_addrs().and_then(|addresses| {
        let none = Err(io::Error::other("the name has no address"));
        addresses.fold(none, |listener, address| listener.or_else(|_| listen_on(address)))
    });
    listener.with_context(|| format!("cannot listen on {address}"))
}

pub fn listen_on(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // With this, a restart need not wait for old connections. On Windows it would let others bind too.
    socket.set_reuse_address(cfg!(unix))?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket.into())
}
