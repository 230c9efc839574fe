//! `kemkit group`.

mod commits;
#[cfg(target_os = "linux")]
mod failed_writes;
mod interruptions;
mod invitations;
mod messages;
mod passwords;
mod removals;
mod upkeep;

use std::path::PathBuf;

use kemkit_group::Group;
use serde_json::{Value, json};

use crate::{Folder, with_stdin};

fn fixture(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../kemkit-group/tests/fixtures");
    std::fs::read(format!("{folder}/{name}")).unwrap()
}

impl Folder {
    /// A group of `names` in epoch 1, made by the first with the commit `c1` and the welcome `w1`.
    fn with_group(names: &[&str]) -> Self {
        let folder = Self::new();
        for name in names {
            folder.succeed(&format!("group init {name} --name {name} -o {name}.pkg"));
        }
        let packages: String = names[1..].iter().map(|name| format!(" {name}.pkg")).collect();
        folder.succeed(&format!("group create {} --arity 2", names[0]));
        folder.succeed(&format!("group add {}{packages} -o c1 --welcome w1", names[0]));
        folder.succeed(&format!("group apply {} c1", names[0]));
        for name in &names[1..] {
            folder.succeed(&format!("group join {name} w1 --from {}.pkg", names[0]));
        }
        folder
    }

    fn apply(&self, commit: &str, names: &[&str]) -> String {
        for name in names {
            self.succeed(&format!("group apply {name} {commit}"));
        }
        self.common_secret(names)
    }

    fn common_secret(&self, names: &[&str]) -> String {
        let secrets =
            Vec::from_iter(names.iter().map(|name| self.succeed(&format!("group secret {name}"))));
        assert!(secrets.iter().all(|secret| secret.len() == 65 && *secret == secrets[0]));
        secrets[0].clone()
    }

