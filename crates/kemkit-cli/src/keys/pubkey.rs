//! `kemkit pubkey`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use kemkit::keyfile;

use super::encoding::KeyOutput;
use crate::files::{self, Access, Staged};
use crate::key_input::KeyInput;

#[derive(Args)]
pub struct Pubkey {
    /// The private key or certificate
    key: PathBuf,
    /// Write an age recipient instead of PEM
    #[arg(long, conflicts_with_all = ["encoding", "oid"])]
    age: bool,
    #[command(flatten)]
    written: KeyOutput,
    /// Where the public key goes
    #[arg(short, long, value_name = "PUB", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    input: KeyInput,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Pubkey {
    pub fn run(self) -> Result<()> {
        let inputs = self.input.password_file.iter().chain([&self.key]);
        files::check_output(inputs, &self.output, self.force)?;
        let options = self.written.options(&self.output)?;
        let key = self.input.open(&self.key)?.encapsulation_key();
        let name = || format!("{} ({})", files::name(&self.key), key.algorithm());
        let file = match self.age {
            true => (kemkit_age::encode_recipient(&key).with_context(|| files::name(&self.key))?
                + "\n")
                .into_bytes(),
            false => keyfile::export_public(&key, &options).with_context(name)?,
        };
        Staged::new(&self.output, &file, Access::Anyone, self.force)?.commit()
    }
}
