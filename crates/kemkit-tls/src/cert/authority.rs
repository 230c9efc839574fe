//! A certificate authority.

use std::collections::HashSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::time::SystemTime;

use kemkit::any::EncapsulationKey;
use kemkit::{OsRandom, RandomSource, keyfile};
use x509_cert::builder::{CertificateBuilder, CrlBuilder};
use x509_cert::crl::RevokedCert;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::CrlNumber;
use x509_cert::serial_number::SerialNumber;
use x509_cert::spki::SubjectPublicKeyInfoOwned;
use x509_cert::time::{Time, Validity};
use zeroize::Zeroizing;

use super::algorithm::SignatureAlgorithm;
use super::certificate::Certificate;
use super::crl::Crl;
use super::error::Error;
use super::profile::Profile;
use super::role::Role;
use super::signing_key::SigningKey;
use super::{entry, public_key};

/// A signing key and its certificate.
pub struct Authority {
    key: SigningKey,
    certificate: Certificate,
}

impl Authority {
    /// Makes a fresh key, and a self-signed certificate with `name`, of up to 64 characters.
    pub fn generate(
        algorithm: SignatureAlgorithm,
        name: &str,
        validity: RangeInclusive<SystemTime>,
    ) -> Result<Self, Error> {
        Self::generate_with_rng(algorithm, name, validity, &mut OsRandom)
    }

    /// As [`generate`](Self::generate), with randomness from `rng`.
    pub fn generate_with_rng(
        algorithm: SignatureAlgorithm,
        name: &str,
        validity: RangeInclusive<SystemTime>,
        rng: &mut dyn RandomSource,
    ) -> Result<Self, Error> {
        let key = SigningKey::generate(algorithm, rng)?;
        let spki = key.spki()?;
        let certificate = sign(&key, Profile::authority(name, &spki)?, &spki, validity, rng)?;
        Ok(Self { key, certificate })
    }

    /// Reads a PKCS#8 key, and checks that `certificate` makes it an authority. A key under a
    /// password gives [`Error::File`] with [`keyfile::Error::PasswordRequired`].
    pub fn read(key_file: &[u8], certificate: Certificate) -> Result<Self, Error> {
        Self::open(key_file, None, certificate)
    }

    /// As [`read`](Self::read), for a key that may be under `password`.
    pub fn read_encrypted(
        key_file: &[u8],
        password: &[u8],
        certificate: Certificate,
    ) -> Result<Self, Error> {
        Self::open(key_file, Some(password), certificate)
    }

    fn open(
        key_file: &[u8],
        password: Option<&[u8]>,
        certificate: Certificate,
    ) -> Result<Self, Error> {
        let der = keyfile::read_pkcs8(key_file, password).map_err(|error| match error {
            keyfile::Error::NotPrivate | keyfile::Error::SeveralKeys => Error::NoSigningKey,
            error => Error::File(error),
        })?;
        let key = SigningKey::from_pkcs8(&der)?;
        if certificate.spki()? != key.spki()? {
            return Err(Error::KeyMismatch);
        }
        certificate.ensure_authority()?;
        Ok(Self { key, certificate })
    }

    /// The private key, as unencrypted PKCS#8 in PEM.
    pub fn key_pem(&self) -> Result<Zeroizing<String>, Error> {
        self.key.to_pem()
    }

    /// The private key in PEM, under a password as in [`keyfile::write_encrypted`].
    pub fn encrypted_key_pem(&self, password: &[u8]) -> Result<String, Error> {
        keyfile::write_encrypted_pkcs8(self.key.to_pkcs8()?.as_bytes(), password, &mut OsRandom)
            .map_err(Error::File)
    }

    /// The certificate that peers trust.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// Certifies that `key` belongs to `names`, and may act in `roles`. Each name is an IP address
    /// or a DNS name, which may begin with `*.`. Peers accept the certificate only while the
    /// authority is valid too.
    pub fn issue(
        &self,
        key: &EncapsulationKey,
        names: &[&str],
        roles: &[Role],
        validity: RangeInclusive<SystemTime>,
    ) -> Result<Certificate, Error> {
        self.issue_with_rng(key, names, roles, validity, &mut OsRandom)
    }

    /// As [`issue`](Self::issue), with randomness from `rng`.
    pub fn issue_with_rng(
        &self,
        key: &EncapsulationKey,
        names: &[&str],
        roles: &[Role],
        validity: RangeInclusive<SystemTime>,
        rng: &mut dyn RandomSource,
    ) -> Result<Certificate, Error> {
        let spki = public_key::encode_spki(key)?;
        roles.iter().try_for_each(|&role| self.certificate.ensure_role_as_root(role))?;
        let leaf = self.certify(Profile::leaf(names, roles)?, &spki, validity, rng)?;
        let (own, theirs) = (self.certificate.validity(), leaf.validity());
        if theirs.start() > own.end() || theirs.end() < own.start() {
            return Err(Error::OutsideAuthority);
        }
        entry::ensure_within_limits(&leaf, &[]).map(|()| leaf)
    }

