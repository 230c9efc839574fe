//! Getting the listening sockets that the settings ask for. One that exists already is used again,
//! with its queue, whether it comes from systemd, from a predecessor or from before a reload.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::endpoint::{Endpoint, Site};
use super::listener::Listener;
use crate::server;

pub type Listeners = Vec<Arc<Listener>>;

pub struct Ports {
    existing: Listeners,
    claimed: Listeners,
    pub warnings: Vec<String>,
}

pub fn contains(listeners: &[Arc<Listener>], listener: &Arc<Listener>) -> bool {
    listeners.iter().any(|other| Arc::ptr_eq(other, listener))
}

impl Ports {
    pub fn new(sockets: impl IntoIterator<Item = Arc<Listener>>) -> Self {
        let mut existing = Vec::new();
        for socket in sockets {
            if !contains(&existing, &socket) {
                existing.push(socket);
            }
        }
        Self { existing, claimed: Vec::new(), warnings: Vec::new() }
    }

    /// The sockets for `site`. The `owner` tells apart two users of port 0.
    pub fn open(&mut self, site: &Site, owner: &str) -> Result<Listeners> {
        let listeners = match &site.endpoint {
            Endpoint::Tcp(_) => self.tcp(&site.addresses, owner),
            #[cfg(unix)]
            Endpoint::Unix(path) => self.unix(path).map(|listener| vec![listener]),
            #[cfg(not(unix))]
            Endpoint::Unix(_) => Err(ErrorKind::Unsupported.into()),
            Endpoint::Systemd(name) => self.passed(name.as_deref()),
        };
        let listeners = listeners.with_context(|| format!("cannot listen on {}", site.endpoint))?;
        for listener in &listeners {
            ensure!(
                !contains(&self.claimed, listener),
                "{} is listened on twice",
                listener.address
            );
        }
        self.claimed.extend(listeners.iter().cloned());
        Ok(listeners)
    }

    fn tcp(&mut self, addresses: &[SocketAddr], owner: &str) -> io::Result<Listeners> {
        let (mut listeners, mut missing) = (Listeners::new(), Vec::new());
        for &(mut address) in addresses {
            // All of a name's addresses share the port that the system has chosen for the first.
            if let Some(first) = listeners.first().and_then(|it| it.address.parse().ok()) {
                address.set_port(SocketAddr::port(&first));
            }
            match self.tcp_address(address, owner) {
                Ok(listener) => listeners.push(listener),
                Err(error) if is_missing(&error) => missing.push((address, error)),
                Err(error) => return Err(error),
            }
        }
        if listeners.is_empty() {
            let cause = missing.pop().map(|(_, error)| error);
            return Err(cause.unwrap_or(io::Error::other("the name has no address")));
        }
        let warning = |(address, error)| format!("not listening on {address}: {error}");
        self.warnings.extend(missing.into_iter().map(warning));
        Ok(listeners)
    }

    fn tcp_address(&self, address: SocketAddr, owner: &str) -> io::Result<Arc<Listener>> {
        let origin = match address.port() {
            0 => format!("{address} of {owner}"),
            _ => address.to_string(),
        };
        match self.existing.iter().find(|it| it.origin == origin || it.address == origin) {
            Some(listener) => Ok(Arc::clone(listener)),
            None => Listener::new(server::listen_on(address)?.into(), origin, false).map(Arc::new),
        }
    }

    #[cfg(unix)]
    fn unix(&self, path: &std::path::Path) -> io::Result<Arc<Listener>> {
        let folder = crate::files::folder_of(path).canonicalize()?;
        let full_path = folder.join(path.file_name().ok_or(ErrorKind::IsADirectory)?);
        let origin = format!("{}{}", Listener::UNIX, full_path.display());
        let is_there =
            |it: &&Arc<Listener>| it.origin == origin && it.file().is_some_and(|f| f.is_in_place());
        match self.existing.iter().find(is_there) {
            Some(listener) => Ok(Arc::clone(listener)),
            None => Listener::new(super::socket_file::listen(path)?, origin, false).map(Arc::new),
        }
    }

    fn passed(&self, name: Option<&str>) -> io::Result<Listeners> {
        let all = (self.existing.iter()).filter_map(|listener| {
            Some((listener.origin.strip_prefix(Listener::SYSTEMD)?, listener))
        });
        let named = all.clone().filter(|(own, _)| name.is_none_or(|name| name == *own));
        let listeners = Vec::from_iter(named.map(|(_, listener)| Arc::clone(listener)));
        match Vec::from_iter(all.map(|(name, _)| name)).join(", ") {
            _ if !listeners.is_empty() => Ok(listeners),
            names if names.is_empty() => Err(io::Error::other("systemd has passed no socket")),
            names => Err(io::Error::other(format!("systemd has passed only {names}"))),
        }
    }
}

/// Whether the machine lacks the address or its whole family, as it lacks `::1` without IPv6.
fn is_missing(error: &io::Error) -> bool {
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::EAFNOSUPPORT) {
        return true;
    }
    error.kind() == ErrorKind::AddrNotAvailable
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    fn name_with(addresses: &[&str]) -> Site {
        let addresses = addresses.iter().map(|address| address.parse().unwrap()).collect();
        Site { endpoint: Endpoint::Tcp("name:0".into()), addresses }
    }

    #[tokio::test]
    async fn a_name_listens_on_all_of_its_addresses_that_the_machine_has() {
        let (mut ports, site) =
            (Ports::new([]), name_with(&["192.0.2.1:0", "127.0.0.3:0", "127.0.0.4:0"]));
        let listeners = ports.open(&site, "one").unwrap();
        let port = listeners[0].address.rsplit_once(':').unwrap().1;
        for host in ["127.0.0.3", "127.0.0.4"] {
            TcpStream::connect(format!("{host}:{port}")).unwrap();
        }
        assert!(matches!(&ports.warnings[..], [only] if only.contains("192.0.2.1")));

        let again = Ports::new(listeners.clone()).open(&site, "one").unwrap();
        assert!(again.len() == 2 && again.iter().all(|listener| contains(&listeners, listener)));
    }

    #[tokio::test]
    async fn an_address_that_another_program_has_is_not_passed_over() {
        let taken = TcpListener::bind("127.0.0.5:0").unwrap();
        let port = taken.local_addr().unwrap().port();
        let site = name_with(&[&format!("127.0.0.6:{port}"), &format!("127.0.0.5:{port}")]);
        let error = Ports::new([]).open(&site, "one").err().unwrap();
        assert!(format!("{error:#}").contains("in use"));
    }
}
