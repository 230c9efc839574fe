//! Comparing and selecting secrets without branching on them.

use core::ops::{BitAnd, BitOr, Not};

#[cfg(feature = "alloc")]
pub use crate::scratch::SecretSlice;
pub use crate::secret::{Secret, Zeroed};

/// A secret truth value: all ones or all zeros.
#[derive(Clone, Copy)]
pub struct Mask(u8);

impl Mask {
    /// All zeros.
    pub const FALSE: Self = Self(0);
    /// All ones.
    pub const TRUE: Self = Self(!0);

    /// Whether `a` and `b` are equal. Their lengths are public.
    pub fn equal(a: &[u8], b: &[u8]) -> Self {
        if a.len() != b.len() {
            return Self(0);
        }
        let mut difference = a.iter().zip(b).fold(0, |bits, (x, y)| bits | (x ^ y));
        // Hiding the difference keeps the compiler from ending the loop early. Hiding the mask keeps
        // it from learning that the mask has only two values, and branching on them.
        hide(&mut difference);
        let mut mask = (u16::from(difference).wrapping_sub(1) >> 8) as u8;
        hide(&mut mask);
        Self(mask)
    }

    /// Whether the lowest bit of `bit` is set.
    #[inline]
    pub fn from_bit(bit: u8) -> Self {
        let mut mask = (bit & 1).wrapping_neg();
        hide(&mut mask);
        Self(mask)
    }

    /// Overwrites `target` with `source` if the mask is true.
    #[inline]
    pub fn copy_if<const N: usize>(self, target: &mut [u8; N], source: &[u8; N]) {
        for (old, new) in target.iter_mut().zip(source) {
            *old ^= self.0 & (*old ^ new);
        }
    }

    /// Makes the value public. The caller says why an observer learns it anyway.
    #[inline]
    pub fn declassify(self) -> bool {
        let mut value = [self.0];
        declassify(&mut value);
        value[0] != 0
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Makes the optimizer forget what it knows of `value`.
#[inline(always)]
pub(crate) fn hide<T>(value: &mut T) {
    #[cfg(all(
        not(miri),
        any(
            target_arch = "x86",
            target_arch = "x86_64",
            target_arch = "arm",
            target_arch = "aarch64",
            target_arch = "riscv32",
            target_arch = "riscv64"
        )
    ))]
    {
        let address = core::ptr::from_mut(value);
        // SAFETY: the assembly is a comment.
        unsafe { core::arch::asm!("/* {0} */", in(reg) address, options(nostack, preserves_flags)) }
        return;
    }
    // WebAssembly has no stable assembly, and its engine compiles the code again. So the value is read back
    // from an address that depends on a word of memory, which neither compiler may assume to be zero.
    #[cfg(target_arch = "wasm32")]
    {
        static ZERO: usize = 0;
        let place = core::ptr::from_mut(value);
        // SAFETY: `ZERO` is a static that never changes, so the value is copied onto itself.
        unsafe {
            let address = place.expose_provenance() ^ (&raw const ZERO).read_volatile();
            place.copy_from(core::ptr::with_exposed_provenance(address), 1);
        }
        return;
    }
    #[allow(unreachable_code)] // Other targets without stable inline assembly get the best effort.
    core::hint::black_box(value);
}

/// Marks bytes that derive from a secret as public. The caller says why they are.
///
/// It does nothing, except in the builds that check constant time.
#[inline(always)]
pub fn declassify(_bytes: &mut [u8]) {
    #[cfg(kemkit_memcheck)]
    memcheck::request(memcheck::MAKE_DEFINED, _bytes);
    #[cfg(kemkit_trace)]
    {
        #[link(wasm_import_module = "trace")]
        unsafe extern "C" {
            fn declassify(bytes: *mut u8, len: usize);
        }
        // SAFETY: the host touches only these bytes.
        unsafe { declassify(_bytes.as_mut_ptr(), _bytes.len()) }
    }
}

/// Valgrind's client requests. Memcheck reports a branch or an address that depends on undefined
/// bytes, so marking the secrets undefined turns it into a constant-time checker.
#[cfg(kemkit_memcheck)]
pub mod memcheck {
    const RUNNING_ON_VALGRIND: usize = 0x1001;
    const COUNT_ERRORS: usize = 0x1201;
    const TOOL: usize = (b'M' as usize) << 24 | (b'C' as usize) << 16;
    const MAKE_UNDEFINED: usize = TOOL + 1;
    pub(super) const MAKE_DEFINED: usize = TOOL + 2;

    /// Marks bytes as secret.
    pub fn classify(bytes: &mut [u8]) {
        request(MAKE_UNDEFINED, bytes);
    }

    /// Whether the program runs under valgrind.
    pub fn is_running() -> bool {
        request(RUNNING_ON_VALGRIND, &mut []) != 0
    }

    /// How many errors have been reported so far.
    pub fn reports() -> usize {
        request(COUNT_ERRORS, &mut [])
    }

    pub(super) fn request(code: usize, bytes: &mut [u8]) -> usize {
        let mut result = 0;
        let arguments = [code, bytes.as_mut_ptr() as usize, bytes.len(), 0, 0, 0];
        // SAFETY: the rotations add up to two full turns and the exchange is with itself, so a CPU
        // changes only the flags. Valgrind knows the sequence, reads `arguments` and writes `rdx`.
        unsafe {
            core::arch::asm!(
                "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
                in("rax") arguments.as_ptr(),
                inout("rdx") result,
                options(nostack),
            );
        }
        result
    }
}
