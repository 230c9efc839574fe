//! Names, between text and X.509.

use std::net::IpAddr;

use rustls_pki_types::{DnsName, ServerName};
use x509_cert::der::asn1::Ia5String;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::Name;

use super::error::Error;
use super::limits::{MAX_COMMON_NAME_LEN, MAX_DNS_NAME_LEN};

/// As much of `name` as a common name holds.
pub fn common(name: &str) -> Result<Name, Error> {
    if name.is_empty() {
        return Err(Error::NoName);
    }
    // Every byte is escaped, so that none is parsed as the syntax of a distinguished name.
    let short: String = name.chars().take(MAX_COMMON_NAME_LEN).collect();
    let escaped: String = short.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    format!("CN={escaped}").parse().map_err(Error::malformed)
}

/// The name that a client asks for.
pub fn server(name: &str) -> Result<ServerName<'static>, Error> {
    ServerName::try_from(name.to_owned()).map_err(|_| Error::InvalidName { name: name.into() })
}

/// A subject alternative name. Only names that a verifier can match are accepted: they have no final
/// dot, and at least two labels after a wildcard.
pub fn alternative(name: &str) -> Result<GeneralName, Error> {
    if let Ok(address) = name.parse::<IpAddr>() {
        return Ok(address.into());
    }
    let base = name.strip_prefix("*.").filter(|base| base.contains('.')).unwrap_or(name);
    if DnsName::try_from(base).is_err() || name.ends_with('.') || name.len() > MAX_DNS_NAME_LEN {
        return Err(Error::InvalidName { name: name.into() });
    }
    Ia5String::new(name).map(GeneralName::DnsName).map_err(Error::malformed)
}

/// A DNS name or an IP address, safe to show.
pub fn text(name: GeneralName) -> Option<String> {
    match name {
        GeneralName::DnsName(name) => Some(name.as_str().escape_default().to_string()),
        GeneralName::IpAddress(octets) => {
            let v4 = <[u8; 4]>::try_from(octets.as_bytes()).map(IpAddr::from);
            let address = v4.or(<[u8; 16]>::try_from(octets.as_bytes()).map(IpAddr::from));
            Some(address.ok()?.to_string())
        }
        _ => None,
    }
}
