//! `kemkit keygen`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::keyfile::{self, ExportOptions, Form};
use kemkit::mkem::Setup;

use super::encoding::private_file;
use crate::files::{self, Access, Staged};
use crate::{algorithms, output, password, usage};

#[derive(Args)]
pub struct Keygen {
    /// The algorithm, as `kemkit list` names it
    #[arg(short, long, value_name = "ALG", default_value = "X-Wing", value_parser = algorithms::parse)]
    algorithm: Algorithm,
    /// Where the private key goes. With -, it goes to stdout and no public key is written
    #[arg(short, long, value_name = "KEY")]
    output: PathBuf,
    /// For an mKEM: the public seed of a matrix other than the default. Keys share a ciphertext
    /// only if they share their matrix
    #[arg(long, value_name = "HEX")]
    matrix: Option<String>,
    /// Protect the private key with a password, and ask for it
    #[arg(long)]
    encrypt: bool,
    /// Protect the private key with the password on the first line of FILE
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Replace existing files
    #[arg(long)]
    force: bool,
}

impl Keygen {
    pub fn run(self) -> Result<()> {
        if self.algorithm.is_single_use() {
            return Err(usage(format!(
                "{}. There is no key file to make; to see it at work, run `kemkit kex --kem {}`",
                kemkit::Error::SingleUse,
                self.algorithm
            )));
        }
        let setup = self.matrix.as_ref().map(|digits| {
            let rho =
                base16ct::mixed::decode_vec(digits).map_err(|_| usage("--matrix is not hex"))?;
            Setup::from_matrix_seed(self.algorithm, &rho)
                .map_err(|e| usage(format!("--matrix: {e}")))
        });
        let setup = setup.transpose()?;
        let public_path = files::beside(&self.output, ".pub");
        for path in [&self.output].into_iter().chain(&public_path) {
            files::check_output(&self.password_file, path, self.force)?;
        }
        if let Some(warning) = self.algorithm.warning() {
            output::note(format_args!("warning: {warning}"));
        }
        let password =
            password::new(self.encrypt, self.password_file.as_deref(), "--password-file")?;

        let key =
            setup.map_or_else(|| DecapsulationKey::generate(self.algorithm), |s| s.generate())?;
        let private =
            private_file(&key, Form::default_for(&key), &ExportOptions::default(), password)?;
        let public = keyfile::write_public(&key.encapsulation_key())?;
        let private = Staged::new(&self.output, &private, Access::Owner, self.force)?;
        let Some(public_path) = public_path else { return private.commit() };
        let public = Staged::new(&public_path, public.as_bytes(), Access::Anyone, self.force)?;
        private.commit_with(public)?;
        output::note(format_args!(
            "wrote the {} private key {} and its public key {}",
            self.algorithm,
            self.output.display(),
            public_path.display()
        ));
        Ok(())
    }
}
