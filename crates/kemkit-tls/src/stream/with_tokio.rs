//! A connection on a tokio stream.

use std::future::poll_fn;
use std::io::{self, ErrorKind, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::driver::Driver;
use crate::Connection;
use crate::record::MAX_CONTENT_LEN;

/// A [`Connection`] on a tokio stream. It behaves as [`Stream`](super::Stream) does, and shutting
/// it down sends close_notify. Finish the handshake before splitting it between two tasks.
#[derive(Debug)]
pub struct AsyncStream<S> {
    connection: Connection,
    socket: S,
}

/// An asynchronous stream seen as a non-blocking one.
struct Polled<'a, 'b, S>(Pin<&'a mut S>, &'a mut Context<'b>);

fn or_would_block<T>(poll: Poll<io::Result<T>>) -> io::Result<T> {
    match poll {
        Poll::Ready(result) => result,
        Poll::Pending => Err(ErrorKind::WouldBlock.into()),
    }
}

impl<S: AsyncRead> Read for Polled<'_, '_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(buffer);
        or_would_block(self.0.as_mut().poll_read(self.1, &mut buffer))
            .map(|()| buffer.filled().len())
    }
}

impl<S: AsyncWrite> Write for Polled<'_, '_, S> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        or_would_block(self.0.as_mut().poll_write(self.1, data))
    }

    fn flush(&mut self) -> io::Result<()> {
        or_would_block(self.0.as_mut().poll_flush(self.1))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncStream<S> {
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
    pub async fn handshake(&mut self) -> io::Result<()> {
        poll_fn(|cx| self.drive(cx, |driver| driver.handshake())).await
    }

    fn drive<T>(
        &mut self,
        cx: &mut Context<'_>,
        call: impl FnOnce(&mut Driver<'_, Polled<'_, '_, S>>) -> io::Result<T>,
    ) -> Poll<io::Result<T>> {
        match call(&mut Driver {
            connection: &mut self.connection,
            socket: Polled(Pin::new(&mut self.socket), cx),
        }) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
            result => Poll::Ready(result),
        }
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for AsyncStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        // A read gives one record at most, so zeroing more would be wasted.
        let len = buffer.remaining().min(MAX_CONTENT_LEN);
        self.drive(cx, |driver| driver.read(buffer.initialize_unfilled_to(len)))
            .map_ok(|count| buffer.advance(count))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for AsyncStream<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.drive(cx, |driver| driver.write(data))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.drive(cx, |driver| driver.flush())
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.drive(cx, |driver| driver.close()))?;
        match ready!(Pin::new(&mut self.socket).poll_shutdown(cx)) {
            // A peer that has our close_notify and has sent its own may be gone already.
            Err(error) if error.kind() == ErrorKind::NotConnected => Poll::Ready(Ok(())),
            result => Poll::Ready(result),
        }
    }
}
