//! The tables through which OpenSSL and a provider find each other's functions.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr;

/// `OSSL_DISPATCH`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dispatch {
    pub id: c_int,
    pub function: *const c_void,
}

/// A table of `OSSL_DISPATCH`, from the number and the name of each function.
macro_rules! dispatch {
    ($($id:expr => $function:expr,)*) => {
        &[
            $($crate::abi::tables::Dispatch { id: $id, function: $function as *const _ },)*
            $crate::abi::tables::Dispatch { id: 0, function: std::ptr::null() },
        ]
    };
}
pub(crate) use dispatch;

/// The function with this number. `table` is terminated, and `F` is that function's pointer type.
pub unsafe fn find<F: Copy>(mut table: *const Dispatch, id: c_int) -> Option<F> {
    // SAFETY: the walk stops at the terminator, and the caller knows the type.
    unsafe {
        while (*table).id != id && (*table).id != 0 {
            table = table.add(1);
        }
        ((*table).id == id).then(|| std::mem::transmute_copy(&(*table).function))
    }
}

/// `OSSL_ALGORITHM`.
#[repr(C)]
pub struct Algorithm {
    names: *const c_char,
    properties: *const c_char,
    functions: *const Dispatch,
    description: *const c_char,
}

/// A terminated table of `OSSL_ALGORITHM`, and the texts that it points to.
pub struct Algorithms {
    table: Vec<Algorithm>,
    properties: Vec<CString>,
}

impl Algorithms {
    const END: Algorithm = Algorithm {
        names: ptr::null(),
        properties: ptr::null(),
        functions: ptr::null(),
        description: ptr::null(),
    };

    pub fn new() -> Self {
        Self { table: vec![Self::END], properties: Vec::new() }
    }

    pub fn add(&mut self, names: &'static CStr, properties: &str, functions: &'static [Dispatch]) {
        let index = self.properties.len();
        self.properties.push(CString::new(properties).expect("our own texts have no NUL"));
        let (names, properties) = (names.as_ptr(), self.properties[index].as_ptr());
        let functions = functions.as_ptr();
        self.table.insert(index, Algorithm { names, properties, functions, ..Self::END });
    }

    pub fn as_ptr(&self) -> *const Algorithm {
        self.table.as_ptr()
    }
}

/// `OSSL_ITEM`.
#[repr(C)]
pub struct Item(pub c_uint, pub *const c_char);
