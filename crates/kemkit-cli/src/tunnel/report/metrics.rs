//! The counters that `--metrics` serves. A label's value comes from the settings or from a fixed list,
//! and never from a peer.

use std::collections::HashMap;
use std::time::UNIX_EPOCH;

use kemkit_tls::HandshakeKind;
use prometheus::core::{Collector, MetricVec, MetricVecBuilder};
use prometheus::{IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts};
use prometheus::{Registry, Result, TextEncoder};

use super::expiry::Expiry;

pub struct Metrics {
    registry: Registry,
    connections: IntCounterVec,
    open_connections: IntGaugeVec,
    handshakes: IntCounterVec,
    failures: IntCounterVec,
    health_checks: IntCounterVec,
    bytes: IntCounterVec,
    expiries: IntGaugeVec,
    reloads: IntCounterVec,
    last_reload: IntGauge,
}

/// The counters of one tunnel.
pub struct Meters {
    tunnel: String,
    pub connections: IntCounter,
    pub open_connections: IntGauge,
    pub health_checks: IntCounter,
    pub sent: IntCounter,
    pub received: IntCounter,
    handshakes: IntCounterVec,
    failures: IntCounterVec,
}

fn add<T: Collector + Clone + 'static>(registry: &Registry, metric: Result<T>) -> Result<T> {
    metric.and_then(|metric| registry.register(Box::new(metric.clone())).map(|()| metric))
}

fn remove_series(metric: &MetricVec<impl MetricVecBuilder>, tunnel: &str) {
    for series in metric.collect().iter().flat_map(|family| family.get_metric()) {
        let labels = series.get_label().iter().map(|label| (label.name(), label.value()));
        let labels: HashMap<_, _> = labels.collect();
        if labels["tunnel"] == tunnel {
            let _ = metric.remove(&labels);
        }
    }
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new();
        let options = |name: &str, help: &str| Opts::new(name, help).namespace("kemkit_tunnel");
        let counter = |name, help, labels: &[&str]| {
            add(&registry, IntCounterVec::new(options(name, help), labels))
        };
        let gauge = |name, help, labels: &[&str]| {
            add(&registry, IntGaugeVec::new(options(name, help), labels))
        };
        let last_reload = options("last_reload_successful", "Whether the last reload took effect.");
        let metrics = Self {
            connections: counter("connections_total", "Connections opened.", &["tunnel"])?,
            open_connections: gauge("open_connections", "Connections now open.", &["tunnel"])?,
            handshakes: counter("handshakes_total", "Handshakes finished.", &["tunnel", "kind"])?,
            failures: counter("failures_total", "Connections that failed.", &["tunnel", "cause"])?,
            health_checks: counter(
                "health_checks_total",
                "Sockets that were closed before they sent anything.",
                &["tunnel"],
            )?,
            bytes: counter(
                "bytes_total",
                "Data sent to KEMTLS peers, and received from them.",
                &["tunnel", "direction"],
            )?,
            expiries: gauge(
                "expiry_timestamp_seconds",
                "When the first certificate or CRL in a file expires.",
                &["tunnel", "kind", "file"],
            )?,
            reloads: counter("reloads_total", "Reloads attempted.", &["result"])?,
            last_reload: add(&registry, IntGauge::with_opts(last_reload))?,
            registry,
        };
        // A series that begins at zero lets a query see its first increase.
        ["ok", "failed"].iter().for_each(|result| _ = metrics.reloads.with_label_values(&[result]));
        metrics.last_reload.set(1);
        Ok(metrics)
    }

    pub fn of_tunnel(&self, tunnel: &str) -> Meters {
        for kind in HandshakeKind::ALL {
            self.handshakes.with_label_values(&[tunnel, kind.name()]);
        }
        Meters {
            tunnel: tunnel.to_owned(),
            connections: self.connections.with_label_values(&[tunnel]),
            open_connections: self.open_connections.with_label_values(&[tunnel]),
            health_checks: self.health_checks.with_label_values(&[tunnel]),
            sent: self.bytes.with_label_values(&[tunnel, "sent"]),
            received: self.bytes.with_label_values(&[tunnel, "received"]),
            handshakes: self.handshakes.clone(),
            failures: self.failures.clone(),
        }
    }

    pub fn forget_tunnel(&self, tunnel: &str) {
        let Self { connections, handshakes, failures, health_checks, bytes, .. } = self;
        for counter in [connections, handshakes, failures, health_checks, bytes] {
            remove_series(counter, tunnel);
        }
        remove_series(&self.open_connections, tunnel);
    }

    /// Replaces all the expiries, each of which comes with its tunnel's name.
    pub fn set_expiries<'a>(&self, expiries: impl Iterator<Item = (&'a str, &'a Expiry)>) {
        self.expiries.reset();
        for (tunnel, expiry) in expiries {
            let seconds = expiry.end().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            let labels = [tunnel, expiry.kind.name(), &expiry.file];
            self.expiries.with_label_values(&labels).set(seconds as i64);
        }
    }

    pub fn count_reload(&self, has_succeeded: bool) {
        self.reloads.with_label_values(&[if has_succeeded { "ok" } else { "failed" }]).inc();
        self.last_reload.set(has_succeeded.into());
    }

    pub fn to_text(&self) -> Result<String> {
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}

impl Meters {
    pub fn count_handshake(&self, kind: HandshakeKind) {
        self.handshakes.with_label_values(&[self.tunnel.as_str(), kind.name()]).inc();
    }

    pub fn count_failure(&self, cause: &'static str) {
        self.failures.with_label_values(&[self.tunnel.as_str(), cause]).inc();
    }
}
