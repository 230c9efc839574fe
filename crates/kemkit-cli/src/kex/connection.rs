//! Whole messages over a socket, each within a deadline.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use kemkit::kex;

/// How long a failed connection stays open for the peer to read our alert.
const LINGER: Duration = Duration::from_secs(1);

/// A socket whose reads fail once a deadline has passed, however slowly bytes trickle in.
struct Deadlined {
    socket: TcpStream,
    deadline: Instant,
}

impl Read for Deadlined {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.socket.set_read_timeout(Some(left))?;
        self.socket.read(buffer)
    }
}

pub struct Connection {
    reader: BufReader<Deadlined>,
    timeout: Duration,
}

impl Connection {
    pub fn new(socket: TcpStream, timeout: Duration) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(Self { reader: BufReader::new(Deadlined { socket, deadline: Instant::now() }), timeout })
    }

    fn socket(&self) -> &TcpStream {
        &self.reader.get_ref().socket
    }

    pub fn send(&mut self, message: &[u8]) -> Result<()> {
        self.socket().write_all(message).context("cannot send to the peer")
    }

    /// Tells the peer that nothing more will come.
    pub fn finish_sending(&mut self) -> io::Result<()> {
        self.socket().shutdown(Shutdown::Write)
    }

    /// Reads until `missing` is content. Returns none if the peer closed before the first byte.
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
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                        bail!(
                            "timed out after {} s waiting for the {what}: {}",
                            self.timeout.as_secs(),
                            progress()
                        )
                    }
                    _ => bail!("the connection failed while waiting for the {what}: {error}"),
                },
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

    /// Tells the peer of `error`, if it concerns it. The connection is lost whether or not that works.
    pub fn abort(mut self, error: &anyhow::Error) {
        let Some(alert) = error.downcast_ref().and_then(kex::Error::alert) else { return };
        if self.send(&alert).is_ok() && self.finish_sending().is_ok() {
            // Closing with unread data resets the connection, and the alert could be lost.
            self.reader.get_mut().deadline = Instant::now() + LINGER;
            let _ = io::copy(&mut self.reader, &mut io::sink());
        }
    }
}
