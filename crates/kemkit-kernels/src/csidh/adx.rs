//! The field's arithmetic with `mulx`, and the two carry chains of `adcx` and `adox`.
//!
//! The macros write the assembly. They take an integer as a list of registers, lowest limb first. Without a
//! list, it is in r8 to r15.

use core::arch::asm;
use core::mem::MaybeUninit;

use super::integer::{Integer, MINUS_P_INVERSE, P};
use super::kernels::Kernels;
use super::scalar::{Montgomery, Scalar};

pub(super) const KERNELS: Kernels = Kernels::over::<Scalar<Adx>>(1);

/// Only the kernels above name this type, and they run only on a CPU with ADX and BMI2.
#[derive(Clone, Copy)]
struct Adx;

/// p, −1/p modulo 2⁶⁴, and zero.
static CONSTANTS: [Integer; 2] = [P, [MINUS_P_INVERSE, 0, 0, 0, 0, 0, 0, 0]];

/// Applies an instruction to each register and its limb in memory. The lowest limb may have another one.
macro_rules! each_limb {
    ($first:literal $rest:literal, $memory:literal) => {
        each_limb!($first $rest, ["r8" "r9" "r10" "r11" "r12" "r13" "r14" "r15"], $memory)
    };
    ($first:literal $rest:literal, [$low:tt $($high:tt)+], $memory:literal) => {
        each_limb!(@ $first $rest, $low [$($high)+] [1 2 3 4 5 6 7], $memory)
    };
    (@ $first:literal $rest:literal, $low:tt [$($high:tt)+] [$($i:tt)+], $memory:literal) => {
        concat!(
            $first, " ", $low, ", [", $memory, "]\n",
            $($rest, " ", $high, ", [", $memory, " + 8*", $i, "]\n",)+
        )
    };
}

/// Writes the registers to the result, whose address is in rax.
macro_rules! store {
    () => { store!(["r8" "r9" "r10" "r11" "r12" "r13" "r14" "r15"]) };
    ([$($limb:tt)+]) => { store!([$($limb)+] [0 1 2 3 4 5 6 7]) };
    ([$($limb:tt)+] [$($i:tt)+]) => { concat!($("mov [rax + 8*", $i, "], ", $limb, "\n",)+) };
}

/// Subtracts p from an integer below 2p unless that borrows, and stores the result.
macro_rules! reduce_once {
    () => { reduce_once!(["r8" "r9" "r10" "r11" "r12" "r13" "r14" "r15"]) };
    ($limbs:tt) => {
        concat!(
            store!($limbs),
            each_limb!("sub" "sbb", $limbs, "rip + {constants}"),
            each_limb!("cmovc" "cmovc", $limbs, "rax"),
            store!($limbs),
        )
    };
}

/// Adds rdx times the integer in memory to nine registers. The low halves of the products go through one
/// carry chain and the high halves through the other. The sum must fit.
macro_rules! add_row {
    ([$a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt $top:tt], $memory:literal) => {
        concat!(
            "xor eax, eax\n",
            add_products!($memory, 0 $a $b, 1 $b $c, 2 $c $d, 3 $d $e, 4 $e $f, 5 $f $g, 6 $g $h, 7 $h $top),
            "adox ", $top, ", [rip + {constants} + 72]\n",
        )
    };
}

macro_rules! add_products {
    ($memory:literal, $($i:tt $low:tt $high:tt),+) => {
        concat!($(
            "mulx rcx, rax, [", $memory, " + 8*", $i, "]\n",
            "adox ", $low, ", rax\n",
            "adcx ", $high, ", rcx\n",
        )+)
    };
}

/// Adds the multiple of p that clears the lowest of nine registers.
macro_rules! clear_lowest {
    ([$low:tt $($high:tt)+]) => {
        concat!(
            "mov rdx, ", $low, "\n",
            "imul rdx, [rip + {constants} + 64]\n",
            add_row!([$low $($high)+], "rip + {constants}"),
        )
    };
}

/// The rows of a Montgomery multiplication, for the listed limbs of the operand whose address is in xmm0.
/// The other is at rsi. The register that a row clears becomes the highest of the next.
macro_rules! multiply {
    ([$low:tt $($high:tt)+], $i:tt $($later:tt)*) => {
        concat!(
            "movq rdx, xmm0\n",
            "mov rdx, [rdx + 8*", $i, "]\n",
            add_row!([$low $($high)+], "rsi"),
            clear_lowest!([$low $($high)+]),
            multiply!([$($high)+ $low], $($later)*),
        )
    };
    ([$a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt $zero:tt],) => {
        concat!("movq rax, xmm1\n", reduce_once!([$a $b $c $d $e $f $g $h]))
    };
}

/// Runs assembly that gets its operands' addresses in rdi and rsi, and writes an integer to rax's.
macro_rules! binary {
    ($a:expr, $b:expr, $($line:expr),+ $(,)?) => {{
        let mut result = MaybeUninit::<Integer>::uninit();
        // SAFETY: the CPU has the instructions, as `Adx` says. The assembly reads the two integers and
        // the constants, writes all of the result, and changes only the registers that are listed.
        unsafe {
            asm!(
                $($line),+,
                constants = sym CONSTANTS,
                inout("rdi") $a.as_ptr() => _, inout("rsi") $b.as_ptr() => _,
                inout("rax") result.as_mut_ptr() => _,
                out("rcx") _, out("rdx") _, out("r8") _, out("r9") _, out("r10") _, out("r11") _,
                out("r12") _, out("r13") _, out("r14") _, out("r15") _, out("xmm0") _, out("xmm1") _,
                options(nostack),
            );
            result.assume_init()
        }
    }};
}

#[rustfmt::skip]
impl Montgomery for Adx {
    #[inline(always)]
    fn add(a: &Integer, b: &Integer) -> Integer {
        binary!(
            a, b,
            each_limb!("mov" "mov", "rdi"),
            each_limb!("add" "adc", "rsi"),
            reduce_once!(),
        )
    }

    /// Adding p carries exactly if the subtraction borrowed, because p is below 2⁵¹¹.
    #[inline(always)]
    fn sub(a: &Integer, b: &Integer) -> Integer {
        binary!(
            a, b,
            each_limb!("mov" "mov", "rdi"),
            each_limb!("sub" "sbb", "rsi"),
            store!(),
            each_limb!("add" "adc", "rip + {constants}"),
            each_limb!("cmovnc" "cmovnc", "rax"),
            store!(),
        )
    }

    /// The total is below 2p after each row, and below 2p·2⁶⁴ within one, which nine registers hold.
    #[inline(never)]
    fn mul(a: &Integer, b: &Integer) -> Integer {
        binary!(
            a, b,
            // Two addresses wait in vector registers, because the rows take all of the others.
            "movq xmm0, rdi",
            "movq xmm1, rax",
            ".irp limb, r8, r9, r10, r11, r12, r13, r14, r15, rdi",
            "xor \\limb, \\limb",
            ".endr",
            multiply!(["r8" "r9" "r10" "r11" "r12" "r13" "r14" "r15" "rdi"], 0 1 2 3 4 5 6 7),
        )
    }
}
