//! Clearing the registers that a function may leave as it likes.
//!
//! A secret that stays in one reaches the stack at the next signal, or at the next call that the
//! dynamic linker has to resolve, and a core dump holds the registers too.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
#[inline]
pub fn clear() {
    use core::arch::asm;

    use crate::cpu::cpu_has;

    // SAFETY: each block writes only registers that it declares as clobbered, and uses instructions
    // that the CPU has just been found to have.
    unsafe {
        // The C library's `memcpy` uses the upper sixteen whatever the back end is.
        if cpu_has!("avx512f", "avx512vl") {
            asm!(
                ".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                r"vpxord xmm\n, xmm\n, xmm\n",
                ".endr",
                clobber_abi("sysv64"),
                options(nomem, nostack, preserves_flags),
            );
        }
        if cpu_has!("avx") {
            // This form clears a register's whole width, and is quicker than `vzeroall`.
            asm!(
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
                r"vpxor xmm\n, xmm\n, xmm\n",
                ".endr",
                clobber_abi("sysv64"),
                options(nomem, nostack, preserves_flags),
            );
        } else {
            asm!(
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
                r"xorps xmm\n, xmm\n",
                ".endr",
                clobber_abi("sysv64"),
                options(nomem, nostack, preserves_flags),
            );
        }
        asm!(
            ".irp name, eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d",
            r"xor \name, \name",
            ".endr",
            clobber_abi("sysv64"),
            options(nomem, nostack),
        );
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon", not(miri)))]
#[inline]
pub fn clear() {
    // SAFETY: it writes only registers that it declares as clobbered. The declaration covers all
    // vector registers, so the compiler saves the halves that callers rely on.
    unsafe {
        core::arch::asm!(
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17",
            r"mov x\n, xzr",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            r"movi v\n\().2d, #0",
            ".endr",
            clobber_abi("C"),
            options(nomem, nostack, preserves_flags),
        );
    }
}

/// On other targets the registers are not cleared.
#[cfg(any(
    miri,
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon")
    ))
))]
pub fn clear() {}
