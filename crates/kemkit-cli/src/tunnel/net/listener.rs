//! A listening socket of either family, which may be shared with another process.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};

use socket2::{SockRef, Socket};
use tokio::net::{TcpListener, TcpStream};
#[cfg(unix)]
use tokio::net::{UnixListener, UnixStream, unix::UCred};

#[cfg(unix)]
use super::socket_file::SocketFile;
use super::stream::Stream;

/// Where a connection comes from.
#[derive(Clone, Copy)]
pub enum Caller {
    Tcp(SocketAddr),
    #[cfg(unix)]
    Unix(Option<UCred>),
}

impl Caller {
    pub fn address(self) -> Option<SocketAddr> {
        match self {
            Self::Tcp(address) => Some(address),
            #[cfg(unix)]
            Self::Unix(_) => None,
        }
    }

    /// For the limits, the callers on a Unix socket count as loopback.
    pub fn ip(self) -> IpAddr {
        self.address().map_or(Ipv4Addr::LOCALHOST.into(), |address| address.ip())
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => address.fmt(f),
            #[cfg(unix)]
            Self::Unix(Some(user)) => {
                write!(f, "unix:uid={},pid={}", user.uid(), user.pid().unwrap_or_default())
            }
            #[cfg(unix)]
            Self::Unix(None) => f.write_str("unix"),
        }
    }
}

enum Family {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(UnixListener, Option<SocketFile>),
}

pub struct Listener {
    family: Family,
    /// What the socket was made for, by which a reload or a successor finds it again.
    pub origin: String,
    /// Where it listens, as the log shows it.
    pub address: String,
    /// Whether another process has the socket too. It must then be left as it is.
    is_shared: AtomicBool,
}

impl Listener {
    pub const SYSTEMD: &str = "systemd:";
    #[cfg(unix)]
    pub const UNIX: &str = "unix:";

    /// A Unix socket of the tunnel's own has its full path in `origin`.
    pub fn new(socket: Socket, origin: String, is_shared: bool) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let local = socket.local_addr()?;
        let (family, address) = match local.as_socket() {
            Some(address) => {
                (Family::Tcp(TcpListener::from_std(socket.into())?), address.to_string())
            }
            #[cfg(unix)]
            None => {
                let path = origin.strip_prefix(Self::UNIX);
                let file = path.and_then(|path| SocketFile::at(path.as_ref()).ok());
                let shown = local.as_pathname().map(|path| format!("unix:{}", path.display()));
                let listener = UnixListener::from_std(socket.into())?;
                (Family::Unix(listener, file), shown.unwrap_or_else(|| origin.clone()))
            }
            #[cfg(not(unix))]
            None => return Err(ErrorKind::Unsupported.into()),
        };
        Ok(Self { family, origin, address, is_shared: is_shared.into() })
    }

    pub fn raw(&self) -> SockRef<'_> {
        match &self.family {
            Family::Tcp(listener) => listener.into(),
            #[cfg(unix)]
            Family::Unix(listener, _) => listener.into(),
        }
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared.load(Ordering::Relaxed) || self.origin.starts_with(Self::SYSTEMD)
    }

    #[cfg(unix)]
    pub fn set_shared(&self, is_shared: bool) {
        self.is_shared.store(is_shared, Ordering::Relaxed);
    }

    #[cfg(unix)]
    pub fn file(&self) -> Option<&SocketFile> {
        match &self.family {
            Family::Tcp(_) => None,
            Family::Unix(_, file) => file.as_ref(),
        }
    }

    pub async fn accept(&self) -> io::Result<(Stream, Caller)> {
        match &self.family {
            Family::Tcp(listener) => listener
                .accept()
                .await
                .map(|(stream, from)| (Stream::Tcp(stream), Caller::Tcp(from))),
            #[cfg(unix)]
            Family::Unix(listener, _) => Ok(unix_caller(listener.accept().await?.0)),
        }
    }

    /// Takes a connection that is waiting now. It asks the system, since Tokio may not know of it yet.
    pub fn accept_waiting(&self) -> io::Result<(Stream, Caller)> {
        let (socket, from) = self.raw().accept()?;
        socket.set_nonblocking(true)?;
        match &self.family {
            Family::Tcp(_) => {
                let from = from.as_socket().ok_or(ErrorKind::ConnectionAborted)?;
                Ok((Stream::Tcp(TcpStream::from_std(socket.into())?), Caller::Tcp(from)))
            }
            #[cfg(unix)]
            Family::Unix(..) => Ok(unix_caller(UnixStream::from_std(socket.into())?)),
        }
    }

    /// Keeps further connections out of the queue, where closing the socket would reset them. Those
    /// that have begun can still finish.
    pub fn admit_no_more(&self) {
        match &self.family {
            // If the system has no filters, only the moment before the close is at risk.
            Family::Tcp(_) => {
                #[cfg(target_os = "linux")]
                let _ = self.raw().attach_filter(&DROP_SYN);
            }
            #[cfg(unix)]
            Family::Unix(_, file) => file.iter().for_each(SocketFile::remove),
        }
    }
}

#[cfg(unix)]
impl Drop for Listener {
    fn drop(&mut self) {
        self.file().filter(|_| !self.is_shared()).into_iter().for_each(SocketFile::remove);
    }
}

#[cfg(unix)]
fn unix_caller(stream: UnixStream) -> (Stream, Caller) {
    let caller = Caller::Unix(stream.peer_cred().ok());
    (Stream::Unix(stream), caller)
}

/// A classic BPF program that drops the segments whose SYN flag is set. The client sends its SYN
/// again, and is then refused, which tells it that nothing was received.
#[cfg(target_os = "linux")]
const DROP_SYN: [socket2::SockFilter; 4] = {
    use libc::{BPF_ABS, BPF_B, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET};
    use socket2::SockFilter;

    let (offset_of_flags, syn) = (13, 0x02);
    [
        SockFilter::new((BPF_LD | BPF_B | BPF_ABS) as u16, 0, 0, offset_of_flags),
        SockFilter::new((BPF_JMP | BPF_JSET) as u16, 0, 1, syn),
        SockFilter::new(BPF_RET as u16, 0, 0, 0),
        SockFilter::new(BPF_RET as u16, 0, 0, u32::MAX),
    ]
};

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::TcpStream;
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn a_closing_socket_keeps_its_queue_and_lets_nobody_else_into_it() {
        let socket = crate::server::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let listener = Listener::new(socket.into(), String::new(), false).unwrap();
        let early = TcpStream::connect(address).unwrap();
        listener.admit_no_more();
        let late = TcpStream::connect_timeout(&address, Duration::from_millis(200));
        assert_eq!(late.unwrap_err().kind(), ErrorKind::TimedOut);

        assert_eq!(listener.accept_waiting().unwrap().1.address(), early.local_addr().ok());
        assert_eq!(listener.accept_waiting().err().unwrap().kind(), ErrorKind::WouldBlock);
    }
}
