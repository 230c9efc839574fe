//! A connection on a socket.

mod driver;
#[cfg(feature = "tokio")]
mod with_tokio;

use std::io::{self, Read, Write};

use driver::Driver;
#[cfg(feature = "tokio")]
pub use with_tokio::AsyncStream;

use crate::Connection;

/// A [`Connection`] on a `std::io` stream.
///
/// The first read or write runs the handshake until the peer is confirmed. Only with `send_early` in
/// the settings does a write go ahead sooner.
///
/// A stream that ends without close_notify gives [`io::ErrorKind::UnexpectedEof`]. Written data may
/// wait for a `flush` or a `close`, and dropping the stream does neither. Set timeouts on the socket.
#[derive(Debug)]
pub struct Stream<S> {
    connection: Connection,
    socket: S,
}

impl<S: Read + Write> Stream<S> {
    /// Puts `connection` on `socket`. Nothing is sent yet.
    pub fn new(connection: Connection, socket: S) -> Self {
        Self { connection, socket }
    }

    /// The connection, for its peer and its exporter.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// The socket.
    pub fn socket(&self) -> &S {
        &self.socket
    }

    /// The socket. Reading or writing it directly breaks the connection.
    pub fn socket_mut(&mut self) -> &mut S {
        &mut self.socket
    }

    /// Returns the connection and the socket. Unread and unflushed data stays in the connection.
    pub fn into_parts(self) -> (Connection, S) {
        (self.connection, self.socket)
    }

    /// Runs the handshake until the peer is confirmed.
    pub fn handshake(&mut self) -> io::Result<()> {
        self.driver().handshake()
    }

    /// Sends close_notify. Reading goes on. Without this, the peer sees a truncation.
    pub fn close(&mut self) -> io::Result<()> {
        self.driver().close()
    }

    fn driver(&mut self) -> Driver<'_, &mut S> {
        Driver { connection: &mut self.connection, socket: &mut self.socket }
    }
}

impl<S: Read + Write> Read for Stream<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.driver().read(buffer)
    }
}

impl<S: Read + Write> Write for Stream<S> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.driver().write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.driver().flush()
    }
}
