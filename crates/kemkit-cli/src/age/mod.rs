//! `kemkit encrypt` and `kemkit decrypt`.

pub mod list;
mod list_syntax;
mod recipients;
pub mod strings;
pub mod team;
mod team_store;

use std::io::{IsTerminal, Read, Write, stdin};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use kemkit::any::Algorithm;
use kemkit_age::Error;
use kemkit_age::internal::{decrypt_polling, encrypt_polling, ensure_usable, suits_go_age};

use self::recipients::Gathering;
use crate::files::{self, Access};
use crate::key_input::KeyInput;
use crate::output::{self, StdoutError};
use crate::progress::{self, Reading};
use crate::{algorithms, usage};

#[derive(Args)]
struct Streams {
    /// The file to read
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Streams {
    /// This runs before anyone is asked for a password. `keys` are the other files that will be read.
    fn check<'a>(&'a self, keys: impl Iterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        files::ensure_one_stdin(keys.clone().chain([&self.input]))?;
        // The input itself may be replaced, since that happens only after it has been read.
        let input = files::is_stream(&self.output).then_some(&self.input);
        files::check_output(keys.chain(input), &self.output, self.force)
    }

    fn run(
        &self,
        access: Access,
        convert: impl FnOnce(&mut dyn Read, &dyn Fn() -> bool, &mut dyn Write) -> Result<(), Error>,
    ) -> Result<()> {
        let (source, size) = files::open(&self.input)?;
        let mut reader: Box<dyn Read> = Box::new(&source);
        let is_typed = files::is_standard_stream(&self.input) && stdin().is_terminal();
        if !is_typed && !files::is_terminal(&self.output) {
            reader = Box::new(Reading::new(reader, size)?);
        }
        let input = files::name(&self.input);
        files::write_with(&self.output, access, self.force, |sink| {
            convert(&mut reader, &|| source.is_ready(), sink).map_err(|error| match error {
                Error::Write(error) if files::is_written_to_stdout(&self.output) => {
                    StdoutError(error).into()
                }
                Error::Write(error) => anyhow!("cannot write {}: {error}", self.output.display()),
                Error::Read(error) => anyhow!("cannot read {input}: {error}"),
                error => anyhow!("{input}: {error}"),
            })
        })
    }
}

#[derive(Args)]
pub struct Encrypt {
    /// A public key file, or an age1pq1… or age1kemkit1… string
    #[arg(short, long = "recipient", value_name = "RECIPIENT")]
    recipients: Vec<PathBuf>,
    /// A file of recipients: PEM blocks, and age strings or key file names, one to a line
    #[arg(short = 'R', long = "recipients-file", value_name = "FILE")]
    lists: Vec<PathBuf>,
    #[command(flatten)]
    streams: Streams,
    /// The algorithm of a raw or hex key; other files name their own
    #[arg(short, long, value_name = "ALG", value_parser = algorithms::parse)]
    algorithm: Option<Algorithm>,
}

impl Encrypt {
    pub fn run(self) -> Result<()> {
        if self.recipients.is_empty() && self.lists.is_empty() {
            return Err(usage(
                "there is no recipient: name one with -r, or a file of them with -R",
            ));
        }
        files::ensure_not_terminal(&self.streams.output)?;
        self.streams.check(self.recipients.iter().chain(&self.lists))?;

        let mut gathering = Gathering::new(self.algorithm, &self.streams.output)?;
        for (number, recipient) in (1..).zip(&self.recipients) {
            gathering.add_argument(recipient, number)?;
        }
        self.lists.iter().try_for_each(|list| gathering.add_list(list))?;
        let mut all = gathering.finish();
        all.set_progress(progress::of_slots());
        if !suits_go_age(&all) {
            output::note(format_args!(
                "warning: with these {} recipients Go's age will refuse the file, because it reads \
                 only 1,024 stanzas and 2 MiB of header; kemkit will open it",
                all.len()
            ));
        }
        self.streams.run(Access::Anyone, |input, is_ready, output| {
            encrypt_polling(&all, input, is_ready, output)
        })
    }
}

#[derive(Args)]
pub struct Decrypt {
    /// A private key, or a file of age identities
    #[arg(short, long = "identity", value_name = "KEY", required = true)]
    identities: Vec<PathBuf>,
    #[command(flatten)]
    streams: Streams,
    #[command(flatten)]
    keys: KeyInput,
}

impl Decrypt {
    pub fn run(self) -> Result<()> {
        self.streams.check(self.identities.iter().chain(&self.keys.password_file))?;
        let mut keys = Vec::new();
        for path in &self.identities {
            for file in self.keys.open_all(path)? {
                let key = file.decapsulation_key().with_context(|| files::name(path))?;
                // Checking here makes the error name the key's file, and not the input.
                ensure_usable(key.algorithm()).with_context(|| files::name(path))?;
                keys.push(key);
            }
        }
        let is_shown = files::is_terminal(&self.streams.output);
        self.streams.run(Access::Owner, |input, is_ready, output| {
            // An armored file may have been saved as UTF-16.
            let input = files::text(input);
            match is_shown {
                true => decrypt_polling(&keys, input, is_ready, output::Escaped::new(output)),
                false => decrypt_polling(&keys, input, is_ready, output),
            }
        })
    }
}
