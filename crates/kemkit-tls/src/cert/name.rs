//! Names, between text and X.509.

use std::fmt::Write;
use std::net::IpAddr;

use base16ct::HexDisplay;
use rustls_pki_types::{DnsName, ServerName};
use x509_cert::der::asn1::Ia5String;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::Name;
use x509_cert::serial_number::SerialNumber;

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

/// A distinguished name as in RFC 4514, safe to show.
pub fn distinguished(name: &Name) -> String {
    // The name has escapes of its own, whose backslashes and quotes stay as they are.
    let (mut text, mut shown) = (String::new(), String::new());
    // A value that does not decode ends the text.
    let _ = write!(text, "{name}");
    for c in text.chars() {
        if c.is_ascii_graphic() { shown.push(c) } else { shown.extend(c.escape_debug()) }
    }
    shown
}

/// A serial number in hex, without the zero byte that keeps it positive in DER.
pub fn serial(number: &SerialNumber) -> String {
    match number.as_bytes() {
        [0, bytes @ ..] if !bytes.is_empty() => format!("{:x}", HexDisplay(bytes)),
        bytes => format!("{:x}", HexDisplay(bytes)),
    }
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
