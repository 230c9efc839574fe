//! Bytes on their way in and out.
//!
//! wasm-bindgen's own conversion of a slice traps if the bytes do not fit in the module's memory.

use wasm_bindgen::prelude::*;

use crate::error::{Failure, Result};
use crate::memory::ensure_room;

const MAX_SHORT_LEN: u32 = 1 << 20;

#[wasm_bindgen(raw_module = "../host.js")]
extern "C" {
    /// A `Uint8Array` on JavaScript's heap.
    #[wasm_bindgen(typescript_type = "Uint8Array<ArrayBuffer>")]
    pub type Bytes;

    #[wasm_bindgen(js_name = lengthOf)]
    fn length_of(bytes: &Bytes) -> f64;

    #[wasm_bindgen(js_name = copyInto)]
    fn copy_into(view: &mut [u8], bytes: &Bytes);

    #[wasm_bindgen(js_name = copyOf)]
    fn copy_of(view: &[u8]) -> Option<Bytes>;
}

impl Bytes {
    /// A copy of `bytes` for JavaScript.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        copy_of(bytes).ok_or_else(Failure::out_of_memory)
    }

    /// Like [`read`](Self::read), for a key, a ciphertext of a KEM, or a key's file. The memory never shrinks,
    /// so one that is far too large is not copied.
    pub fn read_short(&self, what: &str) -> Result<Vec<u8>> {
        if length_of(self) > f64::from(MAX_SHORT_LEN) {
            return Err(Failure::input(format_args!("the {what} is too large: it has over 1 MiB")));
        }
        self.read()
    }

    /// A copy in the module's memory, which is wiped when it is dropped.
    pub fn read(&self) -> Result<Vec<u8>> {
        // The conversion saturates, and there is never room for that much.
        let len = length_of(self) as usize;
        ensure_room(len)?;
        let mut copy = vec![0; len];
        copy_into(&mut copy, self);
        Ok(copy)
    }
}
