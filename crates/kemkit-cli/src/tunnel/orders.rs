//! How a reload or a stop reaches a tunnel's connections.

use std::sync::Arc;
use std::time::Duration;

use kemkit_tls::Peer;
use tokio::sync::watch;
use tokio::time::timeout;

use super::failure::Failure;
use super::setup::settings::Settings;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Running,
    Draining,
    CutOff,
}

#[derive(Clone)]
struct State {
    settings: Arc<Settings>,
    reloads: u64,
    phase: Phase,
}

/// The tunnel's side. Each connection has a [`Follower`] until it has logged its end.
pub struct Orders(watch::Sender<State>);

impl Orders {
    pub fn new(settings: Arc<Settings>) -> Self {
        let state = State { settings, reloads: 0, phase: Phase::Running };
        Self(watch::Sender::new(state))
    }

    pub fn settings(&self) -> Arc<Settings> {
        Arc::clone(&self.0.borrow().settings)
    }

    pub fn replace_settings(&self, settings: Arc<Settings>) {
        // Freeing a long list takes a while, so the old settings outlive the lock.
        let _old = self.settings();
        self.0.send_modify(|state| (state.settings, state.reloads) = (settings, state.reloads + 1));
    }

    pub fn enter(&self, phase: Phase) {
        self.0.send_modify(|state| state.phase = state.phase.max(phase));
    }

    /// Gives the connections `time` to end, and cuts off the rest.
    pub async fn drain(&self, time: Duration) {
        self.enter(Phase::Draining);
        let _ = timeout(time, self.0.closed()).await;
        self.enter(Phase::CutOff);
        self.0.closed().await;
    }

    pub fn followers(&self) -> usize {
        self.0.receiver_count()
    }

    /// A new follower, and the settings that its connection begins with.
    pub fn follow(&self) -> (Follower, Arc<Settings>) {
        let state = self.0.subscribe();
        let State { settings, reloads, .. } = state.borrow().clone();
        (Follower { state, reloads }, settings)
    }
}

pub struct Follower {
    state: watch::Receiver<State>,
    /// The reloads that the connection's peer is known to have come through.
    reloads: u64,
}

impl Follower {
    pub async fn until(&mut self, phase: Phase) {
        let _ = self.state.wait_for(|state| state.phase >= phase).await;
    }

    pub async fn cut_off(&mut self) -> Failure {
        self.until(Phase::CutOff).await;
        Failure::new("stopped", "cut off, because the tunnel stopped")
    }

    /// Returns when the connection must end. That is at once if a reload during its handshake has
    /// shut the peer out.
    pub async fn dismissal(&mut self, peer: Option<&Peer>) -> Failure {
        loop {
            let State { settings, reloads, phase } = self.state.borrow_and_update().clone();
            if std::mem::replace(&mut self.reloads, reloads) != reloads
                && let Err(error) = settings.end.admits(peer)
            {
                return Failure::new("reload", error).context("ended by a reload");
            }
            // A connection may last for years, and must not keep a replaced key in memory.
            drop(settings);
            if phase == Phase::CutOff || self.state.changed().await.is_err() {
                return self.cut_off().await;
            }
        }
    }
}
