//! The commands that make, convert and describe key files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base16ct::lower::encode_string as hex;
use clap::{Args, ValueEnum};
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::keyfile::{self, Form};
use kemkit::mkem::Setup;
use serde_json::json;
use zeroize::Zeroizing;

use crate::files::{self, Access, Staged};
use crate::key_input::KeyInput;
use crate::password::{self, Password};
use crate::{algorithms, output, usage};

fn private_pem(
    key: &DecapsulationKey,
    form: Form,
    password: Option<Password>,
) -> Result<Zeroizing<String>> {
    Ok(match password {
        Some(password) => keyfile::write_encrypted(key, form, &password)?.into(),
        None => keyfile::write_private(key, form)?,
    })
}

/// As `age-keygen` writes it, but for the recipient of an mKEM, which age cannot encrypt to.
fn age_identity_file(key: &DecapsulationKey) -> Result<Zeroizing<String>> {
    let identity = kemkit_age::identity_string(key)?;
    let comment = match key.algorithm() {
        algorithm if algorithm.is_multi_recipient() => {
            format!("{algorithm}, for age-plugin-kemkit")
        }
        _ => format!("public key: {}", kemkit_age::recipient_string(&key.encapsulation_key())?),
    };
    Ok(["# ", &comment, "\n", &identity, "\n"].concat().into())
}

fn new_password(wanted: bool, file: Option<&Path>, flag: &str) -> Result<Option<Password>> {
    (wanted || file.is_some()).then(|| password::new(file, flag)).transpose()
}

#[derive(Args)]
pub struct Keygen {
    /// The algorithm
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
        // Before anyone is asked for a password.
        for path in [&self.output].into_iter().chain(&public_path) {
            files::ensure_writable(path, self.force)?;
        }
        let password =
            new_password(self.encrypt, self.password_file.as_deref(), "--password-file")?;

        let key =
            setup.map_or_else(|| DecapsulationKey::generate(self.algorithm), |s| s.generate())?;
        let private = private_pem(&key, Form::default_for(&key), password)?;
        let public = keyfile::write_public(&key.encapsulation_key())?;
        let private = Staged::new(&self.output, private.as_bytes(), Access::Owner, self.force)?;
        let Some(public_path) = public_path else { return private.commit() };
        let public = Staged::new(&public_path, public.as_bytes(), Access::Anyone, self.force)?;
        private.commit()?;
        public.commit()?;
        output::note(format_args!(
            "wrote the {} private key {} and its public key {}",
            self.algorithm,
            self.output.display(),
            public_path.display()
        ));
        Ok(())
    }
}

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
    /// Where it goes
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
        files::ensure_one_stdin(passwords.chain([&self.key]))?;
        files::ensure_writable(&self.output, self.force)?;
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
            new_password(self.encrypt, self.new_password_file.as_deref(), "--new-password-file")?;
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

#[derive(Args)]
pub struct Pubkey {
    /// The private key or certificate
    key: PathBuf,
    /// Write an age recipient instead of PEM
    #[arg(long)]
    age: bool,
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
        files::ensure_distinct(&self.key, &self.output)?;
        let key = self.input.open(&self.key)?.encapsulation_key();
        let text = match self.age {
            true => {
                kemkit_age::recipient_string(&key).with_context(|| files::name(&self.key))? + "\n"
            }
            false => keyfile::write_public(&key)?,
        };
        Staged::new(&self.output, text.as_bytes(), Access::Anyone, self.force)?.commit()
    }
}

#[derive(Args)]
pub struct Inspect {
    /// A private key, public key or certificate
    file: PathBuf,
    #[command(flatten)]
    input: KeyInput,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let file = self.input.open(&self.file)?;
        let (public, format) = (file.encapsulation_key(), file.format());
        let kind = if file.form().is_some() { "private key" } else { "public key" };
        let (algorithm, status) = (public.algorithm(), public.algorithm().status());
        let form = file.form().map(|form| form.to_string());
        let fingerprint = format!("sha256:{}", hex(&public.fingerprint()));
        let matrix = Setup::of(&public).ok().map(|setup| hex(setup.matrix_seed()));
        if self.json {
            return output::line(json!({
                "kind": kind,
                "alg": algorithm.name(),
                "status": status.to_string(),
                "format": format,
                "form": form,
                "encrypted": file.is_encrypted(),
                "fingerprint": fingerprint,
                "matrix": matrix,
            }));
        }
        let form = form.map(|form| format!(", form: {form}")).unwrap_or_default();
        let matrix = matrix.map(|rho| format!("\nmatrix       {rho}")).unwrap_or_default();
        let protection = if file.is_encrypted() { ", under a password" } else { "" };
        output::line(format_args!(
            "kind         {kind}\n\
             algorithm    {algorithm} ({status})\n\
             format       {format}{form}{protection}\n\
             fingerprint  {fingerprint}{matrix}"
        ))
    }
}
