//! The table from back ends to their kernels.

use crate::backend::{Backend, Level};

pub struct Table<K: 'static>(&'static [(Level, &'static K)]);

impl<K> Table<K> {
    pub const fn new(rows: &'static [(Level, &'static K)]) -> Self {
        Self(rows)
    }

    pub fn get(&self, Backend(level): Backend) -> &'static K {
        assert_eq!(self.0.len(), Backend::ALL.len(), "a row has no proof");
        self.0.iter().find(|row| row.0 == level).expect("each back end has a row").1
    }
}

macro_rules! call {
    ($table:ident[$backend:expr].$kernel:ident($($argument:expr),*)) => {
        ($table.get($backend).$kernel)($($argument),*)
    };
}
pub(crate) use call;
