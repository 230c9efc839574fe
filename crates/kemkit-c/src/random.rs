//! The operating system's randomness, with no file descriptor.
//!
//! Under a static glibc, `OsRandom` keeps `/dev/urandom` open. A C daemon that closes all its
//! descriptors would then draw its keys from whatever it opens next.

#[cfg(not(target_os = "linux"))]
pub use kemkit::OsRandom as SystemRandom;
#[cfg(target_os = "linux")]
pub use linux::SystemRandom;

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::{c_uint, c_void};
    use std::io;

    use kemkit::{Error, RandomSource};

    unsafe extern "C" {
        fn getrandom(bytes: *mut c_void, len: usize, flags: c_uint) -> isize;
    }

    pub struct SystemRandom;

    impl RandomSource for SystemRandom {
        fn fill(&mut self, mut bytes: &mut [u8]) -> Result<(), Error> {
            while !bytes.is_empty() {
                // SAFETY: it writes no more than the slice's length.
                match unsafe { getrandom(bytes.as_mut_ptr().cast(), bytes.len(), 0) } {
                    filled @ 1.. => bytes = &mut bytes[filled.unsigned_abs()..],
                    -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
                    _ => return Err(Error::Randomness),
                }
            }
            Ok(())
        }
    }
}
