//! A server that a test starts, and its log.

use std::io::{BufRead, BufReader, Lines, Read};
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
}

impl Daemon {
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        Self::spawn(folder.command(arguments))
    }

    pub fn spawn(command: Command) -> Self {
        let ((mut daemon, lines), (sender, log)) = (Self::with_unread_log(command), channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        daemon.log = log;
        daemon
    }

    /// Reads stderr only until the server listens, and leaves the rest to the caller.
    pub fn with_unread_log(mut command: Command) -> (Self, Lines<BufReader<ChildStderr>>) {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let listening =
            lines.by_ref().map_while(Result::ok).find(|line| line.starts_with("listening on"));
        let listening = listening.unwrap_or_else(|| panic!("{command:?} did not start"));
        let address = listening.split(' ').nth(2).unwrap().to_owned();
        (Self { process, log: channel().1, address }, lines)
    }

    /// Makes bare connections, one after another. The lines of 2,500 fill a pipe, and those of
    /// 11,000 fill the server's queue too.
    pub fn fill_log(&self, connections: usize) {
        for _ in 0..connections {
            let mut socket = TcpStream::connect(&self.address).unwrap();
            socket.set_read_timeout(Some(PATIENCE)).unwrap();
            socket
                .shutdown(Shutdown::Write)
                .and_then(|()| socket.read_to_end(&mut Vec::new()))
                .unwrap();
        }
    }

    /// Checks the next line about a connection, or about stopping.
    #[track_caller]
    pub fn logs(&mut self, text: &str) {
        let mut lines = std::iter::repeat_with(|| self.log.recv_timeout(PATIENCE).expect(text));
        let line = lines
            .find(|line| line.starts_with("127.0.0.1:") || line.starts_with("stopping"))
            .unwrap();
        assert!(line.contains(text), "expected `{text}` in: {line}");
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
