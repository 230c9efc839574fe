//! `kemkit convert`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use kemkit::any::DecapsulationKey;
use kemkit::keyfile::{self, Encoding, Form, ReadOptions};
use kemkit_age::internal::encode_plugin_identity;
use zeroize::Zeroizing;

use super::encoding::{KeyOutput, private_file};
use crate::arguments::count_identities;
use crate::files::{self, Access, Staged};
use crate::key_input::{self, KeyInput};
use crate::password::{self, Password};
use crate::usage;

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
    /// age-plugin-kemkit's identity even for X-Wing, for clients that lack age's own kind
    AgePlugin,
}

#[derive(Args)]
pub struct Convert {
    /// The private key
    key: PathBuf,
    /// What the new file holds. By default it is what keygen writes, if the encoding can hold that
    #[arg(long)]
    form: Option<FormName>,
    #[command(flatten)]
    written: KeyOutput,
    /// Where the new file goes
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    input: KeyInput,
    /// Ask for a new password. By default the new file has the key's password, if it has one
    #[arg(long)]
    encrypt: bool,
    /// Protect the new file with the password on the first line of FILE
    #[arg(long, value_name = "FILE")]
    new_password_file: Option<PathBuf>,
    /// Write the new file without a password, although the key has one
    #[arg(long, conflicts_with_all = ["encrypt", "new_password_file"])]
    no_password: bool,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        let passwords = self.input.password_file.iter().chain(&self.new_password_file);
        files::ensure_one_stdin(passwords.clone().chain([&self.key]))?;
        // The key itself may be replaced, since the new file holds it too. A second copy appended to it
        // would leave a file that no command opens.
        let key = files::is_stream(&self.output).then_some(&self.key);
        files::check_output(passwords.chain(key), &self.output, self.force)?;
        let options = self.written.options(&self.output)?;
        let is_age = matches!(self.form, Some(FormName::Age | FormName::AgePlugin));
        if is_age && self.written.is_given() {
            return Err(usage("an age identity has one encoding, and no object identifier"));
        }
        // The kinds of file that cannot have a password.
        let unprotected = match options.encoding {
            _ if is_age => Some("an age identity"),
            Encoding::Raw => Some("a raw key"),
            Encoding::Jwk => Some("a JWK"),
            _ => None,
        };
        if let Some(kind) = unprotected.filter(|_| self.encrypt || self.new_password_file.is_some())
        {
            return Err(usage(format!("{kind} has no password; `age -p` encrypts its file")));
        }
        let (key, old_password) = self.open()?;
        let form = match self.form {
            Some(FormName::Seed | FormName::Age | FormName::AgePlugin) => Form::Seed,
            Some(FormName::Expanded) => Form::Expanded,
            Some(FormName::Both) => Form::Both,
            None => options.default_form(&key),
        };
        if form != Form::Seed && key.to_expanded().is_none() {
            bail!("{} keys are stored only as seeds; use --form seed", key.algorithm());
        }
        if form == Form::Expanded {
            self.ensure_seed_survives(&key, old_password.as_ref())?;
        }
        let password = self.password(old_password)?;
        if let Some(kind) = unprotected.filter(|_| password.is_some()) {
            return Err(usage(format!(
                "the key has a password, and {kind} cannot; pass --no-password to write \
                 it unprotected, and `age -p` can then encrypt its file"
            )));
        }
        let file = match is_age {
            true => age_identity_file(&key, matches!(self.form, Some(FormName::AgePlugin))),
            false => private_file(&key, form, &options, password),
        };
        self.write(
            &file.with_context(|| format!("{} ({})", files::name(&self.key), key.algorithm()))?,
        )
    }

    /// The key, and its password if it has one.
    fn open(&self) -> Result<(DecapsulationKey, Option<Password>)> {
        let mut password = None;
        let keys = key_input::open_all(&self.key, self.input.algorithm, || {
            Ok(password.insert(self.input.password(&self.key)?).clone())
        })?;
        let key = key_input::only_one(keys).and_then(|file| Ok(file.decapsulation_key()?));
        Ok((key.with_context(|| files::name(&self.key))?, password))
    }

    /// The new file's password.
    fn password(&self, old: Option<Password>) -> Result<Option<Password>> {
        if self.no_password {
            return Ok(None);
        }
        let new = self.new_password_file.as_deref();
        let password = password::new(self.encrypt, new, "--new-password-file")?.or(old);
        if password.is_none() && self.input.password_file.is_some() {
            return Err(usage(
                "--password-file opens a key, and this one has no password; --new-password-file gives it one",
            ));
        }
        Ok(password)
    }

    /// Refuses to put the expanded form of `key` in the place of what may be its only seed.
    fn ensure_seed_survives(
        &self,
        key: &DecapsulationKey,
        password: Option<&Password>,
    ) -> Result<()> {
        let is_file = |path: &PathBuf| path.is_file() && !files::is_stream(path);
        let is_in_place = files::is_same_file(&self.key, &self.output);
        // A key from a pipe may have been read from the output.
        let input_keeps_seed = key.seed().is_some() && is_file(&self.key) && !is_in_place;
        if input_keeps_seed || !is_file(&self.output) {
            return Ok(());
        }
        let mut options = ReadOptions::default();
        options.algorithm = Some(key.algorithm());
        options.password = password.map(|password| &password[..]);
        let is_at_risk =
            match keyfile::read(&files::read(&self.output, keyfile::MAX_LEN)?, &options) {
                Ok(old) => {
                    old.form().is_some_and(|form| form != Form::Expanded)
                        && old.encapsulation_key() == key.encapsulation_key()
                }
                Err(keyfile::Error::PasswordRequired | keyfile::Error::WrongPassword) => true,
                Err(_) => false,
            };
        if is_at_risk {
            bail!(
                "{} may hold the key's only seed, which the expanded form cannot give back; \
                 name another file, or use --form both in PEM or DER without --oid",
                self.output.display()
            );
        }
        Ok(())
    }

    fn write(&self, contents: &[u8]) -> Result<()> {
        if files::is_stream(&self.output) || !files::is_same_file(&self.key, &self.output) {
            return Staged::new(&self.output, contents, Access::Owner, self.force)?.commit();
        }
        // Reading skips the classical identities in a file, and they would be lost.
        let old = files::decode(&files::read(&self.output, keyfile::MAX_LEN)?)?;
        let name = self.output.display();
        ensure!(
            count_identities(&old) <= 1,
            "{name} holds other identities too; name another file"
        );
        files::update(&self.output, contents, Access::Owner)
            .map(drop)
            .with_context(|| format!("cannot write {name}"))
    }
}

/// An identity file as `age-keygen` writes it. The comment leaves out an mKEM's recipient, which can
/// take 35 kB.
fn age_identity_file(key: &DecapsulationKey, is_for_plugin: bool) -> Result<Zeroizing<Vec<u8>>> {
    let (identity, comment) = if is_for_plugin || key.algorithm().is_multi_recipient() {
        (encode_plugin_identity(key)?, format!("{}, for age-plugin-kemkit", key.algorithm()))
    } else {
        let recipient = kemkit_age::encode_recipient(&key.encapsulation_key())?;
        (kemkit_age::encode_identity(key)?, format!("public key: {recipient}"))
    };
    Ok(["# ", &comment, "\n", &identity, "\n"].concat().into_bytes().into())
}
