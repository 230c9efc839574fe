//! The three forms of the command line, and `--check`.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use super::net::systemd;
use super::process::Process;
use super::report::log::Log;
use super::runtime;
use super::setup::flags::{Connect, Flags, ProcessFlags, Serve, TunnelFlags};
use super::setup::inputs::Inputs;
use super::setup::plan::Source;
use super::signals::{Hangups, Stops};
use crate::output;

const SIGNALS: &str = "SIGHUP rereads the keys, certificates and rules. SIGTERM stops the tunnel.";

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, after_help = SIGNALS)]
pub struct Tunnel {
    #[command(subcommand)]
    end: Option<End>,
    /// Run the tunnels of a TOML file: tables [serve.NAME] and [connect.NAME], whose keys are the flags
    #[arg(long, value_name = "FILE", required = true)]
    config: Option<PathBuf>,
    #[command(flatten)]
    check: Check,
}

#[derive(Subcommand)]
enum End {
    /// Take KEMTLS connections, and pass them on to a service as plain TCP
    #[command(after_help = SIGNALS)]
    Serve(Single<Serve>),
    /// Take plain TCP connections, and pass them on to a server as KEMTLS
    #[command(after_help = SIGNALS)]
    Connect(Single<Connect>),
}

/// A process that has one tunnel.
#[derive(Args)]
struct Single<T: Args> {
    #[command(flatten)]
    tunnel: T,
    #[command(flatten)]
    process: ProcessFlags,
    #[command(flatten)]
    check: Check,
}

#[derive(Args)]
struct Check {
    /// Check the settings and their files, and exit without listening
    #[arg(id = "check", long)]
    is_set: bool,
}

impl<T: Args> Single<T> {
    fn into_source(self, end: fn(T) -> TunnelFlags) -> (Source, Check) {
        let flags = Flags { process: self.process, tunnels: vec![(None, end(self.tunnel))] };
        (Source::CommandLine(flags), self.check)
    }
}

impl Tunnel {
    pub fn run(self) -> Result<()> {
        let (source, mode) = match self.end {
            Some(End::Serve(serve)) => serve.into_source(TunnelFlags::Serve),
            Some(End::Connect(connect)) => connect.into_source(TunnelFlags::Connect),
            None => (Source::File(self.config.context("--config is required")?), self.check),
        };
        if mode.is_set { check(&source) } else { run(source) }
    }
}

fn check(source: &Source) -> Result<()> {
    let plan = source.read(&mut Inputs::default())?;
    let log = Log::start(plan.process.log)?;
    for mut tunnel in plan.tunnels {
        tunnel.log_warnings(&log);
        let log = log.about(tunnel.name.as_deref());
        tunnel.expiries.iter_mut().for_each(|it| it.report_if_due(SystemTime::now(), &log));
    }
    log.flush();
    output::line("the settings are valid")
}

fn run(source: Source) -> Result<()> {
    let passed = systemd::passed_sockets()?;
    let runtime = runtime::start()?;
    // A SIGHUP that comes while the files are being read must not end the process. Ctrl-C still does.
    let hangups = runtime.block_on(async { Hangups::catch() })?;
    let mut inputs = Inputs::default();
    let plan = source.read(&mut inputs)?;

    let log = Log::start(plan.process.log)?;
    let aside = plan.metrics.is_some().then(runtime::start_one_thread).transpose()?;
    let result = runtime.block_on(async {
        let mut stops = Stops::catch()?;
        let mut process = Process::new(source, inputs, plan.process.clone(), log.clone())?;
        process
            .start(plan, passed, aside.as_ref().unwrap_or(&runtime).handle(), &mut stops)
            .await?;
        process.run(stops, hangups).await;
        Ok(())
    });
    // A look-up of a name, or a reload, may still be blocking a thread.
    runtime.shutdown_background();
    log.flush();
    result
}
