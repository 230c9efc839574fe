//! A server that a test starts, and its log.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::Folder;

const PATIENCE: Duration = Duration::from_secs(60);

/// A running server, which is killed on drop.
pub struct Daemon {
    pub process: Child,
    pub log: Receiver<String>,
    pub address: String,
    /// What it logged before it listened.
    pub preamble: Vec<String>,
}

impl Daemon {
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        Self::spawn(folder.command(arguments))
    }

    pub fn spawn(command: Command) -> Self {
        let ((mut daemon, lines), (sender, log)) = (Self::with_unread_log(command), channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(without_time(line)))
        });
        daemon.log = log;
        daemon
    }

    /// Reads stderr only until the server listens, and leaves the rest to the caller.
    pub fn with_unread_log(mut command: Command) -> (Self, Lines<BufReader<ChildStderr>>) {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let mut preamble = Vec::new();
        let address = lines.by_ref().map_while(Result::ok).find_map(|line| {
            address_in(&line).or_else(|| {
                preamble.push(line);
                None
            })
        });
        let address = address.unwrap_or_else(|| panic!("{command:?} did not start: {preamble:#?}"));
        (Self { process, log: channel().1, address, preamble }, lines)
    }

    /// Makes connections of one byte, one after another. The lines of 2,500 fill a pipe, and those of
    /// 11,000 fill the server's queue too.
    pub fn fill_log(&self, connections: usize) {
        for _ in 0..connections {
            let mut socket = TcpStream::connect(&self.address).unwrap();
            socket.set_read_timeout(Some(PATIENCE)).unwrap();
            (socket.write_all(&[22]).and_then(|()| socket.shutdown(Shutdown::Write)))
                .and_then(|()| socket.read_to_end(&mut Vec::new()))
                .unwrap();
        }
    }

    /// Skips to the next line that has `text`.
    #[track_caller]
    pub fn awaits(&self, text: &str) -> String {
        let mut skipped = Vec::new();
        loop {
            match self.log.recv_timeout(PATIENCE) {
                Ok(line) if line.contains(text) => return line,
                Ok(line) => skipped.push(line),
                Err(_) => panic!("expected `{text}`, and got {skipped:#?}"),
            }
        }
    }

    /// Checks the next line about a connection's end, or about stopping.
    #[track_caller]
    pub fn logs(&mut self, text: &str) {
        let mut lines = std::iter::repeat_with(|| self.log.recv_timeout(PATIENCE).expect(text));
        let line = (lines.by_ref().filter(|line| !line.contains(": opened; ")))
            .find(|line| line.starts_with("127.0.0.1:") || line.starts_with("stopping"))
            .unwrap();
        assert!(line.contains(text), "expected `{text}` in: {line}");
    }
}

/// The tunnel's lines begin with the time.
fn without_time(line: String) -> String {
    let timed = line.split_once(' ').filter(|(time, _)| humantime::parse_rfc3339(time).is_ok());
    timed.map_or(line.clone(), |(_, rest)| rest.to_owned())
}

/// The address in a line that says `listening on ADDRESS for …`.
pub fn address_in(line: &str) -> Option<String> {
    Some(line.split_once("listening on ")?.1.split(' ').next()?.to_owned())
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