    fn note(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// The JSON of a command that fails.
    fn failure(&self, arguments: &str) -> Value {
        let output = self.command(&format!("{arguments} --json")).output().unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The name of the error of a command that fails and changes nothing.
    fn error_name(&self, arguments: &str) -> Value {
        let before = self.listing();
        let name = self.failure(arguments)["error"]["name"].take();
        assert_eq!(self.listing(), before, "{arguments}");
        name
    }

    /// The owner of the package `NAME.pkg`, as JSON shows a member.
    fn member(&self, name: &str) -> Value {
        let package = self.json(&format!("group inspect {name}.pkg --json"));
        json!({"name": package["name"], "fingerprint": package["fingerprint"]})
    }

    fn load(&self, name: &str) -> Group {
        Group::load(&self.read(name)).unwrap()
    }

    /// Writes a file of `len` bytes that takes no room.
    fn sparse(&self, name: &str, start: &str, len: u64) {
        self.write(name, start);
        std::fs::File::options().write(true).open(self.at(name)).unwrap().set_len(len).unwrap();
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

#[test]
fn members_come_and_go() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    let first = folder.common_secret(&["alice", "bob", "carol"]);
    assert_ne!(folder.succeed("group secret bob --label files"), first);

    folder.succeed("group update bob -o c2");
    assert_eq!(folder.common_secret(&["alice", "bob"]), first, "a commit is only pending");
    assert_ne!(folder.apply("c2", &["alice", "bob", "carol"]), first);

    folder.succeed("group remove carol alice -o c3");
    assert!(folder.note("group apply bob c3").contains("removed alice"));
    folder.apply("c3", &["carol"]);
    folder.fail("group apply alice c3", 1, "removed from the group by \"carol\"");
    assert_ne!(folder.common_secret(&["bob", "carol"]), folder.common_secret(&["alice"]));

    folder.succeed("group init dave --name dave -o dave.pkg");
    folder.succeed("group add bob dave.pkg -o c4 --welcome w4");
    folder.fail("group join dave w1 --from alice.pkg", 1, "not for this member's package");
    with_stdin(&mut folder.command("group join dave - --from bob.pkg"), &folder.read("w4"));
    assert_eq!(folder.apply("c4", &["bob", "carol"]), folder.common_secret(&["dave"]));
    assert_eq!(folder.succeed("group members carol"), "dave\nbob\ncarol\n");

    let (view, package) =
        (folder.json("group members bob --json"), folder.json("group inspect dave.pkg --json"));
    assert_eq!((&view["epoch"], &view["alg"]), (&4.into(), &"mKEM-768-X25519".into()));
    assert_eq!(view["members"][0]["fingerprint"], package["fingerprint"]);
    let line = format!("{}  dave\n", package["fingerprint"].as_str().unwrap());
    assert!(folder.succeed("group members bob --fingerprints").starts_with(&line));
    #[cfg(unix)]
    for name in ["alice", "dave"] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(folder.at(name).metadata().unwrap().mode() & 0o777, 0o600);
    }
}

#[test]
fn commits_out_of_turn_change_nothing() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    folder.succeed("group update alice -o lost");
    folder.succeed("group update bob -o c2");
    assert!(folder.note("group update bob -o retry").contains("an earlier commit is pending too"));
    assert!(folder.note("group apply alice c2").contains("dropped this member's pending commit"));
    folder.apply("c2", &["bob"]);
    folder.fail("group apply alice lost", 1, "lost to a rival");
    folder.fail("group apply alice c2", 1, "replayed");

    folder.succeed("group update alice -o c3");
    folder.fail("group apply carol c3", 1, "from the future");
    folder.write("foreign", Folder::with_group(&["alice", "bob"]).read("c1"));
    folder.fail("group apply carol foreign", 1, "another group");
    folder.apply("c2", &["carol"]);
    folder.apply("c3", &["alice", "bob", "carol"]);
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init new --name new -o new.pkg");
    folder.succeed("group init small --name small -a mkem512 -o small.pkg");
    folder.write("empty", "");
    for (name, start) in [("huge", "kkgroupC"), ("huge.pkg", "kkgroupP"), ("huge.new", "kkgroupI")]
    {
        folder.sparse(name, start, 5 << 30);
    }
    let crowd = format!("group add alice -o x --welcome y{}", " p".repeat(65_535));
    let long_name = format!("group init x --name {} -o x.pkg", "n".repeat(256));
    for (arguments, status, cause) in [
        ("group init alice --name a -o x.pkg", 1, "--force"),
        ("group init x --name a -o bob.pkg", 1, "--force"),
        ("group init x --name a -o ./x --force", 2, "two different files"),
        ("group init - --name a -o x.pkg", 2, "regular file"),
        ("group init x --name a -a X-Wing -o x.pkg", 2, "mKEM-768"),
        (&long_name, 2, "1 to 255 bytes"),
        ("group create new --arity 1", 2, "from 2 to 65536"),
        ("group create alice", 1, "already in a group"),
        ("group join bob w1 --from alice.pkg", 1, "already in a group"),
        ("group join small w1 --from alice.pkg", 1, "it is for mKEM-768-X25519, not mKEM-512"),
        ("group join new c1 --from alice.pkg", 1, "it is a commit, not a welcome"),
        ("group secret new", 1, "in no group yet"),
        ("group secret missing", 1, "cannot read missing"),
        ("group update bob.pkg -o x", 1, "it is a package"),
        ("group update alice -o c1", 1, "--force"),
        ("group update alice -o alice --force", 2, "two different files"),
        ("group update alice -o missing/x", 1, "cannot write"),
        ("group add alice new.pkg -o x --welcome x", 2, "two different files"),
        ("group add alice new.pkg -o x --welcome w1", 1, "--force"),
        ("group add alice bob.pkg -o x --welcome y", 1, "two members would be named \"bob\""),
        ("group add alice small.pkg -o x --welcome y", 1, "small.pkg: it is for mKEM-512"),
        ("group add alice huge.pkg -o x --welcome y", 1, "more than 65536 bytes"),
        ("group add alice huge -o x --welcome y", 1, "it is a commit, not a package"),
        (&crowd, 1, "at most 65536 members"),
        ("group create huge.new", 1, "more than 65536 bytes"),
        ("group remove alice alice -o x", 1, "cannot remove its author"),
        ("group remove alice zed -o x", 1, "no member is named \"zed\""),
        ("group apply alice empty", 1, "not a kemkit commit"),
        ("group apply alice huge", 1, "more than 4294967295 bytes"),
    ] {
        folder.fail(arguments, status, cause);
    }
    folder.succeed("group update alice -o c1 --force");
    folder.apply("c1", &["alice", "bob"]);
}

#[test]
fn a_damaged_file_is_an_error() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init new --name new -o new.pkg");
    folder.succeed("group add alice new.pkg -o c2 --welcome w2");
    for (file, arguments) in [
        ("c2", "group apply bob damaged"),
        ("w2", "group join new damaged --from alice.pkg"),
        ("w2", "group inspect damaged"),
        ("new.pkg", "group add bob damaged -o x --welcome y"),
        ("new", "group join damaged w2 --from alice.pkg"),
        ("bob", "group apply damaged c2"),
    ] {
        let bytes = folder.read(file);
        for index in [0, 9, bytes.len() / 2, bytes.len() - 1] {
            let mut damaged = bytes.clone();
            damaged[index] ^= 0x10;
            folder.write("damaged", damaged);
            folder.fail(arguments, 1, if index == 0 { "are damaged" } else { "is damaged" });
        }
    }
}

