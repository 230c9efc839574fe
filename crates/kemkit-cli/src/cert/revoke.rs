//! `kemkit cert revoke` and `kemkit cert crl`, which keep an authority's revocation list.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use kemkit::keyfile;
use kemkit_tls::cert::{Authority, Certificate, Crl, Error};

use super::dates::{LIST_DAYS, date, days_of, days_parser, validity};
use super::input::{AuthorityFiles, explain, read_certificates};
use crate::files::{self, Access, Lock, Staged};
use crate::output;

#[derive(Args)]
pub struct Revoke {
    /// The certificate. Of a chain, the first is revoked
    #[arg(value_name = "CERT", required = true)]
    certificates: Vec<PathBuf>,
    #[command(flatten)]
    list: List,
}

#[derive(Args)]
pub struct Renew {
    #[command(flatten)]
    list: List,
    /// Begin an empty list where there is none. What a lost list revoked is then valid again
    #[arg(long)]
    new: bool,
}

#[derive(Args)]
struct List {
    /// The authority's private key, with CA.crt and CA.crl beside it
    #[arg(long, value_name = "CA")]
    ca: PathBuf,
    /// How long until the list is stale: by default as long as the last one had, or 30 days
    #[arg(long, value_name = "N", value_parser = days_parser())]
    days: Option<u32>,
    /// Read the authority's password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
}

impl Revoke {
    pub fn run(self) -> Result<()> {
        files::ensure_one_stdin(self.certificates.iter().chain(&self.list.password_file))?;
        let (ca, authority) = self.list.open()?;
        let read = |path: &PathBuf| {
            revocable(read_certificates(path)?, &authority)
                .with_context(|| format!("cannot revoke {}", files::name(path)))
        };
        let certificates = self.certificates.iter().map(read).collect::<Result<Vec<_>>>()?;
        self.list.update(&ca, &authority, &certificates)
    }
}

/// The first certificate of a file. Any other must be an authority's, or it would seem revoked too.
fn revocable(mut chain: Vec<Certificate>, authority: &Authority) -> Result<Certificate> {
    if !chain[1..].iter().all(Certificate::is_authority) {
        bail!("it holds the certificates of several keys; give each in a file of its own");
    }
    authority.ensure_revocable(&chain[0])?;
    Ok(chain.swap_remove(0))
}

impl Renew {
    pub fn run(self) -> Result<()> {
        let (ca, authority) = self.list.open()?;
        if !self.new {
            return self.list.update(&ca, &authority, &[]);
        }
        let name = ca.list.display();
        ensure!(!ca.list.exists(), "{name} exists; to renew it, leave out --new");
        let list = authority.revoke(None, &[], validity(self.list.days.unwrap_or(LIST_DAYS)))?;
        // This replaces no list that another command has made in the meantime.
        Staged::new(&ca.list, list.to_pem().as_bytes(), Access::Anyone, false)?.commit()?;
        report("created", &ca.list, &list);
        Ok(())
    }
}

impl List {
    fn open(&self) -> Result<(AuthorityFiles, Authority)> {
        let ca = AuthorityFiles::of(&self.ca)?;
        let authority = ca.open(self.password_file.clone())?;
        if !authority.certificate().may_revoke() {
            return Err(explain(Error::KeyUsage { missing: "cRLSign" }));
        }
        Ok((ca, authority))
    }

    /// Replaces the list with its successor, while other commands wait.
    fn update(
        &self,
        ca: &AuthorityFiles,
        authority: &Authority,
        added: &[Certificate],
    ) -> Result<()> {
        let name = &ca.list;
        let (mut lock, file) = match Lock::take(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "{} is missing, and a new list would forget what was revoked before; restore it, or \
                 if nothing was, create it with `kemkit cert crl --new --ca {}`",
                name.display(),
                ca.key.display()
            ),
            locked => locked.with_context(|| format!("cannot open {}", name.display()))?,
        };
        let old = read_own(file, authority).map_err(|error| {
            anyhow!("{}: {error}. It is unchanged; restore it from a good copy", name.display())
        })?;
        let days = self.days.unwrap_or_else(|| days_of(old.validity()));
        let new = authority.revoke(Some(&old), added, validity(days)).map_err(explain)?;
        lock.replace(new.to_pem().as_bytes(), Access::AsBefore)
            .with_context(|| format!("cannot write {}", name.display()))?;

        for certificate in added {
            let verb = if old.revokes(certificate) { "had already revoked" } else { "revoked" };
            let (subject, serial) = (certificate.subject(), certificate.serial());
            output::note(format_args!("{verb} {subject}, serial number {serial}"));
        }
        report("wrote", name, &new);
        Ok(())
    }
}

fn read_own(file: File, authority: &Authority) -> Result<Crl> {
    let file = files::read_from(&file, Some(file.metadata()?.len()), keyfile::MAX_LEN)?;
    let Ok([list]) = <[Crl; 1]>::try_from(Crl::read_all(&file)?) else {
        bail!("the file holds several revocation lists");
    };
    list.verify(std::slice::from_ref(authority.certificate()))?;
    Ok(list)
}

fn report(verb: &str, name: &Path, list: &Crl) {
    output::note(format_args!(
        "{verb} {}, which revokes {} certificate(s) and is stale after {}; give it to the peers",
        name.display(),
        list.len(),
        date(*list.validity().end())
    ));
}
