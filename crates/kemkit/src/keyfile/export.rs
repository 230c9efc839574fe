//! Writing a key in the encoding that another program needs.

use alloc::vec::Vec;

use kemkit_kernels::protect;
use zeroize::Zeroizing;

use super::error::Error;
use super::file::Form;
use super::limits::STACK_LEN;
use super::write::Structure;
use super::{jwk, password, private};
use crate::RandomSource;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

/// How a key's file is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// PEM.
    #[default]
    Pem,
    /// DER.
    Der,
    /// The public key, the seed or the expanded key, with nothing around it.
    Raw,
    /// A JSON Web Key of the type `AKP`, for ML-KEM and its hybrids. A private one holds the seed.
    Jwk,
}

/// How to export a key. The default is PEM, as [`write_private`](super::write_private) writes it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The encoding.
    pub encoding: Encoding,
    /// Whether PEM and DER must name the algorithm by its [object identifier](Algorithm::oid), and never
    /// use kemkit's container. FrodoKEM and Classic McEliece then have ISO's, under which a private key
    /// has only the expanded form.
    pub use_oid: bool,
}

impl ExportOptions {
    /// The form to export `key` in, for a caller with no preference.
    pub fn default_form(&self, key: &DecapsulationKey) -> Form {
        match (self.encoding, Form::default_for(key)) {
            (Encoding::Raw, Form::Both) | (Encoding::Jwk, _) => Form::Seed,
            (Encoding::Pem | Encoding::Der, _) if self.use_oid && key.algorithm().has_iso_oid() => {
                Form::Expanded
            }
            (_, form) => form,
        }
    }

    fn structure(&self, algorithm: Algorithm) -> Result<Structure, Error> {
        if self.use_oid {
            Structure::with_oid(algorithm)
        } else {
            Ok(Structure::default_for(algorithm))
        }
    }

    /// `der` itself, or its PEM.
    fn encode(
        &self,
        structure: Structure,
        label: &str,
        der: Zeroizing<Vec<u8>>,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        match self.encoding {
            Encoding::Pem => Ok(structure.pem(label, &der)?.into_bytes().into()),
            _ => Ok(der),
        }
    }
}

/// A public key's file.
pub fn export_public(key: &EncapsulationKey, options: &ExportOptions) -> Result<Vec<u8>, Error> {
    let file = match options.encoding {
        Encoding::Raw => return Ok(key.as_bytes().to_vec()),
        Encoding::Jwk => jwk::encode(key, None)?,
        Encoding::Pem | Encoding::Der => {
            let structure = options.structure(key.algorithm())?;
            options.encode(structure, "PUBLIC KEY", structure.public(key)?.into())?
        }
    };
    Ok(file.to_vec())
}

/// A private key's file, unprotected. A form that the encoding lacks gives [`Error::Unwritable`].
pub fn export_private(
    key: &DecapsulationKey,
    form: Form,
    options: &ExportOptions,
) -> Result<Zeroizing<Vec<u8>>, Error> {
    protect!(STACK_LEN, || match options.encoding {
        Encoding::Raw => match private::to_parts(key, form)? {
            (Some(seed), None) => Ok(seed.to_vec().into()),
            (None, Some(expanded)) => Ok(expanded),
            _ =>
                Err(Error::Unwritable { rule: "a raw key is either the seed or the expanded key" }),
        },
        Encoding::Jwk => match private::to_parts(key, form)? {
            (seed, None) => jwk::encode(&key.encapsulation_key(), seed),
            _ => Err(Error::Unwritable { rule: "a JWK holds only the seed" }),
        },
        Encoding::Pem | Encoding::Der => {
            let structure = options.structure(key.algorithm())?;
            options.encode(structure, "PRIVATE KEY", structure.private(key, form)?)
        }
    })
}

/// A private key's file as PEM or DER, under a password, with the salt and the IV from `rng`.
pub fn export_encrypted(
    key: &DecapsulationKey,
    form: Form,
    options: &ExportOptions,
    password: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>, Error> {
    if !matches!(options.encoding, Encoding::Pem | Encoding::Der) {
        return Err(Error::Unwritable { rule: "only PEM and DER can have a password" });
    }
    let structure = options.structure(key.algorithm())?;
    let der = password::encrypt(&structure.private(key, form)?, password, rng)?;
    Ok(options.encode(structure, "ENCRYPTED PRIVATE KEY", der.into())?.to_vec())
}
