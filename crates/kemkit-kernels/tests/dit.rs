//! Protected work runs with Arm's data-independent timing, and the caller's setting comes back.

#![cfg(target_arch = "aarch64")]

use kemkit_kernels::protect;

fn is_on() -> bool {
    let value: u64;
    // SAFETY: the test has checked that the CPU has the register.
    unsafe { std::arch::asm!("mrs {}, S3_3_C4_C2_5", out(reg) value) };
    value != 0
}

#[test]
fn the_bit_is_set_during_protected_work_and_then_restored() {
    if !std::arch::is_aarch64_feature_detected!("dit") {
        return kemkit_testing::announce("SKIPPED: this CPU has no DIT bit");
    }
    assert!(!is_on());
    // The inner scope must leave the bit as the outer one set it.
    assert_eq!(protect!(0, || (protect!(0, || is_on()), is_on())), (true, true));
    assert!(!is_on());
}
