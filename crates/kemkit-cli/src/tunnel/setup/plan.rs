//! Everything that a process is to run. A plan is read whole before any of it takes effect.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use super::config;
use super::flags::{Flags, ProcessFlags};
use super::inputs::Inputs;
use super::settings::Loaded;
use crate::tunnel::net::endpoint::{Endpoint, Site};

#[derive(Clone)]
pub enum Source {
    CommandLine(Flags),
    File(PathBuf),
}

pub struct Plan {
    pub process: ProcessFlags,
    pub tunnels: Vec<Loaded>,
    pub metrics: Option<Site>,
    pub handover: Option<Site>,
}

impl Source {
    /// Reads every file and looks up the names to listen on, so it blocks.
    pub fn read(&self, inputs: &mut Inputs) -> Result<Plan> {
        let Flags { process, tunnels } = match self {
            Self::CommandLine(flags) => flags.clone(),
            Self::File(path) => config::parse(path, &inputs.bytes(path, config::MAX_LEN)?)?,
        };
        ensure!(cfg!(unix) || process.handover.is_none(), "--handover needs a Unix system");
        let tunnels = tunnels.into_iter().map(|(name, flags)| {
            Loaded::read(name.clone(), &flags, inputs).map_err(|error| match name {
                // A new error, because a mistake in a file is not wrong usage.
                Some(name) => anyhow!("tunnel {name}: {error:#}"),
                None => error,
            })
        });
        let plan = Plan {
            tunnels: tunnels.collect::<Result<_>>()?,
            metrics: process.metrics.clone().map(Site::resolve).transpose()?,
            handover: process
                .handover
                .clone()
                .map(Endpoint::Unix)
                .map(Site::resolve)
                .transpose()?,
            process,
        };
        plan.ensure_distinct_sites()?;
        Ok(plan)
    }
}

impl Plan {
    fn ensure_distinct_sites(&self) -> Result<()> {
        let of_tunnels = self.tunnels.iter().map(|tunnel| &tunnel.site);
        let sites = Vec::from_iter(of_tunnels.chain(&self.metrics).chain(&self.handover));
        for (index, site) in sites.iter().enumerate() {
            if sites[..index].iter().any(|earlier| earlier.collides_with(site)) {
                bail!("{} is listened on twice", site.endpoint);
            }
        }
        Ok(())
    }

    /// Fails unless a process that was started with `running` can change to this plan.
    pub fn ensure_reloadable(&self, running: &ProcessFlags) -> Result<()> {
        let ProcessFlags { log, metrics, handover, drain: _, stop_delay: _ } = &self.process;
        for (key, is_same) in [
            ("log", *log == running.log),
            ("metrics", *metrics == running.metrics),
            ("handover", *handover == running.handover),
        ] {
            ensure!(is_same, "`{key}` has changed, which needs a new process");
        }
        Ok(())
    }
}
