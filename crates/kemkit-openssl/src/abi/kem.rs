//! The entry points of `provider-kem(7)`.

use std::ffi::{c_int, c_void};

use super::boundary::{Object, Provider, free};
use super::params::{self, Param};
use super::tables::{Dispatch, dispatch};
use crate::error::{Error, Result};
use crate::key::Key;
use crate::operation::Operation;
use crate::value::name;

/// One table serves every scheme, because the key knows which it is.
pub const FUNCTIONS: &[Dispatch] = dispatch! {
    1 => new,
    2 => encapsulate_init,
    3 => encapsulate,
    4 => decapsulate_init,
    5 => decapsulate,
    6 => free::<Operation>,
    10 => set_params,
    11 => settable_params,
};

type Context = Object<Operation>;

extern "C" fn new(provider: &Provider) -> *mut Context {
    provider.core.create(|| Ok(Operation::default()))
}

unsafe extern "C" fn encapsulate_init(
    context: &mut Context,
    key: &Object<Key>,
    list: *const Param,
) -> c_int {
    context.core.run(|| {
        context.value = Operation::with_public(&key.value)?;
        // SAFETY: the contract.
        unsafe { set_coins(&mut context.value, list) }
    })
}

extern "C" fn decapsulate_init(context: &mut Context, key: &Object<Key>, _: *const Param) -> c_int {
    context.core.run(|| Operation::with_private(&key.value).map(|new| context.value = new))
}

unsafe fn set_coins(operation: &mut Operation, list: *const Param) -> Result {
    // SAFETY: the contract.
    unsafe { params::bytes(list, name::IKME) }?.map_or(Ok(()), |coins| operation.set_coins(coins))
}

unsafe extern "C" fn set_params(context: &mut Context, list: *const Param) -> c_int {
    // SAFETY: the contract.
    context.core.run(|| unsafe { set_coins(&mut context.value, list) })
}

extern "C" fn settable_params(_: *const c_void, _: *const c_void) -> *const Param {
    const { &[Param::bytes(name::IKME), Param::END] }.as_ptr()
}

/// A caller's buffer that has room for a result. It may be uninitialized, so it never becomes a slice.
struct Output {
    start: *mut u8,
    len: *mut usize,
    room: usize,
}

impl Output {
    /// `len` is null or holds the size of the buffer at `start`. Without it, the caller vouches for the
    /// size, as OpenSSL's own decapsulation allows.
    unsafe fn new(start: *mut u8, len: *mut usize, needed: usize) -> Result<Self> {
        if start.is_null() {
            return Err(Error::NullPointer);
        }
        // SAFETY: the caller's promise.
        params::ensure_room(needed, unsafe { len.as_ref() }.map_or(needed, |&len| len))?;
        Ok(Self { start, len, room: needed })
    }

    fn write(self, bytes: &[u8]) {
        assert_eq!(bytes.len(), self.room);
        // SAFETY: `new` was promised that both are writable, and `bytes` is our own memory.
        unsafe {
            self.start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            report(self.len, bytes.len());
        }
    }
}

/// Stores a size, and returns whether there was a place for it. `place` is null or writable.
unsafe fn report(place: *mut usize, len: usize) -> bool {
    // SAFETY: the caller's promise.
    (!place.is_null()).then(|| unsafe { place.write(len) }).is_some()
}

/// With no buffer for the ciphertext, it only gives the sizes.
unsafe extern "C" fn encapsulate(
    context: &mut Context,
    ciphertext: *mut u8,
    ciphertext_len: *mut usize,
    secret: *mut u8,
    secret_len: *mut usize,
) -> c_int {
    // SAFETY: the contract.
    context.core.run(|| unsafe {
        let sizes = context.value.exchange()?;
        if ciphertext.is_null() {
            let is_reported = report(ciphertext_len, sizes.server_share_len())
                | report(secret_len, sizes.secret_len());
            return is_reported.then_some(()).ok_or(Error::NullPointer);
        }
        if ciphertext_len.is_null() || secret_len.is_null() {
            return Err(Error::NullPointer);
        }
        let ciphertext = Output::new(ciphertext, ciphertext_len, sizes.server_share_len())?;
        let secret = Output::new(secret, secret_len, sizes.secret_len())?;
        let result = context.value.encapsulate()?;
        ciphertext.write(&result.0);
        secret.write(&result.1);
        Ok(())
    })
}

/// With no buffer for the secret, it only gives the size. Neither that nor a short buffer spends a
/// single-use key.
unsafe extern "C" fn decapsulate(
    context: &Context,
    secret: *mut u8,
    secret_len: *mut usize,
    ciphertext: *const u8,
    ciphertext_len: usize,
) -> c_int {
    // SAFETY: the contract. The ciphertext's slice ends before the secret, which may overlap it, is written.
    context.core.run(|| unsafe {
        let needed = context.value.exchange()?.secret_len();
        if secret.is_null() {
            return report(secret_len, needed).then_some(()).ok_or(Error::NullPointer);
        }
        let secret = Output::new(secret, secret_len, needed)?;
        secret.write(&context.value.decapsulate(params::input(ciphertext, ciphertext_len)?)?);
        Ok(())
    })
}
