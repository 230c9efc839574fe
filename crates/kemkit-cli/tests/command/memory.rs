//! Commands that are short of memory.

use std::process::Output;

use kemkit::any::EncapsulationKey;

use crate::Folder;

fn within(folder: &Folder, kib: u32, arguments: &str) -> Output {
    folder.shell(&format!("ulimit -v {kib}; kemkit {arguments}"))
}

/// Makes `key`, and returns its public key with 10,000 others.
fn many_keys(folder: &Folder) -> Vec<EncapsulationKey> {
    folder.succeed("keygen -a mKEM-512 -o key");
    let key = kemkit::keyfile::read(&folder.read("key.pub"), &Default::default()).unwrap();
    let key = key.encapsulation_key();
    let others = (0..10_000u16).map(|number| {
        // Each byte is the low part of a coefficient, so the key stays valid.
        let (mut bytes, [low, high]) = (key.as_bytes().to_vec(), number.to_le_bytes());
        bytes[..6].copy_from_slice(&[low, 0, 0, high, 0, 0]);
        EncapsulationKey::from_bytes(key.algorithm(), &bytes).unwrap()
    });
    others.chain([key.clone()]).collect()
}

/// Runs `large` with more and more memory, and returns its first output. Until then it must say what it lacks.
fn first_success(folder: &Folder, small: &str, large: &str, step: usize) -> Vec<u8> {
    // Below the least that serves a small job, the command may not even start.
    let limits = Vec::from_iter((4..1024).map(|mib| mib << 10));
    let least = limits[limits.partition_point(|&kib| !within(folder, kib, small).status.success())];
    let outputs = (least..).step_by(step).map(|kib| within(folder, kib, large));
    let mut outputs = outputs.enumerate().skip_while(|(_, output)| {
        let message = String::from_utf8_lossy(&output.stderr);
        output.status.code() == Some(1) && message.contains("not enough memory")
    });
    let (refusals, output) = outputs.next().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(refusals > 5);
    output.stdout
}

#[test]
fn decrypt_says_that_it_lacks_memory_for_a_large_header() {
    let (folder, mut recipients) = (Folder::new(), kemkit_age::Recipients::new());
    many_keys(&folder).iter().for_each(|key| recipients.add(key).unwrap());
    let mut sealed = Vec::new();
    kemkit_age::encrypt(&recipients, &b"the plans"[..], &mut sealed).unwrap();
    folder.write("large", sealed);
    folder.succeed("encrypt -r key -o small");
    let opened = first_success(&folder, "decrypt -i key small", "decrypt -i key large", 400);
    assert_eq!(opened, b"the plans");
}

#[test]
fn encrypt_says_that_it_lacks_memory_for_a_long_list() {
    let folder = Folder::new();
    let pem = |key| kemkit::keyfile::export_public(key, &Default::default()).unwrap();
    folder.write("list", Vec::from_iter(many_keys(&folder)[7000..].iter().flat_map(pem)));
    folder.write("plans", "the plans");
    let sealed = first_success(&folder, "encrypt -r key.pub plans", "encrypt -R list plans", 900);
    folder.write("sealed", sealed);
    assert_eq!(folder.succeed("decrypt -i key sealed"), "the plans");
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