    /// Replaces its self-signed certificate with one for the same key, name and constraints, which may
    /// sign revocation lists. What the authority has issued is valid under either certificate.
    pub fn renew(&mut self, validity: RangeInclusive<SystemTime>) -> Result<(), Error> {
        if !self.certificate.is_issued_by(&self.certificate) {
            return Err(Error::NotSelfSigned);
        }
        let profile = Profile::renewal(&self.certificate)?;
        self.certificate = sign(&self.key, profile, &self.key.spki()?, validity, &mut OsRandom)?;
        Ok(())
    }

    /// Signs the revocation list that follows `previous`, or the first if there is none. It keeps
    /// every entry of `previous`, which must be this authority's, and adds `certificates`, which the
    /// authority must have issued. With no certificates, it only renews the list.
    pub fn revoke(
        &self,
        previous: Option<&Crl>,
        certificates: &[Certificate],
        validity: RangeInclusive<SystemTime>,
    ) -> Result<Crl, Error> {
        self.certificate.ensure_signs_lists()?;
        if previous.is_some_and(|list| !list.is_from(&self.certificate)) {
            return Err(Error::ForeignCrl);
        }
        let (this_update, next_update) = times(validity)?;
        let mut entries = Vec::from_iter(previous.into_iter().flat_map(Crl::entries));
        let mut added = HashSet::new();
        for certificate in certificates {
            self.ensure_revocable(certificate)?;
            let serial = certificate.fields().serial_number();
            if !previous.is_some_and(|list| list.revokes(certificate))
                && added.insert(serial.as_bytes())
            {
                entries.push(RevokedCert {
                    serial_number: serial.clone(),
                    revocation_date: this_update,
                    crl_entry_extensions: None,
                });
            }
        }

        let number = previous.and_then(Crl::number).unwrap_or(0).saturating_add(1);
        let number = CrlNumber::try_from(number).map_err(Error::malformed)?;
        let mut builder =
            CrlBuilder::new_with_this_update(self.certificate.parsed(), number, this_update)
                .map_err(Error::malformed)?
                .with_next_update(Some(next_update));
        // A list that revokes nothing must leave the field out (RFC 5280, section 5.1.2.6).
        if !entries.is_empty() {
            builder = builder.with_certificates(entries.into_iter());
        }
        let signed = self.key.sign(builder).map_err(Error::malformed)?;
        let list = Crl::from_der(&signed.to_der().map_err(Error::malformed)?)?;
        // A list that could not be read back would lose every entry.
        if list.to_pem().len() > keyfile::MAX_LEN { Err(Error::CrlTooLong) } else { Ok(list) }
    }

    /// Checks that it issued `certificate` to another key. Peers trust an authority's own certificate
    /// directly, so revoking that would do nothing.
    pub fn ensure_revocable(&self, certificate: &Certificate) -> Result<(), Error> {
        if !certificate.is_issued_by(&self.certificate) {
            return Err(Error::OtherIssuer);
        }
        if certificate.spki()? == self.certificate.spki()? {
            return Err(Error::unsupported("the authority's own certificate"));
        }
        Ok(())
    }

    pub(crate) fn certify(
        &self,
        profile: Profile,
        spki: &[u8],
        validity: RangeInclusive<SystemTime>,
        rng: &mut dyn RandomSource,
    ) -> Result<Certificate, Error> {
        sign(&self.key, profile.issued_by(&self.certificate)?, spki, validity, rng)
    }
}

impl fmt::Debug for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Authority(..)")
    }
}

fn times(validity: RangeInclusive<SystemTime>) -> Result<(Time, Time), Error> {
    match ((*validity.start()).try_into(), (*validity.end()).try_into()) {
        (Ok(start), Ok(end)) if !validity.is_empty() => Ok((start, end)),
        _ => Err(Error::InvalidValidity),
    }
}

fn sign(
    key: &SigningKey,
    profile: Profile,
    spki: &[u8],
    validity: RangeInclusive<SystemTime>,
    rng: &mut dyn RandomSource,
) -> Result<Certificate, Error> {
    let (start, end) = times(validity)?;
    let mut serial = [0; 16];
    rng.fill(&mut serial).map_err(|_| Error::Randomness)?;
    serial[0] = serial[0] >> 2 | 0x40; // The number is positive, and always takes 16 bytes.

    let builder = CertificateBuilder::new(
        profile,
        SerialNumber::new(&serial).map_err(Error::malformed)?,
        Validity::new(start, end),
        SubjectPublicKeyInfoOwned::from_der(spki).map_err(Error::malformed)?,
    );
    let signed = builder.and_then(|builder| key.sign(builder)).map_err(Error::malformed)?;
    Certificate::from_der(&signed.to_der().map_err(Error::malformed)?)
}
