//! TLS's presentation language: big-endian numbers, and vectors behind an `N`-byte length.

use crate::Error;

/// Reads a structure within its bounds. It borrows, so no length causes an allocation.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    /// The message that errors name.
    what: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(what: &'static str, bytes: &'a [u8]) -> Self {
        Self { bytes, what }
    }

    pub fn malformed(&self) -> Error {
        Error::Malformed { what: self.what }
    }

    pub fn rest(self) -> &'a [u8] {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Error> {
        self.bytes.split_off(..len).ok_or_else(|| self.malformed())
    }

    pub fn number<const N: usize>(&mut self) -> Result<usize, Error> {
        Ok(self.take(N)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    pub fn u16(&mut self) -> Result<u16, Error> {
        Ok(self.number::<2>()? as u16)
    }

    pub fn vector<const N: usize>(&mut self) -> Result<Self, Error> {
        let len = self.number::<N>()?;
        Ok(Self::new(self.what, self.take(len)?))
    }

    /// A vector that must be the last thing here.
    pub fn last_vector<const N: usize>(mut self) -> Result<Self, Error> {
        let vector = self.vector::<N>()?;
        self.end().map(|()| vector)
    }

    /// All that is left, as 16-bit values.
    pub fn u16s(self) -> Result<Vec<u16>, Error> {
        match self.bytes.as_chunks() {
            (pairs, []) => Ok(pairs.iter().map(|&pair| u16::from_be_bytes(pair)).collect()),
            _ => Err(self.malformed()),
        }
    }

    /// All that is left must be `expected`.
    pub fn exactly(self, expected: &[u8]) -> Result<(), Error> {
        if self.bytes == expected { Ok(()) } else { Err(self.malformed()) }
    }

    pub fn end(self) -> Result<(), Error> {
        self.exactly(&[])
    }
}

pub trait Writer {
    fn u16(&mut self, value: u16);

    /// Writes the length of what `contents` writes before it. Settings are checked so that it fits.
    fn nested<const N: usize>(&mut self, contents: impl FnOnce(&mut Self));

    fn vector<const N: usize>(&mut self, bytes: &[u8]);

    fn u16s<const N: usize>(&mut self, values: &[u16]) {
        self.nested::<N>(|out| values.iter().for_each(|&value| out.u16(value)));
    }
}

impl Writer for Vec<u8> {
    fn u16(&mut self, value: u16) {
        self.extend(value.to_be_bytes());
    }

    fn nested<const N: usize>(&mut self, contents: impl FnOnce(&mut Self)) {
        self.extend([0; N]);
        let start = self.len();
        contents(self);
        let len = ((self.len() - start) as u64).to_be_bytes();
        debug_assert!(len[..8 - N].iter().all(|&byte| byte == 0));
        self[start - N..start].copy_from_slice(&len[8 - N..]);
    }

    fn vector<const N: usize>(&mut self, bytes: &[u8]) {
        self.nested::<N>(|out| out.extend_from_slice(bytes));
    }
}
