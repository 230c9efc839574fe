//! A full disk, and readers who have left.

use std::fs::File;
use std::process::{Command, Output, Stdio};

use crate::Folder;

/// In an order in which each succeeds.
const WRITERS: [&str; 9] = [
    "group init dave --name dave -o dave.pkg",
    "group init dave --name dave -o dave.pkg --force",
    "group create dave",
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
