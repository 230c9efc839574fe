//! Socket activation and readiness. Without systemd's variables in the environment, neither does anything.

use anyhow::Result;
use socket2::Socket;

pub enum State<'a> {
    /// With a line for `systemctl status`.
    Ready(#[cfg_attr(not(unix), expect(dead_code))] &'a str),
    Reloading,
    Stopping,
}

/// Takes the sockets that were passed, with their names. It changes the environment, so it must run
/// before a thread is started.
#[cfg(unix)]
pub fn passed_sockets() -> Result<Vec<(String, Socket)>> {
    use anyhow::Context;

    let names = std::env::var("LISTEN_FDNAMES").unwrap_or_default();
    let mut names = names.split_terminator(':');
    let (mut passed, mut sockets) = (listenfd::ListenFd::from_env(), Vec::new());
    for index in 0..passed.len() {
        let name = names.next().unwrap_or("unknown");
        let socket = (passed.take_tcp_listener(index).map(|tcp| tcp.map(Socket::from)))
            .or_else(|_| passed.take_unix_listener(index).map(|unix| unix.map(Socket::from)));
        let socket = socket.ok().flatten();
        #[cfg(target_os = "linux")]
        let socket = socket.filter(|socket| socket.is_listener().unwrap_or(true));
        let socket = socket.with_context(|| {
            format!("systemd's socket {name} must have ListenStream= and Accept=no")
        })?;
        sockets.push((name.to_owned(), socket));
    }
    Ok(sockets)
}

#[cfg(unix)]
pub fn notify(state: State<'_>) -> std::io::Result<()> {
    use sd_notify::NotifyState::{self, Ready, Reloading, Status, Stopping};

    match state {
        // The message has one setting on each line, so the text must not break its own.
        State::Ready(status) => sd_notify::notify(&[Ready, Status(&crate::output::escape(status))]),
        State::Reloading => sd_notify::notify(&[Reloading, NotifyState::monotonic_usec_now()?]),
        State::Stopping => sd_notify::notify(&[Stopping]),
    }
}

#[cfg(not(unix))]
pub fn passed_sockets() -> Result<Vec<(String, Socket)>> {
    Ok(Vec::new())
}

#[cfg(not(unix))]
pub fn notify(_: State<'_>) -> std::io::Result<()> {
    Ok(())
}
