//! Knowing whether a read may wait.
//!
//! One thread both reads and writes. To keep the other cores busy it must read ahead of what it has
//! written, but a read that waits would then hold that output back.

use std::cell::RefCell;
use std::io::{self, Read};
use std::ops::Range;

use zeroize::Zeroizing;

const MIN_BUFFER_LEN: usize = 16 << 10;
const MAX_BUFFER_LEN: usize = 4 << 20;

pub(crate) struct Input<'a> {
    pub reader: &'a mut dyn Read,
    /// Whether the next read is sure not to wait.
    pub is_ready: &'a dyn Fn() -> bool,
}

/// A reader of which nothing is known, behind a buffer: only what is in that is sure to come without
/// a wait. The buffer grows as long as single reads fill it, as those of a file or a slice do.
pub(crate) struct Buffered<R>(RefCell<State<R>>);

struct State<R> {
    source: R,
    buffer: Zeroizing<Vec<u8>>,
    unread: Range<usize>,
}

impl<R> Buffered<R> {
    pub fn new(source: R) -> Self {
        Self(RefCell::new(State { source, buffer: vec![0; MIN_BUFFER_LEN].into(), unread: 0..0 }))
    }

    pub fn is_ready(&self) -> bool {
        !self.0.borrow().unread.is_empty()
    }
}

impl<R: Read> Read for &Buffered<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let State { source, buffer, unread } = &mut *self.0.borrow_mut();
        if Range::is_empty(unread) {
            if unread.end == buffer.len() && buffer.len() < MAX_BUFFER_LEN {
                *unread = 0..0;
                grow(buffer);
            }
            *unread = 0..source.read(buffer)?;
        }
        let len = (&buffer[unread.clone()]).read(out)?;
        unread.start += len;
        Ok(len)
    }
}

/// Replaces the buffer, so that the old one is wiped. If memory is short, the old one stays.
fn grow(buffer: &mut Zeroizing<Vec<u8>>) {
    let (mut larger, len) = (Vec::new(), 4 * buffer.len());
    if larger.try_reserve_exact(len).is_ok() {
        larger.resize(len, 0);
        *buffer = larger.into();
    }
}
