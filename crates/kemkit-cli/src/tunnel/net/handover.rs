//! Passing the listening sockets to a second process, over a Unix socket.
//!
//! The two then share each socket's queue, so no connection is lost. With `SO_REUSEPORT` each would have
//! a queue of its own, and closing the first would reset what was in it.
//!
//! 1. The predecessor sends the sockets' origins, and then each socket, attached to one byte.
//! 2. The successor does all that can fail, and sends the positions of the sockets that it uses.
//! 3. The predecessor confirms with one byte, and stops accepting. Until then, either may give up.
//!
//! A message is a 32-bit length and that much JSON.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::listener::Listener;
use super::ports::{self, Listeners};

const VERSION: u32 = 1;
const MAX_MESSAGE_LEN: u32 = 1 << 20;
/// How long a successor may take. It has read its files before it connects.
const SUCCESSOR_TIME: Duration = Duration::from_secs(10);
/// How long a predecessor may take. It finishes a reload first.
const PREDECESSOR_TIME: Duration = Duration::from_secs(60);

/// A running tunnel that has offered its sockets.
pub struct Predecessor {
    channel: UnixStream,
    pub pid: i32,
    pub listeners: Listeners,
}

impl Predecessor {
    /// Gets the sockets of the process that listens at `path`, if one does.
    pub async fn find(path: &Path) -> Result<Option<Self>> {
        let absent = [ErrorKind::NotFound, ErrorKind::ConnectionRefused];
        let mut channel = match UnixStream::connect(path).await {
            Err(error) if absent.contains(&error.kind()) => return Ok(None),
            channel => channel?,
        };
        let pid = process_of_ours(&channel)?;
        let listeners = timeout(PREDECESSOR_TIME, receive_offer(&mut channel)).await;
        Ok(Some(Self { channel, pid, listeners: listeners.context("no answer came")?? }))
    }

    pub fn has_any_of(&self, listeners: &[Arc<Listener>]) -> bool {
        listeners.iter().any(|listener| ports::contains(&self.listeners, listener))
    }

    /// Tells it to stop. From then on the sockets that are `in_use` are this process's.
    pub async fn relieve(mut self, in_use: &[Arc<Listener>]) -> Result<()> {
        let taken = |&index: &usize| ports::contains(in_use, &self.listeners[index]);
        let positions = Vec::from_iter((0..self.listeners.len()).filter(taken));
        send(&mut self.channel, json!(positions)).await?;
        let confirmation = timeout(PREDECESSOR_TIME, self.channel.read_u8()).await;
        confirmation.ok().and_then(Result::ok).context("the other process did not confirm")?;
        positions.into_iter().for_each(|index| self.listeners[index].set_shared(false));
        Ok(())
    }
}

async fn receive_offer(channel: &mut UnixStream) -> Result<Listeners> {
    let mut offer = receive(channel).await.context("it is not a tunnel's --handover socket")?;
    ensure!(offer["version"] == VERSION, "the other process speaks another version");
    let mut listeners = Vec::new();
    for origin in serde_json::from_value::<Vec<String>>(offer["sockets"].take())? {
        let socket = channel.async_io(Interest::READABLE, || receive_socket(channel)).await?;
        listeners.push(Arc::new(Listener::new(socket.into(), origin, true)?));
    }
    Ok(listeners)
}

/// Offers `listeners` to a successor, and returns its process's number once it has taken over. Those
/// that it uses are left marked as shared.
pub async fn offer(mut channel: UnixStream, listeners: &[Arc<Listener>]) -> Result<i32> {
    let pid = process_of_ours(&channel)?;
    // A stop may interrupt this function, and must not then disable a socket that the successor has.
    listeners.iter().for_each(|listener| listener.set_shared(true));
    let exchange = async {
        let origins = Vec::from_iter(listeners.iter().map(|listener| &listener.origin));
        send(&mut channel, json!({ "version": VERSION, "sockets": origins })).await?;
        for listener in listeners {
            channel.async_io(Interest::WRITABLE, || send_socket(&channel, listener)).await?;
        }
        let taken: Vec<usize> = serde_json::from_value(receive(&mut channel).await?)?;
        channel.write_u8(0).await?;
        anyhow::Ok(taken)
    };
    let taken = timeout(SUCCESSOR_TIME, exchange).await.ok().and_then(Result::ok);
    for (index, listener) in listeners.iter().enumerate() {
        listener.set_shared(taken.as_ref().is_some_and(|taken| taken.contains(&index)));
    }
    taken.map(|_| pid).with_context(|| format!("process {pid} did not become ready"))
}

/// Whoever supplies or gets a listening socket can use the tunnel's key, or stand in for the tunnel.
fn process_of_ours(channel: &UnixStream) -> Result<i32> {
    let other = channel.peer_cred()?;
    let is_ours = other.uid() == rustix::process::geteuid().as_raw();
    ensure!(is_ours, "the other process belongs to another user ({})", other.uid());
    Ok(other.pid().unwrap_or_default())
}

async fn send(channel: &mut UnixStream, message: Value) -> Result<()> {
    let text = message.to_string();
    channel.write_u32(text.len().try_into()?).await?;
    Ok(channel.write_all(text.as_bytes()).await?)
}

async fn receive(channel: &mut UnixStream) -> Result<Value> {
    let len = channel.read_u32().await?;
    ensure!(len <= MAX_MESSAGE_LEN, "a message is too long");
    let mut text = vec![0; len as usize];
    channel.read_exact(&mut text).await?;
    Ok(serde_json::from_slice(&text)?)
}

fn send_socket(channel: &UnixStream, listener: &Listener) -> io::Result<usize> {
    let socket = listener.raw();
    let descriptors = [socket.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&descriptors));
    Ok(sendmsg(channel, &[IoSlice::new(&[0])], &mut attached, SendFlags::empty())?)
}

fn receive_socket(channel: &UnixStream) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut attached, RecvFlags::empty())?;
    let socket = attached.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    socket.ok_or_else(|| io::Error::other("a socket did not arrive"))
}
