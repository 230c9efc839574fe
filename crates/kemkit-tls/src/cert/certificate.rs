//! A parsed certificate, and what its extensions allow.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::SystemTime;

use kemkit::any::EncapsulationKey;
use kemkit::keyfile;
use x509_cert::TbsCertificate;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc5280::ANY_EXTENDED_KEY_USAGE;
use x509_cert::der::pem::{self, LineEnding};
use x509_cert::der::{self, Decode, DecodeOwned, Encode};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};

use super::error::Error;
use super::public_key;
use super::role::Role;

/// A certificate that parses. Nothing in it has been verified.
#[derive(Clone, PartialEq, Eq)]
pub struct Certificate(Arc<(Vec<u8>, x509_cert::Certificate)>);

impl Certificate {
    /// The one or more certificates in a PEM or DER file, in order.
    pub fn read_all(file: &[u8]) -> Result<Vec<Self>, Error> {
        let blocks = keyfile::read_blocks(file, "CERTIFICATE").map_err(Error::File)?;
        if blocks.is_empty() {
            return Err(Error::NoCertificate);
        }
        blocks.iter().map(|der| Self::from_der(der)).collect()
    }

    /// The certificate as DER.
    pub fn as_der(&self) -> &[u8] {
        &self.0.0
    }

    /// The certificate as PEM.
    pub fn to_pem(&self) -> String {
        pem::encode_string("CERTIFICATE", LineEnding::LF, self.as_der())
            .expect("the label is valid")
    }

    /// The KEM key that it is for.
    pub fn encapsulation_key(&self) -> Result<EncapsulationKey, Error> {
        public_key::decode(&self.spki()?)
    }

    /// The first and the last second in which it is valid.
    pub fn validity(&self) -> RangeInclusive<SystemTime> {
        let validity = self.fields().validity();
        validity.not_before.to_system_time()..=validity.not_after.to_system_time()
    }

    pub(super) fn from_der(der: &[u8]) -> Result<Self, Error> {
        let parsed = x509_cert::Certificate::from_der(der).map_err(Error::malformed)?;
        Ok(Self(Arc::new((der.to_vec(), parsed))))
    }

    pub(crate) fn spki(&self) -> Result<Vec<u8>, Error> {
        self.fields().subject_public_key_info().to_der().map_err(Error::malformed)
    }

    pub(super) fn fields(&self) -> &TbsCertificate {
        self.0.1.tbs_certificate()
    }

    pub(super) fn extension<T>(&self) -> Result<Option<T>, Error>
    where
        T: AssociatedOid + DecodeOwned<Error = der::Error>,
    {
        Ok(self.fields().get_extension().map_err(Error::malformed)?.map(|(_, value)| value))
    }

    /// Checks that the extended key usage of a leaf or an intermediate allows `role`. In X.509, a
    /// certificate without that extension is good for every role. As in `rustls-webpki`,
    /// `anyExtendedKeyUsage` does not count.
    pub(crate) fn ensure_role(&self, role: Role) -> Result<(), Error> {
        match self.extension()? {
            Some(ExtendedKeyUsage(purposes)) if !purposes.contains(&role.purpose()) => {
                Err(Error::lacks(role))
            }
            _ => Ok(()),
        }
    }

    /// The same for an authority that is trusted directly, where `anyExtendedKeyUsage` does count.
    pub(super) fn ensure_role_as_root(&self, role: Role) -> Result<(), Error> {
        match self.extension()? {
            Some(ExtendedKeyUsage(purposes)) if purposes.contains(&ANY_EXTENDED_KEY_USAGE) => {
                Ok(())
            }
            _ => self.ensure_role(role),
        }
    }

    /// Checks that this leaf, and some path from it through `others`, allow `role`. A peer ignores a
    /// certificate that is on no path, and needs only one good path.
    pub(crate) fn ensure_chain_role(&self, others: &[Self], role: Role) -> Result<(), Error> {
        self.ensure_role(role)?;
        let (mut unvisited, mut reached) = (Vec::from_iter(others), vec![self]);
        let mut verdict = Ok(());
        while let Some(certificate) = reached.pop() {
            let name = certificate.fields().issuer();
            let is_issuer = |other: &Self| other.fields().subject() == name;
            if !others.iter().any(is_issuer) {
                return Ok(());
            }
            for issuer in unvisited.extract_if(.., |other| is_issuer(other)) {
                let is_root = issuer.fields().issuer() == name;
                match if is_root {
                    issuer.ensure_role_as_root(role)
                } else {
                    issuer.ensure_role(role)
                } {
                    Ok(()) if is_root => return Ok(()),
                    Ok(()) => reached.push(issuer),
                    refusal => verdict = refusal,
                }
            }
        }
        verdict
    }

    /// Checks that its key may sign certificates, and returns how many intermediates may be below it.
    pub(super) fn ensure_authority(&self) -> Result<Option<u8>, Error> {
        let constraints = self.extension::<BasicConstraints>()?;
        let constraints = constraints.filter(|it| it.ca).ok_or(Error::NotAnAuthority)?;
        if self.extension::<KeyUsage>()?.is_some_and(|usage| !usage.key_cert_sign()) {
            return Err(Error::KeyUsage { missing: "keyCertSign" });
        }
        Ok(constraints.path_len_constraint)
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Certificate(..)")
    }
}
