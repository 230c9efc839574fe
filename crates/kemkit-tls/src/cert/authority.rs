//! A certificate authority.

use std::fmt;
use std::net::IpAddr;
use std::ops::Range;
use std::time::SystemTime;

use kemkit::any::EncapsulationKey;
use kemkit::{OsRandom, RandomSource, keyfile};
use rustls_pki_types::ServerName;
use sha2::{Digest, Sha256};
use x509_cert::builder::{self, CertificateBuilder, profile::BuilderProfile};
use x509_cert::der::asn1::{Ia5String, OctetString};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, KeyUsage, KeyUsages, SubjectAltName,
    SubjectKeyIdentifier,
};
use x509_cert::ext::{Extension, ToExtension};
use x509_cert::name::Name;
use x509_cert::serial_number::SerialNumber;
use x509_cert::spki::{SubjectPublicKeyInfoOwned, SubjectPublicKeyInfoRef};
use x509_cert::time::Validity;
use zeroize::Zeroizing;

use super::signature::SigningKey;
use super::{Certificate, Error, SignatureAlgorithm, parse, spki_of};

/// A signing key and its certificate.
pub struct Authority {
    key: SigningKey,
    certificate: Certificate,
}

impl Authority {
    /// Makes a fresh key, and a self-signed certificate with `name` as its common name.
    pub fn generate(
        algorithm: SignatureAlgorithm,
        name: &str,
        validity: Range<SystemTime>,
    ) -> Result<Self, Error> {
        let key = SigningKey::generate(algorithm)?;
        let profile = Profile {
            subject: common_name(name)?,
            issuer: None,
            host: None,
            usage: KeyUsages::KeyCertSign,
        };
        Ok(Self { certificate: sign(&key, profile, key.spki()?.as_bytes(), validity)?, key })
    }

    /// Reads an unencrypted PKCS#8 key, and checks that `certificate` is for it.
    pub fn read(key_file: &[u8], certificate: Certificate) -> Result<Self, Error> {
        let [der] = &keyfile::read_blocks(key_file, "PRIVATE KEY").map_err(Error::invalid)?[..]
        else {
            return Err(Error::invalid("the file must hold one private key, without a password"));
        };
        let key = SigningKey::from_pkcs8(der)?;
        let certified = parse(&certificate.0)?.tbs_certificate().subject_public_key_info().to_der();
        if certified.map_err(Error::invalid)? != key.spki()?.as_bytes() {
            return Err(Error::invalid("the authority's certificate is for another key"));
        }
        Ok(Self { key, certificate })
    }

    /// The private key, as unencrypted PKCS#8 in PEM.
    pub fn key_pem(&self) -> Result<Zeroizing<String>, Error> {
        self.key.to_pem()
    }

    /// The certificate that peers trust.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// Certifies that `key` belongs to `name`, a DNS name or an IP address, as a server or a client.
    pub fn issue(
        &self,
        key: &EncapsulationKey,
        name: &str,
        validity: Range<SystemTime>,
    ) -> Result<Certificate, Error> {
        self.certify(&spki_of(key)?, name, Some(host(name)?), KeyUsages::KeyEncipherment, validity)
    }

    /// With no `host`, the subject is an authority.
    pub(crate) fn certify(
        &self,
        spki: &[u8],
        name: &str,
        host: Option<GeneralName>,
        usage: KeyUsages,
        validity: Range<SystemTime>,
    ) -> Result<Certificate, Error> {
        let own = parse(&self.certificate.0)?;
        let identifier = own
            .tbs_certificate()
            .get_extension::<SubjectKeyIdentifier>()
            .map_err(Error::invalid)?;
        let issuer = (
            own.tbs_certificate().subject().clone(),
            identifier.map(|(_, identifier)| identifier.0),
        );
        sign(
            &self.key,
            Profile { subject: common_name(name)?, issuer: Some(issuer), host, usage },
            spki,
            validity,
        )
    }
}

impl fmt::Debug for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Authority(..)")
    }
}

fn common_name(name: &str) -> Result<Name, Error> {
    if name.is_empty() {
        return Err(Error::invalid("the name is empty"));
    }
    // X.509 allows 64 characters. Escaping them all keeps any from being syntax.
    let short: String = name.chars().take(64).collect();
    let escaped: String = short.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    format!("CN={escaped}").parse().map_err(Error::invalid)
}

pub(crate) fn host(name: &str) -> Result<GeneralName, Error> {
    match ServerName::try_from(name.strip_prefix("*.").unwrap_or(name)) {
        Ok(ServerName::DnsName(_)) => {
            Ok(GeneralName::DnsName(Ia5String::new(name).map_err(Error::invalid)?))
        }
        _ => {
            name.parse::<IpAddr>().map(GeneralName::from).map_err(|_| super::verify::bad_name(name))
        }
    }
}

struct Profile {
    subject: Name,
    /// Its name and key identifier. None for a self-signed certificate.
    issuer: Option<(Name, Option<OctetString>)>,
    host: Option<GeneralName>,
    usage: KeyUsages,
}

impl BuilderProfile for Profile {
    fn get_issuer(&self, subject: &Name) -> Name {
        self.issuer.as_ref().map_or(subject, |(name, _)| name).clone()
    }

    fn get_subject(&self) -> Name {
        self.subject.clone()
    }

    fn build_extensions(
        &self,
        key: SubjectPublicKeyInfoRef<'_>,
        _: SubjectPublicKeyInfoRef<'_>,
        _: &x509_cert::TbsCertificate,
    ) -> builder::Result<Vec<Extension>> {
        let mut extensions =
            vec![(true, &KeyUsage(self.usage.into())).to_extension(&self.subject, &[])?];
        if let Some(host) = &self.host {
            extensions.push(
                (false, &SubjectAltName(vec![host.clone()])).to_extension(&self.subject, &[])?,
            );
        } else {
            // RFC 7093's first method.
            let identifier = SubjectKeyIdentifier(OctetString::new(
                &Sha256::digest(key.subject_public_key.raw_bytes())[..20],
            )?);
            extensions.push(
                (true, &BasicConstraints { ca: true, path_len_constraint: None })
                    .to_extension(&self.subject, &[])?,
            );
            extensions.push((false, &identifier).to_extension(&self.subject, &[])?);
        }
        if let Some((_, key_identifier @ Some(_))) = &self.issuer {
            let identifier = AuthorityKeyIdentifier {
                key_identifier: key_identifier.clone(),
                ..Default::default()
            };
            extensions.push((false, &identifier).to_extension(&self.subject, &[])?);
        }
        Ok(extensions)
    }
}

fn sign(
    key: &SigningKey,
    profile: Profile,
    spki: &[u8],
    validity: Range<SystemTime>,
) -> Result<Certificate, Error> {
    let (Ok(start), Ok(end), false) =
        (validity.start.try_into(), validity.end.try_into(), validity.is_empty())
    else {
        return Err(Error::invalid("the validity must be a period within the years 1970 to 9999"));
    };
    let mut serial = [0; 16];
    OsRandom.fill(&mut serial).map_err(Error::invalid)?;
    serial[0] = serial[0] >> 2 | 0x40; // Positive, and always 16 bytes.

    let (serial, spki) = (SerialNumber::new(&serial), SubjectPublicKeyInfoOwned::from_der(spki));
    let builder = CertificateBuilder::new(
        profile,
        serial.map_err(Error::invalid)?,
        Validity::new(start, end),
        spki.map_err(Error::invalid)?,
    );
    key.sign(builder.map_err(Error::invalid)?)?.to_der().map(Certificate).map_err(Error::invalid)
}
