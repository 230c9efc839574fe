//! The Goppa kernels, which are generic over a back end's vector type.

use super::code::{Code, ErrorVector};
use super::decode::{self, Check, Decoder};
use super::vector::Vector;
use super::{encode, keygen};
use crate::ct::Mask;

type Generate = unsafe fn(&Code, &[u8], &mut [u8], &mut [u8]) -> Option<()>;

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    pub generate: Generate,
    pub prepare: unsafe fn(&Code, &[u8]) -> (Decoder, Mask),
    pub fixed_weight: unsafe fn(&Code, &[u8], &mut ErrorVector) -> bool,
    pub encode: unsafe fn(&Code, &[u8], &ErrorVector, &mut [u8]),
    pub decode: unsafe fn(&Decoder, &[u8], Check, &mut ErrorVector) -> Mask,
}

/// Calls the instance of a kernel for a code's field, which has 256B = 2^M elements.
macro_rules! in_field {
    ($code:expr, $module:ident::$kernel:ident($($argument:expr),+)) => {
        match $code.m {
            12 => $module::$kernel::<V, 12, 16>($($argument),+),
            _ => $module::$kernel::<V, 13, 32>($($argument),+),
        }
    };
}

impl Kernels {
    /// The kernels that compute in vectors of type `V`.
    pub const fn over<V: Vector>() -> Self {
        Self {
            generate: |code, coins, public, trapdoor| {
                in_field!(code, keygen::generate(code, coins, public, trapdoor))
            },
            prepare: |code, trapdoor| in_field!(code, decode::prepare(code, trapdoor)),
            fixed_weight: encode::fixed_weight::<V>,
            encode: encode::encode::<V>,
            decode: |key, syndrome, check, e| {
                in_field!(key.code, decode::decode(key, syndrome, check, e))
            },
        }
    }
}
