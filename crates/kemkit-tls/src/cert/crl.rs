//! A certificate revocation list (RFC 5280, section 5).

use std::collections::HashSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::SystemTime;

use kemkit::keyfile;
use x509_cert::Version;
use x509_cert::crl::RevokedCert;
use x509_cert::der::asn1::{AnyRef, BitStringRef, ContextSpecific};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc5280::{
    ID_CE_AUTHORITY_KEY_IDENTIFIER, ID_CE_CERTIFICATE_ISSUER, ID_CE_CRL_NUMBER,
    ID_CE_DELTA_CRL_INDICATOR, ID_CE_ISSUING_DISTRIBUTION_POINT,
};
use x509_cert::der::pem::{self, LineEnding};
use x509_cert::der::{self, Decode, Reader, SliceReader, Tag, TagNumber};
use x509_cert::ext::pkix::CrlNumber;
use x509_cert::ext::{Extension, Extensions};
use x509_cert::name::Name;
use x509_cert::spki::AlgorithmIdentifierRef;
use x509_cert::time::Time;

use super::certificate::Certificate;
use super::error::Error;
use super::name;

const LABEL: &str = "X509 CRL";

/// The certificates that an authority has revoked. Reading a list does not [verify](Self::verify)
/// it. Clones share one copy.
#[derive(Clone)]
pub struct Crl(Arc<Parsed>);

struct Parsed {
    der: Vec<u8>,
    issuer: Name,
    validity: RangeInclusive<SystemTime>,
    number: Option<u128>,
    serials: HashSet<Box<[u8]>>,
}

impl Crl {
    /// The one or more lists in a PEM or DER file of up to [`keyfile::MAX_LEN`] bytes, in order.
    ///
    /// Only complete lists are read. A delta, a partition or an indirect list is refused, as is one
    /// with no next update, or with a critical extension that is not understood.
    pub fn read_all(file: &[u8]) -> Result<Vec<Self>, Error> {
        let blocks = keyfile::read_blocks(file, LABEL).map_err(|error| match error {
            keyfile::Error::TooLarge => Error::CrlTooLong,
            keyfile::Error::Malformed { cause } => Error::MalformedCrl { cause },
            _ => Error::NotACrl,
        })?;
        if blocks.is_empty() {
            return Err(Error::NotACrl);
        }
        blocks.iter().map(|der| Self::from_der(der)).collect()
    }

    pub(super) fn from_der(der: &[u8]) -> Result<Self, Error> {
        let fields = Fields::decode(der).map_err(malformed)?;
        let next_update =
            fields.next_update.ok_or_else(|| Error::unsupported("a CRL with no next update"))?;
        fields.extensions.iter().try_for_each(ensure_understood)?;
        let mut serials = HashSet::new();
        for entry in fields.entries() {
            let entry = entry?;
            entry.crl_entry_extensions.iter().flatten().try_for_each(ensure_understood)?;
            serials.insert(entry.serial_number.as_bytes().into());
        }
        Ok(Self(Arc::new(Parsed {
            der: der.to_vec(),
            validity: fields.this_update.to_system_time()..=next_update.to_system_time(),
            number: fields.number()?,
            issuer: fields.issuer,
            serials,
        })))
    }

    /// The list as DER.
    pub fn as_der(&self) -> &[u8] {
        &self.0.der
    }

    /// The list as PEM.
    pub fn to_pem(&self) -> String {
        pem::encode_string(LABEL, LineEnding::LF, self.as_der()).expect("the label is valid")
    }

    /// The name of the authority that it claims to be from, in the form of [`Certificate::subject`].
    pub fn issuer(&self) -> String {
        name::distinguished(&self.0.issuer)
    }

    /// The first and the last second in which it is current: its `thisUpdate` and `nextUpdate`.
    pub fn validity(&self) -> RangeInclusive<SystemTime> {
        self.0.validity.clone()
    }

    /// Its CRL number, which grows with each list of an authority. A version 1 list has none.
    pub fn number(&self) -> Option<u128> {
        self.0.number
    }

    /// How many certificates it revokes.
    pub fn len(&self) -> usize {
        self.0.serials.len()
    }

    /// Whether it revokes no certificate.
    pub fn is_empty(&self) -> bool {
        self.0.serials.is_empty()
    }

    /// Each revoked certificate's [serial number](Certificate::serial) and the time of its
    /// revocation, in the list's order.
    pub fn revoked(&self) -> impl Iterator<Item = (String, SystemTime)> {
        self.entries().map(|entry| {
            (name::serial(&entry.serial_number), entry.revocation_date.to_system_time())
        })
    }

