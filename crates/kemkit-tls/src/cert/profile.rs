//! What goes into a certificate.

use sha2::{Digest, Sha256};
use x509_cert::builder::{self, profile::BuilderProfile};
use x509_cert::der::asn1::OctetString;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages,
    SubjectAltName, SubjectKeyIdentifier,
};
use x509_cert::ext::{Extension, ToExtension};
use x509_cert::name::Name;
use x509_cert::spki::SubjectPublicKeyInfoRef;

use super::certificate::Certificate;
use super::error::Error;
use super::limits::MAX_COMMON_NAME_LEN;
use super::name;
use super::role::Role;

pub struct Profile {
    subject: Name,
    issuer: Name,
    pub extensions: Vec<Extension>,
}

impl Profile {
    fn new(name: &str, usage: KeyUsage) -> Result<Self, Error> {
        let subject = name::common(name)?;
        Self { issuer: subject.clone(), subject, extensions: Vec::new() }.with((true, &usage))
    }

    /// The profile of a KEM key's certificate.
    pub fn leaf(names: &[&str], roles: &[Role]) -> Result<Self, Error> {
        if roles.is_empty() {
            return Err(Error::NoRole);
        }
        let purposes = Role::ALL.into_iter().filter(|role| roles.contains(role)).map(Role::purpose);
        let hosts = names.iter().map(|name| name::alternative(name)).collect::<Result<_, _>>()?;
        Self::new(names.first().ok_or(Error::NoName)?, KeyUsage(KeyUsages::KeyEncipherment.into()))?
            .with((false, &SubjectAltName(hosts)))?
            .with((false, &ExtendedKeyUsage(purposes.collect())))
    }

    pub fn authority(name: &str, spki: &[u8]) -> Result<Self, Error> {
        if name.chars().count() > MAX_COMMON_NAME_LEN {
            return Err(Error::NameTooLong);
        }
        // The key identifier is a truncated SHA-256, by the first method of RFC 7093.
        let key = SubjectPublicKeyInfoRef::try_from(spki).map_err(Error::malformed)?;
        let identifier =
            OctetString::new(&Sha256::digest(key.subject_public_key.raw_bytes())[..20]);
        Self::new(name, KeyUsage(KeyUsages::KeyCertSign | KeyUsages::CRLSign))?
            .with((true, &BasicConstraints { ca: true, path_len_constraint: None }))?
            .with((false, &SubjectKeyIdentifier(identifier.map_err(Error::malformed)?)))
    }

    /// The profile of a self-signed authority's next certificate. It keeps the name byte for byte, and
    /// every constraint, and may sign revocation lists.
    pub(super) fn renewal(old: &Certificate) -> Result<Self, Error> {
        let usage = old.extension::<KeyUsage>()?.map_or(KeyUsages::KeyCertSign.into(), |it| it.0);
        let mut extensions = old.fields().extensions().cloned().unwrap_or_default();
        // An authority key identifier may name the old certificate's serial number.
        extensions.retain(|it| ![KeyUsage::OID, AuthorityKeyIdentifier::OID].contains(&it.extn_id));
        let subject = old.fields().subject().clone();
        Self { issuer: subject.clone(), subject, extensions }
            .with((true, &KeyUsage(usage | KeyUsages::CRLSign)))
    }

    /// Names the issuer. A profile without this step is for a self-signed certificate.
    pub(super) fn issued_by(mut self, issuer: &Certificate) -> Result<Self, Error> {
        self.issuer = issuer.fields().subject().clone();
        let Some(SubjectKeyIdentifier(identifier)) = issuer.extension()? else { return Ok(self) };
        let key_identifier = Some(identifier);
        self.with((false, &AuthorityKeyIdentifier { key_identifier, ..Default::default() }))
    }

    fn with(mut self, extension: impl ToExtension<Error: ToString>) -> Result<Self, Error> {
        self.extensions.push(extension.to_extension(&self.subject, &[]).map_err(Error::malformed)?);
        Ok(self)
    }
}

impl BuilderProfile for Profile {
    fn get_issuer(&self, _: &Name) -> Name {
        self.issuer.clone()
    }

    fn get_subject(&self) -> Name {
        self.subject.clone()
    }

    fn build_extensions(
        &self,
        _: SubjectPublicKeyInfoRef<'_>,
        _: SubjectPublicKeyInfoRef<'_>,
        _: &x509_cert::TbsCertificate,
    ) -> builder::Result<Vec<Extension>> {
        Ok(self.extensions.clone())
    }
}
