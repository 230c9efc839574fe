//! `group seal` and `group open`.

use kemkit_group::{MAX_ASSOCIATED_DATA_LEN, MAX_MESSAGE_LEN};
use serde_json::json;

use crate::json::assert_keys;
use crate::{Folder, with_stdin};

impl Folder {
    /// Writes the message `name`, whose text is its name.
    pub(super) fn seal(&self, sender: &str, name: &str) {
        with_stdin(&mut self.command(&format!("group seal {sender} -o {name}")), name.as_bytes());
    }

    /// Opens a message that [`seal`](Self::seal) wrote.
    pub(super) fn open(&self, member: &str, name: &str) {
        assert_eq!(self.succeed(&format!("group open {member} {name}")), name);
    }

    fn update(&self, members: &[&str]) {
        self.succeed(&format!("group update {} -o next --force", members[0]));
        self.apply("next", members);
    }
}

#[test]
fn a_message_names_its_sender_and_opens_once_in_any_order() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    ["m1", "m2", "m3"].iter().for_each(|name| folder.seal("alice", name));
    ["m3", "m1", "m2"].iter().for_each(|name| folder.open("bob", name));
    assert_eq!(folder.error_name("group open bob m1"), "replayed");
    assert_eq!(folder.error_name("group open alice m1"), "own_message");

    let alice = folder.member("alice");
    let sender = format!("from alice (fingerprint {})", alice["fingerprint"].as_str().unwrap());
    assert!(folder.note("group open carol m1 -o text").contains(&sender));
    assert_eq!(folder.read("text"), b"m1");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&folder.at("text").metadata().unwrap()) & 0o77,
        0
    );

    let mut expected = json!({
        "sender": alice, "has_replaced_key": false, "epoch": 1, "associated_data": "",
        "associated_data_hex": null, "text": "m2", "text_hex": null, "error": null,
    });
    assert_keys(&expected);
    assert_eq!(folder.json("group open carol m2 --json"), expected);
    expected["text"].take();
    assert_eq!(folder.json("group open carol m3 --json -o text --force"), expected);
    assert_eq!(folder.read("text"), b"m3");

    for (text, field, value) in [(&b""[..], "text", ""), (b"\xff\0", "text_hex", "ff00")] {
        folder.write("text", text);
        folder.succeed("group seal bob text -o text --force");
        assert_eq!(folder.json("group open carol text --json")[field], value);
    }
}

#[test]
fn other_associated_data_is_refused_before_the_key_is_used() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.write("text", "hello");
    folder.succeed("group seal alice text -o m --associated-data room-1");
    let header = folder.json("inspect m --json");
    assert_keys(&header);
    assert_eq!(
        [&header["associated_data"], &header["verified"]],
        [&json!("room-1"), &json!(false)]
    );

    folder.fail("group open bob m --associated-data room-2", 1, "is \"room-1\", not \"room-2\"");
    assert_eq!(folder.error_name("group open bob m --associated-data="), "wrong_associated_data");
    assert_eq!(folder.succeed("group open bob m --associated-data room-1"), "hello");
}

#[test]
fn a_message_may_be_as_late_as_the_member_has_set() {
    let members = ["alice", "bob"];
    let folder = Folder::with_group(&members);
    ["m1", "m2"].iter().for_each(|name| folder.seal("alice", name));
    (0..2).for_each(|_| folder.update(&members));
    assert_eq!(folder.succeed("group late-epochs bob"), "2\n");
    folder.open("bob", "m1");
    folder.seal("alice", "m3");
    folder.update(&members);
    assert_eq!(folder.error_name("group open bob m2"), "epoch_not_kept");

    folder.fail("group late-epochs bob 17", 2, "0..=16");
    folder.write("copy", folder.read("bob"));
    folder.succeed("group late-epochs bob 0");
    assert_eq!(folder.json("group members bob --json")["late_epochs"], 0);
    assert_eq!(folder.error_name("group open bob m3"), "epoch_not_kept");
    folder.open("copy", "m3");
}

#[test]
fn a_removed_member_neither_reads_nor_sends() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    folder.succeed("group remove alice carol -o c2");
    folder.fail("group seal alice -o m", 1, "`group withdraw-removals`");
    folder.apply("c2", &["alice", "bob"]);
    folder.seal("alice", "after");
    folder.seal("carol", "late");
    assert_eq!(folder.error_name("group open carol after"), "future_message");
    assert_eq!(folder.error_name("group open bob late"), "sender_removed");
    folder.open("bob", "after");
}

