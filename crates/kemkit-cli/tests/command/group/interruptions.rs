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

    fn load(&self, name: &str) -> Group {
        Group::load(&self.read(name)).unwrap()
    }

    /// Kills the command ever later, from the same `state`, until it has finished a few times.
    /// `check` sees each state that is not the old one.
    fn kill_at_each_moment(
        &self,
        arguments: &str,
        state: &str,
        outputs: &[&str],
        check: impl Fn(),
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
            if self.read(state) == old {
                unchanged += 1;
                assert!(outputs.iter().all(|name| !self.at(name).exists()), "{arguments}");
            } else {
                check();
            }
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
