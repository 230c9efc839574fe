//! Secrets that are too large for a small stack.

use alloc::boxed::Box;
use alloc::vec;
use core::ops::{Deref, DerefMut};

use crate::secret::Zeroed;

/// A slice on the heap that is overwritten with zeros when dropped.
#[derive(Clone)]
pub struct SecretSlice<T: Zeroed>(Box<[T]>);

impl<T: Zeroed> SecretSlice<T> {
    /// `len` zero values.
    pub fn zeroed(len: usize) -> Self {
        Self(vec![T::ZERO; len].into_boxed_slice())
    }

    /// A copy of `values`.
    pub fn copy_of(values: &[T]) -> Self {
        Self(values.into())
    }
}

impl<T: Zeroed> Deref for SecretSlice<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Zeroed> DerefMut for SecretSlice<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Zeroed> Drop for SecretSlice<T> {
    fn drop(&mut self) {
        self.0.fill(T::ZERO);
        zeroize::optimization_barrier(&*self.0);
    }
}
