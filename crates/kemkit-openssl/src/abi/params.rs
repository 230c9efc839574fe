//! `OSSL_PARAM`: the named values in which everything but a ciphertext and a secret crosses the interface.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{ptr, slice};

use crate::error::{Error, Result};
use crate::value::Value;

const INTEGER: c_uint = 1;
const UNSIGNED_INTEGER: c_uint = 2;
const UTF8_STRING: c_uint = 4;
const OCTET_STRING: c_uint = 5;
const UTF8_PTR: c_uint = 6;
const OCTET_PTR: c_uint = 7;

#[repr(C)]
pub struct Param {
    name: *const c_char,
    kind: c_uint,
    data: *mut c_void,
    len: usize,
    returned_len: usize,
}

/// `OSSL_CALLBACK`.
pub type Callback = unsafe extern "C" fn(*const Param, *mut c_void) -> c_int;

/// These describe the parameters that a call takes or gives.
impl Param {
    pub const END: Self = Self { name: ptr::null(), ..Self::new(c"", 0, ptr::null(), 0) };

    const fn new(name: &CStr, kind: c_uint, data: *const c_void, len: usize) -> Self {
        Self { name: name.as_ptr(), kind, data: data.cast_mut(), len, returned_len: usize::MAX }
    }

    pub const fn number(name: &'static CStr) -> Self {
        Self::new(name, INTEGER, ptr::null(), size_of::<c_int>())
    }

    pub const fn bytes(name: &'static CStr) -> Self {
        Self::new(name, OCTET_STRING, ptr::null(), 0)
    }

    pub const fn text(name: &'static CStr) -> Self {
        Self::new(name, UTF8_STRING, ptr::null(), 0)
    }

    pub const fn text_pointer(name: &'static CStr) -> Self {
        Self::new(name, UTF8_PTR, ptr::null(), 0)
    }

    /// Asks OpenSSL to point `place` to a text.
    pub fn text_request(name: &'static CStr, place: *mut *const c_char) -> Self {
        Self::new(name, UTF8_PTR, place.cast(), 0)
    }
}

/// The entries of `list`, with their names. `list` is null or terminated, and outlives the iterator.
unsafe fn entries<'a>(list: *const Param) -> impl Iterator<Item = (&'a CStr, *const Param)> {
    // SAFETY: the walk stops at the terminator, and each name before it is a C string.
    (0..).map_while(move |i| unsafe {
        let entry = (!list.is_null()).then(|| list.add(i))?;
        (!(*entry).name.is_null()).then(|| (CStr::from_ptr((*entry).name), entry))
    })
}

/// `start` is null, or has `len` readable bytes that stay unchanged for `'a`.
pub unsafe fn input<'a>(start: *const u8, len: usize) -> Result<&'a [u8]> {
    match len {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Error::NullPointer),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts(start, len) }),
    }
}

/// The bytes under `name`. `list` is null or terminated, and stays unchanged for `'a`.
pub unsafe fn bytes<'a>(list: *const Param, name: &CStr) -> Result<Option<&'a [u8]>> {
    // SAFETY: the caller's promise.
    unsafe { string(list, name, [OCTET_STRING, OCTET_PTR]) }
}

/// The same, for a text.
pub unsafe fn text<'a>(list: *const Param, name: &CStr) -> Result<Option<&'a [u8]>> {
    // SAFETY: the caller's promise.
    unsafe { string(list, name, [UTF8_STRING, UTF8_PTR]) }
}

/// A string has two types: one whose data is the string, and one whose data is a pointer to it.
unsafe fn string<'a>(
    list: *const Param,
    name: &CStr,
    [direct, indirect]: [c_uint; 2],
) -> Result<Option<&'a [u8]>> {
    // SAFETY: an entry's type says what its data is.
    unsafe {
        let Some((_, entry)) = entries(list).find(|entry| entry.0 == name) else { return Ok(None) };
        let Param { kind, data, len, .. } = *entry;
        match kind {
            _ if kind == direct => input(data.cast(), len).map(Some),
            _ if kind == indirect && !data.is_null() => input(*data.cast(), len).map(Some),
            _ => Err(Error::ParameterType),
        }
    }
}

/// Fills in each entry for which `lookup` has a value. An entry without a buffer gets only its length.
/// `list` is null, or terminated and writable. A text must outlive the caller's use of it.
pub unsafe fn answer<'a>(
    list: *mut Param,
    lookup: impl Fn(&CStr) -> Result<Option<Value<'a>>>,
) -> Result {
    // SAFETY: the caller's promise.
    for (name, entry) in unsafe { entries(list) } {
        if let Some(value) = lookup(name)? {
            // SAFETY: the entry is writable, and so is its buffer.
            unsafe { (*entry.cast_mut()).fill(&value) }?;
        }
    }
    Ok(())
}

impl Param {
    /// The entry's buffer is null or writable.
    unsafe fn fill(&mut self, value: &Value<'_>) -> Result {
        let (data, room) = (self.data.cast::<u8>(), self.len);
        let write = |bytes: &[u8]| {
            if data.is_null() {
                return Ok(());
            }
            ensure_room(bytes.len(), room)?;
            // SAFETY: the buffer has room, and `bytes` is our own memory.
            unsafe { data.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            Ok(())
        };
        match (value, self.kind) {
            (Value::Bytes(bytes), OCTET_STRING) => {
                self.returned_len = bytes.len();
                write(bytes)
            }
            (Value::Number(number), INTEGER | UNSIGNED_INTEGER) => {
                // An integer has the width of its buffer, and the machine's byte order.
                let mut bytes = number.to_le_bytes().to_vec();
                bytes.resize(room.max(bytes.len()), 0);
                if cfg!(target_endian = "big") {
                    bytes.reverse();
                }
                self.returned_len = bytes.len();
                write(&bytes)
            }
            (Value::Text(text), UTF8_PTR) => {
                self.returned_len = text.count_bytes();
                if !data.is_null() {
                    // SAFETY: the buffer of this type is one pointer, whatever length the entry gives.
                    unsafe { data.cast::<*const c_char>().write(text.as_ptr()) };
                }
                Ok(())
            }
            _ => Err(Error::ParameterType),
        }
    }
}

pub fn ensure_room(needed: usize, actual: usize) -> Result {
    if actual < needed { Err(Error::BufferTooSmall { needed, actual }) } else { Ok(()) }
}

/// Gives `values` to one of OpenSSL's callbacks, and returns whether it succeeded. `argument` is the
/// callback's own.
pub unsafe fn pass(
    values: &[(&CStr, Value<'_>)],
    callback: Callback,
    argument: *mut c_void,
) -> bool {
    let entries = values.iter().map(|(name, value)| match value {
        Value::Number(n) => Param::new(name, INTEGER, ptr::from_ref(n).cast(), size_of_val(n)),
        Value::Text(text) => {
            Param::new(name, UTF8_STRING, text.as_ptr().cast(), text.count_bytes())
        }
        Value::Bytes(bytes) => Param::new(name, OCTET_STRING, bytes.as_ptr().cast(), bytes.len()),
    });
    let list = Vec::from_iter(entries.chain([Param::END]));
    // SAFETY: the list is terminated, and `values` outlives the call.
    unsafe { callback(list.as_ptr(), argument) > 0 }
}
