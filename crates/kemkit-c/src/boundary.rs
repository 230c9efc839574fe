//! Where C's pointers become Rust's values, and Rust's results and panics become C's.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::OnceLock;

use kemkit::any::Algorithm;
use kemkit::keyfile::{self, KeyFile, ReadOptions};

use crate::status::*;

/// Runs an entry's body, and wipes the stack that it used. A panic is [`KEMKIT_ERROR_INTERNAL`].
pub fn catch<T>(body: impl FnOnce() -> Result<T, Status>) -> Result<T, Status> {
    // A handle changes only by single atomic steps, so a panic cannot leave one half changed.
    catch_unwind(AssertUnwindSafe(|| kemkit_handles::protect(body)))
        .unwrap_or(Err(KEMKIT_ERROR_INTERNAL))
}

/// Runs the body of an entry that returns a status.
pub fn run(body: impl FnOnce() -> Result<(), Status>) -> Status {
    catch(body).err().unwrap_or(KEMKIT_OK)
}

/// Runs a constructor's body, and stores its handle or null. `out` is null or writable.
pub unsafe fn create<T>(out: *mut *mut T, body: impl FnOnce() -> Result<T, Status>) -> Status {
    if out.is_null() {
        return KEMKIT_ERROR_NULL_POINTER;
    }
    let (handle, status) = match catch(|| body().map(Box::new)) {
        Ok(value) => (Box::into_raw(value), KEMKIT_OK),
        Err(status) => (ptr::null_mut(), status),
    };
    // SAFETY: `out` is not null, so it is writable.
    unsafe { out.write(handle) };
    status
}

/// `handle` is null, or came from [`create`] and is never used again.
pub unsafe fn free<T>(handle: *mut T) {
    run(|| {
        // SAFETY: a handle is a box, which the caller gives up.
        drop(NonNull::new(handle).map(|handle| unsafe { Box::from_raw(handle.as_ptr()) }));
        Ok(())
    });
}

/// `handle` is null, or came from [`create`] and outlives `'a`. C may share it between threads.
pub unsafe fn borrow<'a, T: Send + Sync>(handle: *const T) -> Result<&'a T, Status> {
    // SAFETY: a live handle is only ever shared.
    unsafe { handle.as_ref() }.ok_or(KEMKIT_ERROR_NULL_POINTER)
}

/// What `find` has for a name, which is null or a C string.
pub unsafe fn named<T>(
    name: *const c_char,
    find: fn(&str) -> Option<T>,
) -> Result<Option<T>, Status> {
    if name.is_null() {
        return Err(KEMKIT_ERROR_NULL_POINTER);
    }
    // SAFETY: `name` is not null, so it is a C string.
    Ok(unsafe { CStr::from_ptr(name) }.to_str().ok().and_then(find))
}

/// `name` is null or a C string.
pub unsafe fn algorithm_named(name: *const c_char) -> Result<Algorithm, Status> {
    // SAFETY: the caller's promise.
    unsafe { named(name, Algorithm::from_name) }?.ok_or(KEMKIT_ERROR_UNKNOWN_ALGORITHM)
}

/// No object is longer. A greater length is usually a subtraction that wrapped.
///
/// cbindgen:ignore
pub const MAX_BUFFER_LEN: usize = isize::MAX as usize;

/// The length that a buffer must have, and the error for any other.
pub struct Length(pub usize, pub Status);

impl Length {
    fn check(self, start: *const u8, len: usize) -> Result<(), Status> {
        if start.is_null() {
            return Err(KEMKIT_ERROR_NULL_POINTER);
        }
        if len == self.0 { Ok(()) } else { Err(self.1) }
    }
}

/// If `start` is not null and `len` is the expected one, those bytes are readable and unchanged
/// for as long as the slice is used.
pub unsafe fn input<'a>(
    start: *const u8,
    len: usize,
    expected: Length,
) -> Result<&'a [u8], Status> {
    expected.check(start, len)?;
    // SAFETY: both conditions have just been checked.
    Ok(unsafe { slice::from_raw_parts(start, len) })
}

