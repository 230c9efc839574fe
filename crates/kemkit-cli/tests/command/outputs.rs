//! A full disk, a reader who has left, and Ctrl-C.

use std::io::{PipeWriter, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use crate::Folder;

/// A key, a ciphertext and an encrypted file of some chunks for it, and the ordinary files `old` and `old.pub`.
fn scene() -> Folder {
    let folder = Folder::new();
    folder.succeed("keygen -a mKEM-Frodo-640 -o key");
    ["old", "old.pub"].iter().for_each(|name| folder.write(name, "precious"));
    folder.succeed("encaps key -o ct");
    folder.write("plans", vec![7; 300_000]);
    folder.succeed("encrypt -r key -o sealed plans");
    folder
}

/// Whoever started the tests may have had them ignore it.
pub fn heed_interrupts(command: &mut Command) -> &mut Command {
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    }
}

#[test]
fn a_full_disk_leaves_the_old_files_and_no_new_one() {
    let folder = scene();
    let before = (folder.listing(), folder.read("old"));
    // One block has room for a private key, and not for its public key.
    for (blocks, arguments) in [
        (1, "keygen"),
        (0, "convert key --form seed"),
        (1, "pubkey key"),
        (1, "encaps key"),
        (1, "encrypt -r key plans"),
        (100, "encrypt -r key plans"),
        (100, "decrypt -i key sealed"),
    ] {
        for (trap, output) in [("", "-o old --force"), ("trap '' XFSZ;", "-o new")] {
            let script = format!("{trap} ulimit -f {blocks}; exec \"$0\" {arguments} {output}");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_kemkit")]).current_dir(&folder.0);
            let output = shell.output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(message.starts_with("error: cannot write"), "{script}: {message}");
            assert!(message.contains(": File too large"), "{script}: {message}");
            assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{script}");
            assert_eq!((folder.listing(), folder.read("old")), before, "{script}");
        }
    }
}

fn closed_pipe() -> PipeWriter {
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    // Another test's child holds the reader from its fork until its exec.
    while writer.write(&[0]).is_ok() {}
    writer
}

#[test]
fn a_result_that_cannot_be_printed_is_a_failure() {
    let folder = scene();
    folder.write("request", "{}");
    let before = folder.listing();
    for arguments in [
        "--help",
        "list",
        "man",
        "completions bash",
        "keygen -o -",
        "convert key --form age -o -",
        "pubkey key",
        "inspect key",
        "encaps key -o old --force",
        "decaps key ct",
        "encrypt -r key plans",
        "decrypt -i key sealed",
        "kex --rounds 1",
        "kat",
    ] {
        let run = |stdout: Stdio| {
            let request = std::fs::File::open(folder.0.path().join("request")).unwrap();
            let output = folder.command(arguments).stdin(request).stdout(stdout).output().unwrap();
            assert_eq!(
                (output.status.code(), folder.listing()),
                (Some(1), before.clone()),
                "{arguments}"
            );
            String::from_utf8(output.stderr).unwrap()
        };
        assert_eq!(run(closed_pipe().into()), "", "{arguments}");
        if let Ok(full) = std::fs::File::options().write(true).open("/dev/full") {
            assert!(run(full.into()).starts_with("error: cannot write to stdout: No space"));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_named() {
    let folder = scene();
    for arguments in ["encrypt -r key plans", "pubkey key"] {
        folder.fail(&format!("{arguments} -o /dev/full"), 1, "cannot write /dev/full: No space");
    }
}

#[test]
fn a_closed_stderr_changes_no_status() {
    let folder = Folder::new();
    for (arguments, status) in [("keygen -o key", 0), ("keygen -o key", 1), ("keygen", 2)] {
        let exit = folder.command(arguments).stderr(closed_pipe()).status().unwrap();
        assert_eq!(exit.code(), Some(status));
    }
}

#[test]
fn an_interrupt_leaves_the_old_file_and_no_part_of_the_new() {
    let folder = scene();
    let (before, sealed) = (folder.listing(), folder.read("sealed"));
    for arguments in ["encrypt -r key", "decrypt -i key"] {
        let mut command = folder.command(&format!("{arguments} -o old --force"));
        let mut child = heed_interrupts(&mut command).stdin(Stdio::piped()).spawn().unwrap();
        // This is more than a pipe holds, so some of the output has been written by its end.
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(&sealed[..sealed.len() - 1]).unwrap();
        Command::new("sh").args(["-c", &format!("kill -s INT {}", child.id())]).status().unwrap();
        let status = child.wait().unwrap();
        assert!(status.signal() == Some(libc::SIGINT), "{status}");
        assert_eq!(folder.listing(), before);
    }
}
