//! TLS's presentation language: big-endian numbers, and vectors behind an `N`-byte length.

#![allow(missing_docs)] // Where the name says it all.

use alloc::vec::Vec;
use core::marker::PhantomData;

/// A protocol's error.
pub trait Malformed {
    /// Says that the message `what` does not parse.
    fn malformed(what: &'static str) -> Self;
}

/// Reads a structure within its bounds. It borrows, so no length causes an allocation.
pub struct Reader<'a, E> {
    bytes: &'a [u8],
    /// The message that errors name.
    what: &'static str,
    error: PhantomData<fn() -> E>,
}

impl<E> Clone for Reader<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Reader<'_, E> {}

impl<'a, E: Malformed> Reader<'a, E> {
    pub fn new(what: &'static str, bytes: &'a [u8]) -> Self {
        Self { bytes, what, error: PhantomData }
    }

    pub fn malformed(&self) -> E {
        E::malformed(self.what)
    }

    pub fn rest(self) -> &'a [u8] {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8], E> {
        self.bytes.split_off(..len).ok_or_else(|| self.malformed())
    }

    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N], E> {
        Ok(&self.take(N)?.as_chunks().0[0])
    }

    pub fn number<const N: usize>(&mut self) -> Result<usize, E> {
        Ok(self.take(N)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    pub fn u16(&mut self) -> Result<u16, E> {
        Ok(self.number::<2>()? as u16)
    }

    pub fn vector<const N: usize>(&mut self) -> Result<Self, E> {
        let len = self.number::<N>()?;
        Ok(Self::new(self.what, self.take(len)?))
    }

    /// A vector that must be the last thing here.
    pub fn last_vector<const N: usize>(mut self) -> Result<Self, E> {
        let vector = self.vector::<N>()?;
        self.end().map(|()| vector)
    }

    pub fn non_empty(self) -> Result<Self, E> {
        if self.is_empty() { Err(self.malformed()) } else { Ok(self) }
    }

    /// All that is left, as 16-bit values.
    pub fn u16s(self) -> Result<Vec<u16>, E> {
        match self.bytes.as_chunks() {
            (pairs, []) => Ok(pairs.iter().map(|&pair| u16::from_be_bytes(pair)).collect()),
            _ => Err(self.malformed()),
        }
    }

    /// All that is left must be `expected`.
    pub fn exactly(self, expected: &[u8]) -> Result<(), E> {
        if self.bytes == expected { Ok(()) } else { Err(self.malformed()) }
    }

    pub fn end(self) -> Result<(), E> {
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
