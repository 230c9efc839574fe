//! The Cortex-M4's secrets against this CPU's. The `footprint` script builds the program first.

use std::process::Command;

use kemkit::any::EphemeralKey;
use kemkit_testing::announce;

#[test]
fn the_secrets_agree() {
    let program =
        concat!(env!("CARGO_MANIFEST_DIR"), "/target/thumbv7em-none-eabihf/release/embedded");
    let output = Command::new("qemu-arm").arg(program).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.lines().count(), 8);
    for line in lines.lines() {
        let [name, secret, stack] = Vec::from_iter(line.split(' '))[..] else { panic!("{line}") };
        announce(&format!("{name}: {} bytes of stack", usize::from_str_radix(stack, 16).unwrap()));
        let rng = &mut |bytes: &mut [u8]| bytes.fill(7);
        let key = EphemeralKey::generate_with_rng(name.parse().unwrap(), rng).unwrap();
        let (_, expected) = key.encapsulation_key().encapsulate_with_rng(rng).unwrap();
        assert_eq!(secret, hex::encode(expected.as_bytes()), "{name}");
    }
}
