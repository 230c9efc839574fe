//! Linux's `getrandom` system call, and `/dev/urandom` where that is missing.

use core::ffi::{CStr, c_int};

/// A value of `errno`.
type Errno = c_int;

#[inline(never)]
pub fn fill(bytes: &mut [u8]) -> Result<(), Errno> {
    // The C library's wrapper is not used, because Rust supports versions of glibc that lack it.
    // SAFETY: the call writes no more than the slice's length.
    let call = |rest: &mut [u8]| unsafe {
        libc::syscall(libc::SYS_getrandom, rest.as_mut_ptr(), rest.len(), 0usize) as isize
    };
    match fill_with(bytes, call) {
        // The kernel is older than 3.17, or a sandbox does not know the call.
        Err(libc::ENOSYS | libc::EPERM) => fill_from_device(bytes),
        result => result,
    }
}

/// Opens the device anew each time, because the program may close a descriptor that stays open.
#[cold]
fn fill_from_device(bytes: &mut [u8]) -> Result<(), Errno> {
    // `/dev/urandom` does not wait until the kernel's generator is seeded, but `/dev/random` is not
    // readable before then.
    Device::open(c"/dev/random")?.wait_until_readable()?;
    let device = Device::open(c"/dev/urandom")?;
    // SAFETY: the call writes no more than the slice's length.
    fill_with(bytes, |rest| unsafe { libc::read(device.0, rest.as_mut_ptr().cast(), rest.len()) })
}

/// Repeats a call that fills the start of a slice, until `bytes` is full.
fn fill_with(mut bytes: &mut [u8], call: impl Fn(&mut [u8]) -> isize) -> Result<(), Errno> {
    while !bytes.is_empty() {
        let filled = uninterrupted(|| call(bytes))?;
        bytes = bytes.get_mut(filled..).filter(|_| filled > 0).ok_or(libc::EIO)?;
    }
    Ok(())
}

/// Makes a system call, and makes it again if a signal interrupts it.
fn uninterrupted(mut call: impl FnMut() -> isize) -> Result<usize, Errno> {
    loop {
        if let Ok(result) = usize::try_from(call()) {
            return Ok(result);
        }
        // SAFETY: the C library gives the address of this thread's `errno`.
        match unsafe { *libc::__errno_location() } {
            libc::EINTR => {}
            errno => return Err(errno),
        }
    }
}

/// An open file descriptor.
struct Device(c_int);

impl Device {
    fn open(path: &CStr) -> Result<Self, Errno> {
        let flags = libc::O_RDONLY | libc::O_CLOEXEC;
        // SAFETY: the path ends with a NUL.
        uninterrupted(|| unsafe { libc::open(path.as_ptr(), flags) } as isize)
            .map(|descriptor| Self(descriptor as c_int))
    }

    fn wait_until_readable(&self) -> Result<(), Errno> {
        let mut request = libc::pollfd { fd: self.0, events: libc::POLLIN, revents: 0 };
        // SAFETY: there is one request.
        uninterrupted(|| unsafe { libc::poll(&mut request, 1, -1) } as isize).map(drop)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: this value owns the descriptor.
        unsafe { libc::close(self.0) };
    }
}
