//! Whose welcome `group join` accepts, and `group inspect` on a welcome.

use crate::json::assert_fields;
use crate::{Folder, with_stdin};

/// Bob has the welcome `genuine` from Alice, and `forged` from an outsider who lists Alice too.
fn two_welcomes() -> Folder {
    let folder = Folder::new();
    for (state, name) in [("alice", "alice"), ("bob", "bob"), ("mallory", "a1ice\u{202e}")] {
        folder.succeed(&format!("group init {state} --name {name} -o {state}.pkg"));
    }
    folder.succeed("group create alice");
    folder.succeed("group add alice bob.pkg -o c1 --welcome genuine");
    folder.succeed("group apply alice c1");
    folder.succeed("group create mallory");
    folder.succeed("group add mallory alice.pkg bob.pkg -o x --welcome forged");
    folder
}

fn fingerprint(folder: &Folder, name: &str) -> String {
    folder.json(&format!("group inspect {name}.pkg --json"))["fingerprint"].as_str().unwrap().into()
}

#[test]
fn a_welcome_is_accepted_only_from_the_named_inviter() {
    let folder = two_welcomes();
    let alice = fingerprint(&folder, "alice");
    for (arguments, status, cause) in [
        ("genuine", 2, "--from FINGERPRINT or --from PACKAGE"),
        ("forged --from alice.pkg", 1, "not from the expected inviter"),
        (&format!("forged --from {alice}"), 1, "under the name \"a1ice\\u{202e}\""),
        (&format!("genuine --from {}", &alice[..69]), 2, "64 hex digits"),
        (&format!("genuine --from {alice}00"), 2, "64 hex digits"),
        ("genuine --from sha256:", 2, "64 hex digits"),
        ("genuine --from nobody", 1, "--from takes a fingerprint"),
        ("forged --from forged", 1, "it is a welcome, not a package"),
        ("- --from -", 2, "stdin"),
    ] {
        folder.fail(&format!("group join bob {arguments}"), status, cause);
    }
    let note = folder.note(&format!("group join bob genuine --from {alice}"));
    assert!(note.contains(&format!("invited by alice (fingerprint {alice})")), "{note}");
    folder.common_secret(&["alice", "bob"]);
}

#[test]
fn inspect_says_whom_a_welcome_is_from() {
    let folder = two_welcomes();
    let shown = with_stdin(&mut folder.command("group inspect -"), &folder.read("forged"));
    let mallory = fingerprint(&folder, "mallory");
    let lines = format!("\ninviter:     a1ice\\u{{202e}}\nfingerprint: {mallory}\n");
    assert!(shown.contains(&lines), "{shown}");

    let (welcome, group) =
        (folder.json("group inspect genuine --json"), folder.json("group inspect alice --json"));
    assert_fields(
        &welcome,
        "{kind, inviter: {name, fingerprint}, group, alg, epoch, members: [{name, fingerprint}]}",
    );
    assert_eq!(welcome["inviter"], group["members"][0]);
    for field in ["group", "alg", "epoch", "members"] {
        assert_eq!(welcome[field], group[field]);
    }
    folder.write("text", "kkgroup");
    folder.fail("group inspect text", 1, "it is not a file of `kemkit group`");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_the_inviter_and_asks() {
    let folder = two_welcomes();
    let before = folder.read("bob");
    let join = |welcome: &str, keys| {
        let terminal =
            crate::terminal::Terminal::run(&folder, &format!("group join bob {welcome}"));
        terminal.answer_aloud("Join? [y/N] ", keys).finish()
    };
    // The last answer is Ctrl-D.
    for keys in ["n\r", "\r", "yikes\r", "\x04"] {
        let (status, shown) = join("forged", keys);
        assert!(
            shown.contains("a1ice\\u{202e}") && shown.contains(&fingerprint(&folder, "mallory"))
        );
        assert!(status.code() == Some(1) && shown.contains("did not join"), "{shown}");
        assert!(folder.read("bob") == before);
    }
    assert!(join("genuine", "y\r").0.success());
    folder.common_secret(&["alice", "bob"]);
}
