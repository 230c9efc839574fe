//! A socket that can be read, written and watched at once, and that shows a failure by a reset if it
//! is TCP. A Unix socket has no reset.

use std::future::poll_fn;
use std::io::{self, ErrorKind, Read};
use std::mem::MaybeUninit;
use std::net::{Shutdown, SocketAddr};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use socket2::{Domain, SockRef, TcpKeepalive, Type};
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::stream::Stream;

/// After a minute of silence, TCP checks that the other end is still there.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(60)).with_interval(Duration::from_secs(15));
/// How long a reset is put off, so that TCP can retransmit what a network has lost.
const RETRANSMISSION_TIME: Duration = Duration::from_secs(1);

fn set_options(socket: &socket2::Socket) -> io::Result<()> {
    socket.set_tcp_nodelay(true)?;
    socket.set_tcp_keepalive(&KEEPALIVE)
}

pub struct Socket {
    stream: Stream,
    /// The system reports a reset only once, and reads then look like a clean end of the stream.
    was_reset: AtomicBool,
    has_received: AtomicBool,
    has_written: AtomicBool,
}

impl Socket {
    pub fn new(stream: Stream) -> io::Result<Self> {
        stream.as_tcp().map(SockRef::from).map_or(Ok(()), |socket| set_options(&socket))?;
        Ok(Self::with_options_set(stream))
    }

    fn with_options_set(stream: Stream) -> Self {
        let [was_reset, has_received, has_written] = [false; 3].map(AtomicBool::new);
        Self { stream, was_reset, has_received, has_written }
    }

