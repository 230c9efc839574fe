//! The controls: ways to break the code or its contracts, each of which must make a proof fail.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

/// The place in the source of a call that only reduces.
pub type Reduction = &'static Location<'static>;

thread_local! {
    static SEEN: RefCell<BTreeSet<Reduction>> = const { RefCell::new(BTreeSet::new()) };
    static REMOVED: Cell<Option<Reduction>> = const { Cell::new(None) };
}

/// `build.rs` puts this around the function in each call that only reduces.
#[track_caller]
pub fn removable<T>(reduce: fn(T) -> T) -> fn(T) -> T {
    let here = Location::caller();
    SEEN.with_borrow_mut(|seen| seen.insert(here));
    if REMOVED.get() == Some(here) { |unreduced| unreduced } else { reduce }
}

/// The reductions that `proof` runs.
pub fn reductions_in(proof: impl FnOnce()) -> BTreeSet<Reduction> {
    SEEN.take();
    proof();
    SEEN.take()
}

/// Whether `proof` finds a value that can overflow, or break a bound. Any other panic is passed on.
pub fn fails(proof: impl FnOnce()) -> bool {
    let Err(panic) = catch_unwind(AssertUnwindSafe(proof)) else { return false };
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
    assert!(message.contains("can overflow") || message.contains("within("), "{message}");
    true
}

/// Whether `proof` fails once `reduction` is left out.
pub fn fails_without(reduction: Reduction, proof: impl FnOnce()) -> bool {
    REMOVED.set(Some(reduction));
    let is_failing = fails(proof);
    REMOVED.set(None);
    is_failing
}
