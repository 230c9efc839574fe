//! Returning a large value without copying it.

use core::mem::MaybeUninit;

/// Makes a value with `blank`, completes it with `fill`, and returns it.
///
/// Written plainly, that builds the value in a local variable and copies it to the caller. The compiler
/// leaves the copy out only if a single call does all the writing, so this puts both steps in one.
#[inline(always)]
pub fn in_place<T>(blank: impl FnOnce() -> T, fill: impl FnOnce(&mut T)) -> T {
    let mut place = MaybeUninit::uninit();
    write(&mut place, blank, fill);
    // SAFETY: `write` has returned, so it has left a value there.
    unsafe { place.assume_init() }
}

#[inline(never)]
fn write<T>(place: &mut MaybeUninit<T>, blank: impl FnOnce() -> T, fill: impl FnOnce(&mut T)) {
    /// Drops the value if `fill` panics, which wipes any secret in it.
    struct Unfinished<'a, T>(&'a mut T);

    impl<T> Drop for Unfinished<'_, T> {
        fn drop(&mut self) {
            // SAFETY: this runs only during a panic, after which nothing reads the place.
            unsafe { core::ptr::drop_in_place(self.0) }
        }
    }

    let value = Unfinished(place.write(blank()));
    fill(value.0);
    core::mem::forget(value);
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::rc::Rc;

    use super::in_place;

    #[test]
    fn the_value_is_dropped_once_even_if_filling_it_panics() {
        let counted = Rc::new(());
        let value = in_place(|| (counted.clone(), 0), |value| value.1 = 7);
        assert_eq!((Rc::strong_count(&counted), value.1), (2, 7));
        drop(value);
        let panics = || in_place(|| counted.clone(), |_| panic!("a bug"));
        assert!(catch_unwind(AssertUnwindSafe(panics)).is_err());
        assert_eq!(Rc::strong_count(&counted), 1);
    }
}
