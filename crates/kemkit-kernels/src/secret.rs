//! Values that are overwritten when they are dropped.

use core::ops::{Deref, DerefMut};

/// Plain data that has an all-zero value.
pub trait Zeroed: Copy {
    /// That value.
    const ZERO: Self;
}

impl Zeroed for u8 {
    const ZERO: Self = 0;
}

impl Zeroed for u16 {
    const ZERO: Self = 0;
}

impl Zeroed for i32 {
    const ZERO: Self = 0;
}

impl<T: Zeroed, const N: usize> Zeroed for [T; N] {
    const ZERO: Self = [T::ZERO; N];
}

/// A value that is overwritten with zeros when dropped.
///
/// `zeroize::Zeroizing` writes one element at a time, which would double the cost of a decryption.
#[derive(Clone)]
pub struct Secret<T: Zeroed>(T);

impl<T: Zeroed> Secret<T> {
    /// A zero value, to be filled in place so that no copy is left behind.
    pub const ZERO: Self = Self(T::ZERO);
}

impl<T: Zeroed> Deref for Secret<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Zeroed> DerefMut for Secret<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Zeroed> Drop for Secret<T> {
    #[inline]
    fn drop(&mut self) {
        self.0 = T::ZERO;
        zeroize::optimization_barrier(&self.0);
    }
}
