//! Runs each KEM that needs no allocator, and prints its name, its secret and the stack that it used.
//!
//! It is a Cortex-M4's code that talks to Linux, so that `qemu-arm` can run it. Every random byte is
//! 7. It links no allocator, and so would not build if kemkit needed one.

#![no_std]
#![no_main]

use core::hint::black_box;

use kemkit::etm::{Cmac, Gmac, Kmac256, Poly1305};
use kemkit::mlkem::{MlKem512, MlKem768, MlKem1024};
use kemkit::{Error, etm, mlkem, xwing};

fn system_call(number: usize, arguments: [usize; 3]) {
    // SAFETY: the callers make a call that ends the process or only reads memory that they own. Rust
    // reserves r7, where the number goes, so it is put back.
    unsafe {
        core::arch::asm!(
            "mov {saved}, r7", "mov r7, {number}", "svc 0", "mov r7, {saved}",
            saved = out(reg) _,
            number = in(reg) number,
            inout("r0") arguments[0] => _,
            in("r1") arguments[1],
            in("r2") arguments[2],
        );
    }
}

fn print(bytes: &[u8]) {
    system_call(4, [1, bytes.as_ptr() as usize, bytes.len()]);
}

fn exit(status: usize) -> ! {
    loop {
        system_call(1, [status, 0, 0]);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(101)
}

/// The scan for divisions must find this one.
#[inline(never)]
fn leaky_division(secret: u8) -> u32 {
    u32::from(secret) / black_box(3329)
}

/// Each exchange is a function of its own, so that it has a stack frame of its own.
macro_rules! exchanges {
    ($($name:literal: $module:ident $(<$($parameter:ty),+>)?,)+) => {[$(|| -> Result<(), Error> {
        let rng = &mut |bytes: &mut [u8]| bytes.fill(black_box(7));
        let key = <$module::DecapsulationKey$(<$($parameter),+>)?>::generate_with_rng(rng)?;
        let public = key.encapsulation_key().as_bytes();
        let public = <$module::EncapsulationKey$(<$($parameter),+>)?>::from_bytes(public)?;
        let (ciphertext, sent) = public.encapsulate_with_rng(rng)?;
        assert!(key.decapsulate(&ciphertext)? == sent);
        report($name, sent.as_bytes());
        Ok(())
    }),+]};
}

fn print_hex(bytes: &[u8]) {
    print(b" ");
    for byte in bytes {
        print(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
}

fn report(name: &str, secret: &[u8]) {
    print(name.as_bytes());
    print_hex(secret);
    black_box(leaky_division(secret[0]));
}

/// Paints the stack, runs `exchange`, and finds how many bytes of the paint are gone.
fn stack_used_by(exchange: fn() -> Result<(), Error>) -> usize {
    const PAINT: u32 = 0xa5c3_5a3c;
    const WORDS: usize = 64 << 10;
    let top: *mut u32;
    // SAFETY: qemu maps 8 MiB of stack, and with no interrupts nothing below the stack pointer is in
    // use. The loops make no calls.
    unsafe {
        core::arch::asm!("mov {}, sp", out(reg) top);
        for depth in 1..WORDS {
            top.sub(depth).write_volatile(PAINT);
        }
        assert!(exchange().is_ok());
        let mut depth = WORDS - 1;
        while top.sub(depth).read_volatile() == PAINT {
            depth -= 1;
        }
        4 * depth
    }
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    let exchanges = exchanges! {
        "ML-KEM-512": mlkem<MlKem512>,
        "ML-KEM-768": mlkem<MlKem768>,
        "ML-KEM-1024": mlkem<MlKem1024>,
        "X-Wing": xwing,
        "ML-KEM-EtM-512-GMAC": etm<MlKem512, Gmac>,
        "ML-KEM-EtM-768-Poly1305": etm<MlKem768, Poly1305>,
        "ML-KEM-EtM-768-CMAC": etm<MlKem768, Cmac>,
        "ML-KEM-EtM-1024-KMAC256": etm<MlKem1024, Kmac256>,
    };
    for exchange in black_box(exchanges) {
        print_hex(&stack_used_by(exchange).to_be_bytes());
        print(b"\n");
    }
    exit(0)
}
