//! One connection through a tunnel, from its handshake to its last line in the log.

use std::io;
use std::sync::{Arc, Once};
use std::time::Duration;

use kemkit_tls::{AsyncStream, Connection, HandshakeKind};
use tokio::io::AsyncWriteExt;
use tokio::time::{sleep_until, timeout};

use super::entrance::{Accepted, Evictor, Host};
use super::failure::Failure;
use super::net::dial;
use super::net::socket::Socket;
use super::orders::{Follower, Orders, Phase};
use super::record::{Handshake, Record};
use super::report::log::Log;
use super::report::metrics::Meters;
use super::setup::settings::{End, Settings};
use super::{proxy, pump};
use crate::server::{Admission, GRACE, Limits, Ticket};

/// What the connections of one tunnel share.
pub struct Relay {
    pub orders: Orders,
    admission: Arc<Admission<Evictor>>,
    log: Log,
    meters: Meters,
    unused_key_warning: Once,
}

enum Outcome {
    Closed {
        sent: u64,
        received: u64,
    },
    /// The socket was closed before it sent anything.
    HealthCheck,
}

/// One connection's state, apart from its sockets.
struct Visit {
    record: Record,
    ticket: Ticket<Evictor>,
    follower: Follower,
}

impl Host for Relay {
    fn admission(&self) -> &Arc<Admission<Evictor>> {
        &self.admission
    }

    fn log(&self) -> &Log {
        &self.log
    }

    fn attend(self: Arc<Self>, accepted: Accepted) {
        // This comes before the task starts, so that a stop cannot overlook the connection.
        let (follower, settings) = self.orders.follow();
        let Accepted { stream, from, arrival, ticket, mut is_evicted } = accepted;
        let mut visit = Visit { record: Record::new(from, arrival), ticket, follower };
        tokio::spawn(async move {
            // Plain TCP can show a failure only by a reset, so a caller's socket ends in one unless
            // all goes well. That is set before anything can cancel the relay.
            let is_plain = matches!(settings.end, End::Client { .. });
            let socket = Socket::new(stream).and_then(|socket| match is_plain {
                true => socket.reset_on_close(true).map(|()| socket),
                false => Ok(socket),
            });
            // The evictor is dropped when the handshake finishes, which disables its branch.
            let outcome = tokio::select! {
                outcome = async { self.relay(socket?, settings, &mut visit).await } => Some(outcome),
                Ok(_) = is_evicted.wait_for(|&it| it) => None,
            };
            let eviction = || Err(Failure::new("evicted", visit.ticket.eviction()));
            let outcome = outcome.unwrap_or_else(eviction);
            self.report(visit, outcome);
        });
    }
}

impl Relay {
    pub fn new(settings: Arc<Settings>, limits: Limits, log: Log, meters: Meters) -> Arc<Self> {
        let (orders, admission) = (Orders::new(settings), Admission::new(limits));
        Arc::new(Self { orders, admission, log, meters, unused_key_warning: Once::new() })
    }

    fn report(&self, visit: Visit, outcome: Result<Outcome, Failure>) {
        let Visit { record, ticket, follower: _until_logged } = visit;
        // Whoever reads the line can count on the place being free, and on the metrics.
        drop(ticket);
        self.meters.open_connections.sub(record.has_opened.into());
        match outcome {
            Ok(Outcome::Closed { sent, received }) => record.log_closed(&self.log, sent, received),
            Ok(Outcome::HealthCheck) => self.meters.health_checks.inc(),
            Err(failure) => {
                self.meters.count_failure(failure.cause);
                record.log_failed(&self.log, &failure);
            }
        }
    }

