//! Accepting connections up to a limit, until a signal says to stop.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::relay::Relay;
use crate::output;

const BACKLOG: u32 = 4096;

async fn bind(address: &str) -> io::Result<TcpListener> {
    let address = lookup_host(address)
        .await?
        .next()
        .ok_or_else(|| io::Error::other("the name has no address"))?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // So that a restart need not wait for old connections. On Windows it would let others bind too.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Ends at SIGTERM or Ctrl-C.
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        Ok(async move {
            _ = tokio::select! { signal = terminate.recv() => signal, signal = interrupt.recv() => signal }
        })
    }
    #[cfg(not(unix))]
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// A connection takes two file descriptors, and the usual limit is 1,024.
fn make_room_for(connections: u32) {
    let wanted = 2 * u64::from(connections) + 64;
    if let Ok(allowed) = rlimit::increase_nofile_limit(wanted)
        && allowed < wanted
    {
        output::note(format_args!(
            "note: the limit of {allowed} open files allows fewer than {connections} connections"
        ));
    }
}

pub async fn run(address: &str, limit: u32, relay: Relay) -> Result<()> {
    make_room_for(limit);
    let listener = bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    let mut stop = std::pin::pin!(stop_signal()?);
    output::note(format_args!("listening on {} for {}", listener.local_addr()?, relay.to));

    let (relay, mut connections, (cut_off, is_cut_off)) =
        (Arc::new(relay), JoinSet::new(), watch::channel(false));
    loop {
        tokio::select! {
            biased;
            () = &mut stop => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((_, from)) if connections.len() >= limit as usize => {
                    output::note(format_args!("{from}: error: refused at the limit of {limit} connections"));
                }
                Ok((socket, from)) => _ = connections.spawn(Arc::clone(&relay).attend(socket, from, is_cut_off.clone())),
                Err(error) => {
                    // Most likely no file descriptor is free, and one soon will be.
                    output::note(format_args!("cannot accept a connection: {error}"));
                    sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }

    drop(listener);
    output::note(format_args!("stopping; connections still open: {}", connections.len()));
    let (all_ended, second_signal) = (
        timeout(relay.timeout, async { while connections.join_next().await.is_some() {} }),
        stop_signal()?,
    );
    tokio::select! { _ = all_ended => {}, () = second_signal => {} }
    cut_off.send_replace(true);
    while connections.join_next().await.is_some() {}
    Ok(())
}
