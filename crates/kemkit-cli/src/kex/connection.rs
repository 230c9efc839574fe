//! Whole messages over a socket, each within a deadline.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use kemkit::kex;

/// How long a failed connection stays open for the peer to read our alert.
const LINGER: Duration = Duration::from_secs(1);

/// A socket whose reads and writes fail once a deadline has passed, however the bytes trickle.
struct Deadlined {
    /// A server shares it with its listener, which shuts it down to evict a handshake.
    socket: Arc<TcpStream>,
    deadline: Instant,
}

impl Deadlined {
    fn time_left(&self) -> io::Result<Duration> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(left) }
    }
}

impl Read for Deadlined {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.set_read_timeout(Some(self.time_left()?))?;
        (&*self.socket).read(buffer)
    }
}

impl Write for Deadlined {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.set_write_timeout(Some(self.time_left()?))?;
        (&*self.socket).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        (&*self.socket).flush()
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

pub struct Connection {
    reader: BufReader<Deadlined>,
    timeout: Duration,
}

impl Connection {
    pub fn new(socket: Arc<TcpStream>, timeout: Duration) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        Ok(Self { reader: BufReader::new(Deadlined { socket, deadline: Instant::now() }), timeout })
    }

    pub fn send(&mut self, message: &[u8]) -> Result<()> {
        let socket = self.reader.get_mut();
        socket.deadline = Instant::now() + self.timeout;
        match socket.write_all(message) {
            Err(error) if is_timeout(&error) => {
                bail!("timed out after {} s waiting for the peer to read", self.timeout.as_secs())
            }
            result => result.context("cannot send to the peer"),
        }
    }

    /// Tells the peer that nothing more will come.
    pub fn finish_sending(&mut self) -> io::Result<()> {
        self.reader.get_ref().socket.shutdown(Shutdown::Write)
    }

    /// Reads until `missing` returns 0. Returns none if the peer closed before the first byte.
    pub fn receive(
        &mut self,
        what: &str,
        missing: impl Fn(&[u8]) -> Result<usize, kex::Error>,
    ) -> Result<Option<Vec<u8>>> {
        self.reader.get_mut().deadline = Instant::now() + self.timeout;
        let mut message = Vec::new();
        loop {
            let (have, wanted) = (message.len(), missing(&message)?);
            if wanted == 0 {
                return Ok(Some(message));
            }
            let progress = || format!("expected {} bytes, got {have}", have + wanted);
            // The message grows as bytes arrive, since a mere header can announce over a megabyte.
            match self.reader.fill_buf() {
                Ok([]) if have == 0 => return Ok(None),
                Ok([]) => bail!("the {what} is truncated: {}", progress()),
                Ok(arrived) => message.extend(&arrived[..arrived.len().min(wanted)]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if is_timeout(&error) => {
                    let seconds = self.timeout.as_secs();
                    bail!("timed out after {seconds} s waiting for the {what}: {}", progress())
                }
                Err(error) => bail!("the connection failed while waiting for the {what}: {error}"),
            }
            self.reader.consume(message.len() - have);
        }
    }

    /// Like [`receive`](Self::receive), for a message that must come.
    pub fn expect(
        &mut self,
        what: &str,
        missing: impl Fn(&[u8]) -> Result<usize, kex::Error>,
    ) -> Result<Vec<u8>> {
        self.receive(what, missing)?
            .with_context(|| format!("the peer closed the connection before its {what}"))
    }

    /// Sends the peer the alert for `error`, if it has one, and closes the connection.
    pub fn abort(mut self, error: &anyhow::Error) {
        let Some(alert) = error.downcast_ref().and_then(kex::Error::alert) else { return };
        if self.send(&alert).is_ok() && self.finish_sending().is_ok() {
            // Closing with unread data resets the connection, and the alert could be lost.
            self.reader.get_mut().deadline = Instant::now() + LINGER;
            let _ = io::copy(&mut self.reader, &mut io::sink());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    /// A connection whose peer repeats `step`, each time well within the timeout, for seconds on end.
    fn with_slow_peer(step: fn(&mut TcpStream) -> io::Result<()>) -> Connection {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut peer = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        std::thread::spawn(move || {
            (0..500).try_for_each(|_| {
                std::thread::sleep(Duration::from_millis(10));
                step(&mut peer)
            })
        });
        Connection::new(listener.accept().unwrap().0.into(), Duration::from_millis(200)).unwrap()
    }

    #[test]
    fn the_timeout_is_for_a_whole_message_in_either_direction() {
        let mut writer = with_slow_peer(|peer| peer.write_all(b"x"));
        let error = writer.receive("hello", |received| Ok(400 - received.len())).unwrap_err();
        assert!(error.to_string().starts_with("timed out"), "{error}");

        let mut reader = with_slow_peer(|peer| peer.read_exact(&mut vec![0; 1 << 19]));
        let error = reader.send(&vec![0; 128 << 20]).unwrap_err();
        assert!(error.to_string().starts_with("timed out"), "{error}");
    }
}
