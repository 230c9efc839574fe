//! `kemkit decrypt`.

use anyhow::{Context, Result};
use clap::Args;
use kemkit_age::internal::Sealed;

use super::keyring::{Identities, Keyring};
use super::streams::Streams;
use crate::files::{self, Access};
use crate::output::Escaped;

#[derive(Args)]
pub struct Decrypt {
    #[command(flatten)]
    streams: Streams,
    #[command(flatten)]
    identities: Identities,
}

impl Decrypt {
    pub fn run(self) -> Result<()> {
        let Streams { input, output, force } = &self.streams;
        self.streams.check(self.identities.paths())?;
        let mut keyring = Keyring::load(&self.identities)?;
        // An `encrypt` at the other end of a pipe looks for this lock: see `cut_short.rs`.
        let _reading = files::is_stream(output).then(|| files::lock_shared(input));
        let written = self.streams.read(|reader, is_ready| {
            let file = Sealed::read(reader).map_err(|error| self.streams.explain(error))?;
            let key = keyring.unlock(&file, input).with_context(|| files::name(input))?;
            files::stage_with(output, Access::Owner, *force, |sink| {
                let result = match files::is_terminal(output) {
                    true => file.decrypt(&key, is_ready, Escaped::new(sink)),
                    false => file.decrypt(&key, is_ready, sink),
                };
                result.map_err(|error| self.streams.explain(error))
            })
        })?;
        written.commit()
    }
}
