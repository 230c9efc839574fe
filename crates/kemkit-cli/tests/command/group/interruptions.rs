//! Commands that are killed, and commands that run at once.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Instant;

use kemkit_group::{Candidate, Group, Welcome};

use crate::Folder;

const MOMENTS: u32 = 60;

fn key(member: &Group) -> [u8; 32] {
    let mut key = [0; 32];
    member.export(b"", b"", &mut key).map(|()| key).unwrap()
}

impl Folder {
    fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// For a command that saves its state first. `check` sees each state that is not the old one.
    fn kill_at_each_moment(
        &self,
        arguments: &str,
        state: &str,
        outputs: &[&str],
        check: impl Fn(),
    ) {
        self.kill_repeatedly(arguments, state, outputs, |has_changed| match has_changed {
            true => check(),
            false => assert!(outputs.iter().all(|name| !self.at(name).exists()), "{arguments}"),
        });
    }

    /// Kills the command ever later, from the same `state`, until it has finished a few times.
    /// After each run, `check` is told whether the state has changed.
    fn kill_repeatedly(
        &self,
        arguments: &str,
        state: &str,
        outputs: &[&str],
        check: impl Fn(bool),
    ) {
        let old = self.read(state);
        let reset = || {
            self.write(state, &old);
            outputs.iter().for_each(|name| drop(fs::remove_file(self.at(name))));
        };
        let durations = [(); 3].map(|()| {
            let start = Instant::now();
            self.succeed(arguments);
            (start.elapsed(), reset()).0
        });
        let step = *durations.iter().min().unwrap() / MOMENTS;

        let (mut unchanged, mut finished) = (0, 0);
        for moment in 0.. {
            reset();
            let mut child = self.start(arguments);
            std::thread::sleep(step * moment);
            child.kill().unwrap();
            finished += u32::from(child.wait().unwrap().success());
            let has_changed = self.read(state) != old;
            unchanged += u32::from(!has_changed);
            check(has_changed);
            if finished == 5 {
                break;
            }
        }
        assert!(unchanged > 0, "no kill came in time");
    }
}

#[test]
fn a_killed_command_leaves_the_old_state_or_the_new() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init carol --name carol -o carol.pkg");
    folder.kill_at_each_moment(
        "group add alice carol.pkg -o c2 --welcome w2",
        "alice",
        &["c2", "w2"],
        || {
            let mut alice = folder.load("alice");
            assert!(alice.has_pending_commit());
            if folder.at("c2").exists() {
                let _ = alice.apply(&folder.read("c2")).unwrap();
                let welcome = Welcome::from_bytes(&folder.read("w2")).unwrap();
                let carol = Candidate::load(&folder.read("carol")).unwrap();
                let carol = carol.join(&welcome, alice.identity().fingerprint());
                assert_eq!(key(&alice), key(&carol.unwrap()));
            }
        },
    );

    folder.succeed("group apply alice c2");
    let expected = key(&folder.load("alice"));
    for (arguments, state) in
        [("group apply bob c2", "bob"), ("group join carol w2 --from alice.pkg", "carol")]
    {
        folder.kill_at_each_moment(arguments, state, &[], || {
            assert_eq!(key(&folder.load(state)), expected);
        });
    }
}

#[test]
fn secrets_that_a_kill_left_behind_are_removed() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.write(".kemkit-draft-0", folder.read("bob"));
    assert!(!folder.command("group apply bob c1").output().unwrap().status.success());
    assert!(!folder.at(".kemkit-draft-0").exists());
}

#[test]
fn a_command_waits_for_the_lock_and_then_reads_the_new_file() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.write("later", folder.read("bob"));
    for commit in ["c2", "c3"] {
        folder.succeed(&format!("group update alice -o {commit}"));
        folder.succeed(&format!("group apply alice {commit}"));
    }
    folder.succeed("group apply later c2");

    let held = File::open(folder.at("bob")).unwrap();
    held.lock().unwrap();
    let mut child = folder.start("group apply bob c3");
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("waiting for another command"));
    fs::rename(folder.at("later"), folder.at("bob")).unwrap();
    held.unlock().unwrap();
    assert!(child.wait().unwrap().success());
    folder.common_secret(&["alice", "bob"]);
}

#[test]
fn commands_at_once_take_turns() {
    let folder = Folder::with_group(&["alice", "bob"]);
    let successes = |arguments: &str| {
        let children = [(); 8].map(|()| folder.start(arguments));
        let statuses = children.map(|child| child.wait_with_output().unwrap().status);
        statuses.iter().filter(|status| status.success()).count()
    };
    for round in 0..3 {
        // The commit that is left must be pending.
        let (force, expected) = if round == 0 { ("", 1) } else { ("--force", 8) };
        assert_eq!(successes(&format!("group update alice -o next {force}")), expected);
        assert_eq!(successes("group apply bob next"), 1);
        assert_eq!(folder.apply("next", &["alice"]), folder.common_secret(&["bob"]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_old_commit_goes_before_its_welcome_and_the_new_one_comes_last() {
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init carol --name carol -o carol.pkg");
    let watch = inotify::init(CreateFlags::NONBLOCK).unwrap();
    inotify::add_watch(&watch, folder.0.path(), WatchFlags::DELETE | WatchFlags::MOVED_TO).unwrap();
    folder.succeed("group add alice carol.pkg -o c1 --welcome w1 --force");

    let (mut buffer, mut changed) = ([std::mem::MaybeUninit::uninit(); 4096], Vec::new());
    let mut events = inotify::Reader::new(&watch, &mut buffer);
    while let Ok(event) = events.next() {
        changed.extend(event.file_name().map(|name| name.to_string_lossy().into_owned()));
    }
    changed.retain(|name| folder.at(name).exists());
    assert_eq!(changed, ["alice", "c1", "w1", "c1"]);
    folder.succeed("group join carol w1 --from alice.pkg");
    assert_eq!(folder.apply("c1", &["alice", "bob"]), folder.common_secret(&["carol"]));
}

#[test]
fn a_killed_seal_leaves_no_message_without_its_state() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.write("text", "hello");
    folder.kill_at_each_moment("group seal alice text -o m", "alice", &["m"], || {
        let mut bob = folder.load("bob");
        if folder.at("m").exists() {
            assert_eq!(*bob.open(&folder.read("m")).unwrap().text, b"hello");
        }
        bob.open(&folder.load("alice").seal(b"", b"next").unwrap()).unwrap();
    });
}

#[test]
fn a_killed_open_has_delivered_any_message_that_it_marked_as_read() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.seal("alice", "m");
    folder.kill_repeatedly("group open bob m -o text", "bob", &["text"], |has_changed| {
        assert_eq!(folder.load("bob").open(&folder.read("m")).is_err(), has_changed);
        if has_changed || folder.at("text").exists() {
            assert_eq!(folder.read("text"), b"m");
        }
    });
}

#[test]
fn of_commands_at_once_each_seals_with_its_own_key_and_only_one_opens() {
    let folder = Folder::with_group(&["alice", "bob"]);
    let sealers = [0, 1, 2, 3].map(|n| folder.start(&format!("group seal alice -o m{n}")));
    assert!(sealers.map(|child| child.wait_with_output().unwrap().status.success()) == [true; 4]);
    for n in 0..4 {
        let openers = [(); 3].map(|()| folder.start(&format!("group open bob m{n}")));
        let statuses = openers.map(|child| child.wait_with_output().unwrap().status);
        assert_eq!(statuses.iter().filter(|status| status.success()).count(), 1);
    }
}
