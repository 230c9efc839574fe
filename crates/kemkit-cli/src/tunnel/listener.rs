//! Accepting connections up to a limit, until a signal says to stop.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::relay::{Relay, reset_on_close};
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

pub async fn run(address: &str, limit: u32, relay: Relay) -> Result<()> {
    let listener = bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    let mut stop = stop_signals()?;
    output::note(format_args!("listening on {} for {}", listener.local_addr()?, relay.to));

    let (relay, mut connections, (cut_off, is_cut_off)) =
        (Arc::new(relay), JoinSet::new(), watch::channel(false));
    loop {
        tokio::select! {
            biased;
            () = stop() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((socket, from)) if connections.len() >= limit as usize => {
                    let _ = reset_on_close(&socket, true);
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
    let all_ended =
        timeout(relay.timeout, async { while connections.join_next().await.is_some() {} });
    tokio::select! { _ = all_ended => {}, () = stop() => {} }
    cut_off.send_replace(true);
    while connections.join_next().await.is_some() {}
    Ok(())
}
