//! The flags that say whom `encrypt` and `rekey` write a file for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use kemkit::any::Algorithm;
use kemkit_age::Recipients;
use kemkit_age::internal::suits_go_age;

use super::recipients::Gathering;
use crate::{output, progress, usage};

#[derive(Args)]
pub struct Audience {
    /// A public key file, or an age1pq1…, age1tagpq1… or age1kemkit1… string
    #[arg(short, long = "recipient", value_name = "RECIPIENT")]
    recipients: Vec<PathBuf>,
    /// A file of recipients: PEM blocks, and age strings or key file names, one to a line
    #[arg(short = 'R', long = "recipients-file", value_name = "FILE")]
    lists: Vec<PathBuf>,
}

impl Audience {
    pub fn ensure_some(&self) -> Result<()> {
        match self.paths().next() {
            Some(_) => Ok(()),
            None => {
                Err(usage("there is no recipient: name one with -r, or a file of them with -R"))
            }
        }
    }

    /// The arguments that may be files to read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.recipients.iter().chain(&self.lists)
    }

    /// Reads all the keys. `algorithm` is that of raw ones, and none may come from the file `output`.
    pub fn gather(&self, algorithm: Option<Algorithm>, output: &Path) -> Result<Recipients> {
        let mut gathering = Gathering::new(algorithm, output)?;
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
        Ok(all)
    }
}
