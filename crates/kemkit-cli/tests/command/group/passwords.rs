//! States under a password.

use kemkit_group::{Kind, StateKey};
use serde_json::json;

use crate::Folder;

const PASSWORD: &str = "correct horse";

/// The fixture's key has a low cost, which the command keeps. So the tests spend no time in scrypt.
fn cheap_key() -> StateKey {
    StateKey::derive(PASSWORD.as_bytes(), &super::fixture("encrypted.state")).unwrap()
}

impl Folder {
    /// Puts a state under the password in the file `word`.
    fn protect(&self, state: &str) {
        self.write(state, cheap_key().encrypt(&self.read(state)).unwrap());
        self.write("word", PASSWORD);
    }

    fn has_password(&self, state: &str) -> bool {
        Kind::of(&self.read(state)) == Some(Kind::EncryptedState)
    }
}

#[test]
fn every_command_needs_the_password_and_keeps_it() {
    let folder = Folder::with_group(&["alice", "bob"]);
    for name in ["carol", "dave"] {
        folder.succeed(&format!("group init {name} --name {name} -o {name}.pkg"));
    }
    folder.seal("bob", "m");
    ["alice", "carol", "dave"].iter().for_each(|state| folder.protect(state));
    folder.write("wrong", "barley");
    for arguments in [
        "renew dave -o d",
        "create dave",
        "seal alice m -o sealed",
        "open alice m",
        "late-epochs alice",
        "late-epochs alice 1",
        "update alice -o x",
        "replace-key alice -o y",
        "remove alice bob -o z",
        "withdraw-removals alice",
        "add alice carol.pkg -o c2 --welcome w2",
        "apply alice c2 --dry-run",
        "apply alice c2",
        "join carol w2 --from alice.pkg",
        "secret carol",
        "members carol",
        "leave carol -o request",
        "public-state carol -o public",
        "inspect carol",
    ] {
        folder.fail(&format!("group {arguments} --password-file wrong"), 1, "password is wrong");
        folder.succeed(&format!("group {arguments} --password-file word"));
        let state = arguments.split(' ').nth(1).unwrap();
        assert!(cheap_key().decrypt(&folder.read(state)).is_ok(), "{arguments}");
    }
    assert_eq!(
        folder.apply("c2", &["bob"]),
        folder.succeed("group secret carol --password-file word")
    );

    assert_eq!(folder.error_name("group apply alice c2 --password-file wrong"), "wrong_password");
    assert_eq!(folder.error_name("group open alice m --password-file none"), "password_required");
    folder.write("spaced", format!("{PASSWORD} \r\n"));
    folder.fail("group secret alice --password-file spaced", 1, "white space");
    folder.fail("group update alice -o word --force --password-file word", 2, "destroy");
    assert!(folder.note("group secret bob --password-file word").contains("bob has no password"));
}

#[test]
fn a_password_is_set_changed_and_removed() {
    let folder = Folder::new();
    folder.write("first", "sesame");
    folder.succeed("group init new --name new -o new.pkg --password-file first");
    let expected = json!({"kind": "candidate's state", "encrypted": true});
    assert_eq!(folder.json("inspect new --json"), expected);
    folder.succeed("group password new --password-file first --no-password");
    folder.succeed("group create new");
    let secret = folder.succeed("group secret new");

    folder.protect("new");
    folder.fail("group password new --password-file first --no-password", 1, "password is wrong");
    folder.succeed("group password new --password-file word --new-password-file first");
    assert_eq!(folder.succeed("group secret new --password-file first"), secret);
    assert!(cheap_key().decrypt(&folder.read("new")).is_err());
    folder.fail("group password new.pkg --new-password-file first", 1, "it is a package");
}

#[test]
fn a_state_under_a_password_is_as_safe_from_force_as_any_other() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init new --name new -o new.pkg");
    ["alice", "new"].iter().for_each(|state| folder.protect(state));
    folder.fail("group init alice --name a -o x --force", 1, "not even --force");
    folder.fail("group update bob -o alice --force", 1, "not even --force");
    folder.fail("keygen -o new --force", 1, "a state from `group init`");
    assert!(folder.note("group init new --name a -o x --force").contains("the new one has none"));
    assert!(folder.has_password("alice") && !folder.has_password("new"));
}

#[cfg(target_os = "linux")]
#[test]
fn too_little_memory_for_scrypt_is_an_error() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.write("word", PASSWORD);
    let output =
        folder.shell("ulimit -v 120000; kemkit group password alice --new-password-file word");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("not enough memory"), "{message}");
    folder.common_secret(&["alice", "bob"]);
}

#[cfg(target_os = "linux")]
#[test]
fn no_prompt_holds_the_lock() {
    use crate::terminal::Terminal;

    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init carol --name carol -o carol.pkg");
    folder.succeed("group add alice carol.pkg -o c2 --welcome w2");
    ["bob", "carol"].iter().for_each(|state| folder.protect(state));
    let is_free = |state: &str| std::fs::File::open(folder.at(state)).unwrap().try_lock().is_ok();

    // What another command saves during the prompt is not lost.
    let mut terminal = Terminal::run(&folder, "group late-epochs bob 5");
    terminal.wait_for("Password for bob: ");
    assert!(is_free("bob"));
    folder.succeed("group apply bob c2 --password-file word");
    assert!(terminal.answer("", "correct horse\r").finish().0.success());
    let view = folder.json("group members bob --json --password-file word");
    assert_eq!([&view["epoch"], &view["late_epochs"]], [2, 5]);

    let terminal = Terminal::run(&folder, "group join carol w2");
    let mut terminal = terminal.answer("Password for carol: ", "correct horse\r");
    terminal.wait_for("Join? [y/N] ");
    assert!(is_free("carol"));
    let (status, shown) = terminal.answer_aloud("", "y\r").finish();
    assert!(
        status.success() && !shown.contains("horse") && folder.has_password("carol"),
        "{shown}"
    );

    let terminal = Terminal::run(&folder, "group password bob");
    let mut terminal = terminal.answer("Password for bob: ", "correct horse\r");
    terminal.wait_for("New password: ");
    assert!(is_free("bob"));
    let (status, shown) = terminal.answer("", "\r").answer("Repeat it: ", "\r").finish();
    assert!(status.code() == Some(1) && shown.contains("empty") && folder.has_password("bob"));
}
