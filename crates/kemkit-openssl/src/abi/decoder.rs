//! The entry points of `provider-decoder(7)`. OpenSSL's own decoders undo PEM and passwords first.

use std::ffi::{CString, c_int, c_void};
use std::ptr;

use super::boundary::{Object, Provider, free};
use super::params::{self, Callback};
use super::tables::{Dispatch, dispatch};
use crate::file::{self, Encoding};
use crate::key::Key;
use crate::scheme::SCHEMES;
use crate::value::{Selection, Value};

/// `OSSL_OBJECT_PKEY`.
const KEY_OBJECT: u32 = 2;

/// The functions that read the private or the public keys of `SCHEMES[I]`.
pub const fn functions<const I: usize, const IS_PRIVATE: bool>() -> &'static [Dispatch] {
    const {
        dispatch! {
            1 => new,
            2 => free::<()>,
            10 => does_selection::<IS_PRIVATE>,
            11 => decode::<I, IS_PRIVATE>,
        }
    }
}

extern "C" fn new(provider: &Provider) -> *mut Object<()> {
    provider.core.create(|| Ok(()))
}

extern "C" fn does_selection<const IS_PRIVATE: bool>(_: *const c_void, wanted: Selection) -> c_int {
    if IS_PRIVATE { Encoding::PrivateDer } else { Encoding::PublicDer }.suits(wanted).into()
}

/// Succeeding without a call of `found` lets the next decoder try.
unsafe extern "C" fn decode<const I: usize, const IS_PRIVATE: bool>(
    context: &Object<()>,
    input: *mut c_void,
    _: Selection,
    found: Callback,
    argument: *mut c_void,
    _ask_password: *const c_void,
    _: *mut c_void,
) -> c_int {
    let (core, scheme) = (context.core, &SCHEMES[I]);
    core.ask(|| {
        // SAFETY: `input` is an `OSSL_CORE_BIO`.
        let read = |buffer: &mut [u8]| unsafe { core.read_exact(input, buffer) };
        let Some(value) = file::decode(scheme, IS_PRIVATE, read)? else { return Ok(true) };
        let key = Object { core, value };
        let address = ptr::from_ref(&key).expose_provenance();
        let name = CString::new(scheme.exchange.kem().name()).unwrap_or_default();
        let object = [
            (c"type", Value::Number(KEY_OBJECT)),
            (c"data-type", Value::Text(&name)),
            (c"reference", address.to_ne_bytes().to_vec().into()),
        ];
        // SAFETY: the argument came with the callback, which gives the reference to `load`.
        Ok(unsafe { params::pass(&object, found, argument) })
    })
}

/// The key manager's side of decoding. It runs inside `decode`'s callback, while the key there is alive.
pub unsafe extern "C" fn load(reference: *const usize, len: usize) -> *mut Object<Key> {
    if reference.is_null() || len != size_of::<usize>() {
        return ptr::null_mut();
    }
    // SAFETY: OpenSSL gives a provider only the references that its own decoders made.
    let key: &Object<Key> = unsafe { &*ptr::with_exposed_provenance(reference.read_unaligned()) };
    key.core.create(|| key.value.duplicate(Selection::KEY_PAIR))
}
