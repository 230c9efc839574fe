//! The flags of the three forms of `kemkit kex`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::kex::Auth;

use crate::key_input::KeyInput;
use crate::{address, algorithms, files, usage};

pub const MODES: [Auth; 4] = [Auth::None, Auth::Server, Auth::Client, Auth::All];
const MAX_ROUNDS: i64 = 10_000_000;
const MIN_DEFAULT_ROUNDS: u32 = 3;

#[derive(Args)]
pub struct Options {
    /// The KEM for the ephemeral key; repeat it to compare, or to accept, several
    #[arg(
        long = "kem",
        value_name = "ALG",
        default_values = ["ML-KEM-768", "ML-KEM-EtM-768-Poly1305"],
        value_parser = algorithms::parse
    )]
    pub kems: Vec<Algorithm>,
    /// The KEM for long-term keys [default: that of the key files, or the same KEM, with ML-KEM
    /// for ML-KEM-EtM]
    #[arg(long, value_name = "ALG", value_parser = parse_static_kem)]
    pub static_kem: Option<Algorithm>,
    /// Who proves who they are [default: every mode, or for one end the mode that its keys imply]
    #[arg(
        long,
        value_name = "MODE",
        value_parser = PossibleValuesParser::new(["none", "server", "client", "all"])
            .try_map(|name| MODES.into_iter().find(|mode| mode.to_string() == name).ok_or("no such mode"))
    )]
    pub auth: Option<Auth>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Options {
    pub fn ensure_static_kem_is_used(&self, auth: Auth) -> Result<()> {
        if self.static_kem.is_some() && auth == Auth::None {
            return Err(usage(
                "--static-kem is for long-term keys, and auth mode none has none; leave it out, or \
                 use a mode that has them",
            ));
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Rounds {
    /// Exchanges per row [default: 5000 on loopback, 100 for connect, fewer if they are slow]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_ROUNDS))]
    rounds: Option<u32>,
}

impl Rounds {
    /// One item for each round. Without `--rounds` there are `default` of them, or as many as start
    /// within `patience`.
    pub fn iter(&self, default: u32, patience: Duration) -> impl Iterator<Item = u32> {
        let (start, at_least) = (Instant::now(), self.rounds.unwrap_or(MIN_DEFAULT_ROUNDS));
        (0..self.rounds.unwrap_or(default))
            .take_while(move |&round| round < at_least || start.elapsed() < patience)
    }
}

fn parse_static_kem(name: &str) -> Result<Algorithm, String> {
    let algorithm = algorithms::parse(name)?;
    if algorithm.is_single_use() {
        return Err(format!(
            "{}. Use {}",
            kemkit::Error::SingleUse,
            algorithms::long_term_companion(algorithm)
        ));
    }
    Ok(algorithm)
}

#[derive(Args)]
pub struct Endpoint {
    /// HOST:PORT, or a bare port on loopback
    #[arg(value_name = "ADDR", value_parser = address::parse)]
    pub address: String,
    #[command(flatten)]
    pub options: Options,
    /// This end's long-term private key
    #[arg(long, value_name = "KEY")]
    key: Option<PathBuf>,
    /// The other end's long-term public key
    #[arg(long, value_name = "PUB")]
    peer: Option<PathBuf>,
    /// Read the key's password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE", requires = "key")]
    password_file: Option<PathBuf>,
    /// Give up on a peer that takes longer than this over one message
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
}

/// One end's mode and long-term keys.
pub struct Credentials {
    pub auth: Auth,
    pub own: Option<DecapsulationKey>,
    pub peer: Option<EncapsulationKey>,
}

impl Endpoint {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    pub fn credentials(&self, is_server: bool) -> Result<Credentials> {
        let given = (self.key.is_some(), self.peer.is_some());
        let needs = |auth: Auth| match is_server {
            true => (auth.covers_server(), auth.covers_client()),
            false => (auth.covers_client(), auth.covers_server()),
        };
        let implied = MODES.into_iter().find(|&mode| needs(mode) == given).unwrap_or(Auth::All);
        let auth = self.options.auth.unwrap_or(implied);
        if auth != implied {
            let flags = match needs(auth) {
                (false, false) => "neither --key nor --peer",
                (true, false) => "--key and no --peer",
                (false, true) => "--peer and no --key",
                (true, true) => "--key and --peer",
            };
            return Err(usage(format!("with --auth {auth}, this end takes {flags}")));
        }

        self.options.ensure_static_kem_is_used(auth)?;
        files::ensure_one_stdin(
            [&self.key, &self.peer, &self.password_file].into_iter().flatten(),
        )?;
        let input = KeyInput {
            algorithm: self.options.static_kem,
            password_file: self.password_file.clone(),
        };
        let own = self.key.as_ref().map(|path| input.open_private(path)).transpose()?;
        let peer = self.peer.as_ref().map(|path| input.open(path)).transpose()?;
        Ok(Credentials { auth, own, peer: peer.map(|file| file.encapsulation_key()) })
    }
}
