//! Arm's data-independent timing (DIT).
//!
//! Only while this bit is set does the architecture promise that an instruction's time does not depend
//! on its operands. On Apple's M3 it also turns off a prefetcher that follows pointers in data.

pub use arch::Enabled;

#[cfg(all(target_arch = "aarch64", not(miri)))]
mod arch {
    use core::arch::asm;

    use crate::cpu::cpu_has;

    const DIT: u64 = 1 << 24;

    /// Keeps the bit set on this thread until it is dropped, and then restores it.
    pub struct Enabled {
        must_clear: bool,
    }

    impl Enabled {
        #[inline]
        pub fn new() -> Self {
            // SAFETY: the register is touched only on a CPU that has it.
            let must_clear = cpu_has!("dit") && unsafe { read() } & DIT == 0;
            if must_clear {
                // SAFETY: as above.
                unsafe { write(DIT) };
            }
            Self { must_clear }
        }
    }

    impl Drop for Enabled {
        #[inline]
        fn drop(&mut self) {
            if self.must_clear {
                // SAFETY: `new` found that the CPU has the register.
                unsafe { write(0) };
            }
        }
    }

    // The register is named by its encoding, which the assembler takes without a target feature.
    unsafe fn read() -> u64 {
        let value;
        // SAFETY: the caller has checked that the CPU has the register.
        unsafe { asm!("mrs {}, S3_3_C4_C2_5", out(reg) value, options(nostack, preserves_flags)) };
        value
    }

    unsafe fn write(value: u64) {
        // SAFETY: the caller has checked that the CPU has the register, and it changes only timing.
        unsafe { asm!("msr S3_3_C4_C2_5, {}", in(reg) value, options(nostack, preserves_flags)) };
    }
}

#[cfg(not(all(target_arch = "aarch64", not(miri))))]
mod arch {
    /// Other architectures have no such bit that a program may set.
    pub struct Enabled;

    impl Enabled {
        #[inline]
        pub fn new() -> Self {
            Self
        }
    }
}
