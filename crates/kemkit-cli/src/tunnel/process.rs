//! The life of a tunnel's process: its start, its reloads, and its stop or replacement.

use std::sync::Arc;
use std::time::Duration;

#[cfg(unix)]
use anyhow::Context;
use anyhow::Result;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::entrance::Entrance;
use super::fleet::Fleet;
use super::monitor::{self, Monitor};
#[cfg(unix)]
use super::net::handover::{self, Predecessor};
use super::net::listener::Listener;
use super::net::ports::{Listeners, Ports};
use super::net::stream::Stream;
use super::net::systemd::{self, State};
use super::report::http::Status;
use super::report::log::{Level, Log};
use super::setup::flags::ProcessFlags;
use super::setup::inputs::Inputs;
use super::setup::plan::{Plan, Source};
use super::setup::settings::Loaded;
use super::signals::{Hangups, Stops};
use crate::server::Limits;

pub struct Process {
    source: Source,
    inputs: Inputs,
    flags: ProcessFlags,
    fleet: Fleet,
    /// The sockets from systemd. They are kept even while unused, since a reload may ask for them.
    passed: Listeners,
    monitors: Vec<Entrance>,
    handover: Option<Arc<Listener>>,
    status: Arc<Status>,
    is_ending: bool,
    log: Log,
}

impl Process {
    pub fn new(source: Source, inputs: Inputs, flags: ProcessFlags, log: Log) -> Result<Self> {
        let status = Arc::new(Status::new()?);
        let fleet = Fleet::new(Arc::clone(&status), log.clone());
        let (passed, monitors) = (Vec::new(), Vec::new());
        Ok(Self {
            source,
            inputs,
            flags,
            fleet,
            passed,
            monitors,
            handover: None,
            status,
            is_ending: false,
            log,
        })
    }

    /// Opens the sockets, or takes them over, and begins to accept. The metrics are served on `aside`.
    pub async fn start(
        &mut self,
        plan: Plan,
        passed: Vec<(String, socket2::Socket)>,
        aside: &Handle,
        #[cfg_attr(not(unix), expect(unused_variables))] stops: &mut Stops,
    ) -> Result<()> {
        for (name, socket) in passed {
            let origin = format!("{}{name}", Listener::SYSTEMD);
            self.passed.push(Arc::new(Listener::new(socket, origin, true)?));
        }
        #[cfg(unix)]
        let predecessor = match &plan.process.handover {
            // To take over and only then obey a stop would leave nobody listening.
            Some(path) => tokio::select! {
                biased;
                () = stops.next() => Err(anyhow::anyhow!("stopped while waiting for the other process")),
                found = Predecessor::find(path) => found,
            }
            .with_context(|| format!("cannot take over through {}", path.display()))?,
            None => None,
        };
        let existing = self.passed.iter();
        #[cfg(unix)]
        let existing = existing.chain(predecessor.iter().flat_map(|it| &it.listeners));

        let mut ports = Ports::new(existing.cloned());
        let metrics = plan.metrics.as_ref().map(|site| ports.open(site, "the metrics"));
        let metrics = metrics.transpose()?.unwrap_or_default();
        let handover = plan.handover.as_ref().map(|site| ports.open(site, "the handover"));
        let mut handover = handover.transpose()?.unwrap_or_default();
        let tunnels = self.open(plan.tunnels, ports)?;

        #[cfg(unix)]
        if let Some(predecessor) = predecessor {
            let pid = predecessor.pid;
            let of_tunnels = Vec::from_iter(tunnels.iter().flat_map(|(_, it, _)| it.clone()));
            anyhow::ensure!(
                predecessor.has_any_of(&of_tunnels),
                "process {pid} has this --handover, but listens on none of these addresses; \
                 give each tunnel a --handover of its own"
            );
            let in_use = [&of_tunnels[..], &metrics, &handover].concat();
            predecessor.relieve(&in_use).await.context("cannot take over")?;
            let message = format_args!("took over from process {pid}");
            self.log.info("took_over", message, || json!({ "pid": pid }));
        }

        self.handover = handover.pop();
        let monitor = Monitor::new(Arc::clone(&self.status), self.log.clone());
        for listener in metrics {
            let (address, _runtime) = (listener.address.clone(), aside.enter());
            self.monitors.push(Entrance::open(listener, monitor.clone()));
            let message = format_args!("serving metrics on {address}");
            self.log.info("metrics", message, || json!({ "address": address }));
        }
        self.fleet.change_to(tunnels);
        self.notify(State::Ready("running"));
        Ok(())
    }

    /// Gets each tunnel its sockets, and its share of the file descriptors.
    fn open(
        &self,
        tunnels: Vec<Loaded>,
        mut ports: Ports,
    ) -> Result<Vec<(Loaded, Listeners, Limits)>> {
        tunnels.iter().for_each(|tunnel| tunnel.log_warnings(&self.log));
        let open = |tunnel: &Loaded| ports.open(&tunnel.site, tunnel.label());
        let listeners = tunnels.iter().map(open).collect::<Result<Vec<_>>>()?;

        // A connection has a socket on each side. The limits' own allowance covers one listener.
        let for_metrics = self.flags.metrics.as_ref().map_or(0, |_| monitor::MAX_SOCKETS);
        let reserved = listeners.iter().map(Vec::len).sum::<usize>() - 1 + for_metrics;
        let wanted = Vec::from_iter(tunnels.iter().map(|tunnel| tunnel.max_connections));
        let (limits, shortage) = Limits::sharing_open_files(&wanted, 2, reserved as u64);
        ports.warnings.iter().chain(&shortage).for_each(|warning| self.log.warning(warning));
        let all = tunnels.into_iter().zip(listeners).zip(limits);
        Ok(all.map(|((tunnel, listeners), limits)| (tunnel, listeners, limits)).collect())
    }