#[test]
fn names_cannot_steer_a_terminal() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.fail("group init x --name \x1b[2J -o x.pkg", 2, "control characters");
    folder.succeed("group init x --name zoë\u{202e}evil -o x.pkg");
    folder.succeed("group add alice x.pkg -o c2 --welcome w2");
    let shown = [
        folder.note("group apply bob c2"),
        folder.succeed("group members bob"),
        folder.succeed("group inspect x.pkg"),
    ];
    assert!(shown.iter().all(|text| text.contains("zoë\\u{202e}evil")), "{shown:?}");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_state_stays_a_link() {
    let folder = Folder::with_group(&["alice", "bob"]);
    std::os::unix::fs::symlink("alice", folder.at("link")).unwrap();
    folder.fail("group update alice -o link --force", 2, "two different files");
    folder.succeed("group update link -o c2");
    folder.apply("c2", &["alice", "bob"]);
    assert!(folder.at("link").is_symlink());
}

#[test]
fn csidh_runs_a_group_and_encrypts_files_with_its_warning() {
    let folder = Folder::new();
    let warning = "mKEM-CSIDH-512".parse::<kemkit::any::Algorithm>().unwrap().warning().unwrap();
    let warns_once = |arguments: &str| {
        assert_eq!(folder.note(arguments).matches(warning).count(), 1, "{arguments}")
    };
    for name in ["a", "b"] {
        warns_once(&format!("group init {name} --name {name} -a mKEM-CSIDH-512 -o {name}.pkg"));
        warns_once(&format!("keygen -a mKEM-CSIDH-512 -o {name}-key"));
    }
    folder.succeed("group create a");
    folder.succeed("group add a b.pkg -o c1 --welcome w1");
    folder.succeed("group join b w1 --from a.pkg");
    let first = folder.apply("c1", &["a"]);
    folder.succeed("group update b -o c2");
    assert_ne!(folder.apply("c2", &["a", "b"]), first);

    folder.write("plans", "the plans");
    warns_once("encrypt -r a-key.pub -r b-key.pub -o sealed plans");
    assert_eq!(folder.succeed("decrypt -i b-key sealed"), "the plans");
}

#[cfg(unix)]
#[test]
fn the_manuals_commands_run() {
    let manual = include_str!("../../../../../docs/group.md");
    let blocks = manual.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let folder = Folder::new();
    let printed = crate::stdout_of(folder.shell(&format!("set -e\n{}", String::from_iter(blocks))));
    assert!(printed.contains("\nLunch at noon?\n") && folder.at("5.commit").exists(), "{printed}");
}
