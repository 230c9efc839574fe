//! The functions that OpenSSL lends to a provider, which are all that this module has of libcrypto.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

use super::params::Param;
use super::tables::{Dispatch, find};
use crate::error::Error;

type Handle = *const c_void;
/// Reads or writes some bytes of an `OSSL_CORE_BIO`, and stores how many.
type Transfer = unsafe extern "C" fn(*mut c_void, *mut u8, usize, *mut usize) -> c_int;

/// One library context's side of the interface. OpenSSL keeps it alive while any of our objects is.
#[derive(Clone, Copy)]
pub struct Core {
    handle: Handle,
    get_params: unsafe extern "C" fn(Handle, *mut Param) -> c_int,
    new_error: unsafe extern "C" fn(Handle),
    set_error_debug: unsafe extern "C" fn(Handle, *const c_char, c_int, *const c_char),
    vset_error: unsafe extern "C" fn(Handle, u32, *const c_char, *mut c_void),
    bio_read_ex: Transfer,
    bio_write_ex: Transfer,
}

impl Core {
    /// The arguments are those of `OSSL_provider_init`.
    pub unsafe fn new(handle: Handle, functions: *const Dispatch) -> Option<Self> {
        // SAFETY: each field has the type of the function of its name and number.
        unsafe {
            Some(Self {
                handle,
                get_params: find(functions, 2)?,
                new_error: find(functions, 5)?,
                set_error_debug: find(functions, 6)?,
                vset_error: find(functions, 7)?,
                bio_read_ex: find(functions, 42)?,
                bio_write_ex: find(functions, 43)?,
            })
        }
    }

    /// OpenSSL's major and minor version.
    pub fn version(self) -> [u32; 2] {
        let mut text = c"".as_ptr();
        let mut list = [Param::text_request(c"openssl-version", &mut text), Param::END];
        // SAFETY: the list is terminated, and OpenSSL points `text` to a static string.
        let text = unsafe {
            (self.get_params)(self.handle, list.as_mut_ptr());
            CStr::from_ptr(text).to_string_lossy()
        };
        let mut numbers = text.split('.').map(|number| number.parse().unwrap_or(0));
        [(); 2].map(|()| numbers.next().unwrap_or(0))
    }

    /// Adds to this thread's error queue.
    pub fn raise(self, error: &Error) {
        // Stable Rust cannot make a `va_list`. So the format has no conversions, and nothing is taken from
        // the list. C may still copy it, and it is passed as a pointer, so that points to enough zeros.
        let format = CString::new(error.to_string().replace('%', "%%")).unwrap_or_default();
        let mut arguments = [0usize; 8];
        let arguments = ptr::from_mut(&mut arguments).cast();
        // SAFETY: the handle is live, and OpenSSL copies the strings.
        unsafe {
            (self.new_error)(self.handle);
            (self.set_error_debug)(self.handle, c"kemkit".as_ptr(), 0, c"".as_ptr());
            (self.vset_error)(self.handle, error.reason() as u32, format.as_ptr(), arguments);
        }
    }

    /// Returns whether the buffer was filled. `bio` is an `OSSL_CORE_BIO`.
    pub unsafe fn read_exact(self, bio: *mut c_void, buffer: &mut [u8]) -> bool {
        // SAFETY: the buffer is writable.
        unsafe { transfer_all(self.bio_read_ex, bio, buffer.as_mut_ptr(), buffer.len()) }
    }

    /// Returns whether all was written. `bio` is an `OSSL_CORE_BIO`.
    pub unsafe fn write_all(self, bio: *mut c_void, bytes: &[u8]) -> bool {
        // SAFETY: this function only reads the bytes.
        unsafe { transfer_all(self.bio_write_ex, bio, bytes.as_ptr().cast_mut(), bytes.len()) }
    }
}

unsafe fn transfer_all(transfer: Transfer, bio: *mut c_void, start: *mut u8, len: usize) -> bool {
    let mut done = 0;
    while done < len {
        let mut count = 0;
        // SAFETY: the range is the rest of the caller's buffer.
        if unsafe { transfer(bio, start.add(done), len - done, &mut count) } <= 0 || count == 0 {
            return false;
        }
        done += count;
    }
    true
}

#[cfg(test)]
mod recording {
    use std::cell::RefCell;

    use super::*;

    thread_local!(static QUEUE: RefCell<Vec<(u32, CString)>> = const { RefCell::new(Vec::new()) });

    extern "C" fn get_params(_: Handle, _: *mut Param) -> c_int {
        0
    }
    extern "C" fn new_error(_: Handle) {}
    extern "C" fn set_error_debug(_: Handle, _: *const c_char, _: c_int, _: *const c_char) {}
    extern "C" fn vset_error(_: Handle, reason: u32, format: *const c_char, _: *mut c_void) {
        // SAFETY: `raise` passes a C string.
        let format = unsafe { CStr::from_ptr(format) };
        QUEUE.with_borrow_mut(|queue| queue.push((reason, format.into())));
    }
    extern "C" fn refuse(_: *mut c_void, _: *mut u8, _: usize, _: *mut usize) -> c_int {
        0
    }

    impl Core {
        /// A core that does nothing but record errors.
        pub fn recording() -> Self {
            let (handle, bio_read_ex, bio_write_ex) = (ptr::null(), refuse, refuse);
            Self {
                handle,
                get_params,
                new_error,
                set_error_debug,
                vset_error,
                bio_read_ex,
                bio_write_ex,
            }
        }

        /// Takes the reason and the format of each error so far.
        pub fn recorded() -> Vec<(u32, CString)> {
            QUEUE.take()
        }
    }
}
