//! Checking a chain: `rustls-webpki` builds the path, and what it leaves out is checked here.

use std::cell::Cell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustls_pki_types::{CertificateDer, ServerName, TrustAnchor, UnixTime};
use webpki::{EndEntityCert, VerifiedPath};
use x509_cert::ext::pkix::{KeyUsage, SubjectAltName};

use super::certificate::Certificate;
use super::error::Error;
use super::limits::MAX_CHAIN_LEN;
use super::role::Role;
use super::signature::Signatures;
use super::{entry, name};

pub struct Roots {
    anchors: Vec<TrustAnchor<'static>>,
    /// The certificate of each anchor, in the same order.
    certificates: Vec<Certificate>,
    /// None if the peers are clients, who may have any name.
    server_name: Option<ServerName<'static>>,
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
            signatures: Signatures::default(),
        })
    }

    /// Returns the names that the chain vouches for.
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

        // Refusing a path here lets the search go on to another.
        let refusal = Cell::new(None);
        let check = |path: &VerifiedPath<'_>| {
            self.check_issuers(path, &parsed, time).map_err(|error| {
                refusal.set(Some(error));
                webpki::Error::UnknownIssuer
            })
        };
        let verifiers = self.signatures.verifiers();
        let verifiers = verifiers.each_ref().map(|verifier| verifier as _);
        end_entity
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
        let names = leaf.extension::<SubjectAltName>()?.into_iter().flat_map(|names| names.0);
        Ok(names.filter_map(name::text).collect())
    }

    fn peer_role(&self) -> Role {
        if self.server_name.is_some() { Role::Server } else { Role::Client }
    }

    /// Checks the intermediates' key usage, and the root's validity, path length and roles.
    fn check_issuers(
        &self,
        path: &VerifiedPath<'_>,
        others: &[Certificate],
        time: UnixTime,
    ) -> Result<(), Error> {
        for issuer in others {
            if path.intermediate_certificates().any(|used| *used.der() == *issuer.as_der()) {
                issuer.ensure_authority()?;
            }
        }
        let now = UNIX_EPOCH + Duration::from_secs(time.as_secs());
        let depth = path.intermediate_certificates().count();
        let check = |root: &Certificate| match (root.validity(), root.ensure_authority()?) {
            (validity, _) if now < *validity.start() => Err(Error::NotYetValid),
            (validity, _) if now > *validity.end() => Err(Error::Expired),
            (_, Some(limit)) if depth > usize::from(limit) => Err(PATH_LENGTH),
            _ => root.ensure_role_as_root(self.peer_role()),
        };
        // An authority may have been renewed with the same key, and then either certificate will do.
        let roots = self.anchors.iter().zip(&self.certificates);
        let verdicts =
            roots.filter(|(anchor, _)| *anchor == path.anchor()).map(|(_, it)| check(it));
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
