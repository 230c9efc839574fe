//! The plugin's side of age's plugin protocol (C2SP, age-plugin).
//!
//! `age_core`'s connection is not used: it reads without a limit, in time that grows with the square
//! of a stanza's lines.

use std::io::{self, BufReader, Read, Write};

use age_core::format::{Stanza, read, write};
use age_core::secrecy::ExposeSecret;
use kemkit::any::DecapsulationKey;
use zeroize::Zeroizing;

use crate::header::Lines;
use crate::limits::{MAX_HEADER_FIELDS, MAX_HEADER_LEN};
use crate::stanza::{self, Damaged};
use crate::streams::Source;
use crate::{Error, decode_identity};

/// The most identities that are accepted. More would be slow to try on a long header.
pub const MAX_IDENTITIES: usize = 1000;
/// This has room for the largest header, and for the commands that carry its stanzas.
const MAX_LEN: usize = 2 * MAX_HEADER_LEN;
const MAX_FIELDS: usize = 4 * MAX_HEADER_FIELDS;
/// Every message with a secret fits in this, so its buffer never grows and leaves no copy.
const MESSAGE_CAPACITY: usize = 512;

/// Refuses to encrypt. Go's age starts a plugin for each recipient, so they could not share a stanza.
pub fn recipient_v1(input: impl Read, output: impl Write) -> io::Result<()> {
    let mut client = Client::new(input, output);
    while client.receive()?.tag != "done" {}
    let cause = "age-plugin-kemkit only decrypts; encrypt with `kemkit encrypt`";
    client.refuse(&["internal"], cause)?;
    client.finish()
}

/// Unwraps the file keys that are for the client's identities.
pub fn identity_v1(input: impl Read, output: impl Write) -> io::Result<()> {
    let (mut client, mut request) = (Client::new(input, output), Ok(Request::default()));
    loop {
        match client.receive()? {
            command if command.tag == "done" => break,
            command => request = request.and_then(|request| request.with(command)),
        }
    }
    match request {
        Ok(request) => request.answer(&mut client)?,
        Err(cause) => client.refuse(&["internal"], &cause)?,
    }
    client.finish()
}

/// What the client sends in the first phase of `identity-v1`.
#[derive(Default)]
struct Request {
    identities: Vec<Zeroizing<String>>,
    /// Each file's index, in rising order, with its stanzas.
    files: Vec<(usize, Vec<Stanza>)>,
}

impl Request {
    fn with(mut self, command: Stanza) -> Result<Self, String> {
        let Stanza { tag, mut args, body } = command;
        match (&tag[..], args.len()) {
            ("add-identity", _) if self.identities.len() == MAX_IDENTITIES => {
                return Err(format!("the client sent over {MAX_IDENTITIES} identities"));
            }
            ("add-identity", 1) if body.is_empty() => self.identities.push(args.remove(0).into()),
            ("recipient-stanza", 2..) => {
                let (index, tag) = (args.remove(0), args.remove(0));
                let number = index.parse().ok().filter(|n: &usize| n.to_string() == index);
                let number = number.ok_or("the client sent a malformed file index")?;
                let stanza = Stanza { tag, args, body };
                match self.files.last_mut() {
                    Some((last, stanzas)) if *last == number => stanzas.push(stanza),
                    Some((last, _)) if *last > number => {
                        return Err("the client sent its files out of order".into());
                    }
                    _ => self.files.push((number, vec![stanza])),
                }
            }
            ("add-identity" | "recipient-stanza", _) => {
                return Err(format!("the client sent a malformed {tag}"));
            }
            // Grease, or an extension.
            _ => {}
        }
        Ok(self)
    }

    fn answer(self, client: &mut Client<impl Read, impl Write>) -> io::Result<()> {
        let mut keys = Vec::new();
        for (index, identity) in self.identities.iter().enumerate() {
            match plugin_key(identity) {
                Ok(key) => keys.push(key),
                Err(error) => {
                    client.refuse(&["identity", &index.to_string()], &error.to_string())?
                }
            }
        }
        if keys.len() < self.identities.len() {
            return Ok(());
        }
        for (file, stanzas) in self.files {
            let file = file.to_string();
            match stanza::unwrap(&stanzas, &keys) {
                Some(Ok(key)) => client.ask("file-key", &[&file], key.expose_secret())?,
                Some(Err(Damaged(positions))) => {
                    for position in positions {
                        let subject = ["stanza", &file, &position.to_string()];
                        client.refuse(&subject, &Error::DamagedHeader.to_string())?;
                    }
                }
                None => {}
            }
        }
        Ok(())
    }
}

fn plugin_key(identity: &str) -> Result<DecapsulationKey, Error> {
    let key = Some(decode_identity(identity)?).filter(|key| key.algorithm().is_multi_recipient());
    key.ok_or(Error::InvalidString { cause: "it is age's own identity, which needs no plugin" })
}

struct Client<R, W> {
    lines: Lines<BufReader<Source<R>>>,
    output: W,
}

impl<R: Read, W: Write> Client<R, W> {
    fn new(input: R, output: W) -> Self {
        let source = BufReader::new(Source(input));
        Self { lines: Lines { source, bytes_left: MAX_LEN, fields_left: MAX_FIELDS }, output }
    }

    fn receive(&mut self) -> io::Result<Stanza> {
        let mut text = Zeroizing::new(Vec::with_capacity(MESSAGE_CAPACITY));
        let read = self.lines.next(&mut text).map(drop).and_then(|()| self.lines.body(&mut text));
        let cause = match read.map(|()| read::age_stanza(&text)) {
            Ok(Ok((_, stanza))) => return Ok(stanza.into()),
            Err(Error::Truncated) => "the client left before the end".to_owned(),
            Err(Error::HeaderTooLarge) => {
                format!("the client sent over {} MiB, or over {MAX_FIELDS} fields", MAX_LEN >> 20)
            }
            Err(error @ (Error::Read(_) | Error::OutOfMemory)) => error.to_string(),
            _ => "the client sent something that is not a stanza".to_owned(),
        };
        Err(io::Error::other(cause))
    }

    fn send(&mut self, command: &str, args: &[&str], body: &[u8]) -> io::Result<()> {
        let mut text = Zeroizing::new(Vec::with_capacity(MESSAGE_CAPACITY));
        // Writing to a vector cannot fail.
        let _ = write::age_stanza(command, args, body)((&mut *text).into());
        let sent = self.output.write_all(&text).and_then(|()| self.output.flush());
        sent.map_err(|error| Error::Write(error).into_io())
    }

    /// Sends a command and waits for the response. All valid responses are treated alike.
    fn ask(&mut self, command: &str, args: &[&str], body: &[u8]) -> io::Result<()> {
        self.send(command, args, body)?;
        match &self.receive()?.tag[..] {
            "ok" | "fail" | "unsupported" => Ok(()),
            _ => Err(io::Error::other("the client sent a command in place of a response")),
        }
    }

    fn refuse(&mut self, subject: &[&str], cause: &str) -> io::Result<()> {
        self.ask("error", subject, cause.as_bytes())
    }

    fn finish(mut self) -> io::Result<()> {
        self.send("done", &[], &[])
    }
}
