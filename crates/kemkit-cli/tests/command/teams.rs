//! `kemkit team`, and teams as recipients of the command and of the plugin.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use crate::json::assert_fields;
use crate::{Folder, stdout_of, with_stdin};

/// The keys of [`crate::age::team`], and a `staff.team` of alice and bob with its recipient.
fn staff() -> (Folder, String) {
    let folder = crate::age::team();
    let recipient = team(&folder, "alice.pub bob.pub -o staff.team");
    (folder, recipient)
}

fn team(folder: &Folder, arguments: &str) -> String {
    folder.succeed(&format!("team {arguments}")).trim_end().to_owned()
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

fn names(folder: &Folder, arguments: &str) -> Vec<String> {
    let found = folder.json(&format!("team {arguments} --json"));
    let members = found["members"].as_array().unwrap();
    members.iter().map(|member| member["name"].as_str().unwrap().to_owned()).collect()
}

fn stored(folder: &Folder, list: &str) -> PathBuf {
    folder.json(&format!("team {list} --json"))["stored"].as_str().unwrap().into()
}

/// Those who can open a file for `recipients`.
fn readers(folder: &Folder, recipients: &str) -> Vec<&'static str> {
    folder.succeed(&format!("encrypt {recipients} -o sealed --force plans"));
    let opens = |key: &&str| {
        folder.command(&format!("decrypt -i {key} sealed")).output().unwrap().stdout == b"the plans"
    };
    ["alice", "bob", "carol"].into_iter().filter(opens).collect()
}

/// What a successful `kemkit team` says on stderr.
fn notes(folder: &Folder, arguments: &str) -> String {
    let output = folder.command(&format!("team {arguments}")).output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{notes}");
    notes
}

fn stderr_of(output: Output) -> String {
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    String::from_utf8(output.stderr).unwrap()
}

#[cfg(unix)]
#[test]
fn the_manual_opens_with_a_teams_whole_life_in_ten_lines() {
    let manual = include_str!("../../../../docs/files.md");
    let block = manual.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let (folder, mut shown) = (Folder::new(), String::new());
    for line in block.lines() {
        match folder.shell(line) {
            output if line.ends_with("# fails") => {
                assert!(stderr_of(output).contains("not addressed"))
            }
            output => shown += &stdout_of(output),
        }
    }
    assert_eq!((block.lines().count(), block.matches("# fails").count()), (10, 1));
    assert!(shown.contains("\nthe plans\n"), "{shown}");
    for member in ["alice", "carol"] {
        assert_eq!(folder.succeed(&format!("decrypt -i {member} plans.age")), "the plans\n");
    }
}

#[test]
fn a_team_is_a_recipient_as_a_string_a_line_and_a_file() {
    let (folder, recipient) = staff();
    folder.write("list", format!("{recipient}\ncarol.pub\n"));
    folder
        .write("windows", format!("\u{feff}{}", text(&folder, "staff.team").replace('\n', "\r\n")));
    for recipients in [&format!("-r {recipient}"), "-R staff.team", "-R windows"] {
        assert_eq!(readers(&folder, recipients), ["alice", "bob"]);
    }
    assert_eq!(readers(&folder, "-R list"), ["alice", "bob", "carol"]);
    assert_eq!(team(&folder, "windows"), recipient);
    assert_eq!(folder.succeed(&format!("team {recipient} -o -")), text(&folder, "staff.team"));
    assert_eq!(team(&folder, "bob.pub alice.pub staff.team"), recipient);
}

#[test]
fn a_file_that_is_named_like_a_recipient_does_not_take_its_place() {
    let (folder, recipient) = staff();
    folder.succeed("keygen -a mKEM-CSIDH-512 -o short");
    let short = folder.succeed("pubkey --age short").trim_end().to_owned();
    for (recipient, expected) in [(recipient, &["alice", "bob"][..]), (short, &[])] {
        folder.write(&recipient, folder.read("carol.pub"));
        folder.write("list", &recipient);
        assert_eq!(readers(&folder, &format!("-r {recipient}")), expected);
        assert_eq!(readers(&folder, "-R list"), expected);
    }
}

#[test]
fn members_are_named_after_their_files_or_their_comments() {
    let (folder, _) = staff();
    let (bob, carol) = (text(&folder, "bob.pub"), folder.succeed("pubkey --age carol"));
    let commented_out = String::from_iter(bob.lines().map(|line| format!("# {line}\n")));
    folder.write("a.smith.pub.pem", folder.read("alice.pub"));
    folder
        .write("list", format!("# Staff\na.smith.pub.pem\n#  Bob \x1b[2J\n{bob}# Carol\n{carol}"));
    assert_eq!(names(&folder, "list"), ["Bob \\u{1b}[2J", "Carol", "a.smith"]);
    folder.write("list", format!("# Staff\n\n{bob}{commented_out}{carol}"));
    assert_eq!(names(&folder, "list"), ["(unnamed)"; 2]);
    assert_eq!(names(&folder, "list bob.pub"), ["(unnamed)", "bob"]);

    let found = folder.json("team carol.pub --json");
    assert_fields(&found, "{recipient, stored, members: [{name, fingerprint, alg}]}");
    assert_eq!(
        found["members"][0]["fingerprint"],
        folder.json("inspect carol --json")["fingerprint"]
    );
}

