//! `kemkit encrypt` and `decrypt` as whole processes, beside Go's age. It needs GNU time, and age 1.3
//! or later in `$AGE` or on the PATH.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use harness::{Case, Suite, time};
use kemkit::any::DecapsulationKey;
use kemkit::keyfile;
use tempfile::TempDir;

use crate::results::{OURS, Results, print_table};

const HYBRID: &str = "mKEM-768-X25519";

struct Site {
    folder: TempDir,
    kemkit: PathBuf,
    age: PathBuf,
}

fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stderr
}

impl Site {
    fn new() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        succeed(Command::new(env!("CARGO")).args(["build", "--release"]).current_dir(&root));
        let age = std::env::var_os("AGE").unwrap_or("age".into()).into();
        let site = Self {
            folder: TempDir::new().unwrap(),
            kemkit: root.join("target/release/kemkit"),
            age,
        };
        fs::write(site.path("plain"), [7; 1000]).unwrap();
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.folder).stdout(Stdio::null());
        command
    }

    /// Writes a list of recipients `name`, and the identity of the last one as `name.key`.
    fn team(&self, name: &str, algorithm: &str, count: usize) {
        let mut list = String::new();
        for number in 1..=count {
            let key = DecapsulationKey::generate(algorithm.parse().unwrap()).unwrap();
            list += &match algorithm {
                HYBRID => keyfile::write_public(&key.encapsulation_key()).unwrap(),
                _ => kemkit_age::encode_recipient(&key.encapsulation_key()).unwrap() + "\n",
            };
            if number == count {
                let identity = kemkit_age::encode_identity(&key).unwrap();
                fs::write(self.path(&format!("{name}.key")), identity).unwrap();
            }
        }
        fs::write(self.path(name), list).unwrap();
    }

    /// The seconds and peak megabytes of one run of kemkit.
    fn cost(&self, arguments: &str) -> [String; 2] {
        let mut timed = self.command(Path::new("time"), "-f %M");
        timed.arg(&self.kemkit).args(arguments.split(' '));
        let mut report = Vec::new();
        let nanoseconds = time([()], |()| report = succeed(&mut timed));
        let report = String::from_utf8(report).unwrap();
        let kibibytes: f64 = report.lines().last().unwrap().parse().unwrap();
        [format!("{:.3}", nanoseconds / 1e9), format!("{:.1}", kibibytes * 1024.0 / 1e6)]
    }
}

pub fn run() {
    let site = Site::new();
    against_go(&site);

    File::create(site.path("long")).unwrap().set_len(2_000_000_000).unwrap();
    let jobs = [(1000, "plain"), (10_000, "plain"), (100_000, "plain"), (1000, "long")];
    let rows = jobs.map(|(count, input)| {
        site.team("team", HYBRID, count);
        let encrypt = site.cost(&format!("encrypt -R team -o sealed --force {input}"));
        let decrypt = site.cost("decrypt -i team.key sealed");
        let size = |name| fs::metadata(site.path(name)).unwrap().len().to_string();
        [&[count.to_string(), size(input), size("sealed")][..], &encrypt, &decrypt].concat()
    });
    print_table("Recipients | Bytes in | Bytes out | Encrypt s | MB | Decrypt s | MB", rows);
}

fn against_go(site: &Site) {
    site.team("ours", HYBRID, 1000);
    site.team("go", "X-Wing", 1000);
    let mut cases = Vec::<Case>::new();
    let mut sizes = Vec::new();
    for (implementation, program, team, [encrypt, decrypt]) in [
        (OURS, &site.kemkit, "ours", ["encrypt", "decrypt"]),
        ("age", &site.age, "go", ["--encrypt", "--decrypt"]),
    ] {
        succeed(&mut site.command(program, &format!("{encrypt} -R {team} -o {team}.age plain")));
        sizes.push(fs::metadata(site.path(&format!("{team}.age"))).unwrap().len());
        let mut suite = Suite { cases: &mut cases, scheme: "1,000 recipients", implementation };
        for (operation, arguments) in [
            ("encrypt", format!("{encrypt} -R {team} plain")),
            ("decrypt", format!("{decrypt} -i {team}.key {team}.age")),
        ] {
            let mut command = site.command(program, &arguments);
            suite.custom(operation, "", move || time([()], |()| succeed(&mut command)));
        }
    }
    let results = Results::measure(cases, 15);
    let mut rows = Vec::from(["encrypt", "decrypt"].map(|operation| {
        let times = results.compare("1,000 recipients", operation, &[operation]);
        let [ours, theirs] = [times.ours, times.theirs].map(|time| format!("{:.1}", time / 1e6));
        vec![format!("{operation}, ms"), ours, theirs, format!("**{:.1}×**", times.ratio())]
    }));
    let ratio = format!("**{:.1}×**", sizes[1] as f64 / sizes[0] as f64);
    rows.push(vec!["file, bytes".to_owned(), sizes[0].to_string(), sizes[1].to_string(), ratio]);
    print_table("1,000 recipients, 1,000 bytes | kemkit | Go's age | Ratio", rows);
}
