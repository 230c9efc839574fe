//! The constant-time helpers give the right answers.

use kemkit_kernels::ct::Mask;

#[test]
fn any_one_bit_makes_a_difference() {
    let a = [0x5a; 100];
    assert!(Mask::equal(&a, &a).declassify());
    assert!(!Mask::equal(&a, &a[..99]).declassify());
    for bit in 0..800 {
        let mut b = a;
        b[bit / 8] ^= 1 << (bit % 8);
        assert!(!Mask::equal(&a, &b).declassify(), "bit {bit}");
    }
}

#[test]
fn a_copy_happens_only_under_a_true_mask() {
    let mut target = [1, 2, 3];
    Mask::equal(&[0], &[1]).copy_if(&mut target, &[0xfe; 3]);
    assert_eq!(target, [1, 2, 3]);
    Mask::equal(&[1], &[1]).copy_if(&mut target, &[0xfe; 3]);
    assert_eq!(target, [0xfe; 3]);
}
