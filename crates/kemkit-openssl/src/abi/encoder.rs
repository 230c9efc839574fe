//! The entry points of `provider-encoder(7)`.

use std::ffi::{c_int, c_void};

use zeroize::Zeroizing;

use super::boundary::{Object, Provider, free};
use super::params::{self, Param};
use super::tables::{Dispatch, dispatch};
use crate::error::Error;
use crate::file::{Encoder, Encoding};
use crate::key::Key;
use crate::value::{Selection, name};

/// `OSSL_PASSPHRASE_CALLBACK`.
type AskPassword =
    unsafe extern "C" fn(*mut u8, usize, *mut usize, *const Param, *mut c_void) -> c_int;

/// The functions for each of `Encoding::ALL`.
pub const FUNCTIONS: [&[Dispatch]; Encoding::ALL.len()] =
    [functions::<0>(), functions::<1>(), functions::<2>(), functions::<3>(), functions::<4>()];

const fn functions<const I: usize>() -> &'static [Dispatch] {
    const {
        dispatch! {
            1 => new::<I>,
            2 => free::<Encoder>,
            5 => set_params,
            6 => settable_params,
            10 => does_selection::<I>,
            11 => encode,
        }
    }
}

extern "C" fn new<const I: usize>(provider: &Provider) -> *mut Object<Encoder> {
    provider.core.create(|| Ok(Encoder::new(Encoding::ALL[I])))
}

extern "C" fn does_selection<const I: usize>(_: *const c_void, selection: Selection) -> c_int {
    Encoding::ALL[I].suits(selection).into()
}

unsafe extern "C" fn set_params(context: &mut Object<Encoder>, list: *const Param) -> c_int {
    context.core.run(|| {
        // SAFETY: the contract.
        if let Some(cipher) = unsafe { params::text(list, name::CIPHER) }? {
            context.value.set_cipher(cipher);
        }
        Ok(())
    })
}

extern "C" fn settable_params(_: *const c_void) -> *const Param {
    const { &[Param::text(name::CIPHER), Param::text(name::PROPERTIES), Param::END] }.as_ptr()
}

/// These encoders import no keys, so OpenSSL gives them only this provider's own.
unsafe extern "C" fn encode(
    context: &Object<Encoder>,
    output: *mut c_void,
    key: Option<&Object<Key>>,
    _: *const Param,
    selection: Selection,
    ask: Option<AskPassword>,
    argument: *mut c_void,
) -> c_int {
    let ask_password = || {
        let ask = ask.ok_or(Error::NoPassword)?;
        let (mut password, mut len) = (Zeroizing::new(vec![0; 1024]), 0);
        let (start, room) = (password.as_mut_ptr(), password.len());
        // SAFETY: the buffer has that size, and the argument came with the callback.
        let is_given = unsafe { ask(start, room, &mut len, &Param::END, argument) } > 0;
        password.truncate(len);
        is_given.then_some(password).ok_or(Error::NoPassword)
    };
    context.core.ask(|| {
        let key = &key.ok_or(Error::NoPublicKey)?.value;
        let bytes = context.value.encode(key, selection, ask_password)?;
        // SAFETY: `output` is an `OSSL_CORE_BIO`.
        Ok(unsafe { context.core.write_all(output, &bytes) })
    })
}
