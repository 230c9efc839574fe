//! `kemkit cert`: a certificate authority for KEM keys.

mod ca;
mod dates;
mod input;
mod issue;
mod revoke;

use anyhow::Result;
use clap::Subcommand;
pub use dates::{date, days_parser};
pub use input::{explain, read_certificates, read_crls};

#[derive(Subcommand)]
pub enum Cert {
    /// Make an authority: its private key CA, its certificate CA.crt and its revocation list CA.crl
    Ca(ca::Ca),
    /// Certify a public key
    Issue(issue::Issue),
    /// Add certificates to the revocation list CA.crl
    Revoke(revoke::Revoke),
    /// Renew the revocation list CA.crl before it goes stale
    Crl(revoke::Renew),
}

impl Cert {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Ca(ca) => ca.run(),
            Self::Issue(issue) => issue.run(),
            Self::Revoke(revoke) => revoke.run(),
            Self::Crl(renew) => renew.run(),
        }
    }
}
