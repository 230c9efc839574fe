//! The signals that a tunnel acts on. Each is caught from the moment when its value is made.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

/// SIGTERM and Ctrl-C.
pub struct Stops {
    #[cfg(unix)]
    signals: [Signal; 2],
    #[cfg(not(unix))]
    interrupt: tokio::signal::windows::CtrlC,
}

/// SIGHUP. Those that arrive during a reload count as one, after it.
pub struct Hangups(#[cfg(unix)] Signal);

#[cfg(unix)]
impl Stops {
    pub fn catch() -> io::Result<Self> {
        Ok(Self { signals: [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?] })
    }

    pub async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.signals;
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    }
}

#[cfg(unix)]
impl Hangups {
    pub fn catch() -> io::Result<Self> {
        signal(SignalKind::hangup()).map(Self)
    }

    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}

#[cfg(not(unix))]
impl Stops {
    pub fn catch() -> io::Result<Self> {
        Ok(Self { interrupt: tokio::signal::windows::ctrl_c()? })
    }

    pub async fn next(&mut self) {
        self.interrupt.recv().await;
    }
}

#[cfg(not(unix))]
impl Hangups {
    pub fn catch() -> io::Result<Self> {
        Ok(Self())
    }

    pub async fn next(&mut self) {
        std::future::pending().await
    }
}
