//! `kemkit encrypt`.

use std::io::{Read, Write};

use anyhow::Result;
use clap::Args;
use kemkit::any::Algorithm;
use kemkit_age::internal::{ArmorWriter, encrypt_polling};
use kemkit_age::{Error, Recipients};

use super::audience::Audience;
use super::cut_short::Watched;
use super::streams::Streams;
use crate::files::{self, Access};
use crate::{algorithms, usage};

#[derive(Args)]
pub struct Encrypt {
    #[command(flatten)]
    audience: Audience,
    #[command(flatten)]
    streams: Streams,
    /// Write text, for mail or a terminal. This is age's -a
    #[arg(long)]
    armor: bool,
    /// The algorithm of a raw, hex or base64 key; other files name their own
    // The value may be missing only so that the error can point to --armor.
    #[arg(short, long, value_name = "ALG", value_parser = algorithm)]
    #[arg(num_args = 0..=1, default_missing_value = "")]
    algorithm: Option<Algorithm>,
}

/// In age, `-a` means armor and takes no value. So here it gets none, or a file, or the rest of `-ar`.
fn algorithm(name: &str) -> Result<Algorithm, String> {
    algorithms::parse(name).map_err(|error| {
        let error = if name.is_empty() { "-a needs an algorithm" } else { &error };
        format!("{error}\n\nFor text output, which is age's -a, pass --armor.")
    })
}

impl Encrypt {
    pub fn run(self) -> Result<()> {
        let Streams { input, output, force } = &self.streams;
        self.audience.ensure_some()?;
        if !self.armor {
            files::ensure_not_terminal(output)
                .map_err(|error| usage(format!("{error}, or pass --armor")))?;
        }
        self.streams.check(self.audience.paths())?;
        let recipients = self.audience.gather(self.algorithm, output)?;
        let written = self.streams.read(|reader, is_ready| {
            let mut reader = Watched::new(reader, input, output);
            files::stage_with(output, Access::Anyone, *force, |sink| {
                let result = self.encrypt(&recipients, &mut reader, is_ready, sink);
                result.map_err(|error| self.streams.explain(error))?;
                reader.ensure_not_cut_short()
            })
        })?;
        written.commit()
    }

    fn encrypt(
        &self,
        recipients: &Recipients,
        input: &mut dyn Read,
        is_ready: &dyn Fn() -> bool,
        output: &mut dyn Write,
    ) -> Result<(), Error> {
        if !self.armor {
            return encrypt_polling(recipients, input, is_ready, output);
        }
        let mut armored = ArmorWriter::bare(output).map_err(Error::Write)?;
        encrypt_polling(recipients, input, is_ready, &mut armored)?;
        armored.finish().map(drop).map_err(Error::Write)
    }
}
