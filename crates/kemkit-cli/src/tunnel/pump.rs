//! Copying between a connection's two sides, and passing a failure from one to the other.
//!
//! A side that fails may have sent data first: a service that refuses an upload replies, and closes
//! with the upload unread. That data is delivered to the other side before the failure is.

use std::io;
use std::pin::{Pin, pin};
use std::time::Duration;

use kemkit_tls::AsyncStream;
use prometheus::IntCounter;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

use super::net::socket::Socket;
use super::report::metrics::Meters;

/// The most data that one record holds.
const BUFFER_LEN: usize = 16 << 10;
/// A long transfer to the peer is read and sent several records at a time, which saves system calls.
/// Other connections are spared the memory.
const BULK_BUFFER_LEN: usize = 4 * BUFFER_LEN;
const BULK_THRESHOLD: u64 = 1 << 20;

enum Failure {
    OfSource(io::Error),
    OfDestination(io::Error),
}

/// Copies one direction to its end, and returns how many bytes there were. `socket` is the one
/// under `destination`, and `max_len` is what the buffer may grow to.
async fn copy(
    mut source: impl AsyncRead + Unpin,
    mut destination: impl AsyncWrite + Unpin,
    socket: &Socket,
    max_len: usize,
    meter: &IntCounter,
) -> Result<u64, Failure> {
    let (mut buffer, mut total) = (vec![0; BUFFER_LEN], 0);
    while let count @ 1.. = source.read(&mut buffer).await.map_err(Failure::OfSource)? {
        destination.write_all(&buffer[..count]).await.map_err(Failure::OfDestination)?;
        // The next read may fail, so nothing must be left in the record layer.
        destination.flush().await.map_err(Failure::OfDestination)?;
        total += count as u64;
        meter.inc_by(count as u64);
        if count == buffer.len() && total >= BULK_THRESHOLD {
            buffer.resize(max_len, 0);
        }
    }
    destination.shutdown().await.map_err(Failure::OfDestination)?;
    socket.finish_sending().await.map_err(Failure::OfDestination)?;
    Ok(total)
}

/// Relays until both directions have ended, and returns how many bytes went to the peer and came
/// from it. After an error, dropping the sockets resets them. `patience` bounds the delivery of what
/// a failed side had sent. The plain side gets `header` before anything from the peer.
pub async fn run(
    plain: &Socket,
    secure: AsyncStream<&Socket>,
    header: &[u8],
    patience: Duration,
    meters: &Meters,
) -> io::Result<(u64, u64)> {
    let link = *secure.socket();
    link.reset_on_close(true)?;
    let (from_peer, to_peer) = tokio::io::split(secure);
    let mut outbound = pin!(copy(plain, to_peer, link, BULK_BUFFER_LEN, &meters.sent));
    let mut inbound = pin!(async {
        (&mut &*plain).write_all(header).await.map_err(Failure::OfDestination)?;
        copy(from_peer, plain, plain, BUFFER_LEN, &meters.received).await
    });

    // A direction that has ended has its count here, even if it failed.
    let (mut sent, mut received) = (None, None);
    let (has_plain_failed, error) = loop {
        tokio::select! {
            result = &mut outbound, if sent.is_none() => {
                sent = Some(*result.as_ref().unwrap_or(&0));
                match result {
                    Err(Failure::OfSource(error)) => break (true, error),
                    Err(Failure::OfDestination(error)) => break (false, error),
                    Ok(_) => {}
                }
            }
            result = &mut inbound, if received.is_none() => {
                received = Some(*result.as_ref().unwrap_or(&0));
                match result {
                    Err(Failure::OfSource(error)) => break (false, error),
                    Err(Failure::OfDestination(error)) => break (true, error),
                    Ok(_) => {}
                }
            }
            error = plain.failure() => break (true, error),
            error = link.failure() => break (false, error),
        }
        if let (Some(sent), Some(received)) = (sent, received) {
            plain.reset_on_close(false)?;
            link.reset_on_close(false)?;
            return Ok((sent, received));
        }
    };

    if has_plain_failed {
        deliver(sent.is_none().then_some(outbound), link, patience).await;
    } else {
        deliver(received.is_none().then_some(inbound), plain, patience).await;
    }
    Err(error)
}

/// Lets the copy from the failed side finish, if it has not, and waits for its data to reach the
/// `survivor`'s other end.
async fn deliver(copy: Option<Pin<&mut impl Future>>, survivor: &Socket, patience: Duration) {
    let sending = async {
        if let Some(copy) = copy {
            copy.await;
        }
        let _ = survivor.until_sent().await;
    };
    tokio::select! {
        biased;
        _ = timeout(patience, sending) => {}
        () = survivor.discard_input() => {}
    }
    survivor.until_arrived().await;
}
