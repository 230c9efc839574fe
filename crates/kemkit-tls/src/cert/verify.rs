//! Checking a chain: `rustls-webpki` builds the path, and what it leaves out is checked here.

use std::net::IpAddr;
use std::time::{SystemTime, UNIX_EPOCH};

use rustls_pki_types::{CertificateDer, ServerName, TrustAnchor, UnixTime};
use webpki::EndEntityCert;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage, SubjectAltName};
use x509_cert::time::Validity;

use super::signature::VERIFIERS;
use super::{Certificate, Error, parse};

/// Whose certificates are checked.
pub(crate) enum Subject {
    /// A server of this name.
    Server(String),
    /// Any client.
    Client,
}

pub(crate) struct Roots {
    anchors: Vec<TrustAnchor<'static>>,
    /// Of each anchor.
    validities: Vec<Validity>,
    server_name: Option<ServerName<'static>>,
}

pub(super) fn bad_name(name: &str) -> Error {
    Error::invalid(format_args!(
        "\"{}\" is neither a DNS name nor an IP address",
        name.escape_default()
    ))
}

impl Roots {
    pub fn new(authorities: &[Certificate], subject: Subject) -> Result<Self, Error> {
        let server_name = match subject {
            Subject::Server(name) => {
                Some(ServerName::try_from(&*name).map_err(|_| bad_name(&name))?.to_owned())
            }
            Subject::Client => None,
        };
        let mut roots = Self { anchors: Vec::new(), validities: Vec::new(), server_name };
        for Certificate(der) in authorities {
            let parsed = parse(der)?;
            let constraints = parsed
                .tbs_certificate()
                .get_extension::<BasicConstraints>()
                .map_err(Error::invalid)?;
            if !constraints.is_some_and(|(_, constraints)| constraints.ca) {
                return Err(Error::invalid(
                    "a certificate that was given as an authority's is not one",
                ));
            }
            roots.anchors.push(
                webpki::anchor_from_trusted_cert(&der[..].into()).map_err(convert)?.to_owned(),
            );
            roots.validities.push(*parsed.tbs_certificate().validity());
        }
        Ok(roots)
    }

    /// Returns the names that the chain vouches for.
    pub fn verify(
        &self,
        leaf: &[u8],
        intermediates: &[&[u8]],
        now: SystemTime,
    ) -> Result<Vec<String>, Error> {
        let (der, intermediates) = (
            leaf.into(),
            Vec::from_iter(intermediates.iter().map(|&der| CertificateDer::from(der))),
        );
        let end_entity = EndEntityCert::try_from(&der).map_err(convert)?;
        let purpose = if self.server_name.is_some() {
            webpki::KeyUsage::server_auth()
        } else {
            webpki::KeyUsage::client_auth()
        };
        let time = UnixTime::since_unix_epoch(now.duration_since(UNIX_EPOCH).unwrap_or_default());
        let path = end_entity.verify_for_usage(
            &VERIFIERS,
            &self.anchors,
            &intermediates,
            time,
            purpose,
            None,
            None,
        );
        let path = path.map_err(convert)?;
        if let Some(name) = &self.server_name {
            let wrong_name = |_| Error::WrongName { expected: name.to_str().into_owned() };
            end_entity.verify_is_valid_for_subject_name(name).map_err(wrong_name)?;
        }

        // An authority may have been renewed with the same key, and then either period will do.
        let periods = self
            .anchors
            .iter()
            .zip(&self.validities)
            .filter(|(anchor, _)| *anchor == path.anchor());
        periods
            .map(|(_, validity)| check_period(validity, now))
            .reduce(Result::or)
            .unwrap_or(Err(Error::UnknownIssuer))?;
        for issuer in path.intermediate_certificates() {
            if key_usage(&parse(&issuer.der())?)?.is_some_and(|usage| !usage.key_cert_sign()) {
                return Err(Error::KeyUsage { missing: "keyCertSign" });
            }
        }
        let leaf = parse(leaf)?;
        if !key_usage(&leaf)?.is_some_and(|usage| usage.key_encipherment()) {
            return Err(Error::KeyUsage { missing: "keyEncipherment" });
        }
        names(&leaf)
    }
}

fn check_period(validity: &Validity, now: SystemTime) -> Result<(), Error> {
    match now {
        _ if now < validity.not_before.to_system_time() => Err(Error::NotYetValid),
        _ if now > validity.not_after.to_system_time() => Err(Error::Expired),
        _ => Ok(()),
    }
}

fn key_usage(certificate: &x509_cert::Certificate) -> Result<Option<KeyUsage>, Error> {
    Ok(certificate
        .tbs_certificate()
        .get_extension()
        .map_err(Error::invalid)?
        .map(|(_, usage)| usage))
}

fn names(certificate: &x509_cert::Certificate) -> Result<Vec<String>, Error> {
    let names =
        certificate.tbs_certificate().get_extension::<SubjectAltName>().map_err(Error::invalid)?;
    let text = |name: GeneralName| match name {
        GeneralName::DnsName(name) => Some(name.as_str().escape_default().to_string()),
        GeneralName::IpAddress(octets) => {
            let v4 = <[u8; 4]>::try_from(octets.as_bytes()).map(IpAddr::from);
            v4.or(<[u8; 16]>::try_from(octets.as_bytes()).map(IpAddr::from))
                .ok()
                .map(|address| address.to_string())
        }
        _ => None,
    };
    Ok(names.into_iter().flat_map(|(_, names)| names.0).filter_map(text).collect())
}

fn convert(error: webpki::Error) -> Error {
    match error {
        webpki::Error::CertExpired { .. } => Error::Expired,
        webpki::Error::CertNotValidYet { .. } => Error::NotYetValid,
        webpki::Error::UnknownIssuer => Error::UnknownIssuer,
        webpki::Error::InvalidSignatureForPublicKey => Error::BadSignature,
        error => Error::invalid(format_args!("a certificate is invalid: {error}")),
    }
}
