//! Where Rust's values become OpenSSL's pointers, and Rust's errors and panics enter its error queue.

use std::ffi::{CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use super::tables::{Dispatch, find};
use crate::description::Description;
use crate::error::{Error, Result};

/// One library context's side of the interface. OpenSSL keeps it alive while any of our objects is.
#[derive(Clone, Copy)]
pub struct Core {
    handle: *const c_void,
    new_error: unsafe extern "C" fn(*const c_void),
    set_error_place: unsafe extern "C" fn(*const c_void, *const c_char, c_int, *const c_char),
    set_error: unsafe extern "C" fn(*const c_void, u32, *const c_char, *mut c_void),
}

impl Core {
    /// The arguments are those of `OSSL_provider_init`.
    pub unsafe fn new(handle: *const c_void, functions: *const Dispatch) -> Option<Self> {
        // SAFETY: the fields have the types of `core_new_error`, `core_set_error_debug` and
        // `core_vset_error`.
        unsafe {
            Some(Self {
                handle,
                new_error: find(functions, 5)?,
                set_error_place: find(functions, 6)?,
                set_error: find(functions, 7)?,
            })
        }
    }

    fn raise(self, error: Error) {
        // Stable Rust cannot make a `va_list`. So the format has no conversions, and nothing is taken from
        // the list. C may still copy it, and it is passed as a pointer, so that points to enough zeros.
        let format = CString::new(error.to_string().replace('%', "%%")).unwrap_or_default();
        let mut arguments = [0usize; 8];
        // SAFETY: the handle is live, and OpenSSL copies the strings.
        unsafe {
            (self.new_error)(self.handle);
            (self.set_error_place)(self.handle, c"kemkit".as_ptr(), 0, c"".as_ptr());
            let arguments = arguments.as_mut_ptr().cast();
            (self.set_error)(self.handle, error.reason() as u32, format.as_ptr(), arguments);
        }
    }

    /// Runs an entry's body, and wipes the stack that it used. An error or a panic goes to the queue.
    fn catch<T>(self, body: impl FnOnce() -> Result<T>) -> Option<T> {
        // An object changes only by single assignments, so a panic cannot leave one half changed.
        let result = catch_unwind(AssertUnwindSafe(|| kemkit_handles::protect(body)));
        result.unwrap_or(Err(Error::Panic)).map_err(|error| self.raise(error)).ok()
    }

    /// Runs the body of an entry that returns 1 or 0.
    pub fn run(self, body: impl FnOnce() -> Result) -> c_int {
        self.catch(body).is_some().into()
    }

    /// The same, for a body that can say no without an error of ours.
    pub fn ask(self, body: impl FnOnce() -> Result<bool>) -> c_int {
        self.catch(body).unwrap_or(false).into()
    }

    /// Runs the body of an entry that returns a new object, or null.
    pub fn create<T>(self, body: impl FnOnce() -> Result<T>) -> *mut Object<T> {
        let object = self.catch(|| Ok(Box::new(Object { core: self, value: body()? })));
        object.map_or(ptr::null_mut(), Box::into_raw)
    }
}

/// What one of OpenSSL's opaque pointers leads to.
pub struct Object<T> {
    pub core: Core,
    pub value: T,
}

pub type Provider = Object<Description>;

/// Frees an object, which wipes its secrets.
pub extern "C" fn free<T>(object: Option<Box<Object<T>>>) {
    if let Some(object) = object {
        object.core.run(|| {
            drop(object);
            Ok(())
        });
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::ffi::CStr;

    use super::*;
    use crate::error::Reason;

    thread_local!(static QUEUE: RefCell<Vec<(u32, CString)>> = const { RefCell::new(Vec::new()) });

    fn core() -> Core {
        extern "C" fn new_error(_: *const c_void) {}
        extern "C" fn set_error_place(
            _: *const c_void,
            _: *const c_char,
            _: c_int,
            _: *const c_char,
        ) {
        }
        extern "C" fn set_error(_: *const c_void, code: u32, text: *const c_char, _: *mut c_void) {
            // SAFETY: `raise` passes a C string.
            QUEUE.with_borrow_mut(|queue| {
                queue.push((code, unsafe { CStr::from_ptr(text) }.into()))
            });
        }
        Core { handle: ptr::null(), new_error, set_error_place, set_error }
    }

    #[test]
    fn a_panic_becomes_an_error_in_the_queue() {
        extern "C" fn entry() -> c_int {
            core().run(|| panic!("a bug"))
        }
        assert_eq!(entry(), 0);
        assert!(core().create::<u8>(|| panic!("a bug")).is_null());
        let expected = (Reason::Internal as u32, c"kemkit panicked, which is a bug in it".into());
        assert_eq!(QUEUE.take(), [expected.clone(), expected]);
    }

    #[test]
    fn a_message_has_no_conversion() {
        assert_eq!(core().run(|| Err(Error::Unsupported(c"%s"))), 0);
        assert_eq!(&*QUEUE.take()[0].1, c"this algorithm takes no \"%%s\"");
    }
}