/// Like [`input`], for a length that the caller chooses. An empty buffer may be null.
pub unsafe fn any_input<'a>(
    start: *const u8,
    len: usize,
    too_long: Status,
) -> Result<&'a [u8], Status> {
    let start = if len == 0 { ptr::dangling() } else { start };
    // SAFETY: the caller's promise.
    unsafe { input(start, len, Length(len.min(MAX_BUFFER_LEN), too_long)) }
}

/// A caller's buffer. It may be uninitialized or overlap an input, so it never becomes a slice.
pub struct Output {
    start: *mut u8,
    len: usize,
}

impl Output {
    /// If `start` is not null and `len` is the expected one, those bytes are writable, and no
    /// slice of them is used after [`write`](Self::write).
    pub unsafe fn new(start: *mut u8, len: usize, expected: Length) -> Result<Self, Status> {
        expected.check(start, len)?;
        Ok(Self { start, len })
    }

    /// Like [`new`](Self::new), but an empty buffer may be null.
    pub unsafe fn maybe_empty(
        start: *mut u8,
        len: usize,
        expected: Length,
    ) -> Result<Self, Status> {
        // SAFETY: the caller's promise.
        unsafe { Self::new(if len == 0 { ptr::dangling_mut() } else { start }, len, expected) }
    }

    pub fn write(self, bytes: &[u8]) {
        assert_eq!(bytes.len(), self.len);
        // SAFETY: `new` was promised `len` writable bytes, and `bytes` is not the caller's memory.
        unsafe { self.start.copy_from_nonoverlapping(bytes.as_ptr(), self.len) }
    }
}

/// `pem` is null or has `len` readable bytes, unless no key file is so long.
pub unsafe fn read_file(pem: *const c_char, len: usize) -> Result<KeyFile, Status> {
    let within_limit = Length(len.min(keyfile::MAX_LEN), KEMKIT_ERROR_INVALID_FILE);
    // SAFETY: the caller's promise, and the slice ends with this call.
    let bytes = unsafe { input(pem.cast(), len, within_limit) }?;
    keyfile::read(bytes, &ReadOptions::default()).map_err(of_file)
}

/// `pem` is null or has `capacity` writable bytes, and `len` is null or writable.
pub unsafe fn write_file(
    text: &str,
    pem: *mut c_char,
    capacity: usize,
    len: *mut usize,
) -> Result<(), Status> {
    if len.is_null() || (pem.is_null() && capacity != 0) {
        return Err(KEMKIT_ERROR_NULL_POINTER);
    }
    // SAFETY: `len` is not null, so it is writable.
    unsafe { len.write(text.len()) };
    if pem.is_null() {
        return Ok(());
    }
    if capacity < text.len() {
        return Err(KEMKIT_ERROR_BUFFER_TOO_SMALL);
    }
    // SAFETY: `pem` has room for `text`, which is not the caller's memory.
    unsafe { pem.copy_from_nonoverlapping(text.as_ptr().cast(), text.len()) };
    Ok(())
}

/// A name as a C string. It is not on the heap, where a leak checker would report it.
pub struct StaticName(OnceLock<[u8; 48]>);

impl StaticName {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// `name` must be the same at each call.
    pub fn get(&'static self, name: &str) -> *const c_char {
        let terminated = self.0.get_or_init(|| {
            let mut terminated = [0; 48];
            let [text @ .., _] = &mut terminated;
            text[..name.len()].copy_from_slice(name.as_bytes());
            terminated
        });
        terminated.as_ptr().cast()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        extern "C" fn entry() -> Status {
            run(|| panic!("a bug"))
        }
        assert_eq!(entry(), KEMKIT_ERROR_INTERNAL);
    }

    #[test]
    fn a_constructor_that_panics_gives_a_null_handle() {
        let mut handle = ptr::dangling_mut::<u8>();
        // SAFETY: `handle` is writable.
        let status = unsafe { create(&mut handle, || panic!("a bug")) };
        assert_eq!((status, handle), (KEMKIT_ERROR_INTERNAL, ptr::null_mut()));
    }
}
