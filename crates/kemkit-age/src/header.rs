//! Reading a header within limits, and checking its MAC.
//!
//! The `age` crate's reader of headers has no limits, takes time that grows with the square of the
//! lines, and shows the stanzas only to a key.

use std::io::{BufRead, Read};

use hmac::{Hmac, KeyInit, Mac};
use kemkit_kernels::ct::Mask;
use secrecy::ExposeSecret;
use sha2::Sha256;
use zeroize::Zeroizing;

use crate::file_key::{FileKey, hkdf_into};
use crate::format::{COLUMNS, Stanza};
use crate::limits::{MAX_HEADER_FIELDS, MAX_HEADER_LEN};
use crate::payload::{NONCE_LEN, PayloadKey};
use crate::stanza::decode_argument;
use crate::{Error, memory, passphrase};

/// The allowance, in bytes, for the stack on which a header's code leaves a file's keys.
pub(crate) const HEADER_STACK: usize = 32 << 10;

pub(crate) const MAGIC: &[u8] = b"age-encryption.org/";
pub(crate) const VERSION_LINE: &str = "age-encryption.org/v1\n";
/// Three dashes, a space, 32 bytes in base64 and a newline.
pub(crate) const MAC_LINE_LEN: usize = 48;

/// The length of each line of a stanza's body but the last, with its newline.
const FULL_LINE_LEN: usize = COLUMNS + 1;

/// Reads the lines of stanzas, within limits on their total bytes and fields.
pub(crate) struct Lines<R> {
    pub source: R,
    pub bytes_left: usize,
    pub fields_left: usize,
}

impl<R: BufRead> Lines<R> {
    /// Appends a line to `text`, and returns it.
    pub fn next<'a>(&mut self, text: &'a mut Vec<u8>) -> Result<&'a [u8], Error> {
        let start = text.len();
        // `read_until` aborts if it cannot grow the buffer, so it only ever fills reserved space.
        while !text[start..].ends_with(b"\n") {
            text.try_reserve(1).or(Err(Error::OutOfMemory))?;
            let room = self.bytes_left.min(text.capacity() - text.len());
            let read = (&mut self.source).take(room as u64).read_until(b'\n', text);
            match read.map_err(Error::from_io)? {
                0 => break,
                len => self.bytes_left -= len,
            }
        }
        let line = &text[start..];
        let fields = line.iter().filter(|&&byte| byte == b' ').count();
        self.fields_left = self.fields_left.checked_sub(fields).ok_or(Error::HeaderTooLarge)?;
        match line.ends_with(b"\n") {
            true => Ok(line),
            false if self.bytes_left == 0 => Err(Error::HeaderTooLarge),
            false => Err(Error::Truncated),
        }
    }

    /// Appends a stanza's body to `text`.
    pub fn body(&mut self, text: &mut Vec<u8>) -> Result<(), Error> {
        loop {
            match self.next(text)? {
                // The specification demands a short last line.
                [b'-', ..] => return Err(Error::DamagedHeader),
                line if line.len() == FULL_LINE_LEN => {}
                _ => return Ok(()),
            }
        }
    }
}

/// All that comes before the payload's first chunk.
pub(crate) struct Header {
    pub stanzas: Vec<Stanza>,
    /// What the MAC covers: the header up to and with its three dashes.
    text: Vec<u8>,
    mac: [u8; 32],
    pub nonce: [u8; NONCE_LEN],
}

impl Header {
    pub fn read(file: &mut dyn BufRead) -> Result<Self, Error> {
        let mut text = read_version(file)?;
        let bytes_left = MAX_HEADER_LEN - text.len();
        let mut lines = Lines { source: file, bytes_left, fields_left: MAX_HEADER_FIELDS };
        let mut stanzas_end = text.len();
        loop {
            let outcome = lines.next(&mut text).map(drop);
            let line = &text[stanzas_end..];
            // A MAC's line that runs on has lost its newline, wherever the file ends.
            if line.starts_with(b"---") && line.len() > MAC_LINE_LEN {
                return Err(Error::DamagedHeader);
            }
            outcome?;
            if !line.starts_with(b"->") {
                break;
            }
            lines.body(&mut text)?;
            stanzas_end = text.len();
        }
        // The first line that begins no stanza must be the MAC.
        let encoded = text[stanzas_end..text.len() - 1].strip_prefix(b"--- ");
        let mac = encoded.and_then(decode_argument).ok_or(Error::DamagedHeader)?;
        text.truncate(stanzas_end + "---".len());
        text.shrink_to_fit();
        check_memory(text.len(), MAX_HEADER_FIELDS - lines.fields_left)?;

        let stanzas = parse_stanzas(&text[VERSION_LINE.len()..stanzas_end])?;
        let mut nonce = [0; NONCE_LEN];
        lines.source.read_exact(&mut nonce).map_err(Error::from_io)?;
        let header = Self { stanzas, text, mac, nonce };
        // A file that opens with a passphrase must come from someone who knew it, and any other
        // recipient could have changed the contents.
        match (header.stanzas.len(), header.scrypt()) {
            (0, _) | (2.., Some(_)) => Err(Error::DamagedHeader),
            _ => Ok(header),
        }
    }

    /// The stanza for a passphrase, which is always alone.
    pub fn scrypt(&self) -> Option<&Stanza> {
        self.stanzas.iter().find(|stanza| stanza.tag == passphrase::TAG)
    }

    /// Checks the MAC, and only then derives the payload's key. The caller wipes the stack.
    pub fn payload_key(&self, file_key: &FileKey) -> Result<PayloadKey, Error> {
        // The verdict is public, because a failure ends the decryption.
        match Mask::equal(&mac(file_key, &self.text), &self.mac).declassify() {
            true => Ok(PayloadKey::derive(file_key, &self.nonce)),
            false => Err(Error::DamagedHeader),
        }
    }
}

/// The MAC of a header, up to and with its three dashes.
pub(crate) fn mac(file_key: &FileKey, header: &[u8]) -> [u8; 32] {
    let mut key = Zeroizing::new([0; 32]);
    hkdf_into(&[], b"header", file_key.expose_secret(), &mut key);
    let hmac = Hmac::<Sha256>::new_from_slice(&*key).expect("HMAC takes a key of any length");
    hmac.chain_update(header).finalize().into_bytes().into()
}

fn read_version(file: &mut dyn BufRead) -> Result<Vec<u8>, Error> {
    let mut line = Vec::new();
    file.take(VERSION_LINE.len() as u64).read_to_end(&mut line).map_err(Error::from_io)?;
    match line.strip_prefix(MAGIC) {
        _ if VERSION_LINE.as_bytes().starts_with(&line) => Ok(line),
        Some(b"v1\r") => Err(Error::ChangedLineEnds),
        Some(_) => Err(Error::UnknownVersion),
        None => Err(Error::NotAge),
    }
}

fn parse_stanzas(mut text: &[u8]) -> Result<Vec<Stanza>, Error> {
    let mut stanzas = Vec::new();
    while !text.is_empty() {
        let (stanza, rest) = Stanza::parse(text).ok_or(Error::DamagedHeader)?;
        stanzas.push(stanza);
        text = rest;
    }
    Ok(stanzas)
}

/// Parsing and opening a header makes several copies of it, in code that aborts the process if it
/// cannot allocate. This tries for their total first, and for the buffers of the contents.
fn check_memory(header_len: usize, fields: usize) -> Result<(), Error> {
    let needed = 4 * header_len + 512 * fields + (1 << 20);
    if memory::is_available(needed) { Ok(()) } else { Err(Error::OutOfMemory) }
}