#[test]
fn a_restored_state_repeats_no_nonce_and_carries_on_after_a_commit() {
    let folder = Folder::with_group(&["alice", "bob"]);
    let backup = folder.read("alice");
    folder.write("zeros", [0; 4096]);
    let [first, second] = ["first", "second"].map(|name| {
        folder.write("alice", &backup);
        folder.succeed(&format!("group seal alice zeros -o {name}"));
        folder.read(name)
    });
    // Under one key and one nonce, the two would agree wherever their texts do.
    assert!(first.iter().zip(&second).filter(|(a, b)| a == b).count() < 512);
    folder.succeed("group open bob first");
    assert_eq!(folder.error_name("group open bob second"), "replayed");
    folder.update(&["alice", "bob"]);
    folder.seal("alice", "third");
    folder.open("bob", "third");
}

#[test]
fn mistakes_use_up_no_key() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.seal("alice", "m");
    folder.write("damaged", kemkit_testing::flipped(&folder.read("m"), 200));
    folder.sparse("long", "", MAX_MESSAGE_LEN as u64 + 1);
    folder.sparse("huge", "kkgroupM", 1 << 30);
    for (arguments, status, cause) in [
        ("seal alice long -o x", 1, "more than 67108864 bytes"),
        ("seal alice missing -o x", 1, "cannot read missing"),
        ("seal alice m -o c1", 1, "--force"),
        ("seal alice m -o missing/x", 1, "cannot write"),
        ("seal alice m -o alice --force", 2, "two different files"),
        ("seal alice m -o bob --force", 1, "not even --force"),
        ("seal alice -o x --password-file -", 2, "only one input"),
        ("open bob m -o alice --force", 1, "not even --force"),
    ] {
        folder.fail(&format!("group {arguments}"), status, cause);
    }
    #[cfg(unix)]
    for (extra, cause) in [(1, "at most 65535 bytes"), (0, "cannot read missing")] {
        let data = "a".repeat(MAX_ASSOCIATED_DATA_LEN + extra);
        folder.fail(
            &format!("group seal alice missing --associated-data {data}"),
            1 + extra as i32,
            cause,
        );
    }
    for (arguments, name) in [
        ("m -o c1", "output_refused"),
        ("m -o missing/x", "cannot_write"),
        ("huge", "too_large"),
        ("damaged", "damaged"),
        ("c1", "wrong_kind"),
    ] {
        assert_eq!(folder.error_name(&format!("group open bob {arguments}")), name, "{arguments}");
    }
    folder.open("bob", "m");
}

#[cfg(unix)]
#[test]
fn nothing_is_redirected_into_a_state_and_one_state_can_be_at_both_ends_of_a_pipe() {
    let folder = Folder::with_group(&["alice", "bob"]);
    // It is more than a pipe holds.
    folder.write("text", "long ".repeat(100_000));
    folder.succeed("group seal alice text -o m");
    for arguments in
        ["seal bob text", "open bob m", "open bob m -o x --json", "apply bob c1 --json"]
    {
        let before = folder.listing();
        let status = folder.shell(&format!("kemkit group {arguments} >> bob")).status;
        assert_eq!((status.code(), folder.listing()), (Some(2), before), "{arguments}");
    }
    let echo = "kemkit group open bob m | kemkit group seal bob | kemkit group open alice";
    assert!(folder.shell(echo).stdout == folder.read("text"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_no_sealed_message_and_no_controls() {
    use crate::terminal::Terminal;

    let folder = Folder::with_group(&["alice", "bob"]);
    folder.write("text", "\x1b[2Jtext");
    let (status, shown) = Terminal::run(&folder, "group seal alice text").finish();
    assert!(status.code() == Some(2) && shown.contains("not for a terminal"), "{shown}");

    folder.succeed("group seal alice text -o m --associated-data \x1b[2Jdata");
    let state = folder.read("bob");
    for arguments in
        ["open bob m", "open bob m --json", "open bob m --associated-data x", "inspect m"]
    {
        let (_, shown) = Terminal::run(&folder, &format!("group {arguments}")).finish();
        assert!(shown.contains("[2Jdata") && !shown.contains('\x1b'), "{shown}");
        assert_eq!(shown.contains("[2Jtext"), folder.read("bob") != state, "{shown}");
        folder.write("bob", &state);
    }
}
