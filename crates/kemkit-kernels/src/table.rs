//! The table that gives a primitive's kernels for each back end.

use crate::backend::Backend;
use crate::cpu::Level;

/// For each level, the kernels of one primitive that a CPU of that level runs.
pub(crate) struct Table<K: 'static>([&'static K; Level::ALL.len()]);

impl<K> Table<K> {
    /// Builds the table at compile time. A level without a row gets the kernels of the level that it
    /// extends, so only the portable row is required.
    ///
    /// # Safety
    /// The kernels of each row must be safe to call on any CPU that has the row's level.
    pub const unsafe fn new(rows: &[(Level, &'static K)]) -> Self {
        let mut table = [Self::nearest(rows, Level::Portable); Level::ALL.len()];
        let mut i = 0;
        while i < table.len() {
            table[Level::ALL[i] as usize] = Self::nearest(rows, Level::ALL[i]);
            i += 1;
        }
        Self(table)
    }

    /// The kernels in the row for `level`, or else those of the level that it extends.
    const fn nearest(rows: &[(Level, &'static K)], level: Level) -> &'static K {
        let mut i = 0;
        while i < rows.len() {
            if rows[i].0 as usize == level as usize {
                return rows[i].1;
            }
            i += 1;
        }
        Self::nearest(rows, level.base().expect("a table needs a portable row"))
    }

    /// The kernels that `backend` runs.
    #[inline(always)]
    pub fn get(&self, backend: Backend) -> &'static K {
        self.0[backend.level() as usize]
    }
}

/// Calls a kernel, as in `call!(KERNELS[backend].ntt(f, out))`.
macro_rules! call {
    ($table:ident[$backend:expr].$kernel:ident($($argument:expr),*)) => {{
        let kernel = $crate::table::Table::get(&$table, $backend).$kernel;
        // SAFETY: the `Backend` proves that the CPU has its level, and `Table::new` requires that
        // the kernels for a level need nothing more.
        unsafe { kernel($($argument),*) }
    }};
}
pub(crate) use call;

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn a_level_without_a_row_falls_back_and_never_forward() {
        let rows = [(Level::Avx512Vl, &"vl"), (Level::Portable, &"portable")];
        // SAFETY: the rows hold no kernels.
        let Table(table) = unsafe { Table::new(&rows) };
        assert_eq!(*table[Level::Portable as usize], "portable");
        assert_eq!(*table[Level::Avx2 as usize], "portable");
        assert_eq!(*table[Level::Avx512Vl as usize], "vl");
        assert_eq!(*table[Level::Avx512 as usize], "vl");
    }
}
