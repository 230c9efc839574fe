//! Moving bytes between a connection and a socket. Each call can be repeated after `WouldBlock`,
//! so blocking and asynchronous streams share it.

use std::io::{self, ErrorKind, Read, Write};

use crate::{Connection, Error};

pub struct Driver<'a, S> {
    pub connection: &'a mut Connection,
    pub socket: S,
}

fn retrying<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

impl<S: Read + Write> Driver<'_, S> {
    pub fn flush(&mut self) -> io::Result<()> {
        while !self.connection.outgoing().is_empty() {
            match retrying(|| self.socket.write(self.connection.outgoing()))? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => self.connection.sent(count),
            }
        }
        self.socket.flush()
    }

    /// Sends as much as the socket takes without blocking.
    fn flush_if_ready(&mut self) -> io::Result<()> {
        self.flush().or_else(|error| {
            if error.kind() == ErrorKind::WouldBlock { Ok(()) } else { Err(error) }
        })
    }

    /// After a failure, tries to send its alert. The failure is returned whether or not that works.
    fn reporting<T>(&mut self, result: Result<T, Error>) -> io::Result<T> {
        Ok(result.inspect_err(|_| _ = self.flush())?)
    }

    fn receive(&mut self) -> io::Result<()> {
        let count = retrying(|| self.socket.read(self.connection.incoming()))?;
        let result = self.connection.received(count);
        self.reporting(result)
    }

    fn run_until(&mut self, is_reached: fn(&Connection) -> bool) -> io::Result<()> {
        while !is_reached(self.connection) {
            self.connection.check()?;
            self.flush_if_ready()?;
            self.receive()?;
        }
        Ok(())
    }

    pub fn handshake(&mut self) -> io::Result<()> {
        self.run_until(Connection::is_peer_confirmed)?;
        self.flush()
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // A read sends only handshake messages. Application data is left to the writer, which may
            // be another task that is waiting on the same socket.
            if self.connection.owes_handshake() {
                self.flush_if_ready()?;
            }
            let result = self.connection.read(buffer);
            match self.reporting(result)? {
                Some(count) => return Ok(count),
                None => self.receive()?,
            }
        }
    }

    pub fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.run_until(Connection::may_send)?;
        loop {
            match self.connection.write(data)? {
                0 if !data.is_empty() => self.flush()?,
                count => {
                    // The data is taken, so an error now would make the caller write it twice.
                    // It stays outgoing, and a flush or a later write meets the failure.
                    let _ = self.flush();
                    return Ok(count);
                }
            }
        }
    }

    pub fn close(&mut self) -> io::Result<()> {
        self.run_until(Connection::may_send)?;
        self.connection.close();
        self.flush()
    }
}
