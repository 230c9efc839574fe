//! `kemkit tunnel`: any TCP service behind KEMTLS. This file turns flags into settings.

mod listener;
mod pump;
mod relay;
mod runtime;
mod socket;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::{ArgGroup, Args, Subcommand, value_parser};
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit_tls::{Client, ClientConfig, Identity, Server, ServerConfig, Trust};
use relay::{End, Relay};

use crate::cert::{self, read_certificates};
use crate::key_input::KeyInput;
use crate::server::{Limits, Log};
use crate::{address, algorithms, files, output, usage};

#[derive(Subcommand)]
pub enum Tunnel {
    /// Take KEMTLS connections, and pass them on to a service as plain TCP
    Serve(Serve),
    /// Take plain TCP connections, and pass them on to a server as KEMTLS
    Connect(Connect),
}

#[derive(Args)]
struct Common {
    /// HOST:PORT, or a bare port on loopback
    #[arg(long, value_name = "ADDR", value_parser = address::parse)]
    listen: String,
    /// Where connections go on to
    #[arg(long, value_name = "ADDR", value_parser = address::parse)]
    to: String,
    /// A certificate for a --key, with any intermediates after it
    #[arg(long = "cert", value_name = "CERT", requires = "keys")]
    certificates: Vec<PathBuf>,
    /// Accept a peer that has a certificate from this authority
    #[arg(long = "ca", value_name = "CA.crt")]
    authorities: Vec<PathBuf>,
    /// Read the keys' password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE", requires = "keys")]
    password_file: Option<PathBuf>,
    /// The time allowed for a handshake, for connecting onward, for delivering data after a failure, and for
    /// connections to end at a stop
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// Refuse connections beyond this many. Unfinished handshakes are counted apart
    #[arg(long, value_name = "N", default_value_t = 4096, value_parser = value_parser!(u32).range(1..))]
    max_connections: u32,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    common: Common,
    /// The server's private key. To rotate, give the new one first and the old one after it
    #[arg(long = "key", value_name = "KEY", required = true)]
    keys: Vec<PathBuf>,
    /// Accept the client with this public key
    #[arg(long = "allow", value_name = "PUB")]
    allowed: Vec<PathBuf>,
    /// Accept every client, without asking for a key. One of --allow, --ca and this is required
    #[arg(long, conflicts_with_all = ["allowed", "authorities"])]
    anyone: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("trust").args(["peers", "authorities"]).required(true).multiple(true))]
pub struct Connect {
    #[command(flatten)]
    common: Common,
    /// The server's public key. More of them are accepted if the server no longer has the first
    #[arg(long = "peer", value_name = "PUB")]
    peers: Vec<PathBuf>,
    /// The name that the server's certificate must have
    #[arg(long, requires = "authorities")]
    name: Option<String>,
    /// The client's private key, for a server that asks for one
    #[arg(id = "keys", long = "key", value_name = "KEY")]
    key: Option<PathBuf>,
    /// The KEM for ephemeral keys
    #[arg(long, value_name = "ALG", default_value = "X-Wing", value_parser = algorithms::parse)]
    kem: Algorithm,
}

impl Common {
    fn input(&self) -> KeyInput {
        KeyInput { algorithm: None, password_file: self.password_file.clone() }
    }

    /// Opens the keys, and gives each the chain whose leaf certifies it.
    fn identities(&self, keys: &[PathBuf]) -> Result<Vec<Identity>> {
        let identities = keys.iter().map(|path| self.input().open_private(path).map(Identity::new));
        let mut identities = identities.collect::<Result<Vec<_>>>()?;
        for path in &self.certificates {
            let chain = read_certificates(path)?;
            let public = chain[0].encapsulation_key().with_context(|| files::name(path))?;
            let owner = identities.iter_mut().find(|identity| {
                identity.chain.is_empty() && identity.key.encapsulation_key() == public
            });
            owner
                .with_context(|| {
                    format!(
                        "{} is for none of the keys, or for one that has a certificate already",
                        files::name(path)
                    )
                })?
                .chain = chain;
        }
        Ok(identities)
    }

