//! Where Rust's values become OpenSSL's pointers, and Rust's errors and panics enter its error queue.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use super::core::Core;
use super::tables::Algorithms;
use crate::description::Description;
use crate::error::{Error, Result};
use crate::stack;

impl Core {
    /// Runs an entry's body. An error or a panic goes to the queue.
    fn catch<T>(self, body: impl FnOnce() -> Result<T>) -> Option<T> {
        // An object changes only by single assignments, so a panic cannot leave one half changed.
        let result = catch_unwind(AssertUnwindSafe(body));
        result.unwrap_or(Err(Error::Panic)).map_err(|error| self.raise(&error)).ok()
    }

    /// Runs the body of an entry that returns 1 or 0, on the provider's stack.
    pub fn run(self, body: impl FnOnce() -> Result) -> c_int {
        self.catch(|| stack::run(body)).is_some().into()
    }

    /// Runs a body that can say no without an error of ours. It stays on the caller's stack, so it may
    /// call back into the application. That stack is wiped afterwards.
    pub fn ask(self, body: impl FnOnce() -> Result<bool>) -> c_int {
        self.catch(|| kemkit_handles::protect(body)).unwrap_or(false).into()
    }

    /// Runs the body of an entry that returns a new object or null, on the provider's stack.
    pub fn create<T>(self, body: impl FnOnce() -> Result<T>) -> *mut Object<T> {
        let boxed = || Ok(Box::new(Object { core: self, value: body()? }));
        self.catch(|| stack::run(boxed)).map_or(ptr::null_mut(), Box::into_raw)
    }
}

/// What one of OpenSSL's opaque pointers leads to.
pub struct Object<T> {
    pub core: Core,
    pub value: T,
}

/// The provider, as loaded into one library context.
pub struct Loaded {
    pub description: Description,
    pub operations: Vec<(c_int, Algorithms)>,
}

pub type Provider = Object<Loaded>;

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
    use super::*;
    use crate::error::Reason;

    #[test]
    fn a_panic_becomes_an_error_in_the_queue() {
        extern "C" fn entry() -> c_int {
            Core::recording().run(|| panic!("a bug"))
        }
        assert_eq!(entry(), 0);
        assert!(Core::recording().create::<u8>(|| panic!("a bug")).is_null());
        let expected = (Reason::Internal as u32, c"kemkit panicked, which is a bug in it".into());
        assert_eq!(Core::recorded(), [expected.clone(), expected]);
    }

    #[test]
    fn a_message_has_no_conversion() {
        assert_eq!(Core::recording().run(|| Err(Error::Unsupported(c"%s"))), 0);
        assert_eq!(&*Core::recorded()[0].1, c"this algorithm takes no \"%%s\"");
    }
}
