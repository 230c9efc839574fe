//! `encrypt` and `decrypt` on long inputs, which they share among threads.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use kemkit_testing::{Stream, announce};

use crate::{Folder, stdout_of};

const CHUNK: usize = 64 << 10;
const SEALED_CHUNK: usize = CHUNK + 16;
const CHUNKS: usize = 48;

/// A key `key`, a file `plain` that ends in a short chunk, and its encryption `sealed`.
fn scene() -> Folder {
    let folder = Folder::new();
    folder.succeed("keygen -o key");
    folder.write("plain", Stream::new("plain").bytes(CHUNKS * CHUNK + 100));
    folder.succeed("encrypt -r key plain -o sealed");
    folder
}

/// Where the first chunk of `sealed` starts.
fn payload_start(sealed: &[u8]) -> usize {
    sealed.len() - CHUNKS * SEALED_CHUNK - 116
}

fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn threads_of(child: &Child) -> usize {
    std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count()
}

/// Fails the test if `work` hangs.
fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, result) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    result.recv_timeout(Duration::from_secs(120)).expect("the command hangs or failed")
}

#[test]
fn a_long_file_gets_threads_and_a_closed_output_ends_them() {
    let folder = scene();
    for arguments in ["encrypt -r key plain", "decrypt -i key sealed"] {
        let mut child = start(&folder, arguments);
        child.stdout.as_mut().unwrap().read_exact(&mut vec![0; 24 * CHUNK]).unwrap();
        match thread::available_parallelism().unwrap().get() {
            1 => announce("SKIPPED: threads on one core"),
            cores => assert!((2..=cores).contains(&threads_of(&child)), "{arguments}"),
        }
        child.stdout = None;
        let output = in_time(|| child.wait_with_output().unwrap());
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &[][..]));
    }
}

#[test]
fn a_slow_pipe_gets_each_chunk_back_at_once_and_no_thread() {
    let folder = scene();
    let (plain, sealed) = (folder.read("plain"), folder.read("sealed"));
    let mut child = start(&folder, "decrypt -i key");
    in_time(move || {
        let (header, payload) = sealed.split_at(payload_start(&sealed));
        child.stdin.as_mut().unwrap().write_all(header).unwrap();
        for (sealed, plain) in payload.chunks_exact(SEALED_CHUNK).zip(plain.chunks(CHUNK)) {
            child.stdin.as_mut().unwrap().write_all(sealed).unwrap();
            let mut opened = vec![0; CHUNK];
            child.stdout.as_mut().unwrap().read_exact(&mut opened).unwrap();
            assert!(opened == plain);
            wait_until_it_reads(&child);
        }
        assert_eq!(threads_of(&child), 1);
        child.kill().and_then(|()| child.wait()).unwrap();
    });
}

/// Waits until the command has given up on more input coming at once. Its poll is short, so a command
/// that sleeps, and has not been switched out again a while later, is in its read.
fn wait_until_it_reads(child: &Child) {
    let state = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let lines = status.lines().filter(|line| line.contains("State") || line.contains("ctxt"));
        String::from_iter(lines)
    };
    loop {
        let before = state();
        thread::sleep(Duration::from_millis(5));
        if before.contains("sleeping") && state() == before {
            return;
        }
    }
}

#[test]
fn a_pipe_that_stalls_holds_back_neither_output_nor_an_error() {
    let folder = scene();
    let mut sealed = folder.read("sealed");
    sealed.truncate(sealed.len() - 116);
    let mut damaged = sealed.clone();
    *damaged.last_mut().unwrap() ^= 1;
    for (arguments, input, chunks, fails) in [
        ("encrypt -r key", folder.read("plain"), CHUNKS, false),
        ("decrypt -i key", sealed, CHUNKS, false),
        ("decrypt -i key", damaged, CHUNKS - 1, true),
    ] {
        let mut child = start(&folder, arguments);
        let mut stdin = child.stdin.take().unwrap();
        // The pipe stays open until the end of the test.
        let feeder = thread::spawn(move || stdin.write_all(&input).map(|()| stdin));
        in_time(move || {
            child.stdout.as_mut().unwrap().read_exact(&mut vec![0; chunks * CHUNK]).unwrap();
            if fails {
                let output = child.wait_with_output().unwrap();
                assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
            } else {
                child.kill().and_then(|()| child.wait()).unwrap();
            }
        });
        feeder.join().unwrap().unwrap();
    }
}

#[test]
fn a_long_file_needs_no_memory_for_threads() {
    let folder = scene();
    folder.succeed("encrypt -r key key.pub -o small");
    let within = |kib: u32, name: &str| {
        folder.shell(&format!("ulimit -v {kib}; kemkit decrypt -i key {name} > /dev/null"))
    };
    let limits = Vec::from_iter((4 << 10..1 << 20).step_by(256));
    let least = limits[limits.partition_point(|&kib| !within(kib, "small").status.success())];
    for kib in (least + 256..least + 5000).step_by(200) {
        stdout_of(within(kib, "sealed"));
    }
}

#[test]
fn a_file_is_whole_although_the_disk_gets_it_in_steps() {
    let folder = scene();
    folder.write("long", folder.read("plain").repeat(6));
    folder.succeed("encrypt -r key long -o long.age");
    folder.succeed("decrypt -i key long.age -o opened");
    assert!(folder.read("opened") == folder.read("long"));
}
