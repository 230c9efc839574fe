//! What the vector back ends share.

/// An integer type: it has no padding, and any bits are a value.
pub(crate) trait Integer: Copy {}
impl Integer for u8 {}
impl Integer for i8 {}
impl Integer for u16 {}
impl Integer for i16 {}
impl Integer for u32 {}
impl Integer for u64 {}

/// Makes the compiler multiply by a table's entries as they are, instead of specializing on them.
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

/// Calls `function::<K>` for a rank `K` of one to four.
macro_rules! for_rank {
    ($rank:expr, $function:ident($($argument:expr),*)) => {
        match $rank {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3 => $function::<3>($($argument),*),
            _ => $function::<4>($($argument),*),
        }
    };
}
pub(crate) use for_rank;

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

#[repr(align(16))]
pub(crate) struct Shuffles(pub [[u8; 16]; 256]);

/// For each set of eight 16-bit lanes, the byte shuffle that moves them to the front.
pub(crate) static KEEP: Shuffles = {
    let mut shuffles = [[0; 16]; 256];
    let mut set = 0;
    while set < 256 {
        let (mut lane, mut kept) = (0, 0);
        while lane < 8 {
            if set >> lane & 1 == 1 {
                shuffles[set][2 * kept] = 2 * lane;
                shuffles[set][2 * kept + 1] = 2 * lane + 1;
                kept += 1;
            }
            lane += 1;
        }
        set += 1;
    }
    Shuffles(shuffles)
};
