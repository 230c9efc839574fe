//! The alerts of RFC 8446, section 6.

use crate::Error;

pub const CLOSE_NOTIFY: u8 = 0;
const UNEXPECTED_MESSAGE: u8 = 10;
const BAD_RECORD_MAC: u8 = 20;
const RECORD_OVERFLOW: u8 = 22;
const HANDSHAKE_FAILURE: u8 = 40;
const BAD_CERTIFICATE: u8 = 42;
const UNSUPPORTED_CERTIFICATE: u8 = 43;
const CERTIFICATE_EXPIRED: u8 = 45;
const ILLEGAL_PARAMETER: u8 = 47;
const UNKNOWN_CA: u8 = 48;
const ACCESS_DENIED: u8 = 49;
const DECODE_ERROR: u8 = 50;
const DECRYPT_ERROR: u8 = 51;
const PROTOCOL_VERSION: u8 = 70;
const INSUFFICIENT_SECURITY: u8 = 71;
const INTERNAL_ERROR: u8 = 80;
const USER_CANCELED: u8 = 90;
const MISSING_EXTENSION: u8 = 109;
const UNSUPPORTED_EXTENSION: u8 = 110;
const UNKNOWN_PSK_IDENTITY: u8 = 115;
const CERTIFICATE_REQUIRED: u8 = 116;

pub fn explain(code: u8) -> &'static str {
    match code {
        CLOSE_NOTIFY => "it closed the connection during the handshake",
        UNEXPECTED_MESSAGE => "a message of ours came out of turn",
        BAD_RECORD_MAC => "a record of ours failed authentication",
        RECORD_OVERFLOW => "a record of ours was too long",
        HANDSHAKE_FAILURE => "it does not accept our ephemeral KEM, or speaks ordinary TLS",
        BAD_CERTIFICATE | UNSUPPORTED_CERTIFICATE => "it does not accept our certificate",
        CERTIFICATE_EXPIRED => "our certificate has expired or is not valid yet",
        ILLEGAL_PARAMETER => "a value that we sent is invalid",
        UNKNOWN_CA => "it does not trust our certificate's issuer",
        ACCESS_DENIED => "our key is not one that it lists",
        DECODE_ERROR => "a message of ours was malformed or too long",
        DECRYPT_ERROR => "our Finished message was wrong",
        PROTOCOL_VERSION => "it speaks ordinary TLS, or another version of KEMTLS",
        INSUFFICIENT_SECURITY => "we have no cipher suite in common",
        INTERNAL_ERROR => "it had an error of its own",
        USER_CANCELED => "its user cancelled the connection",
        MISSING_EXTENSION => "a message of ours lacks an extension that it needs",
        UNSUPPORTED_EXTENSION => "a message of ours has an extension that it did not ask for",
        UNKNOWN_PSK_IDENTITY => "it has no key that we would accept; is our copy of its key stale?",
        CERTIFICATE_REQUIRED => "it requires a client key",
        _ => "for a reason that this version does not know",
    }
}

/// The alert that tells the peer of `error`.
pub fn code(error: &Error) -> Option<u8> {
    use crate::cert::Error::{Expired, NotYetValid, UnknownIssuer, Unsupported};
    Some(match error {
        Error::Truncated | Error::Alert { .. } => return None,
        Error::EmptySetting { .. }
        | Error::NoTrust
        | Error::ClientRule
        | Error::ServerName
        | Error::KeyTooLarge { .. }
        | Error::Closed
        | Error::NotConfirmed
        | Error::ExportLength
        | Error::Overrun
        | Error::Kem(kemkit::Error::Randomness) => INTERNAL_ERROR,
        Error::Foreign { .. } => PROTOCOL_VERSION,
        Error::KemNotAccepted { .. } => HANDSHAKE_FAILURE,
        Error::NoCommonSuite => INSUFFICIENT_SECURITY,
        Error::NoUsableKey => UNKNOWN_PSK_IDENTITY,
        Error::Anonymous => CERTIFICATE_REQUIRED,
        Error::UnlistedKey { .. } => ACCESS_DENIED,
        Error::Certificate(Expired | NotYetValid) => CERTIFICATE_EXPIRED,
        Error::Certificate(UnknownIssuer) => UNKNOWN_CA,
        Error::Certificate(Unsupported { .. }) => UNSUPPORTED_CERTIFICATE,
        Error::Certificate(_) => BAD_CERTIFICATE,
        Error::Malformed { .. } | Error::MessageTooLong { .. } => DECODE_ERROR,
        Error::RecordTooLong { .. } => RECORD_OVERFLOW,
        Error::Unexpected { .. } => UNEXPECTED_MESSAGE,
        Error::Illegal { .. } | Error::NotOffered { .. } | Error::Kem(_) => ILLEGAL_PARAMETER,
        Error::MissingExtension { .. } => MISSING_EXTENSION,
        Error::UnsolicitedExtension { .. } => UNSUPPORTED_EXTENSION,
        Error::BadRecord => BAD_RECORD_MAC,
        Error::BadFinished => DECRYPT_ERROR,
    })
}
