//! `kemkit cert ca`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use kemkit_tls::cert::{Authority, Certificate, SignatureAlgorithm};

use super::dates::{LIST_DAYS, date, days_parser, validity};
use super::input::{AuthorityFiles, explain, read_certificates};
use crate::files::{self, Access, Staged};
use crate::{output, password};

const DAYS: u32 = 3650;

#[derive(Args)]
pub struct Ca {
    /// What to call the authority, in up to 64 characters
    #[arg(long, required_unless_present = "renew")]
    name: Option<String>,
    /// ML-DSA-44, ML-DSA-65, ML-DSA-87 or ECDSA-P256
    #[arg(short, long, value_name = "ALG", default_value = "ML-DSA-65")]
    algorithm: SignatureAlgorithm,
    /// How long it is valid: by default 3650 days, or at a renewal until its old end if that is later
    #[arg(long, value_name = "N", value_parser = days_parser())]
    days: Option<u32>,
    /// Where the private key goes, or with --renew, where it is
    #[arg(short, long, value_name = "CA")]
    output: PathBuf,
    /// Replace only CA.crt, under the same key and name. What the authority has issued stays valid
    #[arg(long, conflicts_with_all = ["name", "algorithm", "encrypt"])]
    renew: bool,
    /// Protect the private key with a password, and ask for it
    #[arg(long)]
    encrypt: bool,
    /// Protect the private key, or with --renew open it, with the password on the first line of FILE
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Replace existing files
    #[arg(long)]
    force: bool,
}

impl Ca {
    pub fn run(self) -> Result<()> {
        let ca = AuthorityFiles::of(&self.output)?;
        match &self.name {
            Some(name) => self.create(name, &ca),
            None => self.renew(&ca),
        }
    }

    fn create(&self, name: &str, ca: &AuthorityFiles) -> Result<()> {
        for path in [&ca.key, &ca.certificate, &ca.list] {
            files::check_output(&self.password_file, path, self.force)?;
        }
        let days = self.days.unwrap_or(DAYS);
        let authority =
            Authority::generate(self.algorithm, name, validity(days)).map_err(explain)?;
        let key =
            match password::new(self.encrypt, self.password_file.as_deref(), "--password-file")? {
                Some(password) => authority.encrypted_key_pem(&password)?.into(),
                None => authority.key_pem()?,
            };
        let (certificate, list) = (authority.certificate().to_pem(), first_list(&authority)?);
        let key = Staged::new(&ca.key, key.as_bytes(), Access::Owner, self.force)?;
        let certificate =
            Staged::new(&ca.certificate, certificate.as_bytes(), Access::Anyone, self.force)?;
        let list = Staged::new(&ca.list, list.as_bytes(), Access::Anyone, self.force)?;
        // The list goes last, so that an authority that is not replaced after all keeps its own.
        certificate.commit_with(key)?;
        list.commit()?;
        output::note(format_args!(
            "wrote the {} authority's key {}, its certificate {} and its revocation list {}",
            self.algorithm,
            ca.key.display(),
            ca.certificate.display(),
            ca.list.display()
        ));
        Ok(())
    }

    fn renew(self, ca: &AuthorityFiles) -> Result<()> {
        let mut authority = ca.open(self.password_file)?;
        let old = authority.certificate().clone();
        let (start, mut end) = validity(self.days.unwrap_or(DAYS)).into_inner();
        if self.days.is_none() {
            end = end.max(*old.validity().end());
        }
        authority.renew(start..=end).with_context(|| files::name(&ca.certificate))?;

        // An authority that could not revoke has had no list. Any other's may be lost, and an empty
        // one must not take its place.
        if !old.may_revoke() && !ca.list.exists() {
            let list = first_list(&authority)?;
            Staged::new(&ca.list, list.as_bytes(), Access::Anyone, false)?.commit()?;
            output::note(format_args!("wrote the revocation list {}", ca.list.display()));
        }
        let mut certificates = read_certificates(&ca.certificate)?;
        certificates[0] = authority.certificate().clone();
        let pem = String::from_iter(certificates.iter().map(Certificate::to_pem));
        let name = ca.certificate.display();
        files::update(&ca.certificate, pem.as_bytes(), Access::AsBefore)
            .with_context(|| format!("cannot write {name}"))?;
        output::note(format_args!("renewed {name} until {}; give it to the peers", date(end)));
        Ok(())
    }
}

/// An authority has a list from the start, so a missing one is known to be lost.
fn first_list(authority: &Authority) -> Result<String> {
    Ok(authority.revoke(None, &[], validity(LIST_DAYS))?.to_pem())
}
