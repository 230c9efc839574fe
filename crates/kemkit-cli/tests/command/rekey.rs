//! `rekey`, and the pipe that people would use without it.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::{Child, Stdio};

use kemkit_testing::{Stream, announce, flipped};

use crate::age::team;
use crate::moving_in::copy_inputs;
use crate::{Folder, stdout_of};

const CHUNK: usize = 64 << 10;

/// The team, with `plans` of `len` bytes, which `sealed` holds for Alice and Bob.
pub fn scene(len: usize) -> Folder {
    let folder = team();
    folder.write("plans", Stream::new("plans").bytes(len));
    folder.succeed("encrypt -r alice -r bob plans -o sealed");
    folder
}

#[track_caller]
pub fn assert_opens(folder: &Folder, key: &str, name: &str) {
    let output = folder.command(&format!("decrypt -i {key} {name}")).output().unwrap();
    assert!(output.status.success() && output.stdout == folder.read("plans"), "{key}, {name}");
}

fn run(folder: &Folder, arguments: &str) -> (Option<i32>, String) {
    let output = folder.command(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_new_recipients_replace_the_old_ones() {
    let folder = scene(20 * CHUNK + 1);
    let names = |folder: &Folder| Vec::from_iter(folder.listing().into_iter().map(|it| it.0));
    let before = names(&folder);
    assert_eq!(run(&folder, "rekey sealed -i alice -r alice -r carol"), (Some(0), String::new()));
    assert_eq!(names(&folder), before);
    assert_opens(&folder, "alice", "sealed");
    assert_opens(&folder, "carol", "sealed");
    folder.fail("decrypt -i bob sealed", 1, "not addressed");

    let (status, said) = run(&folder, "rekey sealed ./sealed sealed -i alice -R bob.pub");
    assert!(status == Some(0) && said.contains("not among the new recipients"), "{said}");
    assert_opens(&folder, "bob", "sealed");
}

#[test]
fn armor_stays_with_its_line_ends_its_indent_and_the_text_around_it() {
    let folder = scene(CHUNK + 1);
    let bare = folder.succeed("encrypt --armor -r alice plans");
    let indented = format!("plans: |\n  {}\nnext: 1", bare.trim().replace('\n', "\n  "));
    let mail = format!("Dear Zoë,\n\n{bare}\n-- \nAlice\n").replace('\n', "\r\n");
    // Only the base64 may differ.
    let outline = |text: &str| {
        let is_base64 = |line: &&str| bare.lines().any(|it| it.len() == line.trim().len());
        let blank = |line: &str| line.replace(|c: char| !c.is_whitespace(), "x");
        let lines = text.split_inclusive(['\r', '\n']);
        Vec::from_iter(lines.map(|line| match is_base64(&line) && !line.contains('-') {
            true => blank(line),
            false => line.to_owned(),
        }))
    };
    for text in [&bare, bare.trim(), &bare.replace('\n', "\r"), &indented, &mail] {
        folder.write("text", text);
        folder.succeed("rekey text -i alice -r bob");
        assert!(outline(str::from_utf8(&folder.read("text")).unwrap()) == outline(text));
        assert_opens(&folder, "bob", "text");
    }

    let utf16 = format!("\u{feff}{mail}");
    folder.write("text", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    folder.succeed("rekey text -i alice -r bob");
    assert!(outline(str::from_utf8(&folder.read("text")).unwrap()) == outline(&mail));
}

#[test]
fn armor_inside_a_file_of_sops_or_an_archive_is_left_alone() {
    let folder = scene(32);
    let bare = folder.succeed("encrypt --armor -r alice plans");
    for (contents, cause) in [
        (format!("sops:\n  enc: |\n{bare}  mac: ENC[AES256_GCM,data:AAAA]\n"), "sops rotate"),
        (format!("note.txt\0\0\0\n{bare}\0\0\0"), "such as an archive"),
    ] {
        folder.write("outer", &contents);
        folder.fail("rekey outer -i alice -r bob", 1, cause);
        assert!(folder.read("outer") == contents.as_bytes());
    }
}

#[test]
fn what_may_be_a_classical_public_key_is_no_recipient() {
    let folder = scene(1);
    // WireGuard writes a public key like this.
    folder.write("wg.pub", "mP4R1v2cUUeEkEaSOmTDYbmDsTzzuOdCkPdWFD3y7Wc=\n");
    folder.write("list", "wg.pub\n");
    for command in ["encrypt plans -o new -r wg.pub", "encrypt plans -o new -R list", "team list"] {
        folder.fail(&format!("{command} -a X-Wing"), 1, "classical public key");
    }
    // Whoever means it as a seed can still use it.
    folder.succeed("pubkey -a X-Wing wg.pub -o meant.pub");
    folder.succeed("encrypt plans -o new -r meant.pub");
    assert_opens(&folder, "wg.pub -a X-Wing", "new");
}

#[test]
fn permissions_owners_and_symbolic_links_stay() {
    let folder = scene(1);
    let (path, link) = (folder.0.path().join("sealed"), folder.0.path().join("link"));
    symlink("sealed", &link).unwrap();
    if chown(&path, Some(1234), Some(5678)).is_err() {
        announce("SKIPPED: another user's file, which only root can make");
    }
    let access = || path.metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    for (mode, umask) in [(0o664, "077"), (0o600, "000"), (0o400, "022")] {
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        let (before, old) = (access(), folder.read("sealed"));
        stdout_of(folder.shell(&format!("umask {umask}; kemkit rekey link -i alice -r alice")));
        assert!(access() == before && link.is_symlink() && folder.read("sealed") != old);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_access_list_stays_and_none_is_inherited() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};

    // The version, and then entries for the owner, user 1234, the group, the mask and all others.
    let list = "02000000 01000600ffffffff 02000400d2040000 04000000ffffffff 10000400ffffffff \
                20000000ffffffff";
    let (list, folder) = (hex::decode(list.replace(' ', "")).unwrap(), scene(1));
    folder.write("plain-mode", folder.read("sealed"));
    let set = |name, attribute| {
        setxattr(folder.0.path().join(name), attribute, &list, XattrFlags::empty())
    };
    if set("sealed", "system.posix_acl_access").is_err() {
        return announce("SKIPPED: access lists, which this file system lacks");
    }
    set(".", "system.posix_acl_default").unwrap();
    folder.succeed("rekey sealed plain-mode -i alice -r alice");
    let get = |name| {
        let (path, mut value) = (folder.0.path().join(name), [0; 100]);
        let len = getxattr(path, "system.posix_acl_access", &mut value[..]).ok()?;
        Some(value[..len].to_vec())
    };
    assert_eq!([get("sealed"), get("plain-mode")], [Some(list), None]);
}

#[test]
fn each_failure_has_its_cause_and_leaves_the_file_as_it_was() {
    let folder = scene(20 * CHUNK + 1);
    copy_inputs(&folder);
    let (sealed, armored) =
        (folder.read("sealed"), folder.succeed("encrypt --armor -r bob bob.pub"));
    folder.write("last-chunk", flipped(&sealed, sealed.len() - 1));
    folder.write("cut", &sealed[..sealed.len() - 17]);
    folder.write("longer", [&sealed[..], b"\n"].concat());
    folder.write("two", armored.repeat(2));
    folder.write("linked", &sealed);
    fs::hard_link(folder.0.path().join("linked"), folder.0.path().join("other-name")).unwrap();
    let protected = "age-identity.txt.age";
    for (arguments, status, cause) in [
        ("sealed -i carol -r carol", 1, "sealed: the file is not addressed"),
        ("last-chunk -i bob -r carol", 1, "last-chunk: the file was altered"),
        ("cut -i bob -r carol", 1, "cut: the file is truncated"),
        ("longer -i bob -r carol", 1, "longer: the file was altered"),
        ("two -i bob -r carol", 1, "several armored files"),
        ("plans -i bob -r carol", 1, "plans: it is not an age file"),
        ("linked -i bob -r carol", 1, "other hard links"),
        ("absent -i bob -r carol", 1, "cannot rekey absent"),
        (". -i bob -r carol", 1, "it is a directory"),
        ("sealed -i bob -r carol -r absent", 1, "cannot read absent"),
        (
            &format!("{protected} -i {protected} --password-file password -r bob"),
            1,
            "it is the key",
        ),
        ("sealed -i bob", 2, "there is no recipient"),
        ("sealed -r bob", 2, "name yours with -i"),
        ("- -i bob -r bob", 2, "stdin is a stream"),
    ] {
        folder.fail(&format!("rekey {arguments}"), status, cause);
    }

    // The disk fills at once, in the header, in the middle, and at the last chunk.
    let before = folder.listing();
    for blocks in [0, 1, 1000, sealed.len() / 512] {
        let script = format!("ulimit -f {blocks}; kemkit rekey sealed -i bob -r alice -r bob");
        let output = folder.shell(&script);
        assert!(output.stderr.starts_with(b"error: cannot write sealed"), "{blocks}");
        assert_eq!((output.status.code(), &folder.listing()), (Some(1), &before));
    }
    assert!(folder.read("sealed") == sealed);
}

#[test]
fn a_file_that_fails_does_not_stop_the_others() {
    let folder = scene(1);
    folder.write("last", folder.read("sealed"));
    folder.succeed("encrypt -r bob plans -o bobs");
    let (status, said) = run(&folder, "rekey sealed bobs absent last -i alice -r alice -r carol");
    let starts = ["bobs: the file is not addressed", "cannot rekey absent", "2 of 4 files were"];
    let has_start = |(line, start): (&str, &str)| line.starts_with(&format!("error: {start}"));
    assert!(said.lines().count() == 3 && said.lines().zip(starts).all(has_start), "{said}");
    assert_eq!(status, Some(1));
    for (key, name) in [("carol", "sealed"), ("bob", "bobs"), ("carol", "last")] {
        assert_opens(&folder, key, name);
    }
}

/// Starts to rekey `hello.age` for Alice. The command has read the header and waits for the password,
/// until that is written to the pipe that this returns.
fn start_and_pause(folder: &Folder) -> (Child, File) {
    copy_inputs(folder);
    folder.write("plans", folder.read("hello.txt"));
    stdout_of(folder.shell("mkfifo pipe"));
    let mut command =
        folder.command("rekey hello.age -i identities.asc --password-file pipe -r alice");
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    (child, File::options().write(true).open(folder.0.path().join("pipe")).unwrap())
}

fn resume(folder: &Folder, (child, mut pipe): (Child, File)) -> std::process::Output {
    pipe.write_all(&folder.read("password")).unwrap();
    drop(pipe);
    child.wait_with_output().unwrap()
}

#[test]
fn what_another_program_writes_meanwhile_is_kept() {
    for script in ["echo newer > hello.age", "echo newer > new; mv new hello.age"] {
        let folder = team();
        let paused = start_and_pause(&folder);
        stdout_of(folder.shell(script));
        let output = resume(&folder, paused);
        assert!(String::from_utf8_lossy(&output.stderr).contains("changed by another program"));
        assert_eq!((output.status.code(), folder.read("hello.age")), (Some(1), b"newer\n".into()));
    }
}

#[test]
fn a_second_rekey_waits_and_starts_from_the_first_ones_result() {
    let folder = team();
    let first = start_and_pause(&folder);
    let mut second = folder.command("rekey hello.age -i alice -r alice -r bob");
    let (mut second, mut said) = (second.stderr(Stdio::piped()).spawn().unwrap(), String::new());
    BufReader::new(second.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert!(said.contains("waiting for another command"), "{said}");
    assert!(resume(&folder, first).status.success() && second.wait().unwrap().success());
    assert_opens(&folder, "bob", "hello.age");
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_file_takes_no_more_memory_than_a_short_one() {
    let folder = scene(1);
    stdout_of(folder.shell("head -c 40000000 /dev/zero | kemkit encrypt -r alice -o long"));
    let fits = |kib: u32, name: &str| {
        let script = format!("ulimit -v {kib}; kemkit rekey {name} -i alice -r alice");
        folder.shell(&script).status.success()
    };
    let limits = Vec::from_iter((4..1024).map(|mib| mib << 10));
    assert!(fits(limits[limits.partition_point(|&kib| !fits(kib, "sealed"))] + 2048, "long"));
}

#[test]
fn a_failed_decryption_in_a_pipe_does_not_replace_its_file() {
    let folder = scene(20 * CHUNK + 1);
    let sealed = folder.read("sealed");
    let armored = folder.succeed("encrypt --armor -r alice plans").into_bytes();
    let crlf = [b"age-encryption.org/v1\r", &sealed[21..]].concat();
    let pipe = |key: &str, filter: &str| {
        let encrypt = "kemkit encrypt -r carol -o file --force";
        folder.shell(&format!("kemkit decrypt -i {key} file | {filter} {encrypt}"))
    };
    for (file, key, filter) in [
        (sealed.clone(), "carol", ""),
        (sealed.clone(), "absent", "sed s/a/b/ |"),
        (armored, "carol", ""),
        (crlf, "alice", ""),
        (flipped(&sealed, CHUNK + 10_000), "alice", ""),
        (flipped(&sealed, sealed.len() - 1), "alice", ""),
    ] {
        folder.write("file", &file);
        let output = pipe(key, filter);
        assert!(String::from_utf8_lossy(&output.stderr).contains("use `kemkit rekey`"));
        assert!(output.status.code() == Some(1) && folder.read("file") == file);
    }

    // A pipe that succeeds may still have such a length.
    for len in [0, CHUNK, 10 * CHUNK] {
        folder.write("plans", vec![7; len]);
        folder.succeed("encrypt -r alice plans -o file --force");
        stdout_of(pipe("alice", ""));
        assert_opens(&folder, "carol", "file");
    }
    for len in [5 * CHUNK, 1] {
        folder.write("plans", vec![7; len]);
        stdout_of(folder.shell("cat plans | kemkit encrypt -r alice -o file --force"));
        assert_opens(&folder, "alice", "file");
    }
}
