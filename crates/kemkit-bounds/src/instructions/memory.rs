//! Loads and stores, under the names that the kernels' `simd` module has for them.

use std::array::from_fn;

use super::vector::Vector;
use crate::lane::Lane;

/// A coefficient, or an entry in a table of constants.
pub trait Element: Sized {
    /// The 16-bit lane `i` of `elements`.
    fn lane(elements: &[Self], i: usize) -> Lane;
}

impl Element for Lane {
    fn lane(lanes: &[Self], i: usize) -> Lane {
        lanes[i]
    }
}

impl Element for u8 {
    fn lane(bytes: &[Self], i: usize) -> Lane {
        Lane::constant(i16::from_le_bytes(bytes.as_chunks().0[i]))
    }
}

impl Element for i16 {
    fn lane(values: &[Self], i: usize) -> Lane {
        Lane::constant(values[i])
    }
}

impl Element for u32 {
    fn lane(words: &[Self], i: usize) -> Lane {
        Lane::constant((words[i / 2] >> (16 * (i % 2))) as i16)
    }
}

/// Defines `load` and `store` for vectors of `$lanes` lanes, where `store` writes to a `$target`.
macro_rules! load_and_store {
    ($lanes:literal, $target:ty) => {
        use super::*;

        pub fn load<T: Element>(from: &[T]) -> Vector<$lanes> {
            from_fn(|i| T::lane(from, i))
        }

        pub fn store(to: &mut $target, vector: Vector<$lanes>) {
            to[..$lanes].copy_from_slice(&vector);
        }
    };
}

pub mod avx2 {
    pub use crate::instructions::vector::{splat, unchanged as opaque};
    load_and_store!(16, [Lane; 16]);
}

pub mod avx512 {
    pub use crate::instructions::vector::{splat, unchanged as opaque};
    load_and_store!(32, [Lane]);
}

pub mod neon {
    pub use crate::instructions::vector::splat;
    load_and_store!(8, [Lane]);

    pub fn load_at(f: &[Lane], i: usize) -> Vector<8> {
        load(&f[8 * i..])
    }

    pub fn store_at(f: &mut [Lane], i: usize, vector: Vector<8>) {
        store(&mut f[8 * i..], vector);
    }
}

pub mod simd128 {
    pub use super::neon::{load, load_at, splat, store_at};
    use super::*;
    use crate::instructions::vector::gather;

    /// Transposes a 4 × 4 matrix of 32-bit entries.
    pub fn transpose(rows: [Vector<8>; 4]) -> [Vector<8>; 4] {
        from_fn(|column| gather(2, |row| (&rows[row], column)))
    }
}
