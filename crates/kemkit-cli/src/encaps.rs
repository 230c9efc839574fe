//! `kemkit encaps` and `kemkit decaps`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use kemkit::keyfile;
use zeroize::Zeroizing;

use crate::files::{self, Access, Staged};
use crate::key_input::KeyInput;
use crate::{output, usage};

/// This is far more than any ciphertext, so that the error for a wrong file can give its exact size.
const MAX_CIPHERTEXT_FILE_LEN: usize = 1 << 20;

pub fn print_secret(secret: &[u8]) -> Result<()> {
    let hex = Zeroizing::new(base16ct::lower::encode_string(secret));
    output::bytes(&Zeroizing::new([hex.as_bytes(), b"\n"].concat()))
}

#[derive(Args)]
pub struct Encaps {
    /// The recipient's public key or certificate
    #[arg(value_name = "PUB")]
    public: PathBuf,
    /// Where the ciphertext goes, as raw bytes
    #[arg(short, long, value_name = "CT")]
    output: PathBuf,
    #[command(flatten)]
    input: KeyInput,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Encaps {
    pub fn run(self) -> Result<()> {
        if files::is_stdout(&self.output) {
            return Err(usage(
                "the secret goes to stdout, so the ciphertext cannot: give -o a file",
            ));
        }
        let inputs = self.input.password_file.iter().chain([&self.public]);
        files::check_output(inputs.clone(), &self.output, self.force)?;
        files::check_output(inputs, "-".as_ref(), false)?;
        files::ensure_not_terminal(&self.output)?;
        let (ciphertext, secret) =
            self.input.open(&self.public)?.encapsulation_key().encapsulate()?;
        let staged = Staged::new(&self.output, &ciphertext, Access::Anyone, self.force)?;
        // A ciphertext whose secret was lost is of no use.
        print_secret(secret.as_bytes())?;
        staged.commit()
    }
}

#[derive(Args)]
pub struct Decaps {
    /// The private key
    key: PathBuf,
    /// The ciphertext, as raw bytes, hex or base64
    #[arg(value_name = "CT")]
    ciphertext: PathBuf,
    #[command(flatten)]
    input: KeyInput,
}

impl Decaps {
    pub fn run(self) -> Result<()> {
        let inputs = self.input.password_file.iter().chain([&self.key, &self.ciphertext]);
        files::ensure_one_stdin(inputs.clone())?;
        files::check_output(inputs, "-".as_ref(), false)?;
        let key = self.input.open_private(&self.key)?;
        let ciphertext = files::read(&self.ciphertext, MAX_CIPHERTEXT_FILE_LEN)?;
        let subject = format!(
            "{} is not a ciphertext for {}",
            files::name(&self.ciphertext),
            key.algorithm()
        );
        if ciphertext.len() > MAX_CIPHERTEXT_FILE_LEN {
            let expected = key.algorithm().ciphertext_len();
            bail!("{subject}: expected {expected} bytes, got over {MAX_CIPHERTEXT_FILE_LEN}");
        }
        let secret = keyfile::read_ciphertext(&ciphertext, key.algorithm())
            .and_then(|ciphertext| Ok(key.decapsulate(&ciphertext)?));
        print_secret(secret.context(subject)?.as_bytes())
    }
}