    /// A service may accept, reply and reset before this task runs again. Tokio's `connect` would
    /// take that for a failure to connect, and drop the reply.
    pub async fn connect(address: SocketAddr) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        socket.set_nonblocking(true)?;
        // Windows takes no option while a socket connects, and macOS none once it has been refused.
        set_options(&socket)?;
        match socket.connect(&address.into()) {
            #[cfg(unix)]
            Err(error) if error.raw_os_error() == Some(libc::EINPROGRESS) => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            result => result?,
        }
        let socket = Self::with_options_set(Stream::Tcp(TcpStream::from_std(socket.into())?));
        poll_fn(|cx| socket.stream.poll_write_ready(cx)).await?;
        match socket.stream.raw().take_error()? {
            Some(error)
                if matches!(error.kind(), ErrorKind::ConnectionReset | ErrorKind::BrokenPipe) =>
            {
                socket.record(&error)
            }
            Some(error) => return Err(error),
            None => {}
        }
        Ok(socket)
    }

    /// Where a TCP connection came in.
    pub fn local_address(&self) -> io::Result<Option<SocketAddr>> {
        self.stream.as_tcp().map(TcpStream::local_addr).transpose()
    }

    pub fn has_received(&self) -> bool {
        self.has_received.load(Ordering::Relaxed)
    }

    /// Whether the other end has reset the connection without sending anything.
    pub fn is_abandoned(&self) -> bool {
        let peek = || self.stream.raw().peek(&mut [MaybeUninit::uninit()]);
        let result = self.stream.try_io(Interest::READABLE, peek).inspect_err(|it| self.record(it));
        result.is_err_and(|error| error.kind() == ErrorKind::ConnectionReset)
    }

    /// Chooses whether dropping the socket, or the death of the process, resets the connection.
    pub fn reset_on_close(&self, reset: bool) -> io::Result<()> {
        let Some(stream) = self.stream.as_tcp() else { return Ok(()) };
        SockRef::from(stream).set_linger(reset.then_some(Duration::ZERO))
    }

    /// Remembers a reset. A broken pipe means that the other end closed its side in good order first.
    fn record(&self, error: &io::Error) {
        if !matches!(
            error.kind(),
            ErrorKind::WouldBlock | ErrorKind::Interrupted | ErrorKind::BrokenPipe
        ) {
            self.was_reset.store(true, Ordering::Relaxed);
        }
    }

    /// Reads what has arrived. A short read shows that nothing is left, so, as Tokio's own
    /// `poll_read` does on Unix, it clears the readiness and saves the next read's system call.
    fn try_read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut short_read = None;
        let result = self.stream.try_io(Interest::READABLE, || {
            let count = (&*self.stream.raw()).read(buffer)?;
            if cfg!(unix) && (1..buffer.len()).contains(&count) {
                short_read = Some(count);
                return Err(ErrorKind::WouldBlock.into());
            }
            Ok(count)
        });
        short_read.map_or(result, Ok)
    }

    /// Waits for a reset, or for the keepalive to fail. Nothing else notices those on a socket that
    /// is not being read, because it has been half-closed or because its data has nowhere to go yet.
    pub async fn failure(&self) -> io::Error {
        let pending = || self.stream.raw().take_error()?.ok_or(ErrorKind::WouldBlock.into());
        let (Ok(error) | Err(error)) = self.stream.async_io(Interest::ERROR, pending).await;
        self.record(&error);
        error
    }

    /// Reads and drops what arrives, and never returns. It unblocks a sender that will not read
    /// until it has written everything.
    pub async fn discard_input(&self) {
        let _ = tokio::io::copy(&mut &*self, &mut tokio::io::sink()).await;
        std::future::pending().await
    }

    /// Half-closes the connection. It first waits for the data to leave, since that cannot be waited
    /// for afterwards, and a failure of the other direction may yet call for a reset.
    pub async fn finish_sending(&self) -> io::Result<()> {
        self.until_sent().await?;
        match self.stream.raw().shutdown(Shutdown::Write) {
            // A peer that has our close_notify and has sent its own may be gone already.
            Err(error) if error.kind() == ErrorKind::NotConnected => self
                .stream
                .raw()
                .take_error()?
                .inspect(|error| self.record(error))
                .map_or(Ok(()), Err),
            result => result,
        }
    }

    /// Waits until the system has sent all that was written. A reset would discard the rest.
    #[cfg(target_os = "linux")]
    pub async fn until_sent(&self) -> io::Result<()> {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};

        // What is written to a Unix socket is with its other end at once.
        let Some(stream) = self.stream.as_tcp() else { return Ok(()) };
        // With this limit, the socket is writable only when no byte is unsent.
        SockRef::from(stream).set_tcp_notsent_lowat(1)?;
        let is_writable = || {
            let mut sockets = [PollFd::new(stream, PollFlags::OUT)];
            match rustix::io::retry_on_intr(|| poll(&mut sockets, Some(&Timespec::default())))? {
                0 => Err(ErrorKind::WouldBlock.into()),
                _ => Ok(()),
            }
        };
        self.stream.async_io(Interest::WRITABLE, is_writable).await
    }

    /// Other systems do not say what is unsent, so there only [`Self::until_arrived`] waits.
    #[cfg(not(target_os = "linux"))]
    pub async fn until_sent(&self) -> io::Result<()> {
        Ok(())
    }

    /// Gives what has been sent some time to arrive, unless it cannot have been lost.
    pub async fn until_arrived(&self) {
        let Some(Ok(peer)) = self.stream.as_tcp().map(TcpStream::peer_addr) else { return };
        let is_lossless = cfg!(target_os = "linux") && peer.ip().to_canonical().is_loopback();
        if !is_lossless && self.has_written.load(Ordering::Relaxed) {
            let _ = timeout(RETRANSMISSION_TIME, self.failure()).await;
        }
    }
}

impl AsyncRead for &Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        loop {
            ready!(self.stream.poll_read_ready(cx))?;
            return Poll::Ready(match self.try_read(buffer.initialize_unfilled()) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                Ok(0) if self.was_reset.load(Ordering::Relaxed) => {
                    Err(ErrorKind::ConnectionReset.into())
                }
                result => result.map(|count| {
                    if count > 0 {
                        self.has_received.store(true, Ordering::Relaxed);
                    }
                    buffer.advance(count)
                }),
            });
        }
    }
}

impl AsyncWrite for &Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        loop {
            ready!(self.stream.poll_write_ready(cx))?;
            let result = self.stream.try_write(data);
            match &result {
                Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                Err(error) => self.record(error),
                Ok(_) => self.has_written.store(true, Ordering::Relaxed),
            }
            return Poll::Ready(result);
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// The half-close is left to [`Socket::finish_sending`], which has to wait.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
