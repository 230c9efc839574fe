//! The addresses that `--listen`, `--to` and `--metrics` take.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::address;

#[derive(Clone, PartialEq)]
pub enum Endpoint {
    /// `HOST:PORT`.
    Tcp(String),
    Unix(PathBuf),
    /// The sockets that systemd has passed under this name, or all of them.
    Systemd(Option<String>),
}

impl Endpoint {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        // A host may be called `unix` or `systemd`, so a port after the colon decides.
        let prefixed = text.split_once(':').filter(|(_, rest)| rest.parse::<u16>().is_err());
        match prefixed {
            Some(("unix", _)) if cfg!(windows) => Err("`unix:` needs a Unix system"),
            Some(("unix", "")) => Err("expected a path after `unix:`"),
            Some(("unix", path)) => Ok(Self::Unix(path.into())),
            Some(("systemd", name)) => Ok(Self::Systemd(Some(name.to_owned()))),
            None if text == "systemd" => Ok(Self::Systemd(None)),
            _ => address::parse(text)
                .map(Self::Tcp)
                .or(Err("expected HOST:PORT, a port from 0 to 65535, or unix:PATH")),
        }
    }

    pub fn parse_destination(text: &str) -> Result<Self, &'static str> {
        match Self::parse(text)? {
            Self::Systemd(_) => Err("systemd's sockets can only be listened on"),
            endpoint => Ok(endpoint),
        }
    }

    pub fn relative_to(&mut self, folder: &Path) {
        if let Self::Unix(path) = self {
            *path = folder.join(&*path);
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(name) => f.write_str(name),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
            Self::Systemd(Some(name)) => write!(f, "systemd:{name}"),
            Self::Systemd(None) => f.write_str("systemd"),
        }
    }
}

/// An endpoint to listen on, with its name looked up.
#[derive(Clone)]
pub struct Site {
    pub endpoint: Endpoint,
    /// It is empty unless the endpoint is TCP.
    pub addresses: Vec<SocketAddr>,
}

impl Site {
    /// It may block.
    pub fn resolve(endpoint: Endpoint) -> Result<Self> {
        let mut addresses = Vec::new();
        if let Endpoint::Tcp(name) = &endpoint {
            let found = name.to_socket_addrs().with_context(|| format!("cannot listen on {name}"));
            for address in found? {
                if !addresses.contains(&address) {
                    addresses.push(address);
                }
            }
        }
        Ok(Self { endpoint, addresses })
    }

    /// Whether the two are sure to need one socket. Port 0 gets a new port each time.
    pub fn collides_with(&self, other: &Self) -> bool {
        match self.endpoint {
            Endpoint::Tcp(_) => (self.addresses.iter())
                .any(|address| address.port() != 0 && other.addresses.contains(address)),
            _ => self.endpoint == other.endpoint,
        }
    }
}