    fn trust(&self, pins: &[PathBuf]) -> Result<Trust> {
        let mut trust = Trust::default();
        for path in pins {
            trust.keys.push(self.input().open(path)?.encapsulation_key());
        }
        for path in &self.authorities {
            trust.authorities.extend(read_certificates(path)?);
        }
        Ok(trust)
    }

    fn run(self, end: End) -> Result<()> {
        // A connection has a socket on each side.
        let limits = Limits::within_open_files(self.max_connections, 2);
        let runtime = runtime::start()?;
        let log = Log::to_stderr()?;
        let relay = Relay::new(end, self.to, Duration::from_secs(self.timeout.into()), log.clone());
        let result = runtime.block_on(listener::run(&self.listen, limits, relay));
        // A look-up of a name may still be blocking a thread.
        runtime.shutdown_background();
        log.flush();
        result
    }
}

impl Tunnel {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Serve(serve) => serve.run(),
            Self::Connect(connect) => connect.run(),
        }
    }
}

impl Serve {
    fn run(self) -> Result<()> {
        let Self { common, keys, allowed, anyone } = self;
        if allowed.is_empty() && common.authorities.is_empty() && !anyone {
            return Err(usage(
                "say who may connect: --allow PUB for each client, --ca CA.crt for the clients of \
                 an authority, or --anyone to make the service public",
            ));
        }
        let identities = common.identities(&keys)?;
        let mut config = ServerConfig::new(identities[0].clone());
        config.clients = (!anyone).then(|| common.trust(&allowed)).transpose()?;
        (config.identities, config.accept_anyone) = (identities, anyone);

        let server = Server::new(config.clone()).map_err(explain)?;
        print_warnings(&config.identities, config.clients.as_ref(), &config.kems);
        common.run(End::Server(server))
    }
}

impl Connect {
    fn run(self) -> Result<()> {
        let Self { common, peers, name, key, kem } = self;
        if name.is_none() && !common.authorities.is_empty() {
            return Err(usage("--ca needs --name, the name in the server's certificate"));
        }
        let mut config = ClientConfig::default();
        (config.trust, config.server_name, config.kem) = (common.trust(&peers)?, name, kem);
        config.server_key = config.trust.keys.first().cloned();
        // Only the first key is pre-distributed. The server would have to send any other.
        for (path, key) in peers.iter().zip(&config.trust.keys).skip(1) {
            if key.as_bytes().len() > usize::from(u16::MAX) {
                return Err(usage(format!(
                    "{} is too large for a server to send, so it can only be the first --peer",
                    files::name(path)
                )));
            }
        }
        config.identity = common.identities(key.as_slice())?.pop();

        let client = Client::new(config.clone()).map_err(explain)?;
        print_warnings(config.identity.as_slice(), Some(&config.trust), &[kem]);
        common.run(End::Client { client, has_key: key.is_some() })
    }
}

fn explain(error: kemkit_tls::Error) -> anyhow::Error {
    match error {
        kemkit_tls::Error::Certificate(
            error @ kemkit_tls::cert::Error::KeyUsage { missing: "serverAuth" | "clientAuth" },
        ) => anyhow!("--cert: {error}. `kemkit cert issue --role` makes one that has it"),
        kemkit_tls::Error::Certificate(error) => cert::explain(error),
        _ => error.into(),
    }
}

/// Prints each distinct warning about the algorithms of the keys and of the ephemeral KEMs.
fn print_warnings(identities: &[Identity], trust: Option<&Trust>, kems: &[Algorithm]) {
    let own = identities.iter().map(|identity| identity.key.algorithm());
    let pinned = trust.into_iter().flat_map(|trust| &trust.keys).map(EncapsulationKey::algorithm);
    let in_use = own.chain(pinned).chain(kems.iter().copied());
    for warning in BTreeSet::from_iter(in_use.filter_map(Algorithm::warning)) {
        output::note(format_args!("warning: {warning}"));
    }
}
