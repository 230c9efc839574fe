//! The traits and macros that vector code uses on every CPU.

/// An integer type: it has no padding, and any bits are a value.
pub(crate) trait Integer: Copy {}
impl Integer for u8 {}
impl Integer for i8 {}
impl Integer for u16 {}
impl Integer for i16 {}
impl Integer for u32 {}
impl Integer for i32 {}
impl Integer for u64 {}

/// Hides a table's contents from the optimizer, so that it loads the entries instead of generating
/// special code for each.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn from_memory<T>(table: &T) -> &T {
    core::hint::black_box(table)
}

/// Repeats a block for each listed index. The compiler does not unroll loops of this size reliably.
macro_rules! unrolled {
    (for $index:ident in [$($value:literal),+] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })+
    };
}
pub(crate) use unrolled;

/// A constant array of integers from an expression in the index.
macro_rules! table {
    (|$index:ident in $len:literal| $value:expr) => {{
        let mut table = [0; $len];
        let mut $index: usize = 0;
        while $index < $len {
            table[$index] = $value;
            $index += 1;
        }
        table
    }};
}
pub(crate) use table;
