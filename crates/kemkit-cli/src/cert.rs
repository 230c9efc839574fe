//! `kemkit cert`: a certificate authority for KEM keys.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum, value_parser};
use kemkit::any::Algorithm;
use kemkit::keyfile;
use kemkit_tls::cert::{Authority, Certificate, Error, Role, SignatureAlgorithm};

use crate::files::{self, Access, Staged};
use crate::key_input::KeyInput;
use crate::{algorithms, output, password, usage};

const MAX_DAYS: i64 = 36_500;

#[derive(Subcommand)]
pub enum Cert {
    /// Make an authority: its private key CA, and its certificate CA.crt
    Ca(Ca),
    /// Certify a public key
    Issue(Issue),
}

#[derive(Args)]
pub struct Ca {
    /// What to call the authority, in up to 64 characters
    #[arg(long)]
    name: String,
    /// ML-DSA-44, ML-DSA-65, ML-DSA-87 or ECDSA-P256
    #[arg(short, long, value_name = "ALG", default_value = "ML-DSA-65")]
    algorithm: SignatureAlgorithm,
    /// How long it is valid
    #[arg(long, value_name = "N", default_value_t = 3650, value_parser = value_parser!(u32).range(1..=MAX_DAYS))]
    days: u32,
    /// Where the private key goes
    #[arg(short, long, value_name = "CA")]
    output: PathBuf,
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

#[derive(Args)]
pub struct Issue {
    /// The public key
    #[arg(value_name = "PUB")]
    public: PathBuf,
    /// The authority's private key, with its certificate beside it as CA.crt
    #[arg(long, value_name = "CA")]
    ca: PathBuf,
    /// A DNS name or IP address of the key's owner; repeat it for more
    #[arg(long = "name", value_name = "NAME", required = true)]
    names: Vec<String>,
    /// The end of a tunnel that the key may be; repeat it for both
    #[arg(long = "role", value_name = "ROLE", required = true)]
    roles: Vec<RoleName>,
    /// How long it is valid
    #[arg(long, value_name = "N", default_value_t = 365, value_parser = value_parser!(u32).range(1..=MAX_DAYS))]
    days: u32,
    /// Where the certificate goes
    #[arg(short, long, value_name = "CERT")]
    output: PathBuf,
    /// The algorithm of a raw or hex key; other files name their own
    #[arg(short, long, value_name = "ALG", value_parser = algorithms::parse)]
    algorithm: Option<Algorithm>,
    /// Read the authority's password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum RoleName {
    Server,
    Client,
}

impl From<RoleName> for Role {
    fn from(name: RoleName) -> Self {
        match name {
            RoleName::Server => Self::Server,
            RoleName::Client => Self::Client,
        }
    }
}

/// A validity starts an hour ago, for peers whose clocks are behind.
fn validity(days: u32) -> RangeInclusive<SystemTime> {
    let (now, hour) = (SystemTime::now(), Duration::from_secs(3600));
    now - hour..=now + hour * 24 * days
}

fn certificate_beside(key: &Path) -> Result<PathBuf> {
    files::beside(key, ".crt")
        .ok_or_else(|| usage("an authority is two files, CA and CA.crt, and cannot be a stream"))
}

/// A bad name is a mistake on the command line.
pub fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::NoName | Error::InvalidName { .. } | Error::NameTooLong => usage(error),
        _ => error.into(),
    }
}

pub fn read_certificates(path: &Path) -> Result<Vec<Certificate>> {
    Certificate::read_all(&files::read(path, keyfile::MAX_LEN)?).with_context(|| files::name(path))
}

/// Asks for a password only if the key is under one.
fn open_authority(path: &Path, certificate_path: &Path, input: &KeyInput) -> Result<Authority> {
    let key = files::read(path, keyfile::MAX_LEN)?;
    let certificate = read_certificates(certificate_path)?.remove(0);
    let authority = match Authority::read(&key, certificate.clone()) {
        Err(Error::File(keyfile::Error::PasswordRequired)) => {
            Authority::read_encrypted(&key, &input.password(path)?, certificate)
        }
        authority => authority,
    };
    authority.with_context(|| files::name(path))
}

impl Cert {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Ca(ca) => ca.run(),
            Self::Issue(issue) => issue.run(),
        }
    }
}

impl Ca {
    fn run(self) -> Result<()> {
        let certificate_path = certificate_beside(&self.output)?;
        for path in [&self.output, &certificate_path] {
            files::check_output(&self.password_file, path, self.force)?;
        }
        let authority = Authority::generate(self.algorithm, &self.name, validity(self.days))
            .map_err(explain)?;
        let key =
            match password::new(self.encrypt, self.password_file.as_deref(), "--password-file")? {
                Some(password) => authority.encrypted_key_pem(&password)?.into(),
                None => authority.key_pem()?,
            };
        let certificate = authority.certificate().to_pem();
        let key = Staged::new(&self.output, key.as_bytes(), Access::Owner, self.force)?;
        let certificate =
            Staged::new(&certificate_path, certificate.as_bytes(), Access::Anyone, self.force)?;
        certificate.commit_with(key)?;
        output::note(format_args!(
            "wrote the {} authority's key {} and its certificate {}",
            self.algorithm,
            self.output.display(),
            certificate_path.display()
        ));
        Ok(())
    }
}

impl Issue {
    fn run(self) -> Result<()> {
        let certificate_path = certificate_beside(&self.ca)?;
        let inputs =
            [&self.public, &self.ca, &certificate_path].into_iter().chain(&self.password_file);
        files::check_output(inputs, &self.output, self.force)?;
        let input = KeyInput { algorithm: self.algorithm, password_file: self.password_file };
        let public = input.open(&self.public)?.encapsulation_key();
        let authority = open_authority(&self.ca, &certificate_path, &input)?;
        let roles = Vec::from_iter(self.roles.into_iter().map(Role::from));
        let names = Vec::from_iter(self.names.iter().map(String::as_str));
        let issued =
            authority.issue(&public, &names, &roles, validity(self.days)).map_err(explain)?;
        Staged::new(&self.output, issued.to_pem().as_bytes(), Access::Anyone, self.force)?
            .commit()?;
        if issued.validity().end() > authority.certificate().validity().end() {
            output::note("note: the authority expires first, and the certificate with it");
        }
        Ok(())
    }
}
