//! Checking a chain: `rustls-webpki` builds the path, and what it leaves out is checked here.

use std::cell::Cell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustls_pki_types::{CertificateDer, ServerName, TrustAnchor, UnixTime};
use webpki::{EndEntityCert, VerifiedPath};
use x509_cert::ext::pkix::{KeyUsage, SubjectAltName};

use super::allowed_names::AllowedNames;
use super::certificate::Certificate;
use super::crl::Crl;
use super::error::Error;
use super::limits::MAX_CHAIN_LEN;
use super::revocation::Revocations;
use super::role::Role;
use super::signature::Signatures;
use super::{entry, name};

pub struct Roots {
    anchors: Vec<TrustAnchor<'static>>,
    /// The certificate of each anchor, in the same order.
    certificates: Vec<Certificate>,
    /// None if the peers are clients, who may have any name.
    server_name: Option<ServerName<'static>>,
    allowed_names: AllowedNames,
    revocations: Revocations,
    signatures: Signatures,
}

impl Roots {
    pub fn new(authorities: &[Certificate], server_name: Option<&str>) -> Result<Self, Error> {
        let anchor = |certificate: &Certificate| {
            certificate.ensure_authority()?;
            let der = certificate.as_der().into();
            Ok(webpki::anchor_from_trusted_cert(&der).map_err(convert)?.to_owned())
        };
        Ok(Self {
            anchors: authorities.iter().map(anchor).collect::<Result<_, Error>>()?,
            certificates: authorities.to_vec(),
            server_name: server_name.map(name::server).transpose()?,
            allowed_names: AllowedNames::default(),
            revocations: Revocations::default(),
            signatures: Signatures::default(),
        })
    }

    /// Accepts only the certificates that have one of `names`, and that `lists` do not revoke.
    pub fn narrowed(self, names: &[String], lists: &[Crl]) -> Result<Self, Error> {
        let revocations = Revocations::new(&self.certificates, lists)?;
        Ok(Self { allowed_names: AllowedNames::new(names)?, revocations, ..self })
    }

    /// Returns the names that the chain vouches for. The dates of revocation lists are checked last.
    pub fn verify(
        &self,
        leaf: &Certificate,
        others: &[&[u8]],
        now: SystemTime,
    ) -> Result<Vec<String>, Error> {
        let parsed = others.iter().take(MAX_CHAIN_LEN).map(|der| Certificate::from_der(der));
        let parsed = parsed.collect::<Result<Vec<_>, _>>()?;
        entry::ensure_within_limits(leaf, &parsed)?;

        let der = leaf.as_der().into();
        let end_entity = EndEntityCert::try_from(&der).map_err(convert)?;
        let others = Vec::from_iter(others.iter().map(|&der| CertificateDer::from(der)));
        let purpose = match self.peer_role() {
            Role::Server => webpki::KeyUsage::server_auth(),
            Role::Client => webpki::KeyUsage::client_auth(),
        };
        let time = UnixTime::since_unix_epoch(now.duration_since(UNIX_EPOCH).unwrap_or_default());
        // Dates are whole seconds, and the last of them counts in full.
        let now = UNIX_EPOCH + Duration::from_secs(time.as_secs());

        // Refusing a path here lets the search go on to another.
        let refusal = Cell::new(None);
        let check = |path: &VerifiedPath<'_>| {
            self.check_issuers(path, &parsed, now).map_err(|error| {
                refusal.set(Some(error));
                webpki::Error::UnknownIssuer
            })
        };
        let verifiers = self.signatures.verifiers();
        let verifiers = verifiers.each_ref().map(|verifier| verifier as _);
        let path = end_entity
            .verify_for_usage(&verifiers, &self.anchors, &others, time, purpose, None, Some(&check))
            .map_err(|error| match (refusal.take(), error) {
                (Some(refusal), _) => refusal,
                (_, webpki::Error::RequiredEkuNotFoundContext(_)) => Error::lacks(self.peer_role()),
                (_, error) => convert(error),
            })?;

        if let Some(name) = &self.server_name {
            let wrong_name = |_| Error::WrongName { expected: name.to_str().into_owned() };
            end_entity.verify_is_valid_for_subject_name(name).map_err(wrong_name)?;
        }
        if !leaf.extension::<KeyUsage>()?.is_some_and(|usage| usage.key_encipherment()) {
            return Err(Error::KeyUsage { missing: "keyEncipherment" });
        }
        let alternatives = leaf.extension::<SubjectAltName>()?.unwrap_or_default().0;
        let is_allowed = self.allowed_names.allow_one_of(&alternatives);
        let names = alternatives.into_iter().filter_map(name::text).collect();
        if !is_allowed {
            return Err(Error::NameNotAllowed { names });
        }
        let roots = Vec::from_iter(self.roots_of(&path));
        self.revocations.check(leaf, path.intermediate_certificates().count(), &roots, now)?;
        Ok(names)
    }

    /// The indices of the certificates of a path's anchor. A renewed authority may have several.
    fn roots_of(&self, path: &VerifiedPath<'_>) -> impl Iterator<Item = usize> {
        (0..self.anchors.len()).filter(|&index| self.anchors[index] == *path.anchor())
    }

    fn peer_role(&self) -> Role {
        if self.server_name.is_some() { Role::Server } else { Role::Client }
    }

    /// Checks the intermediates' key usage, and the root's validity, path length and roles.
    fn check_issuers(
        &self,
        path: &VerifiedPath<'_>,
        others: &[Certificate],
        now: SystemTime,
    ) -> Result<(), Error> {
        for issuer in others {
            if path.intermediate_certificates().any(|used| *used.der() == *issuer.as_der()) {
                issuer.ensure_authority()?;
            }
        }
        let depth = path.intermediate_certificates().count();
        let check = |root: &Certificate| {
            root.ensure_valid(now)?;
            match root.ensure_authority()? {
                Some(limit) if depth > usize::from(limit) => Err(PATH_LENGTH),
                _ => root.ensure_role_as_root(self.peer_role()),
            }
        };
        // An authority may have been renewed with the same key, and then either certificate will do.
        let verdicts = self.roots_of(path).map(|index| check(&self.certificates[index]));
        verdicts.reduce(Result::or).unwrap_or(Err(Error::UnknownIssuer))
    }
}

const PATH_LENGTH: Error = Error::Constraint { what: "path length" };

fn convert(error: webpki::Error) -> Error {
    use webpki::Error::*;
    match error {
        CertExpired { .. } => Error::Expired,
        CertNotValidYet { .. } => Error::NotYetValid,
        UnknownIssuer => Error::UnknownIssuer,
        InvalidSignatureForPublicKey => Error::BadSignature,
        EndEntityUsedAsCa => Error::NotAnAuthority,
        PathLenConstraintViolated => PATH_LENGTH,
        NameConstraintViolation => Error::Constraint { what: "name" },
        MaximumPathDepthExceeded | MaximumSignatureChecksExceeded => Error::TooMany,
        CaUsedAsEndEntity => Error::unsupported("an authority's certificate"),
        UnsupportedCriticalExtension => Error::unsupported("an unknown critical extension"),
        UnsupportedCertVersion => Error::unsupported("a certificate older than X.509 v3"),
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            Error::unsupported("a signature that is neither ML-DSA nor ECDSA P-256 with SHA-256")
        }
        error => Error::malformed(error),
    }
}
