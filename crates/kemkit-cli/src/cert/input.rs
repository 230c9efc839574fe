//! Reading certificates, revocation lists and authorities, and explaining what is wrong with them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};
use kemkit::keyfile;
use kemkit_tls::cert::{Authority, Certificate, Crl, Error};

use super::dates::date;
use crate::files;
use crate::key_input::KeyInput;
use crate::usage::usage;

/// Adds the way out to an error. A bad name is a mistake on the command line.
pub fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::NoName | Error::InvalidName { .. } | Error::NameTooLong => usage(error),
        Error::KeyUsage { missing: "cRLSign" } => anyhow!(
            "the authority's certificate does not allow revocation lists (it lacks cRLSign); \
             `kemkit cert ca --renew -o CA` makes one that does, for every end that takes --crl"
        ),
        Error::NoCrl { .. } => anyhow!(
            "{error}; with --crl every authority needs one: add its CA.crl, or if it never had a \
             list, begin one with `kemkit cert crl --new --ca CA`"
        ),
        Error::TooLong { .. } => {
            anyhow!("{error}; a key as large as Classic McEliece's can only be pinned")
        }
        Error::CrlTooLong => anyhow!("{error}; an authority with more to revoke must be replaced"),
        _ => error.into(),
    }
}

pub fn read_certificates(path: &Path) -> Result<Vec<Certificate>> {
    Certificate::read_all(&files::read(path, keyfile::MAX_LEN)?).with_context(|| files::name(path))
}

/// Reads revocation lists, each of which must be current, and from one of `authorities`.
pub fn read_crls(path: &Path, authorities: &[Certificate]) -> Result<Vec<Crl>> {
    let check = |list: &Crl| {
        list.verify(authorities).map_err(explain)?;
        let (start, end) = list.validity().into_inner();
        list.ensure_current(SystemTime::now()).map_err(|error| match error {
            Error::StaleCrl => {
                anyhow!("{error}, {}; `kemkit cert crl --ca CA` renews it", date(end))
            }
            _ => anyhow!("{error}: it begins at {}; is a clock wrong?", date(start)),
        })
    };
    let lists = Crl::read_all(&files::read(path, keyfile::MAX_LEN)?).map_err(explain);
    let checked = lists.and_then(|lists| lists.iter().try_for_each(check).map(|()| lists));
    checked.with_context(|| files::name(path))
}

/// The names of an authority's three files.
pub struct AuthorityFiles {
    pub key: PathBuf,
    pub certificate: PathBuf,
    pub list: PathBuf,
}

impl AuthorityFiles {
    pub fn of(key: &Path) -> Result<Self> {
        match [".crt", ".crl"].map(|suffix| files::beside(key, suffix)) {
            [Some(certificate), Some(list)] => Ok(Self { key: key.to_owned(), certificate, list }),
            _ => Err(usage(
                "an authority is the files CA, CA.crt and CA.crl, and cannot be a stream",
            )),
        }
    }

    /// Asks for a password only if the key is under one.
    pub fn open(&self, password_file: Option<PathBuf>) -> Result<Authority> {
        let key = files::read(&self.key, keyfile::MAX_LEN)?;
        let certificate = read_certificates(&self.certificate)?.remove(0);
        let authority = match Authority::read(&key, certificate.clone()) {
            Err(Error::File(keyfile::Error::PasswordRequired)) => {
                let password = KeyInput { algorithm: None, password_file }.password(&self.key)?;
                Authority::read_encrypted(&key, &password, certificate)
            }
            authority => authority,
        };
        authority.with_context(|| files::name(&self.key))
    }
}
