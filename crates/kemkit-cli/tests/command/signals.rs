//! Signals at the worst moments, and core dumps.

use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use crate::Folder;

/// From Linux's `fcntl.h`.
const F_SETSIG: libc::c_int = 10;
const MOMENTS: [WatchFlags; 3] = [WatchFlags::CREATE, WatchFlags::DELETE, WatchFlags::MOVED_TO];

/// Runs a command, and has the kernel send it `signal` at its first `change` to the folder. That
/// happens inside the system call, so the moment is exact.
fn interrupt(folder: &Folder, arguments: &str, change: WatchFlags, signal: libc::c_int) {
    let watch = inotify::init(CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watch, folder.0.path(), change).unwrap();
    let (mut command, watch_fd) = (folder.command(arguments), watch.as_raw_fd());
    // SAFETY: these are plain system calls, which may be made between a fork and an exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, libc::SIG_DFL);
            let settings = [
                (libc::F_SETFL, libc::O_ASYNC),
                (libc::F_SETOWN, libc::getpid()),
                (F_SETSIG, signal),
            ];
            match settings.iter().all(|&(name, value)| libc::fcntl(watch_fd, name, value) == 0) {
                true => Ok(()),
                false => Err(io::Error::last_os_error()),
            }
        });
    }
    assert_eq!(command.output().unwrap().status.signal(), Some(signal), "{arguments}: {change:?}");
}

fn hidden_files(folder: &Folder) -> usize {
    let names = folder.listing().into_iter().map(|(path, _)| path.file_name().unwrap().to_owned());
    names.filter(|name| name.as_encoded_bytes().starts_with(b".")).count()
}

type Matches = fn(&Folder) -> bool;

/// Commands that write a secret named `key` and a public file, with a test of whether the two match.
const PAIRS: [(&str, &str, Matches); 3] = [
    ("keygen -o key", "key.pub", |folder| {
        folder.succeed("pubkey key").as_bytes() == folder.read("key.pub")
    }),
    ("cert ca --name ca -a ECDSA-P256 -o key", "key.crt", |folder| {
        let mut certificates =
            kemkit_tls::cert::Certificate::read_all(&folder.read("key.crt")).unwrap();
        kemkit_tls::cert::Authority::read(&folder.read("key"), certificates.remove(0)).is_ok()
    }),
    ("group init key --name a -o package", "package", |folder| {
        let candidate = kemkit_group::Candidate::load(&folder.read("key")).unwrap();
        candidate.package().to_bytes() == folder.read("package")
    }),
];

#[test]
fn a_signal_waits_until_both_files_of_a_pair_are_in_place() {
    for (arguments, _, matches) in PAIRS {
        let folder = Folder::new();
        interrupt(&folder, arguments, WatchFlags::CREATE, libc::SIGINT);
        assert!(matches(&folder), "{arguments}");
        for (change, signal) in MOMENTS.into_iter().zip([libc::SIGINT, libc::SIGTERM, libc::SIGHUP])
        {
            let old = folder.read("key");
            interrupt(&folder, &format!("{arguments} --force"), change, signal);
            assert!(matches(&folder) && folder.read("key") != old, "{arguments}: {change:?}");
            assert_eq!(hidden_files(&folder), 0, "{arguments}: {change:?}");
        }
    }
}

#[test]
fn sigkill_leaves_no_pair_that_does_not_match_and_the_next_run_clears_up() {
    for (arguments, public, matches) in PAIRS {
        for change in MOMENTS {
            let folder = Folder::new();
            folder.succeed(arguments);
            interrupt(&folder, &format!("{arguments} --force"), change, libc::SIGKILL);
            assert!(folder.0.path().join("key").exists() && hidden_files(&folder) > 0);
            assert!(!folder.0.path().join(public).exists() || matches(&folder), "{arguments}");
            folder.succeed("keygen -o unrelated");
            assert_eq!(hidden_files(&folder), 0, "{arguments}: {change:?}");
        }
    }
}

#[test]
fn a_signal_between_link_and_rename_leaves_no_hidden_secret() {
    let folder = Folder::new();
    folder.succeed("keygen -o key");
    folder.write("plans", "the plans");
    folder.succeed("encrypt -r key -o sealed plans");
    folder.succeed("group init state --name a -o package");
    // These are long enough for threads, any of which could take the signal.
    folder.write("long", vec![7; 3 << 20]);
    folder.succeed("encrypt -r key -o long.age long");
    for arguments in [
        "encrypt -r key long -o long.age --force",
        "decrypt -i key long.age -o long --force",
        "decrypt -i key sealed -o plans --force",
        "convert key --form seed -o key --force",
        "group create state",
    ] {
        interrupt(&folder, arguments, WatchFlags::CREATE, libc::SIGKILL);
        assert_eq!(hidden_files(&folder), 1, "{arguments}");
        interrupt(&folder, arguments, WatchFlags::CREATE, libc::SIGINT);
        assert_eq!(hidden_files(&folder), 0, "{arguments}");
    }
}

#[test]
fn sigkill_leaves_a_file_that_is_being_rekeyed_whole() {
    let folder = crate::rekey::scene(3 << 20);
    let (old, arguments) = (folder.read("sealed"), "rekey sealed -i alice -r alice -r carol");
    // These are the first write, and the last step before the rename.
    for change in [WatchFlags::MODIFY, WatchFlags::CREATE] {
        interrupt(&folder, arguments, change, libc::SIGKILL);
        assert!(folder.read("sealed") == old, "{change:?}");
    }
    interrupt(&folder, arguments, WatchFlags::MOVED_TO, libc::SIGKILL);
    crate::rekey::assert_opens(&folder, "carol", "sealed");
    assert_eq!(hidden_files(&folder), 0);
}

#[test]
fn neither_program_can_dump_core() {
    let folder = Folder::new();
    for (program, argument) in [
        (env!("CARGO_BIN_EXE_kemkit"), "kat"),
        (env!("CARGO_BIN_EXE_age-plugin-kemkit"), "--age-plugin=identity-v1"),
    ] {
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -c $(ulimit -H -c); exec \"$0\" \"$1\"", program, argument]);
        let mut child = shell.current_dir(&folder.0).stdin(Stdio::piped()).spawn().unwrap();
        // This is more than a pipe holds, so the program is at work by the end of it.
        child.stdin.as_mut().unwrap().write_all(&vec![b'a'; 1 << 21]).unwrap();
        let limits = std::fs::read_to_string(format!("/proc/{}/limits", child.id())).unwrap();
        let core = limits.split("Max core file size").nth(1).unwrap().split_whitespace().take(2);
        assert_eq!(Vec::from_iter(core), ["0", "0"], "{program}");
        Command::new("sh").args(["-c", &format!("kill -s ABRT {}", child.id())]).status().unwrap();
        let status = child.wait().unwrap();
        assert_eq!((status.signal(), status.core_dumped()), (Some(libc::SIGABRT), false));
    }
}
