//! The command at a terminal: its prompts, and what it will not show.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ExitStatus};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, tcgetattr};

use crate::Folder;
use crate::age::team;
use crate::outputs::heed_interrupts;

pub struct Terminal {
    user: File,
    child: Child,
    shown: Vec<u8>,
}

impl Terminal {
    pub fn run(folder: &Folder, arguments: &str) -> Self {
        let user = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&user).and_then(|()| unlockpt(&user)).unwrap();
        let name = ptsname(&user, Vec::new()).unwrap();
        let flags =
            rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let open = || rustix::fs::open(&name, flags, rustix::fs::Mode::empty()).unwrap();
        let mut command = folder.command(arguments);
        heed_interrupts(&mut command).stdin(open()).stdout(open()).stderr(open());
        // SAFETY: both are plain system calls, which may be made between a fork and an exec.
        unsafe {
            command.pre_exec(|| {
                match libc::setsid() < 0 || libc::ioctl(0, libc::TIOCSCTTY, 0) < 0 {
                    true => Err(io::Error::last_os_error()),
                    false => Ok(()),
                }
            });
        }
        Self { user: user.into(), child: command.spawn().unwrap(), shown: Vec::new() }
    }

    fn echoes(&self) -> bool {
        tcgetattr(&self.user).unwrap().local_modes.contains(LocalModes::ECHO)
    }

    pub fn wait_for(&mut self, prompt: &str) {
        while !self.shown.ends_with(prompt.as_bytes()) {
            let mut byte = [0];
            self.user.read_exact(&mut byte).expect(prompt);
            self.shown.extend(byte);
        }
    }

    /// Answers a question whose answer is echoed.
    pub fn answer_aloud(mut self, prompt: &str, keys: &str) -> Self {
        self.wait_for(prompt);
        self.user.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn answer(mut self, prompt: &str, keys: &str) -> Self {
        self.wait_for(prompt);
        while self.echoes() {
            assert!(self.child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        self.user.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn finish(mut self) -> (ExitStatus, String) {
        // The reading ends with an error, once the other side is closed.
        let _ = self.user.read_to_end(&mut self.shown);
        assert!(self.echoes());
        (self.child.wait().unwrap(), String::from_utf8_lossy(&self.shown).into_owned())
    }
}

#[test]
fn a_typed_password_is_not_shown_and_must_be_repeated() {
    let folder = Folder::new();
    let keygen = |first, second| {
        let terminal = Terminal::run(&folder, "keygen --encrypt -o key");
        terminal.answer("New password: ", first).answer("Repeat it: ", second).finish()
    };
    for (first, second, cause) in [("sesame\r", "barley\r", "differ"), ("\r", "\r", "empty")] {
        let (status, shown) = keygen(first, second);
        assert!(status.code() == Some(1) && shown.contains(cause), "{shown}");
    }
    let (status, shown) = keygen("sesame\r", "sesame\r");
    assert!(status.success() && !shown.contains("sesame"), "{shown}");
    let inspect = Terminal::run(&folder, "inspect key --json");
    assert!(
        inspect.answer("Password for key: ", "sesame\r").finish().1.contains("\"encrypted\":true")
    );
}

#[test]
fn ctrl_c_at_the_prompt_brings_the_echo_back() {
    let folder = Folder::new();
    let terminal = Terminal::run(&folder, "keygen --encrypt -o key");
    let (status, _) = terminal.answer("New password: ", "ses\x03").finish();
    assert_eq!((status.signal(), folder.listing().len()), (Some(libc::SIGINT), 0));
}

#[test]
fn a_terminal_gets_no_binary_and_no_controls() {
    let folder = team();
    for arguments in [
        "encrypt -r alice plans",
        "encrypt -r alice plans -o /dev/tty",
        "encaps alice -o /dev/tty",
        "pubkey alice --encoding der",
        "convert alice --encoding raw -o -",
    ] {
        let (status, shown) = Terminal::run(&folder, arguments).finish();
        assert!(status.code() == Some(2) && shown.contains("not for a terminal"), "{arguments}");
    }
    folder.write("plans", "\x1b[2J");
    folder.succeed("encrypt -r alice -o sealed plans");
    assert_eq!(Terminal::run(&folder, "decrypt -i alice sealed").finish().1, "\\u{1b}[2J");
}

#[test]
fn a_passphrase_is_asked_for_once_and_only_after_a_pasted_file() {
    let folder = team();
    crate::moving_in::copy_inputs(&folder);
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    let terminal = Terminal::run(&folder, "decrypt -i identities.asc");
    let terminal = terminal.answer_aloud("", &(text("rage-classical.asc") + "\x04"));
    let (status, shown) = terminal.answer("for identities.asc: ", &text("password")).finish();
    assert!(status.success() && shown.contains("hello"), "{shown}");

    let terminal = Terminal::run(&folder, "rekey passphrase.age identities.asc -r alice");
    let (status, shown) = terminal.answer("for passphrase.age: ", &text("password")).finish();
    assert!(status.success(), "{shown}");

    let shown = Terminal::run(&folder, "encrypt --armor -r alice").answer_aloud("", "typed\n\x04");
    let shown = shown.finish().1;
    assert!(shown.starts_with("typed\r\n-----BEGIN"), "{shown}");
    folder.write("shown", shown);
    assert_eq!(folder.succeed("decrypt -i alice shown"), "typed\n");
}

#[test]
fn a_tunnel_asks_for_a_password_only_at_its_start() {
    let folder = Folder::new();
    folder.write("password", "correct horse");
    folder.succeed("keygen -o key --password-file password");
    let arguments = "tunnel serve --listen 0 --to 1 --key key --anyone";
    let mut terminal = Terminal::run(&folder, arguments).answer("key: ", "correct horse\n");
    terminal.wait_for("listening on");
    let pid = rustix::process::Pid::from_child(&terminal.child);
    rustix::process::kill_process(pid, rustix::process::Signal::HUP).unwrap();
    terminal.wait_for("reload");
    let (status, shown) = terminal.answer_aloud("\n", "\x03").finish();
    assert!(status.success() && shown.matches("Password").count() == 1, "{shown}");
    assert!(shown.contains("reloaded"), "{shown}");
}
