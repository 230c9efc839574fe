//! The streams against the contracts of `std::io`.

use std::io::{self, ErrorKind, Read, Write};

use super::data::connected;
use super::*;
use crate::HandshakeKind::{Full, PreDistributed};

/// A socket that ends at `peer`. It moves a few bytes a call, and every other call has `fault`.
struct Socket {
    peer: Connection,
    fault: ErrorKind,
    calls: usize,
}

impl Socket {
    fn call(&mut self) -> io::Result<()> {
        self.calls += 1;
        if self.calls.is_multiple_of(2) { Err(self.fault.into()) } else { Ok(()) }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.call()?;
        let count = self.peer.outgoing().take(500).read(buffer)?;
        self.peer.sent(count);
        Ok(count)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.call()?;
        Ok(feed(&mut self.peer, &bytes[..bytes.len().min(500)], usize::MAX))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn client_of(Pair([client, peer]): Pair, fault: ErrorKind) -> crate::Stream<Socket> {
    crate::Stream::new(client, Socket { peer, fault, calls: 0 })
}

#[test]
fn interruptions_are_hidden_and_a_cut_is_no_clean_end() {
    let mut stream = client_of(Setup::new((Full, true)).start(), ErrorKind::Interrupted);
    stream.handshake().unwrap();
    stream.socket_mut().peer.write(b"hello").unwrap();
    let mut received = Vec::new();
    assert_eq!(stream.read_to_end(&mut received).unwrap_err().kind(), ErrorKind::UnexpectedEof);
    assert_eq!(received, b"hello");
}

#[test]
fn a_write_that_takes_data_does_not_fail() {
    let mut stream = client_of(connected(), ErrorKind::TimedOut);
    assert_eq!(stream.write(&[7; 1200]).unwrap(), 1200);
    assert_eq!(stream.flush().unwrap_err().kind(), ErrorKind::TimedOut);
    assert!((0..9).any(|_| stream.close().is_ok()));
    assert_eq!(stream.write(&[7]).unwrap_err().kind(), ErrorKind::BrokenPipe);

    let (_, Socket { mut peer, .. }) = stream.into_parts();
    assert_eq!([(); 2].map(|()| peer.read(&mut [0; 9999])), [Ok(Some(1200)), Ok(Some(0))]);
}

/// The two cases in which the papers let an end send before its peer is confirmed. Each has the
/// sender, and a socket that ends at the peer.
fn early_senders(send_early: bool) -> [(Connection, Socket); 2] {
    [(Full, 0), (PreDistributed, 1)].map(|(kind, sender)| {
        let setup = Setup::new((kind, false));
        let Pair(mut ends) = if send_early { setup.sending_early() } else { setup }.start();
        ends.swap(0, sender);
        let [sender, peer] = ends;
        (sender, Socket { peer, fault: ErrorKind::Interrupted, calls: 0 })
    })
}

#[test]
fn a_write_waits_for_the_peer_to_be_confirmed_unless_told_to_send_early() {
    for send_early in [false, true] {
        for (sender, socket) in early_senders(send_early) {
            let mut stream = crate::Stream::new(sender, socket);
            assert_eq!(stream.write(b"secret").unwrap(), 6);
            assert_eq!(stream.connection().is_peer_confirmed(), !send_early);
        }
    }
}

#[cfg(feature = "tokio")]
mod with_tokio {
    use std::pin::Pin;
    use std::task::{Context, Poll, Waker};

    use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

    use super::*;

    impl AsyncRead for Socket {
        fn poll_read(
            mut self: Pin<&mut Self>,
            _: &mut Context<'_>,
            buffer: &mut ReadBuf<'_>,
        ) -> Poll<io::Result<()>> {
            Poll::Ready(self.read(buffer.initialize_unfilled()).map(|count| buffer.advance(count)))
        }
    }

    impl AsyncWrite for Socket {
        fn poll_write(
            mut self: Pin<&mut Self>,
            _: &mut Context<'_>,
            bytes: &[u8],
        ) -> Poll<io::Result<usize>> {
            Poll::Ready(self.write(bytes))
        }

        fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
            Poll::Ready(Ok(()))
        }

        fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
            Poll::Ready(Ok(()))
        }
    }

    #[test]
    fn a_write_waits_for_the_peer_to_be_confirmed_unless_told_to_send_early() {
        for send_early in [false, true] {
            for (sender, socket) in early_senders(send_early) {
                let mut stream = crate::AsyncStream::new(sender, socket);
                let mut cx = Context::from_waker(Waker::noop());
                let written = Pin::new(&mut stream).poll_write(&mut cx, b"secret");
                assert!(matches!(written, Poll::Ready(Ok(6))));
                assert_eq!(stream.connection().is_peer_confirmed(), !send_early);
            }
        }
    }
}

#[test]
fn a_socket_that_takes_nothing_is_an_error() {
    let mut pair = connected();
    feed(&mut pair.0[1], &[0; 5], usize::MAX);
    let mut stream = client_of(pair, ErrorKind::Interrupted);
    assert_eq!(stream.write_all(&[7; 99_999]).unwrap_err().kind(), ErrorKind::WriteZero);
}

const _: fn() = || {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(Client, Server, Authority, crate::Stream<std::net::TcpStream>)>();
};
