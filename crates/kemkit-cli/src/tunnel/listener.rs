//! Accepting connections until a signal says to stop.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::relay::{Accepted, Relay};
use crate::server::{self, Admission, Limits};

/// Each call of the result waits for another SIGTERM or Ctrl-C.
fn stop_signals() -> io::Result<impl AsyncFnMut()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        Ok(
            async move || _ = tokio::select! { signal = terminate.recv() => signal, signal = interrupt.recv() => signal },
        )
    }
    #[cfg(not(unix))]
    {
        let mut interrupt = tokio::signal::windows::ctrl_c()?;
        Ok(async move || _ = interrupt.recv().await)
    }
}

pub async fn run(address: &str, limits: Limits, relay: Relay) -> Result<()> {
    let listener = server::bind(address)?;
    listener.set_nonblocking(true)?;
    let (address, listener) = (listener.local_addr()?, TcpListener::from_std(listener)?);
    let mut stop = stop_signals()?;
    relay.log.line(format_args!("listening on {address} for {}", relay.to));

    let (relay, admission) = (Arc::new(relay), Admission::new(limits));
    let (mut connections, (cut_off, is_cut_off)) = (JoinSet::new(), watch::channel(false));
    loop {
        let accepted = tokio::select! {
            biased;
            () = stop() => break,
            Some(_) = connections.join_next() => continue,
            accepted = listener.accept() => accepted,
        };
        match accepted {
            Ok((socket, from)) => {
                let (evictor, is_evicted) = watch::channel(false);
                let (ticket, evicted) = admission.admit(from.ip(), Instant::now(), evictor);
                let accepted = Accepted { socket, from, ticket, is_evicted };
                connections.spawn(Arc::clone(&relay).attend(accepted, is_cut_off.clone()));
                if let Some(evictor) = evicted {
                    // Waiting for its socket to close keeps a flood from using up the descriptors.
                    evictor.send_replace(true);
                    evictor.closed().await;
                }
            }
            Err(error) => {
                // Most likely no file descriptor is free, and one soon will be.
                relay.log.line(format_args!("cannot accept a connection: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }

    drop(listener);
    relay.log.line(format_args!("stopping; connections still open: {}", connections.len()));
    let all_ended =
        timeout(relay.timeout, async { while connections.join_next().await.is_some() {} });
    tokio::select! { _ = all_ended => {}, () = stop() => {} }
    cut_off.send_replace(true);
    while connections.join_next().await.is_some() {}
    Ok(())
}
