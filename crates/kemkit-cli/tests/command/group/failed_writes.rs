//! A full disk, and readers who have left.

use std::fs::File;
use std::os::fd::AsFd;
use std::process::{Command, Output, Stdio};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use crate::Folder;

/// In an order in which each succeeds.
const WRITERS: [&str; 12] = [
    "group init dave --name dave -o dave.pkg",
    "group init dave --name dave -o dave.pkg --force",
    "group renew dave -o renewed.pkg",
    "group create dave",
    "group late-epochs alice 1",
    "group replace-key alice -o z",
    "group update alice -o x",
    "group remove alice bob -o y",
    "group add alice carol.pkg -o c2 --welcome w2",
    "group apply alice c2",
    "group withdraw-removals alice",
    "group join carol w2 --from alice.pkg",
];

fn with_candidate() -> Folder {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init carol --name carol -o carol.pkg");
    folder
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

impl Folder {
    /// Runs the command with room for `blocks` of 512 bytes in each file, after the shell's `prelude`.
    fn cramped(&self, prelude: &str, blocks: u64, arguments: &str) -> Output {
        let script = format!("ulimit -c 0; {prelude}; ulimit -f {blocks}; exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_kemkit")]).current_dir(&self.0);
        shell.output().unwrap()
    }

    fn fail_to_write(&self, arguments: &str, stdout: Stdio) {
        let output = self.command(arguments).stdout(stdout).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}");
    }
}

#[test]
fn a_full_disk_changes_nothing_and_a_closed_stderr_stops_nothing() {
    let folder = with_candidate();
    for arguments in WRITERS {
        let before = folder.listing();
        // Nine blocks hold no state, but they do hold the removal's commit.
        for blocks in [1, 9] {
            for prelude in ["trap '' XFSZ", ":"] {
                let output = folder.cramped(prelude, blocks, arguments);
                assert!(
                    output.stderr.starts_with(b"error: cannot write"),
                    "{arguments}: {output:?}"
                );
                assert_eq!((output.status.code(), &folder.listing()), (Some(1), &before));
            }
        }
        assert!(folder.command(arguments).stderr(closed_pipe()).status().unwrap().success());
    }
    folder.common_secret(&["alice", "carol"]);
}

#[test]
fn a_package_that_cannot_be_written_leaves_the_old_state() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init carol --name carol -o carol.pkg");
    folder.fail("group init carol --name carol -o /dev/full --force", 1, "cannot write /dev/full");
    folder.fail("group init new --name new -o /dev/full", 1, "cannot write /dev/full");
}

#[test]
fn a_failed_stdout_is_an_error_and_keeps_the_pending_commit() {
    let folder = with_candidate();
    folder.succeed("group update alice -o c2");
    folder.fail("group add alice carol.pkg -o - --welcome /dev/stdout", 2, "two different files");
    for arguments in [
        "group init dave --name dave -o -",
        "group update alice -o -",
        "group remove alice bob -o -",
        "group add alice carol.pkg -o x --welcome -",
        "group secret bob",
        "group members alice",
        "group inspect carol.pkg",
    ] {
        let full = File::create("/dev/full").unwrap().into();
        for (stdout, is_told) in [(full, true), (closed_pipe(), false)] {
            let output = folder.command(arguments).stdout(stdout).output().unwrap();
            let message = String::from_utf8(output.stderr).unwrap();
            assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
            assert_eq!(message.contains("error: cannot write to stdout"), is_told, "{message}");
        }
    }
    assert!(!folder.at("x").exists() && !folder.at("dave").exists());
    folder.succeed("group withdraw-removals alice");
    folder.apply("c2", &["alice", "bob"]);
}

#[test]
fn no_byte_of_a_message_leaves_before_its_state_is_saved() {
    let folder = Folder::with_group(&["alice", "bob"]);
    let before = folder.listing();
    // Nine blocks hold the message, but no state.
    for arguments in ["group seal alice /dev/null", "group seal alice /dev/null -o m"] {
        let output = folder.cramped(":", 9, arguments);
        assert!(
            output.stderr.starts_with(b"error: cannot write alice") && output.stdout.is_empty()
        );
        assert_eq!((output.status.code(), &folder.listing()), (Some(1), &before));
    }
    folder.fail_to_write("group seal alice", closed_pipe());
    assert_ne!(folder.listing(), before);
    folder.seal("alice", "next");
    folder.open("bob", "next");
}

#[test]
fn a_message_that_is_not_delivered_still_opens() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.seal("alice", "m");
    let before = folder.listing();
    for arguments in ["group open bob m", "group open bob m --json"] {
        folder.fail_to_write(arguments, File::create("/dev/full").unwrap().into());
        folder.fail_to_write(arguments, closed_pipe());
    }
    folder.fail("group open bob m -o /dev/full", 1, "cannot write /dev/full");
    assert_eq!(folder.cramped(":", 0, "group open bob m -o text").status.code(), Some(1));
    assert_eq!(folder.listing(), before);

    // There is room for the text, but not for the state.
    let output = folder.cramped(":", 1, "group open bob m -o text --json");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.lines().nth(1).unwrap().contains("\"not_marked_read\""), "{printed}");
    assert_eq!((output.status.code(), folder.read("text")), (Some(1), b"m".into()));
    folder.open("bob", "m");
}

#[test]
fn a_reader_who_leaves_the_text_in_the_pipe_does_not_lose_it() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.seal("alice", "m");
    let state = folder.read("bob");
    let is_kept = || {
        folder.write("bob", &state);
        let mut open = folder.command("group open bob m");
        let mut child = open.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let pipe = child.stdout.take().unwrap();
        poll(&mut [PollFd::new(pipe.as_fd(), PollFlags::POLLIN)], PollTimeout::NONE).unwrap();
        drop(pipe);
        let is_kept = child.wait().unwrap().code() == Some(1);
        assert_eq!(folder.read("bob") == state, is_kept);
        is_kept
    };
    // On a loaded machine, this thread may now and then be slower than the command's patience.
    assert!((0..10).any(|_| is_kept()));

    // A caller who reads only after the command has ended is not left waiting.
    let mut open = folder.command("group open bob m");
    let mut child = open.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(std::io::read_to_string(child.stdout.unwrap()).unwrap(), "m");
}

#[test]
fn apply_reports_no_commit_that_it_could_not_save() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group update alice -o c2");
    let report =
        String::from_utf8(folder.cramped(":", 1, "group apply bob c2 --json").stdout).unwrap();
    assert!(report.contains("\"commits\":[],\"error\":{\"name\":\"cannot_write\""), "{report}");
    folder.apply("c2", &["alice", "bob"]);
}
