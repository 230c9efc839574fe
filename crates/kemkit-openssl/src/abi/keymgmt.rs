//! The entry points of `provider-keymgmt(7)`.

use std::ffi::{c_int, c_void};

use super::boundary::{Object, Provider, free};
use super::decoder;
use super::params::{self, Callback, Param};
use super::tables::{Dispatch, dispatch};
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::key::Key;
use crate::material::Parts;
use crate::scheme::SCHEMES;
use crate::value::{Selection, name};

/// The functions for the keys of `SCHEMES[I]`. OpenSSL does not tell a function which algorithm it
/// serves, so each scheme has constructors of its own.
pub const fn functions<const I: usize>() -> &'static [Dispatch] {
    const {
        dispatch! {
            1 => new::<I>,
            2 => gen_init::<I>,
            4 => gen_set_params,
            5 => gen_settable_params,
            6 => generate,
            7 => free::<Generation>,
            8 => decoder::load,
            10 => free::<Key>,
            11 => get_params,
            12 => gettable_params,
            13 => set_params,
            14 => settable_params,
            21 => has,
            22 => validate,
            23 => matches,
            40 => import,
            41 => key_parts,
            42 => export,
            43 => key_parts,
            44 => dup,
        }
    }
}

extern "C" fn new<const I: usize>(provider: &Provider) -> *mut Object<Key> {
    provider.core.create(|| Ok(Key::empty(&SCHEMES[I])))
}

unsafe extern "C" fn gen_init<const I: usize>(
    provider: &Provider,
    selection: Selection,
    list: *const Param,
) -> *mut Object<Generation> {
    provider.core.create(|| {
        let mut generation = Generation::new(&SCHEMES[I], selection);
        // SAFETY: the contract.
        unsafe { set_seed(&mut generation, list) }.map(|()| generation)
    })
}

unsafe fn set_seed(generation: &mut Generation, list: *const Param) -> Result {
    // SAFETY: the contract.
    unsafe { params::bytes(list, name::SEED) }?.map_or(Ok(()), |seed| generation.set_seed(seed))
}

unsafe extern "C" fn gen_set_params(context: &mut Object<Generation>, list: *const Param) -> c_int {
    // SAFETY: the contract.
    context.core.run(|| unsafe { set_seed(&mut context.value, list) })
}

extern "C" fn gen_settable_params(_: *const c_void, _: *const c_void) -> *const Param {
    const { &[Param::bytes(name::SEED), Param::text(name::PROPERTIES), Param::END] }.as_ptr()
}

extern "C" fn generate(
    context: &mut Object<Generation>,
    _progress: Option<Callback>,
    _: *mut c_void,
) -> *mut Object<Key> {
    context.core.create(|| context.value.generate())
}

/// OpenSSL passes a null key in places, such as when an `EVP_PKEY` has a type and nothing else.
type MaybeKey<'a> = Option<&'a Object<Key>>;

fn with_key(key: MaybeKey<'_>, body: impl FnOnce(&Key) -> Result) -> c_int {
    key.map_or(0, |key| key.core.run(|| body(&key.value)))
}

unsafe extern "C" fn get_params(key: MaybeKey<'_>, list: *mut Param) -> c_int {
    // SAFETY: the contract.
    with_key(key, |key| unsafe { params::answer(list, |name| key.parameter(name)) })
}

extern "C" fn gettable_params(_: *const c_void) -> *const Param {
    const LIST: &[Param] = &[
        Param::number(name::BITS),
        Param::number(name::SECURITY_BITS),
        Param::number(name::SECURITY_CATEGORY),
        Param::number(name::MAX_SIZE),
        Param::number(name::CMS_RECIPIENT_TYPE),
        Param::bytes(name::CMS_KDF),
        Param::bytes(name::SEED),
        Param::bytes(name::PRIVATE_KEY),
        Param::bytes(name::PUBLIC_KEY),
        Param::bytes(name::ENCODED_PUBLIC_KEY),
        Param::END,
    ];
    LIST.as_ptr()
}

unsafe extern "C" fn set_params(key: MaybeKey<'_>, list: *const Param) -> c_int {
    // SAFETY: the contract.
    with_key(key, |key| match unsafe { params::bytes(list, name::ENCODED_PUBLIC_KEY) }? {
        None => Ok(()),
        public => key.set(Parts { public, ..Parts::default() }),
    })
}

extern "C" fn settable_params(_: *const c_void) -> *const Param {
    const { &[Param::bytes(name::ENCODED_PUBLIC_KEY), Param::END] }.as_ptr()
}

extern "C" fn has(key: MaybeKey<'_>, selection: Selection) -> c_int {
    key.map_or(0, |key| key.core.ask(|| Ok(key.value.ensure_has(selection).is_ok())))
}

extern "C" fn validate(key: MaybeKey<'_>, selection: Selection, _depth: c_int) -> c_int {
    with_key(key, |key| key.ensure_has(selection))
}

extern "C" fn matches(key: MaybeKey<'_>, other: MaybeKey<'_>, selection: Selection) -> c_int {
    key.zip(other)
        .map_or(0, |(key, other)| key.core.ask(|| Ok(key.value.matches(&other.value, selection))))
}

unsafe extern "C" fn import(key: MaybeKey<'_>, selection: Selection, list: *const Param) -> c_int {
    // SAFETY: the contract.
    let part =
        |name| Ok::<_, Error>(unsafe { params::bytes(list, name) }?.filter(|b| !b.is_empty()));
    with_key(key, |key| {
        let (seed, private) = (part(name::SEED)?, part(name::PRIVATE_KEY)?);
        key.import(selection, Parts { seed, private, public: part(name::PUBLIC_KEY)? })
    })
}

unsafe extern "C" fn export(
    key: MaybeKey<'_>,
    selection: Selection,
    callback: Callback,
    argument: *mut c_void,
) -> c_int {
    key.filter(|_| selection.has_key()).map_or(0, |key| {
        // SAFETY: the argument came with the callback.
        key.core
            .ask(|| Ok(unsafe { params::pass(&key.value.export(selection)?, callback, argument) }))
    })
}

extern "C" fn key_parts(selection: Selection) -> *const Param {
    const LIST: &[Param] = &[
        Param::bytes(name::SEED),
        Param::bytes(name::PRIVATE_KEY),
        Param::bytes(name::PUBLIC_KEY),
        Param::END,
    ];
    if selection.has_key() { LIST.as_ptr() } else { std::ptr::null() }
}

extern "C" fn dup(key: MaybeKey<'_>, selection: Selection) -> *mut Object<Key> {
    key.map_or(std::ptr::null_mut(), |key| key.core.create(|| key.value.duplicate(selection)))
}
