//! `kemkit cert issue`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use kemkit::any::Algorithm;
use kemkit_tls::cert::Role;

use super::dates::{days_parser, validity};
use super::input::{AuthorityFiles, explain};
use crate::files::{self, Access, Staged};
use crate::key_input::KeyInput;
use crate::{algorithms, output};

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
    #[arg(long, value_name = "N", default_value_t = 365, value_parser = days_parser())]
    days: u32,
    /// Where the certificate goes
    #[arg(short, long, value_name = "CERT")]
    output: PathBuf,
    /// The algorithm of a raw, hex or base64 key; other files name their own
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

impl Issue {
    pub fn run(self) -> Result<()> {
        let ca = AuthorityFiles::of(&self.ca)?;
        let inputs = [&self.public, &ca.key, &ca.certificate, &ca.list]
            .into_iter()
            .chain(&self.password_file);
        files::check_output(inputs, &self.output, self.force)?;
        let input = KeyInput { algorithm: self.algorithm, password_file: self.password_file };
        let public = input.open(&self.public)?.encapsulation_key();
        let authority = ca.open(input.password_file)?;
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
