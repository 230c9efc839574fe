//! The connection to an age client, and what both state machines ask of it.
//!
//! `age_core`'s connection is not used: it reads without a limit, in time that grows with the square
//! of a stanza's lines.

use std::io::{self, Read, Write};

use zeroize::{Zeroize, Zeroizing};

use super::buffer::WipedReader;
use crate::Error;
use crate::format::{Stanza, write_stanza};
use crate::header::Lines;
use crate::limits::{MAX_HEADER_FIELDS, MAX_HEADER_LEN};
use crate::streams::Source;
use crate::team::escape;

/// The most identities that are accepted. More would be slow to try on a long header.
pub const MAX_IDENTITIES: usize = 1000;
/// The allowance, in bytes, for the stack on which a state machine leaves a file's key.
pub(super) const SECRET_STACK: usize = 32 << 10;
/// This has room for the largest header, and for the commands that carry its stanzas.
const MAX_LEN: usize = 2 * MAX_HEADER_LEN;
const MAX_FIELDS: usize = 4 * MAX_HEADER_FIELDS;
/// Every message with a secret fits in this, so its buffer never grows and leaves no copy.
const MESSAGE_CAPACITY: usize = 512;

pub(super) fn malformed(command: &str) -> String {
    format!("the client sent a malformed {command}")
}

/// The strings of the client's `add-identity` commands.
#[derive(Default)]
pub(super) struct Identities(Vec<Zeroizing<String>>);

impl Identities {
    pub fn add(&mut self, args: Vec<String>, body: &[u8]) -> Result<(), String> {
        let args = Zeroizing::new(args);
        let ([identity], []) = (&args[..], body) else { return Err(malformed("add-identity")) };
        if self.0.len() == MAX_IDENTITIES {
            return Err(format!("the client sent over {MAX_IDENTITIES} identities"));
        }
        self.0.push(identity.clone().into());
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|identity| identity.as_str())
    }
}

pub(super) struct Client<R, W> {
    lines: Lines<WipedReader<Source<R>>>,
    output: W,
}

impl<R: Read, W: Write> Client<R, W> {
    pub fn new(input: R, output: W) -> Self {
        let source = WipedReader::new(Source(input));
        Self { lines: Lines { source, bytes_left: MAX_LEN, fields_left: MAX_FIELDS }, output }
    }

    /// Reads the first phase into a request. After a command that `take` refuses, it passes over the
    /// rest, because the client listens only once it has finished.
    pub fn request<T: Default>(
        &mut self,
        take: impl Fn(&mut T, &str, Vec<String>, Vec<u8>) -> Result<(), String>,
    ) -> io::Result<Result<T, String>> {
        let (mut request, mut outcome) = (T::default(), Ok(()));
        loop {
            match self.receive()? {
                Stanza { tag, .. } if tag == "done" => return Ok(outcome.map(|()| request)),
                Stanza { args, body, .. } if outcome.is_err() => (args, body).zeroize(),
                Stanza { tag, args, body } => outcome = take(&mut request, &tag, args, body),
            }
        }
    }

    fn receive(&mut self) -> io::Result<Stanza> {
        let mut text = Zeroizing::new(Vec::with_capacity(MESSAGE_CAPACITY));
        let read = self.lines.next(&mut text).map(drop).and_then(|()| self.lines.body(&mut text));
        let cause = match read.map(|()| Stanza::parse(&text)) {
            Ok(Some((stanza, _))) => return Ok(stanza),
            Err(Error::Truncated) => "the client left before the end".to_owned(),
            Err(Error::HeaderTooLarge) => {
                format!("the client sent over {} MiB, or over {MAX_FIELDS} fields", MAX_LEN >> 20)
            }
            Err(error @ (Error::Read(_) | Error::OutOfMemory)) => error.to_string(),
            _ => "the client sent something that is not a stanza".to_owned(),
        };
        Err(io::Error::other(cause))
    }

    fn send(&mut self, command: &str, args: &[String], body: &[u8]) -> io::Result<()> {
        let mut text = Zeroizing::new(String::with_capacity(MESSAGE_CAPACITY));
        write_stanza(command, args, body, &mut text);
        let sent = self.output.write_all(text.as_bytes()).and_then(|()| self.output.flush());
        sent.map_err(|error| Error::Write(error).into_io())
    }

    /// Sends a command and waits for the response. All valid responses are treated alike.
    pub fn ask(&mut self, command: &str, args: &[String], body: &[u8]) -> io::Result<()> {
        self.send(command, args, body)?;
        match &self.receive()?.tag[..] {
            "ok" | "fail" | "unsupported" => Ok(()),
            _ => Err(io::Error::other("the client sent a command in place of a response")),
        }
    }

    /// Clients print the cause as it comes, and it may quote the name of a file.
    pub fn refuse(&mut self, subject: &[String], cause: &str) -> io::Result<()> {
        self.ask("error", subject, escape(cause).as_bytes())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.send("done", &[], &[])
    }
}
