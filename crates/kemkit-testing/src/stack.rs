//! Reading what a call has left on the stack.

use std::hint::black_box;
use std::mem::MaybeUninit;

/// How far below the caller the stack is read by default. The test's thread must have more than this.
const DEPTH: usize = 192 << 10;
const PAINT: u8 = 0xa5;

/// The stack below a call's caller after the call has returned, with its lowest address first.
pub struct Residue(Vec<u8>);

impl Residue {
    /// Paints the stack, runs `call`, and returns its result with what it left. The result is written
    /// straight to this function's frame, which is not read.
    pub fn of<T>(call: impl FnOnce() -> T) -> (T, Self) {
        Self::within::<DEPTH, T>(call)
    }

    /// Like [`of`](Self::of), for a call that may go up to `DEPTH` bytes deep.
    #[inline(never)]
    pub fn within<const DEPTH: usize, T>(call: impl FnOnce() -> T) -> (T, Self) {
        let mut bytes = vec![0; DEPTH];
        paint_or_read::<DEPTH>(None);
        let result = in_a_new_frame(call);
        paint_or_read::<DEPTH>(Some(&mut bytes));
        (result, Self(bytes))
    }

    /// Whether any 16 consecutive bytes of `secret`, from a multiple of 8 on, are there.
    pub fn has(&self, secret: &[u8]) -> bool {
        let used = &self.0[self.0.len() - self.depth()..];
        secret.windows(16).step_by(8).any(|part| used.windows(16).any(|window| window == part))
    }

    /// How far down the call wrote, its wiping included.
    pub fn depth(&self) -> usize {
        // The probes of `paint_or_read`'s own frame put a zero word in each page.
        let is_written = |bytes: &[u8]| bytes[0] != PAINT && (bytes[0] != 0 || bytes == [0; 16]);
        self.0.windows(16).position(is_written).map_or(0, |lowest| self.0.len() - lowest)
    }

    /// How many bytes the call wrote and did not wipe, apart from those in the top `skipped`.
    pub fn unwiped_below(&self, skipped: usize) -> usize {
        self.0[..self.0.len() - skipped].iter().filter(|&&byte| byte != PAINT && byte != 0).count()
    }
}

/// Runs `test` eight times, each about 128 bytes deeper. Some kernels align their frames to 1 KiB, so how
/// deep a call goes depends on where it starts.
pub fn at_each_alignment(test: impl Fn()) {
    #[inline(never)]
    fn descend(levels: usize, test: &dyn Fn()) {
        let padding = [0u8; 96];
        test();
        if levels > 1 {
            descend(levels - 1, test);
        }
        black_box(&padding);
    }
    descend(8, &test);
}

#[inline(never)]
fn in_a_new_frame<T>(call: impl FnOnce() -> T) -> T {
    call()
}

/// One function does both, so that both see the same addresses.
#[inline(never)]
fn paint_or_read<const DEPTH: usize>(copy: Option<&mut [u8]>) {
    let mut region = MaybeUninit::<[u8; DEPTH]>::uninit();
    let start = black_box(region.as_mut_ptr().cast::<u8>());
    // SAFETY: `start` points to `DEPTH` bytes of this frame. The compiler has lost track of the pointer,
    // so it must read whatever earlier calls stored there.
    unsafe {
        match copy {
            None => start.write_bytes(PAINT, DEPTH),
            Some(copy) => copy.copy_from_slice(std::slice::from_raw_parts(start, DEPTH)),
        }
    }
    black_box(start);
}
