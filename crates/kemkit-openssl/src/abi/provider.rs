//! The entry points of `provider-base(7)`: loading, and what the provider offers.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use super::boundary::{Loaded, Provider, free};
use super::core::Core;
use super::offer;
use super::params::{self, Callback, Param};
use super::tables::{Algorithm, Dispatch, Item, dispatch};
use crate::description::{self, Description};
use crate::error::Reason;

const FUNCTIONS: &[Dispatch] = dispatch! {
    1024 => free::<Loaded>,
    1025 => gettable_params,
    1026 => get_params,
    1027 => query_operation,
    1029 => reason_strings,
    1030 => capabilities,
};

/// The module's one symbol.
#[unsafe(no_mangle)]
unsafe extern "C" fn OSSL_provider_init(
    handle: *const c_void,
    core_functions: *const Dispatch,
    functions: *mut *const Dispatch,
    provider: *mut *mut Provider,
) -> c_int {
    // SAFETY: the contract, and the last two arguments are the places for our results.
    unsafe {
        let Some(core) = Core::new(handle, core_functions) else { return 0 };
        let has_own_ml_kem = core.version() >= [3, 5];
        let created = core.create(|| {
            let operations = offer::operations(has_own_ml_kem);
            Ok(Loaded { description: Description::new(has_own_ml_kem), operations })
        });
        functions.write(FUNCTIONS.as_ptr());
        provider.write(created);
        (!created.is_null()).into()
    }
}

extern "C" fn gettable_params(_: *const c_void) -> *const Param {
    const LIST: &[Param] = &[
        Param::text_pointer(description::NAME),
        Param::text_pointer(description::VERSION),
        Param::text_pointer(description::BUILD),
        Param::number(description::STATUS),
        Param::END,
    ];
    LIST.as_ptr()
}

unsafe extern "C" fn get_params(provider: &Provider, list: *mut Param) -> c_int {
    // SAFETY: the contract, and the texts last as long as the provider.
    provider.core.run(|| unsafe {
        params::answer(list, |name| Ok(provider.value.description.parameter(name)))
    })
}

unsafe extern "C" fn query_operation(
    provider: &Provider,
    id: c_int,
    no_cache: *mut c_int,
) -> *const Algorithm {
    // SAFETY: OpenSSL gives a place for this flag.
    unsafe { no_cache.write(0) };
    let found = provider.value.operations.iter().find(|(operation, _)| *operation == id);
    found.map_or(ptr::null(), |(_, algorithms)| algorithms.as_ptr())
}

extern "C" fn reason_strings(_: *const c_void) -> *const Item {
    const LIST: &[Item] = &[
        Item(Reason::InvalidKey as _, c"invalid key".as_ptr()),
        Item(Reason::InvalidCiphertext as _, c"invalid ciphertext".as_ptr()),
        Item(Reason::MissingKey as _, c"missing key".as_ptr()),
        Item(Reason::SingleUse as _, c"single-use key".as_ptr()),
        Item(Reason::InvalidArgument as _, c"invalid argument".as_ptr()),
        Item(Reason::Internal as _, c"internal error".as_ptr()),
        Item(0, ptr::null()),
    ];
    LIST.as_ptr()
}

/// Asked for a capability that it lacks, a provider must still succeed, or libssl makes no context at all.
unsafe extern "C" fn capabilities(
    provider: &Provider,
    capability: *const c_char,
    callback: Callback,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: the capability is a C string, and the argument came with the callback.
    provider.core.ask(|| unsafe {
        let is_groups = CStr::from_ptr(capability).to_bytes().eq_ignore_ascii_case(b"TLS-GROUP");
        let mut groups = provider.value.description.tls_groups();
        Ok(!is_groups || groups.all(|group| params::pass(&group, callback, argument)))
    })
}
