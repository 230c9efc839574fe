//! The `kemkit` command, run as a user runs it.

#![cfg_attr(not(target_os = "linux"), allow(unused, reason = "many tests need Linux"))]

mod age;
mod arguments;
#[cfg(target_os = "linux")]
mod bulk;
mod cert;
mod daemon;
mod files;
mod group;
mod json;
mod kat;
mod kex;
#[cfg(unix)]
mod limits;
mod listing;
#[cfg(target_os = "linux")]
mod memory;
mod moving_in;
mod other_tools;
#[cfg(unix)]
mod outputs;
#[cfg(unix)]
mod rekey;
#[cfg(unix)]
mod replacing;
mod round3;
#[cfg(target_os = "linux")]
mod signals;
mod teams;
#[cfg(target_os = "linux")]
mod terminal;
mod tunnel;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use daemon::Daemon;
use tempfile::TempDir;

/// A scratch folder to run the command in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kemkit"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command.env("KEMKIT_TEAMS", self.teams());
        command
    }

    /// Runs a shell script in which `kemkit` is the command.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Output {
        let (mut shell, script) =
            (Command::new("sh"), format!("kemkit() {{ \"$0\" \"$@\"; }}; {script}"));
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_kemkit")]).current_dir(&self.0);
        shell.env("KEMKIT_TEAMS", self.teams()).output().unwrap()
    }

    /// No test may touch the teams of whoever runs it.
    fn teams(&self) -> std::path::PathBuf {
        self.0.path().join("stored-teams")
    }

    fn succeed(&self, arguments: &str) -> String {
        stdout_of(self.command(arguments).output().unwrap())
    }

    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.succeed(arguments)).unwrap()
    }

    /// Expects `status`, a message with `cause`, no result, and no change to the folder.
    fn fail(&self, arguments: &str, status: i32, cause: &str) {
        let before = self.listing();
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(cause), "`{arguments}` said: {message}");
        assert_eq!(
            (output.status.code(), &output.stdout[..]),
            (Some(status), &[][..]),
            "{arguments}"
        );
        assert_eq!(self.listing(), before, "{arguments}");
    }

    fn listing(&self) -> Vec<(std::path::PathBuf, std::time::SystemTime)> {
        let entries = std::fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        let mut listing = Vec::from_iter(
            entries.map(|entry| (entry.path(), entry.metadata().unwrap().modified().unwrap())),
        );
        listing.sort();
        listing
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }
}

fn stdout_of(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn with_stdin(command: &mut Command, input: &[u8]) -> String {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input).unwrap());
        stdout_of(child.wait_with_output().unwrap())
    })
}
