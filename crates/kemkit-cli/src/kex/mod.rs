//! `kemkit kex`: timed key exchanges over TCP.

mod connect;
mod connection;
mod loopback;
mod options;
mod report;
mod serve;

use anyhow::Result;
use clap::{Args, Subcommand};
use options::{Endpoint, Options, Rounds};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Kex {
    #[command(subcommand)]
    end: Option<End>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    rounds: Rounds,
}

#[derive(Subcommand)]
enum End {
    /// Answer clients until stopped
    Serve(Endpoint),
    /// Time exchanges with a server
    Connect {
        #[command(flatten)]
        endpoint: Endpoint,
        #[command(flatten)]
        rounds: Rounds,
    },
}

impl Kex {
    pub fn run(self, backend: &str) -> Result<()> {
        match self.end {
            None => loopback::run(&self.options, &self.rounds, backend),
            Some(End::Serve(endpoint)) => serve::run(&endpoint),
            Some(End::Connect { endpoint, rounds }) => connect::run(&endpoint, &rounds),
        }
    }
}
