//! Running secret work so that it leaves nothing behind on the stack or in the registers.
//!
//! Wiping each variable is not enough, because the compiler copies values when it moves them and
//! spills registers where it likes. So the work runs in a frame of its own, and afterwards that frame
//! and everything that was called from it are overwritten.

mod dit;
mod registers;
mod stack;

use zeroize::optimization_barrier;

use crate::place::in_place;

/// Runs `|| work`, and then overwrites the stack that it used and the scratch registers. On 64-bit Arm,
/// it also asks the CPU for data-independent timing while the work runs.
///
/// The frame of the closure is measured. The first argument is an allowance, in bytes, for the
/// functions that the closure calls without inlining them. The result is written straight to the
/// caller's memory.
#[macro_export]
macro_rules! protect {
    ($allowance:expr, || $work:expr) => {
        $crate::protect::run($allowance, |frame| {
            frame.measure();
            $work
        })
    };
}

/// Like [`protect!`](crate::protect!), for work that fills in a large result: a key or a ciphertext. It
/// takes the allowance, the blank result as a constant, and `|result| work`, where the work returns `Result<(), _>`.
///
/// An optimized build writes the result [in place](crate::in_place), so there is no copy to make and wipe.
#[macro_export]
macro_rules! protect_in_place {
    ($allowance:expr, $blank:expr, |$value:pat_param| $work:expr) => {
        $crate::protect::run_in_place(
            $allowance,
            || const { Ok($blank) },
            |frame, $value| {
                frame.measure();
                $work
            },
        )
    };
}

/// The allowance for functions that use up to `kib` KiB of stack in a release build. Debug assertions make
/// frames larger.
pub const fn allowance(kib: usize) -> usize {
    kib * if cfg!(debug_assertions) { 1536 } else { 1024 }
}

/// The allowance for the Keccak scheduler and the lattice kernels, on any back end. Up to 1 KiB of it is
/// the gap above a permutation's aligned frame.
pub const KERNEL_STACK: usize = allowance(7) >> 1;

/// The same, for work that permutes one Keccak state at a time.
pub const SINGLE_LANE_STACK: usize = allowance(3) >> 1;

/// The allowance for work that only allocates, copies, and calls functions that protect themselves.
pub const WRAPPER_STACK: usize = allowance(1);

/// The stack frame of protected work. Dropping it cleans up, so that a panic does too.
pub struct Frame {
    lowest_address: usize,
    allowance: usize,
    _timing: dit::Enabled,
}

impl Frame {
    /// Records where the frame of the calling function ends.
    #[inline(always)]
    pub fn measure(&mut self) {
        self.lowest_address = stack::pointer();
    }
}

impl Drop for Frame {
    #[inline(always)]
    fn drop(&mut self) {
        registers::clear();
        stack::wipe_down_to(self.lowest_address, self.allowance);
    }
}

/// The function behind [`protect!`](crate::protect!).
#[inline(always)]
pub fn run<T>(allowance: usize, work: impl FnOnce(&mut Frame) -> T) -> T {
    let mut frame = Frame { lowest_address: usize::MAX, allowance, _timing: dit::Enabled::new() };
    below_a_gap(&mut frame, work)
}

/// The function behind [`protect_in_place!`](crate::protect_in_place!).
#[inline(always)]
pub fn run_in_place<T, E>(
    allowance: usize,
    blank: impl FnOnce() -> Result<T, E>,
    work: impl FnOnce(&mut Frame, &mut T) -> Result<(), E>,
) -> Result<T, E> {
    run(allowance, |frame| {
        in_place(blank, |result| {
            if let Ok(value) = result
                && let Err(error) = work(frame, value)
            {
                *result = Err(error);
            }
        })
    })
}

/// The frames of the wiping functions have padding that nothing writes. This keeps the work's frame
/// below them.
#[inline(never)]
fn below_a_gap<T>(frame: &mut Frame, work: impl FnOnce(&mut Frame) -> T) -> T {
    let gap = [0u8; 96];
    optimization_barrier(&gap);
    in_a_new_frame(frame, work)
}

#[inline(never)]
fn in_a_new_frame<T>(frame: &mut Frame, work: impl FnOnce(&mut Frame) -> T) -> T {
    work(frame)
}
