//! The flags of a tunnel and of its process. A `--config` file has the same ones, as keys.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, value_parser};
use kemkit::any::Algorithm;

use crate::algorithms;
use crate::tunnel::net::endpoint::Endpoint;
use crate::tunnel::report::log::Format;

#[derive(Args, Clone)]
#[command(next_help_heading = "The process")]
pub struct ProcessFlags {
    /// How long open connections may go on after a stop or a take-over. By default it is --timeout
    #[arg(long, value_name = "SECONDS")]
    pub drain: Option<u32>,
    /// After a signal to stop, go on accepting for this long while the health check fails
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    pub stop_delay: u32,
    /// A Unix socket by which a second process with this flag takes over, and no connection fails
    #[arg(long, value_name = "PATH")]
    pub handover: Option<PathBuf>,
    /// Serve /metrics for Prometheus, and /healthz, over HTTP
    #[arg(long, value_name = "ADDR", value_parser = Endpoint::parse)]
    pub metrics: Option<Endpoint>,
    /// The form of the log, on stderr
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log: Format,
}

#[derive(Args, Clone)]
pub struct Common {
    /// HOST:PORT, a bare port on loopback, unix:PATH, or systemd:NAME for a socket from systemd
    #[arg(long, value_name = "ADDR", value_parser = Endpoint::parse)]
    pub listen: Endpoint,
    /// Where connections go on to: HOST:PORT, a bare port on loopback, or unix:PATH
    #[arg(long, value_name = "ADDR", value_parser = Endpoint::parse_destination)]
    pub to: Endpoint,
    /// Who may use the socket of --listen unix:PATH, as for chmod. By default it is 600
    #[arg(long, value_name = "OCTAL", value_parser = parse_mode)]
    pub socket_mode: Option<u32>,
    /// A certificate for a --key, with any intermediates after it
    #[arg(long = "cert", value_name = "CERT", requires = "keys")]
    pub certificates: Vec<PathBuf>,
    /// Accept a peer that has a certificate from this authority
    #[arg(long = "ca", value_name = "CA.crt")]
    pub authorities: Vec<PathBuf>,
    /// Refuse the certificates that this list revokes. With one, every --ca needs one
    #[arg(long = "crl", value_name = "CA.crl", requires = "authorities")]
    pub crls: Vec<PathBuf>,
    /// Refuse this public key, or those in this file or folder, whatever else accepts them
    #[arg(long = "deny", value_name = "PUB")]
    pub denied: Vec<PathBuf>,
    /// Read the keys' password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE", requires = "keys")]
    pub password_file: Option<PathBuf>,
    /// The time allowed for a handshake, for connecting onward, and for delivering data after a failure
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    pub timeout: u32,
    /// Refuse connections beyond this many. Unfinished handshakes are counted apart
    #[arg(long, value_name = "N", default_value_t = 4096, value_parser = value_parser!(u32).range(1..))]
    pub max_connections: u32,
}

#[derive(Args, Clone)]
pub struct Serve {
    #[command(flatten)]
    pub common: Common,
    /// The server's private key. To rotate, give the new one first and the old one after it
    #[arg(long = "key", value_name = "KEY", required = true)]
    pub keys: Vec<PathBuf>,
    /// Accept the client with this public key, or those in this file or folder
    #[arg(long = "allow", value_name = "PUB")]
    pub allowed: Vec<PathBuf>,
    /// Of an authority's clients, accept only those with this name. A leading `*.` stands for any one label
    #[arg(long = "allow-name", value_name = "NAME", requires = "authorities")]
    pub names: Vec<String>,
    /// Accept every client, without asking for a key. One of --allow, --ca and this is required
    #[arg(long, conflicts_with_all = ["allowed", "authorities", "names", "crls", "denied"])]
    pub anyone: bool,
    /// Accept only this KEM for ephemeral keys. By default, all without a warning are accepted
    #[arg(long = "kem", value_name = "ALG", value_parser = algorithms::parse)]
    pub kems: Vec<Algorithm>,
    /// Send the service a PROXY header, version 2, with the client's address, fingerprint and names
    #[arg(long)]
    pub proxy_protocol: bool,
}

#[derive(Args, Clone)]
#[command(group = ArgGroup::new("trust").args(["peers", "authorities"]).required(true).multiple(true))]
pub struct Connect {
    #[command(flatten)]
    pub common: Common,
    /// The server's public key. Further ones, in this file or the next, are accepted if the server no
    /// longer has the first
    #[arg(long = "peer", value_name = "PUB")]
    pub peers: Vec<PathBuf>,
    /// The name that the server's certificate must have
    #[arg(long, requires = "authorities")]
    pub name: Option<String>,
    /// The client's private key, for a server that asks for one
    #[arg(id = "keys", long = "key", value_name = "KEY")]
    pub key: Option<PathBuf>,
    /// The KEM for ephemeral keys
    #[arg(long, value_name = "ALG", default_value = "X-Wing", value_parser = algorithms::parse)]
    pub kem: Algorithm,
}

fn parse_mode(text: &str) -> Result<u32, &'static str> {
    let mode = u32::from_str_radix(text.strip_prefix("0o").unwrap_or(text), 8);
    mode.ok().filter(|&mode| mode <= 0o777).ok_or("expected three octal digits, such as 660")
}

#[derive(Clone)]
pub enum TunnelFlags {
    Serve(Serve),
    Connect(Connect),
}

/// All that a process is told.
#[derive(Clone)]
pub struct Flags {
    pub process: ProcessFlags,
    /// Only the tunnels of a file have names.
    pub tunnels: Vec<(Option<String>, TunnelFlags)>,
}

impl Flags {
    /// Makes every relative path relative to `folder`.
    pub fn relative_to(&mut self, folder: &Path) {
        let mut paths = Vec::from_iter(&mut self.process.handover);
        let mut endpoints = Vec::from_iter(&mut self.process.metrics);
        for (_, tunnel) in &mut self.tunnels {
            let common = match tunnel {
                TunnelFlags::Serve(Serve { common, keys, allowed, .. }) => {
                    paths.extend(keys.iter_mut().chain(allowed));
                    common
                }
                TunnelFlags::Connect(Connect { common, peers, key, .. }) => {
                    paths.extend(peers.iter_mut().chain(key));
                    common
                }
            };
            let Common {
                listen, to, certificates, authorities, crls, denied, password_file, ..
            } = common;
            paths.extend([certificates, authorities, crls, denied].into_iter().flatten());
            paths.extend(password_file);
            endpoints.extend([listen, to]);
        }
        paths.into_iter().for_each(|path| *path = folder.join(&*path));
        endpoints.into_iter().for_each(|endpoint| endpoint.relative_to(folder));
    }
}
