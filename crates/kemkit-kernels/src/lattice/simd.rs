//! What the ring's vector back ends share.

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

#[repr(align(16))]
pub(crate) struct Shuffles(pub [[u8; 16]; 256]);

/// For each set of eight 16-bit lanes, the byte shuffle that moves them to the front.
pub(crate) static COMPACTING_SHUFFLES: Shuffles = {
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