    fn notify(&self, state: State<'_>) {
        // A reload of a process that is ending must not tell systemd that it is ready again.
        if !self.is_ending
            && let Err(error) = systemd::notify(state)
        {
            self.log.warning(format_args!("cannot notify systemd: {error}"));
        }
    }

    pub async fn run(mut self, mut stops: Stops, mut hangups: Hangups) {
        let is_replaced = tokio::select! {
            () = stops.next() => false,
            () = self.serve_until_replaced(&mut hangups) => true,
        };
        self.handover = None;
        if !is_replaced {
            self.status.set_stopping();
            self.notify(State::Stopping);
        }
        self.is_ending = true;
        let mut is_hurried = false;
        if is_replaced {
            // The successor answers the health checks from now on.
            self.monitors.clear();
        } else if let delay @ 1.. = self.flags.stop_delay {
            let message = format_args!("the health check fails; accepting for {delay} s more");
            self.log.info("unhealthy", message, Value::default);
            is_hurried = tokio::select! {
                () = sleep(Duration::from_secs(delay.into())) => false,
                () = stops.next() => true,
                // It has no `handover` now, so this only reloads.
                () = self.serve_until_replaced(&mut hangups) => false,
            };
        }

        self.fleet.retire_all();
        self.fleet.settle(self.flags.drain).await;
        let open = self.fleet.retired_connections();
        let message = format_args!("stopping; connections still open: {open}");
        self.log.info("stopping", message, || json!({ "open": open }));
        if !is_hurried {
            tokio::select! { () = self.drain(&mut hangups) => {}, () = stops.next() => {} }
        }
        self.fleet.cut_off();
        self.fleet.until_drained().await;
        // Closing them here makes sure that their files are gone before the process is.
        for monitor in self.monitors {
            monitor.close().await;
        }
        self.log.info("stopped", "stopped", Value::default);
    }

    /// A stop may cancel this at any wait. The connections are served by other tasks meanwhile.
    async fn serve_until_replaced(&mut self, hangups: &mut Hangups) {
        loop {
            self.fleet.forget_drained();
            let until_next_report = self.fleet.report_expiries();
            tokio::select! {
                () = sleep(until_next_report) => {}
                () = hangups.next() => self.reload().await,
                Some(successor) = next_successor(self.handover.as_deref()) => {
                    match self.hand_over(successor).await {
                        Ok(pid) => {
                            let message = format_args!("handed over to process {pid}");
                            return self.log.info("handed_over", message, || json!({ "pid": pid }));
                        }
                        Err(error) => self.log.warning(format_args!("a take-over failed: {error:#}")),
                    }
                }
            }
        }
    }

    /// Waits for the last connections. A reload can still shut their peers out.
    async fn drain(&mut self, hangups: &mut Hangups) {
        loop {
            tokio::select! {
                () = self.fleet.until_drained() => return,
                () = hangups.next() => self.reload().await,
            }
        }
    }

    async fn reload(&mut self) {
        self.notify(State::Reloading);
        let result = self.try_reload().await;
        self.status.metrics.count_reload(result.is_ok());
        match result.map_err(|error| format!("{error:#}")) {
            Ok(()) => {
                self.log.info("reloaded", "reloaded", Value::default);
                self.notify(State::Ready("running"));
            }
            Err(error) => {
                let message = format!("error: reload failed, so the old settings stay: {error}");
                self.log.event(
                    Level::Error,
                    "reload_failed",
                    &message,
                    || json!({ "error": error }),
                );
                self.notify(State::Ready(&message));
            }
        }
    }

    async fn try_reload(&mut self) -> Result<()> {
        let (source, mut inputs) = (self.source.clone(), self.inputs.for_reload());
        let read = move || source.read(&mut inputs).map(|plan| (plan, inputs));
        let (plan, inputs) = spawn_blocking(read).await??;
        if self.fleet.is_all_retired() {
            plan.tunnels.iter().for_each(|tunnel| self.fleet.pass_rules_to_retired(tunnel));
            self.inputs = inputs;
            return Ok(());
        }
        plan.ensure_reloadable(&self.flags)?;
        let existing = self.passed.iter().cloned().chain(self.fleet.listeners());
        let tunnels = self.open(plan.tunnels, Ports::new(existing))?;

        // Nothing has changed so far, and nothing fails from here on.
        (self.flags, self.inputs) = (plan.process, inputs);
        self.fleet.change_to(tunnels);
        self.fleet.settle(self.flags.drain).await;
        Ok(())
    }

    async fn hand_over(&self, successor: Stream) -> Result<i32> {
        match successor {
            #[cfg(unix)]
            Stream::Unix(channel) => {
                let mut listeners = self.fleet.listeners();
                listeners.extend(self.monitors.iter().map(|it| Arc::clone(&it.listener)));
                listeners.extend(self.handover.clone());
                handover::offer(channel, &listeners).await
            }
            Stream::Tcp(_) => anyhow::bail!("it did not come over a Unix socket"),
        }
    }
}

async fn next_successor(handover: Option<&Listener>) -> Option<Stream> {
    let handover = handover?;
    loop {
        match handover.accept().await {
            Ok((stream, _)) => return Some(stream),
            // Most likely no file descriptor is free, and one soon will be.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}
