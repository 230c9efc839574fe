//! A scratch folder in which to time whole processes. It needs GNU time. `KEMKIT` names the command,
//! which is otherwise built.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use harness::time;
use tempfile::TempDir;

pub struct Site {
    folder: TempDir,
    pub kemkit: PathBuf,
}

pub fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stderr
}

fn build() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    succeed(Command::new(env!("CARGO")).args(["build", "--release"]).current_dir(&root));
    root.join("target/release/kemkit")
}

impl Site {
    pub fn new() -> Self {
        let kemkit = std::env::var_os("KEMKIT").map_or_else(build, PathBuf::from);
        Self { folder: TempDir::new().unwrap(), kemkit }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.folder).stdout(Stdio::null());
        command
    }

    /// The seconds and peak megabytes of one run.
    pub fn cost(&self, program: &Path, arguments: &str) -> [String; 2] {
        let mut timed = self.command(Path::new("time"), "-f %M");
        timed.arg(program).args(arguments.split(' '));
        let mut report = Vec::new();
        let nanoseconds = time([()], |()| report = succeed(&mut timed));
        let report = String::from_utf8(report).unwrap();
        let kibibytes: f64 = report.lines().last().unwrap().parse().unwrap();
        [format!("{:.3}", nanoseconds / 1e9), format!("{:.1}", kibibytes * 1024.0 / 1e6)]
    }

    /// Runs a shell script in which `"$0"` is `program`.
    pub fn script(&self, program: &Path, script: &str) -> Command {
        let mut shell = self.command(Path::new("sh"), "-c");
        shell.arg(script).arg(program);
        shell
    }
}
