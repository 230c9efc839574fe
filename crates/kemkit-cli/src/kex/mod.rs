//! `kemkit kex`: timed key exchanges over TCP.

mod connect;
mod connection;
mod loopback;
mod report;
mod serve;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand, value_parser};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::kex::Auth;

use crate::key_input::KeyInput;
use crate::{address, algorithms, files, usage};

const MODES: [Auth; 4] = [Auth::None, Auth::Server, Auth::Client, Auth::All];
const MAX_ROUNDS: i64 = 10_000_000;
const MIN_DEFAULT_ROUNDS: u32 = 3;
const UNAUTHENTICATED: &str = "Auth mode none stops no man in the middle.";

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Kex {
    #[command(subcommand)]
    end: Option<End>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum End {
    /// Answer clients until stopped
    Serve(Endpoint),
    /// Time exchanges with a server
    Connect(Endpoint),
}

#[derive(Args)]
struct Options {
    /// The KEM for the ephemeral key; repeat it to compare, or to accept, several
    #[arg(
        long = "kem",
        value_name = "ALG",
        default_values = ["ML-KEM-768", "ML-KEM-EtM-768-Poly1305"],
        value_parser = algorithms::parse
    )]
    kems: Vec<Algorithm>,
    /// The KEM for long-term keys [default: that of the key files, or the same KEM, with ML-KEM
    /// for ML-KEM-EtM]
    #[arg(long, value_name = "ALG", value_parser = parse_static_kem)]
    static_kem: Option<Algorithm>,
    /// Who proves who they are [default: every mode, or for one end the mode that its keys imply]
    #[arg(
        long,
        value_name = "MODE",
        value_parser = PossibleValuesParser::new(["none", "server", "client", "all"])
            .try_map(|name| MODES.into_iter().find(|mode| mode.to_string() == name).ok_or("no such mode"))
    )]
    auth: Option<Auth>,
    /// Exchanges per row; a server answers as many as the client makes [default: 5000 on loopback,
    /// 100 for connect, fewer if they are slow]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_ROUNDS))]
    rounds: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    /// One item for each round of all the KEMs. Without `--rounds` there are `default` of them,
    /// or as many as start within `patience` for each KEM.
    fn rounds(&self, default: u32, patience: Duration) -> impl Iterator<Item = u32> {
        let (start, patience) = (Instant::now(), patience * self.kems.len() as u32);
        let at_least = self.rounds.unwrap_or(MIN_DEFAULT_ROUNDS);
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
struct Endpoint {
    /// HOST:PORT, or a bare port on loopback
    #[arg(value_name = "ADDR", value_parser = address::parse)]
    address: String,
    #[command(flatten)]
    options: Options,
    /// This end's long-term private key
    #[arg(long, value_name = "KEY")]
    key: Option<PathBuf>,
    /// The other end's long-term public key
    #[arg(long, value_name = "PUB")]
    peer: Option<PathBuf>,
    /// Read the key's password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Give up on a peer that takes longer than this over one message
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
}

/// One end's mode and long-term keys.
struct Credentials {
    auth: Auth,
    own: Option<DecapsulationKey>,
    peer: Option<EncapsulationKey>,
}

impl Endpoint {
    fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    fn credentials(&self, is_server: bool) -> Result<Credentials> {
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

impl Kex {
    pub fn run(self, backend: &str) -> Result<()> {
        match self.end {
            None => loopback::run(&self.options, backend),
            Some(End::Serve(endpoint)) => serve::run(&endpoint),
            Some(End::Connect(endpoint)) => connect::run(&endpoint),
        }
    }
}