    /// Whether it names the issuer and the serial number of `certificate`.
    pub fn revokes(&self, certificate: &Certificate) -> bool {
        let fields = certificate.fields();
        self.0.serials.contains(fields.serial_number().as_bytes())
            && self.0.issuer == *fields.issuer()
    }

    /// Checks that one of `authorities` signed the list, and may sign lists.
    pub fn verify(&self, authorities: &[Certificate]) -> Result<(), Error> {
        let signers = authorities.iter().filter(|authority| self.is_from(authority));
        // An authority may have been renewed with the same key, and then either certificate will do.
        let verdicts = signers.map(Certificate::ensure_signs_lists);
        verdicts.reduce(Result::or).unwrap_or(Err(Error::ForeignCrl))
    }

    /// Checks that `now` is within its [`validity`](Self::validity).
    pub fn ensure_current(&self, now: SystemTime) -> Result<(), Error> {
        match &self.0.validity {
            validity if now < *validity.start() => Err(Error::CrlNotYetValid),
            validity if now > *validity.end() => Err(Error::StaleCrl),
            _ => Ok(()),
        }
    }

    pub(super) fn is_from(&self, authority: &Certificate) -> bool {
        self.0.issuer == *authority.fields().subject() && authority.has_signed(self.as_der())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = RevokedCert> {
        const READ_BEFORE: &str = "the list parsed when it was read";
        let fields = Fields::decode(self.as_der()).expect(READ_BEFORE);
        fields.entries().map(|entry| entry.expect(READ_BEFORE))
    }
}

impl fmt::Debug for Crl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Crl(..)")
    }
}

fn malformed(cause: der::Error) -> Error {
    Error::MalformedCrl { cause: cause.to_string() }
}

/// The first three change what a list's silence about a certificate means. They must be critical,
/// and are refused even if they are not.
fn ensure_understood(extension: &Extension) -> Result<(), Error> {
    Err(Error::unsupported(match extension.extn_id {
        ID_CE_DELTA_CRL_INDICATOR => "a delta CRL",
        ID_CE_ISSUING_DISTRIBUTION_POINT => "a CRL that is limited to one distribution point",
        ID_CE_CERTIFICATE_ISSUER => "an indirect CRL",
        ID_CE_CRL_NUMBER | ID_CE_AUTHORITY_KEY_IDENTIFIER => return Ok(()),
        _ if extension.critical => "a CRL with an unknown critical extension",
        _ => return Ok(()),
    }))
}

/// A `TBSCertList`. The type in `x509-cert` cannot read version 1, which OpenSSL writes unless it is
/// set up to number its lists, and it would hold every entry in memory at once.
struct Fields<'a> {
    issuer: Name,
    this_update: Time,
    next_update: Option<Time>,
    /// The contents of `revokedCertificates`.
    entries: SliceReader<'a>,
    extensions: Extensions,
}

impl<'a> Fields<'a> {
    fn decode(list: &'a [u8]) -> der::Result<Self> {
        let (signed, algorithm) = AnyRef::from_der(list)?.sequence(|list| {
            let parts: (AnyRef<'a>, AlgorithmIdentifierRef<'a>) = (list.decode()?, list.decode()?);
            list.decode::<BitStringRef<'_>>().map(|_| parts)
        })?;
        signed.sequence(|fields| {
            let version: Option<Version> = fields.decode()?;
            if version.is_some_and(|version| version != Version::V2) {
                return Err(Tag::Integer.value_error().into());
            }
            if algorithm != fields.decode()? {
                return Err(Tag::ObjectIdentifier.value_error().into());
            }
            let (issuer, this_update, next_update) =
                (fields.decode()?, fields.decode()?, fields.decode()?);
            let has_entries = !fields.is_finished() && Tag::peek(fields)? == Tag::Sequence;
            let entries = if has_entries { fields.decode::<AnyRef<'a>>()?.value() } else { &[] };
            let extensions = ContextSpecific::decode_explicit(fields, TagNumber(0))?;
            Ok(Self {
                issuer,
                this_update,
                next_update,
                entries: SliceReader::new(entries)?,
                extensions: extensions.map(|field| field.value).unwrap_or_default(),
            })
        })
    }

    /// The caller stops at the first error.
    fn entries(&self) -> impl Iterator<Item = Result<RevokedCert, Error>> + use<'a> {
        let mut list = self.entries.clone();
        std::iter::from_fn(move || (!list.is_finished()).then(|| list.decode().map_err(malformed)))
    }

    fn number(&self) -> Result<Option<u128>, Error> {
        let found = self.extensions.iter().find(|extension| extension.extn_id == CrlNumber::OID);
        let number = found.map(|extension| u128::from_der(extension.extn_value.as_bytes()));
        number
            .transpose()
            .map_err(|_| Error::unsupported("a CRL whose number is not from 0 to 2^128 - 1"))
    }
}
