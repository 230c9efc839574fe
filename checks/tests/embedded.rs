//! The Cortex-M4's secrets against this CPU's. The `footprint` script builds the program first.

use std::process::Command;

use kemkit::any::EphemeralKey;

#[test]
fn the_secrets_agree() {
    let program =
        concat!(env!("CARGO_MANIFEST_DIR"), "/target/thumbv7em-none-eabihf/release/embedded");
    let output = Command::new("qemu-arm").arg(program).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.lines().count(), 8);
    for (name, secret) in lines.lines().map(|line| line.split_once(' ').unwrap()) {
        let rng = &mut |bytes: &mut [u8]| bytes.fill(7);
        let key = EphemeralKey::generate_with_rng(name.parse().unwrap(), rng).unwrap();
        let (_, expected) = key.encapsulation_key().encapsulate_with_rng(rng).unwrap();
        assert_eq!(secret, hex::encode(expected.as_bytes()), "{name}");
    }
}
