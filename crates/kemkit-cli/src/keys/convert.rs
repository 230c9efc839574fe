//! `kemkit convert`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use kemkit::any::DecapsulationKey;
use kemkit::keyfile::Form;
use zeroize::Zeroizing;

use super::private_pem;
use crate::files::{self, Access, Staged};
use crate::key_input::KeyInput;
use crate::{output, password, usage};

#[derive(Clone, Copy, ValueEnum)]
enum FormName {
    /// The seed alone
    Seed,
    /// The expanded key alone; the seed cannot be recovered from it
    Expanded,
    /// Both, as OpenSSL writes by default
    Both,
    /// An identity for age: its own kind for X-Wing, and age-plugin-kemkit's for an mKEM
    Age,
}

#[derive(Args)]
pub struct Convert {
    /// The private key
    key: PathBuf,
    /// What the new file holds
    #[arg(long)]
    form: FormName,
    /// Where the new file goes
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    input: KeyInput,
    /// Protect the new file with a password, and ask for it
    #[arg(long)]
    encrypt: bool,
    /// Protect the new file with the password on the first line of FILE
    #[arg(long, value_name = "FILE")]
    new_password_file: Option<PathBuf>,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        let passwords = self.input.password_file.iter().chain(&self.new_password_file);
        files::ensure_one_stdin(passwords.clone().chain([&self.key]))?;
        // The key itself may be replaced, since the new file holds it too.
        files::check_output(passwords, &self.output, self.force)?;
        let form = match self.form {
            FormName::Seed => Some(Form::Seed),
            FormName::Expanded => Some(Form::Expanded),
            FormName::Both => Some(Form::Both),
            FormName::Age if self.encrypt || self.new_password_file.is_some() => {
                return Err(usage("an age identity has no password; `age -p` encrypts its file"));
            }
            FormName::Age => None,
        };
        let file = self.input.open(&self.key)?;
        let key = file.decapsulation_key().with_context(|| files::name(&self.key))?;
        let password =
            password::new(self.encrypt, self.new_password_file.as_deref(), "--new-password-file")?;
        if self.input.password_file.is_some() && !file.is_encrypted() && password.is_none() {
            return Err(usage(
                "--password-file opens a key, and this one has no password; --new-password-file gives it one",
            ));
        }
        let loses_password = file.is_encrypted() && password.is_none();

        let text = form.map_or_else(|| age_identity_file(&key), |f| private_pem(&key, f, password));
        let text = text.with_context(|| files::name(&self.key))?;
        Staged::new(&self.output, text.as_bytes(), Access::Owner, self.force)?.commit()?;
        if loses_password {
            let remedy = if form.is_some() { "--encrypt" } else { "`age -p`" };
            output::note(format_args!(
                "note: the new file has no password; {remedy} would give it one"
            ));
        }
        Ok(())
    }
}

/// As `age-keygen` writes it, but for the recipient of an mKEM, which age cannot encrypt to.
fn age_identity_file(key: &DecapsulationKey) -> Result<Zeroizing<String>> {
    let identity = kemkit_age::encode_identity(key)?;
    let comment = match key.algorithm() {
        algorithm if algorithm.is_multi_recipient() => {
            format!("{algorithm}, for age-plugin-kemkit")
        }
        _ => format!("public key: {}", kemkit_age::encode_recipient(&key.encapsulation_key())?),
    };
    Ok(["# ", &comment, "\n", &identity, "\n"].concat().into())
}
