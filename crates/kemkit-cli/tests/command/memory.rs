//! Commands that are short of memory.

use std::process::Output;

use kemkit::any::EncapsulationKey;

use crate::Folder;

fn within(folder: &Folder, kib: u32, arguments: &str) -> Output {
    folder.shell(&format!("ulimit -v {kib}; kemkit {arguments}"))
}

#[test]
fn decrypt_says_that_it_lacks_memory_for_a_large_header() {
    let folder = Folder::new();
    folder.succeed("keygen -a mKEM-512 -o key");
    let key = kemkit::keyfile::read(&folder.read("key.pub"), &Default::default()).unwrap();
    let (key, mut recipients) = (key.encapsulation_key(), kemkit_age::Recipients::new());
    recipients.add(&key).unwrap();
    for number in 0..10_000u16 {
        // Each byte is the low part of a coefficient, so the key stays valid.
        let (mut bytes, [low, high]) = (key.as_bytes().to_vec(), number.to_le_bytes());
        bytes[..6].copy_from_slice(&[low, 0, 0, high, 0, 0]);
        recipients.add(&EncapsulationKey::from_bytes(key.algorithm(), &bytes).unwrap()).unwrap();
    }
    let mut sealed = Vec::new();
    kemkit_age::encrypt(&recipients, &b"the plans"[..], &mut sealed).unwrap();
    folder.write("large", sealed);
    folder.succeed("encrypt -r key -o small");

    // Below the least that opens a small file, the command may not even start.
    let limits = Vec::from_iter((4..1024).map(|mib| mib << 10));
    let fails = |&kib: &u32| !within(&folder, kib, "decrypt -i key small").status.success();
    let least = limits[limits.partition_point(fails)];
    let outputs = (least..).step_by(400).map(|kib| within(&folder, kib, "decrypt -i key large"));
    let refusals = outputs.take_while(|output| output.stdout != b"the plans").inspect(|output| {
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains("not enough memory"),
            "{message}"
        );
    });
    assert!(refusals.count() > 5);
}

#[test]
fn a_key_whose_scrypt_does_not_fit_in_memory_is_an_error() {
    // An encrypted PKCS#8 key under scrypt with N = 2²⁰ and r = 8, which takes 1 GiB.
    let key = "3064305006092a864886f70d01050d3043302206092b06010401da47040b30150408000000000000\
        00000203100000020108020101301d060960864801650304012a0410000000000000000000000000\
        00000000041000000000000000000000000000000000";
    let folder = Folder::new();
    folder.write("key", key);
    folder.write("word", "sesame");
    let output = within(&folder, 500_000, "inspect key --password-file word");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("not enough memory"), "{message}");
}
