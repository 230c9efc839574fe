//! Decrypting a file that comes in pieces. Each piece passes through three stages: the file's
//! encoding, its header, and its payload.

use zeroize::Zeroizing;

use super::{Failure, Keyring};
use crate::encoding::{Encoding, PEEK_LEN};
use crate::header::MAC_LINE_LEN;
use crate::limits::MAX_HEADER_LEN;
use crate::payload::{NONCE_LEN, Opener};
use crate::{Error, armor, mangled};

/// One file that is being decrypted. Past its header, it holds no more than a chunk between calls.
pub struct Decryptor {
    /// The first bytes, which are held back until they show the encoding.
    start: Vec<u8>,
    encoding: Option<Encoding>,
    armor: Option<armor::Decoder>,
    /// After a failure it is gone, and so are its keys.
    stage: Result<Stage, Failure>,
}

enum Stage {
    Header(Keyring, HeaderBytes),
    /// The bytes are the nonce and the first few after it, which show whether the file has become text.
    Payload(Opener, Vec<u8>),
}

impl Decryptor {
    /// The keys are dropped once the header has been read.
    pub fn new(keyring: Keyring) -> Result<Self, Failure> {
        keyring.ensure_some()?;
        let stage = Ok(Stage::Header(keyring, HeaderBytes::default()));
        Ok(Self { start: Vec::new(), encoding: None, armor: None, stage })
    }

    /// Whether the next piece may have to be tried against the keys, which can take long.
    pub fn is_in_header(&self) -> bool {
        matches!(self.stage, Ok(Stage::Header(..)))
    }

    /// Takes more of the file, and returns the plaintext of the chunks that have passed their tags.
    /// After a failure, every call fails.
    pub fn update(&mut self, piece: &[u8]) -> Result<Zeroizing<Vec<u8>>, Failure> {
        self.advance(piece, false)
    }

    /// Returns the rest of the plaintext. The file was whole only if this succeeds.
    pub fn finish(mut self) -> Result<Zeroizing<Vec<u8>>, Failure> {
        self.advance(&[], true)
    }

    fn advance(&mut self, piece: &[u8], is_last: bool) -> Result<Zeroizing<Vec<u8>>, Failure> {
        self.stage.as_ref().map_err(Failure::clone)?;
        self.decode(piece, is_last).inspect_err(|failure| self.stage = Err(failure.clone()))
    }

    fn decode(&mut self, piece: &[u8], is_last: bool) -> Result<Zeroizing<Vec<u8>>, Failure> {
        let held;
        let mut piece = piece;
        let encoding = match self.encoding {
            Some(encoding) => encoding,
            None => {
                self.start.extend_from_slice(piece);
                if self.start.len() < PEEK_LEN && !is_last {
                    return Ok(Zeroizing::default());
                }
                held = std::mem::take(&mut self.start);
                let start = &held[..held.len().min(PEEK_LEN)];
                let encoding = *self.encoding.insert(Encoding::of(start)?);
                (self.armor, piece) = (encoding.decoder(start), &held[encoding.mark_len..]);
                encoding
            }
        };
        let stage = self.stage.as_mut().map_err(|failure| failure.clone())?;
        let Some(armor) = &mut self.armor else { return stage.take(encoding, piece, is_last) };
        let mut binary = Vec::with_capacity(piece.len());
        let decoded = armor.update(piece, is_last, &mut binary);
        // A fault before the armor's is the one to report.
        let plaintext = stage.take(encoding, &binary, is_last && decoded.is_ok())?;
        decoded?;
        Ok(plaintext)
    }
}

impl Stage {
    /// Takes the next bytes of the file's binary form.
    fn take(
        &mut self,
        encoding: Encoding,
        binary: &[u8],
        is_last: bool,
    ) -> Result<Zeroizing<Vec<u8>>, Failure> {
        match self {
            Self::Header(keyring, so_far) => {
                if !so_far.extend(binary)? && !is_last {
                    return Ok(Zeroizing::default());
                }
                let bytes = std::mem::take(&mut so_far.bytes);
                let mut rest = &bytes[..];
                let header = encoding.read_header(&mut rest)?;
                *self = Self::Payload(Opener::new(keyring.unlock(&header)?), header.nonce.into());
                self.take(encoding, rest, is_last)
            }
            Self::Payload(opener, start) => {
                start.extend(binary.iter().take(NONCE_LEN + PEEK_LEN - start.len()));
                opener.update(binary, is_last).map_err(|error| match error {
                    Error::DamagedContents if mangled::has_become_text(start) => {
                        Error::ChangedEncoding.into()
                    }
                    error => error.into(),
                })
            }
        }
    }
}

/// Gathers a header, so that it is parsed only once.
#[derive(Default)]
struct HeaderBytes {
    bytes: Vec<u8>,
    /// The size with the nonce, once the MAC's line has begun.
    whole_len: Option<usize>,
}

impl HeaderBytes {
    /// Returns whether there is now enough to read the header, or to refuse it.
    fn extend(&mut self, more: &[u8]) -> Result<bool, Error> {
        const MARK: &[u8] = b"\n---";
        let searched = self.bytes.len().saturating_sub(MARK.len());
        self.bytes.try_reserve(more.len()).or(Err(Error::OutOfMemory))?;
        self.bytes.extend_from_slice(more);
        self.whole_len = self.whole_len.or_else(|| {
            let found = self.bytes[searched..].windows(MARK.len()).position(|it| it == MARK)?;
            Some(searched + found + 1 + MAC_LINE_LEN + NONCE_LEN)
        });
        Ok(self.bytes.len() >= self.whole_len.unwrap_or(MAX_HEADER_LEN))
    }
}
