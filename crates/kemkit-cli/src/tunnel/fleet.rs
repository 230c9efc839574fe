//! The tunnels that a process runs, and changing them to those of a new plan.

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::entrance::{Entrance, Host};
use super::net::endpoint::Site;
use super::net::ports::{self, Listeners};
use super::orders::Phase;
use super::relay::Relay;
use super::report::expiry::Expiry;
use super::report::http::Status;
use super::report::log::Log;
use super::setup::settings::Loaded;
use crate::server::Limits;

/// The command and the label. A reload that keeps both keeps the connections.
type Id = (&'static str, String);

struct Running {
    id: Id,
    relay: Arc<Relay>,
    site: Site,
    entrances: Vec<Entrance>,
    expiries: Vec<Expiry>,
}

/// A tunnel that accepts no more, and may still have connections.
struct Retired {
    id: Id,
    relay: Arc<Relay>,
    site: Site,
    /// It begins to drain only once its sockets are closed.
    is_draining: bool,
}

pub struct Fleet {
    running: Vec<Running>,
    retired: Vec<Retired>,
    /// The tasks that close sockets, and those that wait for retired tunnels' connections.
    closing: JoinSet<()>,
    draining: JoinSet<()>,
    status: Arc<Status>,
    log: Log,
}

fn id_of(tunnel: &Loaded) -> Id {
    (tunnel.command(), tunnel.label().to_owned())
}

impl Fleet {
    pub fn new(status: Arc<Status>, log: Log) -> Self {
        let (closing, draining) = (JoinSet::new(), JoinSet::new());
        Self { running: vec![], retired: vec![], closing, draining, status, log }
    }

    pub fn listeners(&self) -> Listeners {
        let entrances = self.running.iter().flat_map(|tunnel| &tunnel.entrances);
        entrances.map(|entrance| Arc::clone(&entrance.listener)).collect()
    }

    /// Changes to `tunnels`. Their sockets are open already, so nothing here can fail. What is no
    /// longer wanted is gone after [`Self::settle`].
    pub fn change_to(&mut self, tunnels: Vec<(Loaded, Listeners, Limits)>) {
        let wanted = Vec::from_iter(tunnels.iter().flat_map(|(_, sockets, _)| sockets.clone()));
        let is_kept = |old: &Running| tunnels.iter().any(|(new, ..)| id_of(new) == old.id);
        let (mut old, removed): (Vec<_>, _) =
            take(&mut self.running).into_iter().partition(is_kept);
        for removed in removed {
            let message = "removed; its connections drain";
            removed.relay.log().info("removed", message, Value::default);
            self.retire(removed, &wanted);
        }
        let mut announcements = Vec::new();
        for (loaded, listeners, limits) in tunnels {
            self.pass_rules_to_retired(&loaded);
            let id = id_of(&loaded);
            let log = self.log.about(loaded.name.as_deref());
            let to = loaded.settings.to.to_string();
            let (relay, mut entrances) = match old.iter().position(|tunnel| tunnel.id == id) {
                Some(index) => {
                    let Running { relay, entrances, .. } = old.remove(index);
                    relay.orders.replace_settings(loaded.settings);
                    relay.admission().set_limits(limits);
                    (relay, entrances)
                }
                None => {
                    let meters = self.status.metrics.of_tunnel(&id.1);
                    (Relay::new(loaded.settings, limits, log.clone(), meters), Vec::new())
                }
            };
            let left = entrances.extract_if(.., |it| !ports::contains(&listeners, &it.listener));
            self.close(left, &wanted);
            for listener in listeners {
                #[cfg(unix)]
                if let Some(Err(error)) = listener.file().map(|it| it.set_mode(loaded.socket_mode))
                {
                    log.warning(format_args!(
                        "cannot set the mode of {}: {error}",
                        listener.address
                    ));
                }
                if !entrances.iter().any(|open| Arc::ptr_eq(&open.listener, &listener)) {
                    announcements.push((log.clone(), listener.address.clone(), to.clone()));
                    entrances.push(Entrance::open(listener, relay.clone()));
                }
            }
            let Loaded { site, expiries, .. } = loaded;
            self.running.push(Running { id, relay, site, entrances, expiries });
        }

        let expiries = (self.running.iter())
            .flat_map(|tunnel| tunnel.expiries.iter().map(|expiry| (&*tunnel.id.1, expiry)));
        self.status.metrics.set_expiries(expiries);
        // Whoever waits for this line may count on all the above.
        for (log, address, to) in announcements {
            let fields = || json!({ "address": address, "to": to });
            log.info("listening", format_args!("listening on {address} for {to}"), fields);
        }
    }

    /// Closes the sockets of `entrances`, except those that are `wanted` by another tunnel.
    fn close(&mut self, entrances: impl IntoIterator<Item = Entrance>, wanted: &Listeners) {
        for entrance in entrances.into_iter().filter(|it| !ports::contains(wanted, &it.listener)) {
            self.closing.spawn(entrance.close());
        }
    }

    fn retire(&mut self, tunnel: Running, wanted: &Listeners) {
        let Running { id, relay, site, entrances, .. } = tunnel;
        self.close(entrances, wanted);
        self.retired.push(Retired { id, relay, site, is_draining: false });
    }

    /// Judges a retired tunnel's connections by the rules of `heir`, if that has its name or its address.
    pub fn pass_rules_to_retired(&self, heir: &Loaded) {
        for Retired { id: (command, label), relay, site, .. } in &self.retired {
            let is_heir = label == heir.label() || site.collides_with(&heir.site);
            if is_heir && *command == heir.command() {
                relay.orders.replace_settings(Arc::clone(&heir.settings));
            }
        }
    }

    pub fn is_all_retired(&self) -> bool {
        self.running.is_empty()
    }

    /// Lets go of the retired tunnels that have no connection left, and of their metrics.
    pub fn forget_drained(&mut self) {
        while self.draining.try_join_next().is_some() {}
        let is_drained = |it: &mut Retired| it.is_draining && it.relay.orders.followers() == 0;
        for Retired { id: (_, label), .. } in
            Vec::from_iter(self.retired.extract_if(.., is_drained))
        {
            let mut ids =
                self.running.iter().map(|it| &it.id).chain(self.retired.iter().map(|it| &it.id));
            if !ids.any(|id| id.1 == label) {
                self.status.metrics.forget_tunnel(&label);
            }
        }
    }

    pub fn retire_all(&mut self) {
        take(&mut self.running).into_iter().for_each(|tunnel| self.retire(tunnel, &Vec::new()));
    }

    /// Waits for the unwanted sockets to close. Then the retired tunnels' connections have `drain`
    /// seconds left, or their tunnel's time-out.
    pub async fn settle(&mut self, drain: Option<u32>) {
        while self.closing.join_next().await.is_some() {}
        for retired in self.retired.iter_mut().filter(|it| !it.is_draining) {
            retired.is_draining = true;
            let relay = Arc::clone(&retired.relay);
            let time = drain.map(|seconds| Duration::from_secs(seconds.into()));
            let time = time.unwrap_or_else(|| relay.orders.settings().timeout);
            self.draining.spawn(async move { relay.orders.drain(time).await });
        }
    }

    pub fn retired_connections(&self) -> usize {
        self.retired.iter().map(|it| it.relay.orders.followers()).sum()
    }

    pub async fn until_drained(&mut self) {
        while self.draining.join_next().await.is_some() {}
    }

    pub fn cut_off(&self) {
        self.retired.iter().for_each(|it| it.relay.orders.enter(Phase::CutOff));
    }

    /// Logs the expiries that are due, and returns how long it is until the next.
    pub fn report_expiries(&mut self) -> Duration {
        // A timer does not follow a change of the clock, or count while the machine sleeps.
        let (now, mut wait) = (SystemTime::now(), Duration::from_secs(60));
        for Running { relay, expiries, .. } in &mut self.running {
            for expiry in expiries {
                expiry.report_if_due(now, relay.log());
                wait = wait.min(expiry.next_report().duration_since(now).unwrap_or_default());
            }
        }
        wait
    }
}
