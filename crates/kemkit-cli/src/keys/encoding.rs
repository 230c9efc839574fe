//! The flags that choose how a key is written.

use std::path::Path;

use anyhow::Result;
use clap::{Args, ValueEnum};
use kemkit::OsRandom;
use kemkit::any::DecapsulationKey;
use kemkit::keyfile::{self, Encoding, ExportOptions, Form};
use zeroize::Zeroizing;

use crate::password::Password;
use crate::{files, usage};

#[derive(Clone, Copy, ValueEnum)]
enum EncodingName {
    /// Text, as keygen writes it
    Pem,
    /// The binary that PEM holds
    Der,
    /// The key's bytes alone, which do not name their algorithm
    Raw,
    /// A JSON Web Key, for ML-KEM and its hybrids
    Jwk,
}

#[derive(Args)]
pub struct KeyOutput {
    /// How the key is written; PEM by default
    #[arg(long)]
    encoding: Option<EncodingName>,
    /// Write FrodoKEM or Classic McEliece under its ISO object identifier, as Bouncy Castle needs,
    /// and not in kemkit's container
    #[arg(long)]
    oid: bool,
}

impl KeyOutput {
    pub fn is_given(&self) -> bool {
        self.encoding.is_some() || self.oid
    }

    /// The library's options for a key that goes to `output`.
    pub fn options(&self, output: &Path) -> Result<ExportOptions> {
        let mut options = ExportOptions::default();
        options.use_oid = self.oid;
        options.encoding = match self.encoding {
            None | Some(EncodingName::Pem) => Encoding::Pem,
            Some(EncodingName::Der) => Encoding::Der,
            Some(_) if self.oid => return Err(usage("only PEM and DER have an object identifier")),
            Some(EncodingName::Raw) => Encoding::Raw,
            Some(EncodingName::Jwk) => Encoding::Jwk,
        };
        if matches!(options.encoding, Encoding::Der | Encoding::Raw) {
            files::ensure_not_terminal(output)?;
        }
        Ok(options)
    }
}

pub fn private_file(
    key: &DecapsulationKey,
    form: Form,
    options: &ExportOptions,
    password: Option<Password>,
) -> Result<Zeroizing<Vec<u8>>> {
    Ok(match password {
        Some(password) => {
            keyfile::export_encrypted(key, form, options, &password, &mut OsRandom)?.into()
        }
        None => keyfile::export_private(key, form, options)?,
    })
}
