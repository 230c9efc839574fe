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
use x509_cert::der::oid::db::rfc5912::{ID_EC_PUBLIC_KEY, SECP_256_R_1};
use x509_cert::der::pem::{self, LineEnding};
use x509_cert::der::referenced::OwnedToRef;
use x509_cert::der::{self, Decode, DecodeOwned, Encode};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAltName};

use super::algorithm::{ALGORITHMS, SignatureAlgorithm};
use super::error::Error;
use super::role::Role;
use super::{name, public_key, signature};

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

    /// Whose it is: a distinguished name such as `CN=Example CA`, with control characters escaped.
    pub fn subject(&self) -> String {
        name::distinguished(self.fields().subject())
    }

    /// The [`subject`](Self::subject) of the authority that it claims to be from.
    pub fn issuer(&self) -> String {
        name::distinguished(self.fields().issuer())
    }

    /// Its serial number, in hex.
    pub fn serial(&self) -> String {
        name::serial(self.fields().serial_number())
    }

    /// The DNS names and IP addresses that it is for, with control characters escaped.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let names = self.extension::<SubjectAltName>()?.into_iter().flat_map(|names| names.0);
        Ok(names.filter_map(name::text).collect())
    }

    /// The roles that it allows its key, or for an authority, the keys that it certifies.
    pub fn roles(&self) -> Vec<Role> {
        let is_root = self.is_authority() && self.is_self_issued();
        let ensure = if is_root { Self::ensure_role_as_root } else { Self::ensure_role };
        Role::ALL.into_iter().filter(|&role| ensure(self, role).is_ok()).collect()
    }

    /// Whether its key may sign certificates.
    pub fn is_authority(&self) -> bool {
        self.ensure_authority().is_ok()
    }

    /// Whether its key may sign revocation lists too. [`Authority::renew`](super::Authority::renew)
    /// grants that.
    pub fn may_revoke(&self) -> bool {
        self.ensure_signs_lists().is_ok()
    }

    /// The algorithm of an authority's key. It is `None` for any other key.
    pub fn signing_algorithm(&self) -> Option<SignatureAlgorithm> {
        let identifier = &self.fields().subject_public_key_info().algorithm;
        let oids = identifier.owned_to_ref().oids().ok()?;
        ALGORITHMS.into_iter().find(|algorithm| match algorithm.ml_dsa() {
            Some((_, oid)) => oids == (oid, None),
            None => oids == (ID_EC_PUBLIC_KEY, Some(SECP_256_R_1)),
        })
    }

    pub(super) fn from_der(der: &[u8]) -> Result<Self, Error> {
        let parsed = x509_cert::Certificate::from_der(der).map_err(Error::malformed)?;
        Ok(Self(Arc::new((der.to_vec(), parsed))))
    }

    pub(crate) fn spki(&self) -> Result<Vec<u8>, Error> {
        self.fields().subject_public_key_info().to_der().map_err(Error::malformed)
    }

    pub(super) fn parsed(&self) -> &x509_cert::Certificate {
        &self.0.1
    }

    pub(super) fn fields(&self) -> &TbsCertificate {
        self.parsed().tbs_certificate()
    }

    pub(super) fn extension<T>(&self) -> Result<Option<T>, Error>
    where
        T: AssociatedOid + DecodeOwned<Error = der::Error>,
    {
        Ok(self.fields().get_extension().map_err(Error::malformed)?.map(|(_, value)| value))
    }

    /// Whether its key signed `der`, which is a certificate or a revocation list.
    pub(super) fn has_signed(&self, der: &[u8]) -> bool {
        self.spki().is_ok_and(|spki| signature::is_signed_by(der, &spki))
    }

    pub(super) fn is_issued_by(&self, authority: &Self) -> bool {
        self.fields().issuer() == authority.fields().subject()
            && authority.has_signed(self.as_der())
    }

    fn is_self_issued(&self) -> bool {
        self.fields().issuer() == self.fields().subject()
    }

    pub(super) fn ensure_valid(&self, now: SystemTime) -> Result<(), Error> {
        match self.validity() {
            validity if now < *validity.start() => Err(Error::NotYetValid),
            validity if now > *validity.end() => Err(Error::Expired),
            _ => Ok(()),
        }
    }

    /// Checks that this leaf and its intermediates among `others` are valid at `now`, and returns
    /// when the first of them ends. A root's copy does not count, because peers use their own.
    pub(crate) fn end_of_chain(
        &self,
        others: &[Self],
        now: SystemTime,
    ) -> Result<SystemTime, Error> {
        self.ensure_valid(now)?;
        let (mut last, mut end) = (self, *self.validity().end());
        for _ in others {
            let name = last.fields().issuer();
            let issuers =
                others.iter().filter(|it| it.fields().subject() == name && !it.is_self_issued());
            let best =
                issuers.max_by_key(|it| (it.ensure_valid(now).is_ok(), *it.validity().end()));
            let Some(issuer) = best else { break };
            issuer.ensure_valid(now)?;
            (last, end) = (issuer, end.min(*issuer.validity().end()));
        }
        Ok(end)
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
                let is_root = issuer.is_self_issued();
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

    pub(super) fn ensure_signs_lists(&self) -> Result<(), Error> {
        self.ensure_authority()?;
        match self.extension::<KeyUsage>()? {
            Some(usage) if !usage.crl_sign() => Err(Error::KeyUsage { missing: "cRLSign" }),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Certificate(..)")
    }
}