#[test]
fn a_member_comes_goes_or_changes_their_key_in_place() {
    let (folder, first) = staff();
    let before = text(&folder, "staff.team");
    let second = team(&folder, "staff.team --add carol.pub");
    assert_eq!(team(&folder, "staff.team --add carol.pub"), second);
    assert!(text(&folder, "staff.team").starts_with(&before));
    assert_eq!(readers(&folder, &format!("-r {second}")), ["alice", "bob", "carol"]);

    let fingerprint = folder.json("inspect carol --json")["fingerprint"].clone();
    assert_eq!(
        team(&folder, &format!("staff.team --remove {}", fingerprint.as_str().unwrap())),
        first
    );
    assert_eq!(text(&folder, "staff.team"), before);

    team(&folder, "staff.team --remove bob --add carol.pub --name bob -o other.team");
    assert_eq!(readers(&folder, "-R other.team"), ["alice", "carol"]);
    assert_eq!(text(&folder, "staff.team"), before);

    // Whoever leaves takes all of their keys along.
    team(&folder, "staff.team --add carol.pub");
    folder.write("staff.team", text(&folder, "staff.team").replace(" carol ", " bob "));
    assert_eq!(names(&folder, "staff.team --remove bob"), ["alice"]);
}

#[test]
fn changes_at_the_same_time_are_all_kept() {
    let (folder, _) = staff();
    (0..6).for_each(|number| drop(folder.succeed(&format!("keygen -o new{number}"))));
    let start = |number| {
        let mut change = folder.command(&format!("team staff.team --add new{number}.pub"));
        change.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for change in Vec::from_iter((0..6).map(start)) {
        stdout_of(change.wait_with_output().unwrap());
    }
    assert_eq!(names(&folder, "staff.team").len(), 8);
}

#[test]
fn each_mistake_has_its_cause_and_changes_nothing() {
    let (folder, recipient) = staff();
    folder.succeed("keygen -a ML-KEM-768 -o ml-kem");
    let [good, alice, carol] = [
        text(&folder, "staff.team"),
        folder.succeed("pubkey --age alice"),
        folder.succeed("pubkey --age carol"),
    ];
    folder.write("forged", good.replace(&alice, &carol));
    folder.write("headless", good.split_once('\n').unwrap().1);
    folder.write("late", format!("# Staff\n{good}"));
    folder.write(
        "utf-16",
        Vec::from_iter(format!("\u{feff}{good}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    folder.write("empty", "kemkit-team-v1\n");
    for (arguments, status, cause) in [
        ("team forged", 1, "forged: line 2: the fingerprint is not that of the key"),
        ("team forged --remove bob", 1, "forged: line 2: the fingerprint"),
        ("encrypt -R forged plans", 1, "forged: line 2: the fingerprint"),
        ("encrypt -R headless plans", 1, "line 1: it is not an age recipient"),
        ("encrypt -R late plans", 1, "line 2: a team must be a file of its own"),
        ("encrypt -R utf-16 plans", 1, "in UTF-8"),
        ("encrypt -R empty plans", 1, "lists no recipient"),
        ("encrypt -r staff.team plans", 1, "it is a team, and not one key"),
        ("team empty", 1, "lists no member"),
        ("team alice", 1, "it is a private key"),
        ("team ml-kem.pub", 1, "ML-KEM-768 keys cannot be used"),
        ("team staff.team --remove dave", 1, "no member has the name or the fingerprint dave"),
        ("team staff.team --remove alice --remove bob", 1, "would have no member"),
        ("team staff.team --add carol.pub --name bob", 1, "bob is in the team with another key"),
        ("team staff.team --add bob.pub --name robert", 1, "in the team already, as bob"),
        ("team staff.team --add carol.pub --name sha256:00", 2, "looks like a fingerprint"),
        ("team staff.team --add bob.pub --add carol.pub --name x", 2, "it takes one --add"),
        ("team alice.pub --add carol.pub", 1, "alice.pub is not a team's file"),
        (&format!("team {recipient} --add carol.pub"), 2, "name a new one with -o"),
        (&format!("team {}", &recipient[..69]), 1, "member 1: the age string is mistyped"),
        ("team alice.pub -o staff.team", 1, "staff.team exists"),
        ("team alice.pub -o alice.pub --force", 2, "would destroy"),
        ("team alice.pub -o alice --force", 1, "holds a private key"),
        ("team alice.pub -o - --json", 2, "cannot both go to stdout"),
        ("team", 2, "required"),
    ] {
        folder.fail(arguments, status, cause);
    }
}

#[test]
fn a_stored_team_is_checked_and_a_missing_one_says_how_to_get_it() {
    let (folder, recipient) = staff();
    let (path, encrypt) = (stored(&folder, "staff.team"), format!("encrypt -r {recipient} plans"));
    assert_eq!(readers(&folder, &format!("-r {recipient}")), ["alice", "bob"]);

    std::fs::copy(stored(&folder, "staff.team carol.pub"), &path).unwrap();
    folder.fail(&encrypt, 1, "was altered: its keys have another hash");
    team(&folder, "staff.team");
    assert_eq!(readers(&folder, &format!("-r {recipient}")), ["alice", "bob"]);

    std::fs::remove_dir_all(path.parent().unwrap()).unwrap();
    folder.fail(&encrypt, 1, "get its file from a member and run `kemkit team FILE`");
    assert_eq!(folder.succeed("decrypt -i bob sealed"), "the plans");
}

#[test]
fn a_repositorys_folder_serves_as_it_is_and_forgets_old_teams() {
    let (folder, first) = staff();
    let teams = folder.0.path().join("repository");
    std::fs::create_dir(&teams).unwrap();
    let run =
        |arguments: &str| folder.command(arguments).env("KEMKIT_TEAMS", &teams).output().unwrap();
    stdout_of(run("team staff.team -o repository/staff.team"));
    stdout_of(run(&format!("encrypt -r {first} -o sealed plans")));
    let second = stdout_of(run("team repository/staff.team --remove bob"));
    assert_eq!(stdout_of(run("team repository/staff.team")), second);
    assert_eq!(teams.read_dir().unwrap().count(), 1);
    assert!(stderr_of(run(&format!("encrypt -r {first} plans"))).contains("is not in"));

    folder.write("repository/staff.team", "kemkit-team-v1\n<<<<<<< HEAD\n");
    assert!(stderr_of(run(&format!("encrypt -r {second} plans"))).contains("staff.team: line 2"));
    let relative = folder.command("team staff.team").env("KEMKIT_TEAMS", "repository").output();
    assert!(stderr_of(relative.unwrap()).contains("KEMKIT_TEAMS=\"$PWD/repository\""));
}

#[cfg(unix)]
#[test]
fn the_plugin_finds_what_the_command_stored_in_the_users_data_folder() {
    let folder = crate::age::team();
    let as_user = |mut command: Command| {
        command.env_remove("KEMKIT_TEAMS").env_remove("XDG_DATA_HOME").env("HOME", folder.0.path());
        command
    };
    let recipient = stdout_of(as_user(folder.command("team alice.pub bob.pub")).output().unwrap());
    let request = format!(
        "-> add-recipient {recipient}\n-> wrap-file-key\n{}\n-> done\n\n-> ok\n\n",
        "A".repeat(22)
    );
    let ask = || {
        let mut plugin = as_user(Command::new(env!("CARGO_BIN_EXE_age-plugin-kemkit")));
        with_stdin(plugin.arg("--age-plugin=recipient-v1"), request.as_bytes())
    };
    assert!(ask().starts_with("-> recipient-stanza 0 kemkit-mkem-v1 mKEM-768-X25519 "));
    std::fs::remove_dir_all(folder.0.path().join(".local/share/kemkit/teams")).unwrap();
    assert!(ask().starts_with("-> error recipient 0\n"));
}

#[test]
fn a_comment_names_all_the_keys_below_it_unless_it_is_an_entry() {
    let (folder, _) = staff();
    let [alice, carol] =
        ["alice", "carol"].map(|key| folder.succeed(&format!("pubkey --age {key}")));
    let bob = text(&folder, "bob.pub");
    for (list, expected) in [
        (format!("# bob\n{alice}{bob}{carol}"), &["bob"; 3][..]),
        (format!("# bob\n{alice}{bob}\n{carol}"), &["(unnamed)", "bob", "bob"]),
        (format!("# bob\n{alice}Someone else:\n{bob}"), &["(unnamed)", "bob"]),
        (format!("alice.pub\n# bob.pub\n{carol}"), &["(unnamed)", "alice"]),
        (format!("# bob\n{bob}#keys/dave.pem (left)\n{carol}"), &["(unnamed)", "bob"]),
    ] {
        folder.write("list", list);
        assert_eq!(names(&folder, "list"), expected);
    }
}

#[test]
fn a_removal_says_who_went_and_how_many_are_left() {
    let (folder, _) = staff();
    let carol = folder.succeed("pubkey --age carol");
    let said = notes(&folder, &format!("staff.team --add {carol}"));
    assert!(!said.contains("left"), "{said}");
    let bob = folder.json("inspect bob --json")["fingerprint"].clone();
    let said = notes(&folder, "staff.team --remove bob");
    let removed = format!("removed {} bob\n", bob.as_str().unwrap());
    for part in [&removed, "2 member(s) left", "warning: 1 unnamed member(s) left"] {
        assert!(said.contains(part), "{said}");
    }
    assert!(!notes(&folder, "staff.team --remove (unnamed)").contains("warning"));
}

#[test]
fn a_change_to_a_teams_file_retires_the_old_recipient() {
    let assert_outdated = |folder: &Folder, recipient: &str| {
        folder.fail(&format!("encrypt -r {recipient} plans"), 1, "may be outdated");
    };
    let (folder, first) = staff();
    let second = team(&folder, "staff.team --add carol.pub");
    team(&folder, "staff.team --remove alice -o other.team");
    assert_eq!(readers(&folder, &format!("-r {second}")), ["alice", "bob", "carol"]);
    let said = notes(&folder, "staff.team --remove bob");
    assert!(said.contains(&format!("deleted the stored copy of the old team, {second}")), "{said}");
    let third = team(&folder, "staff.team");
    team(&folder, "alice.pub -o staff.team --force");
    [first, second, third].iter().for_each(|old| assert_outdated(&folder, old));

    // The file is made elsewhere, and then copied into the folder of teams.
    let (folder, first) = staff();
    folder.write("stored-teams/staff.team", folder.read("staff.team"));
    team(&folder, "stored-teams/staff.team --remove bob");
    assert_outdated(&folder, &first);

    folder.write("stored-teams/pair.team", folder.read("staff.team"));
    assert!(notes(&folder, "staff.team --remove bob").contains("pair.team has its keys"));
    assert_eq!(readers(&folder, &format!("-r {first}")), ["alice", "bob"]);
}

#[cfg(unix)]
#[test]
fn a_teams_file_with_another_hard_link_is_not_changed() {
    let (folder, _) = staff();
    std::fs::hard_link(folder.0.path().join("staff.team"), folder.0.path().join("link")).unwrap();
    folder.fail("team staff.team --remove bob", 1, "it has other hard links");
}

#[cfg(target_os = "linux")]
#[test]
fn a_change_in_place_keeps_the_access_list() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    // The version, and then entries for the owner, user 1234, the group, the mask and all others.
    let list = "02000000 01000600ffffffff 02000600d2040000 04000400ffffffff 10000600ffffffff \
                20000000ffffffff";
    let (list, (folder, _)) = (hex::decode(list.replace(' ', "")).unwrap(), staff());
    let (path, attribute) = (folder.0.path().join("staff.team"), "system.posix_acl_access");
    if setxattr(&path, attribute, &list, XattrFlags::empty()).is_err() {
        return kemkit_testing::announce("SKIPPED: access lists, which this file system lacks");
    }
    team(&folder, "staff.team --remove bob");
    let mut value = [0; 100];
    let len = getxattr(&path, attribute, &mut value[..]).unwrap();
    assert_eq!(value[..len], list);
}

#[test]
fn a_team_that_a_list_repeats_is_read_once() {
    let (folder, recipient) = staff();
    let mut command = folder.command("encrypt -R - -o sealed plans");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut list = child.stdin.take().unwrap();
    // No pipe holds all these comments, so the first line has been read when they are written.
    let comments = format!("#{}\n", "-".repeat(1000)).repeat(2000);
    list.write_all(format!("{recipient}\n{comments}").as_bytes()).unwrap();
    std::fs::remove_dir_all(folder.teams()).unwrap();
    list.write_all(recipient.as_bytes()).unwrap();
    drop(list);
    stdout_of(child.wait_with_output().unwrap());
    assert_eq!(folder.succeed("decrypt -i bob sealed"), "the plans");
}

#[test]
fn a_tunnel_takes_no_team() {
    let (folder, recipient) = staff();
    folder.succeed("keygen -o server");
    folder
        .write("list", [text(&folder, "alice.pub"), text(&folder, "bob.pub"), recipient].concat());
    let serve = "tunnel serve --listen 127.0.0.1:0 --to 127.0.0.1:1 --key server";
    for arguments in [
        format!("{serve} --allow list"),
        format!("{serve} --allow staff.team"),
        format!("{serve} --allow alice.pub --deny list"),
        "tunnel connect --listen 127.0.0.1:0 --to 127.0.0.1:1 --peer list".to_owned(),
    ] {
        folder.fail(
            &format!("{arguments} --check"),
            1,
            "it is a team, which is only for encrypting",
        );
    }
}