    async fn relay(
        &self,
        accepted: Socket,
        settings: Arc<Settings>,
        Visit { record, ticket, follower }: &mut Visit,
    ) -> Result<Outcome, Failure> {
        let link;
        let patience = settings.timeout;
        let secure = match &settings.end {
            End::Server(server) => {
                // A first flight can be replayed, so the service hears nothing until the client's Finished.
                let result = tokio::select! {
                    biased;
                    result = handshake(server.accept(), &accepted, patience) => result,
                    failure = end_of_waiting(follower, &accepted, record) => return Err(failure),
                };
                match result {
                    Err(failure) if failure.cause != "timeout" && !accepted.has_received() => {
                        return Ok(Outcome::HealthCheck);
                    }
                    result => result?,
                }
            }
            End::Client { client, .. } => {
                // A caller has no handshake of its own, so it counts as a connection at once.
                establish(ticket)?;
                link = tokio::select! {
                    link = connect(&settings) => link?,
                    failure = follower.cut_off() => return Err(failure),
                };
                let secure = tokio::select! {
                    secure = handshake(client.connect()?, &link, patience) => secure?,
                    failure = follower.cut_off() => return Err(failure),
                };
                if accepted.is_abandoned() {
                    tokio::select! {
                        _ = timeout(patience, close_unused(secure)) => {}
                        _ = follower.cut_off() => {}
                    }
                    return Ok(Outcome::HealthCheck);
                }
                secure
            }
        };
        record.handshake = Some(self.note_handshake(secure.connection(), &settings));

        let peer = secure.connection().peer().cloned();
        let carry = async {
            let (mut service, mut header) = (None, Vec::new());
            if let End::Server(_) = settings.end {
                establish(ticket)?;
                service.insert(connect(&settings).await?).reset_on_close(true)?;
            }
            if settings.proxy_protocol {
                let addresses = record.from.address().zip(accepted.local_address()?);
                header = proxy::header(addresses, peer.as_ref());
            }
            drop(settings);
            self.note_opened(record);
            let plain = service.as_ref().unwrap_or(&accepted);
            let (sent, received) =
                pump::run(plain, secure, &header, patience, &self.meters).await?;
            Ok(Outcome::Closed { sent, received })
        };
        // The rules come first, so that a peer whom a reload has shut out gets nothing more through.
        tokio::select! {
            biased;
            failure = follower.dismissal(peer.as_ref()) => Err(failure),
            outcome = carry => outcome,
        }
    }

    fn note_handshake(&self, connection: &Connection, settings: &Settings) -> Handshake {
        let kind = connection.handshake_kind().unwrap_or(HandshakeKind::Full);
        self.meters.count_handshake(kind);
        let is_our_key_unused =
            matches!(settings.end, End::Client { has_key: true, .. }) && !connection.is_mutual();
        if is_our_key_unused {
            self.unused_key_warning.call_once(|| {
                self.log.warning(format_args!(
                    "{} did not ask for our key, so anyone can reach its service. To restrict it, \
                     run it with --allow or --ca",
                    settings.to
                ))
            });
        }
        Handshake { kind, peer: connection.peer().cloned(), is_our_key_unused }
    }

    fn note_opened(&self, record: &mut Record) {
        record.has_opened = true;
        self.meters.connections.inc();
        self.meters.open_connections.inc();
        record.log_opened(&self.log);
    }
}

fn establish(ticket: &mut Ticket<Evictor>) -> Result<(), Failure> {
    let result = ticket.establish();
    result
        .map_err(|error| Failure::new(if ticket.is_evicted() { "evicted" } else { "limit" }, error))
}

/// Returns when a stopping server gives up on a handshake. It waits only briefly for a socket that has
/// sent nothing, since a client sends its hello as soon as it has connected.
async fn end_of_waiting(follower: &mut Follower, socket: &Socket, record: &Record) -> Failure {
    follower.until(Phase::Draining).await;
    let silence = async {
        sleep_until((record.arrival + GRACE).into()).await;
        !socket.has_received()
    };
    tokio::select! {
        true = silence => Failure::new("stopped", "cut off, because it was silent when the tunnel stopped"),
        failure = follower.cut_off() => failure,
    }
}

/// Ends a connection in good order, so that the server does not log a health check as a failure.
async fn close_unused(mut secure: AsyncStream<&Socket>) -> io::Result<u64> {
    secure.shutdown().await?;
    tokio::io::copy(&mut secure, &mut tokio::io::sink()).await
}

fn timed_out(limit: Duration) -> String {
    format!("timed out after {} s", limit.as_secs())
}

async fn connect(settings: &Settings) -> Result<Socket, Failure> {
    let cause = match timeout(settings.timeout, dial::connect(&settings.to)).await {
        Ok(Ok(socket)) => return Ok(socket),
        Ok(Err(error)) => error.to_string(),
        Err(_) => timed_out(settings.timeout),
    };
    Err(Failure::new("unreachable", format_args!("cannot connect to {}: {cause}", settings.to)))
}

async fn handshake(
    connection: Connection,
    socket: &Socket,
    limit: Duration,
) -> Result<AsyncStream<&Socket>, Failure> {
    let mut stream = AsyncStream::new(connection, socket);
    let failure = match timeout(limit, stream.handshake()).await {
        Ok(Ok(())) => return Ok(stream),
        Ok(Err(error)) => error.into(),
        Err(_) => {
            let stage = match stream.connection().awaits() {
                Some(message) => format!("waiting for the peer's {message}"),
                None => "sending our last flight".to_owned(),
            };
            Failure::new("timeout", format_args!("{}, {stage}", timed_out(limit)))
        }
    };
    Err(failure.context("the handshake failed"))
}
