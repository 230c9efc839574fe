//! `kemkit tunnel`: any TCP service behind KEMTLS. This file turns flags into settings.

mod listener;
mod relay;
mod resources;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{ArgGroup, Args, Subcommand, value_parser};
use kemkit::any::Algorithm;
use kemkit_tls::{Client, ClientConfig, Identity, Server, ServerConfig, Trust};
use relay::{End, Relay};

use crate::cert::{explain, read_certificates};
use crate::key_input::KeyInput;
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
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// The time allowed for a handshake, for connecting onward, and for connections to end at a stop
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// Refuse connections beyond this many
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
    /// Accept the client with this public key. With neither --allow nor --ca, anyone may connect
    #[arg(long = "allow", value_name = "PUB")]
    allowed: Vec<PathBuf>,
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

    /// Each key, with the chain whose leaf is for it.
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
        let relay = Relay { end, to: self.to, timeout: Duration::from_secs(self.timeout.into()) };
        let runtime = resources::runtime(self.max_connections)?;
        let result = runtime.block_on(listener::run(&self.listen, self.max_connections, relay));
        // A look-up of a name may still be blocking a thread.
        runtime.shutdown_background();
        result
    }
}

impl Tunnel {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Serve(Serve { common, keys, allowed }) => {
                let identities = common.identities(&keys)?;
                let mut config = ServerConfig::new(identities[0].clone());
                config.identities = identities;
                if allowed.is_empty() && common.authorities.is_empty() {
                    output::note("note: with neither --allow nor --ca, anyone may connect");
                } else {
                    config.clients = Some(common.trust(&allowed)?);
                }
                common.run(End::Server(Server::new(config)?))
            }
            Self::Connect(Connect { common, peers, name, key, kem }) => {
                if name.is_none() && !common.authorities.is_empty() {
                    return Err(usage("--ca needs --name, the name in the server's certificate"));
                }
                let mut config = ClientConfig::default();
                (config.trust, config.server_name, config.kem) = (common.trust(&peers)?, name, kem);
                config.server_key = config.trust.keys.first().cloned();
                config.identity = common.identities(key.as_slice())?.pop();
                let client = Client::new(config).map_err(|error| match error {
                    kemkit_tls::Error::Certificate(error) => explain(error),
                    _ => error.into(),
                });
                common.run(End::Client(client?))
            }
        }
    }
}
