//! The alerts of RFC 8446, section 6.

pub const CLOSE_NOTIFY: u8 = 0;
pub const UNEXPECTED_MESSAGE: u8 = 10;
pub const BAD_RECORD_MAC: u8 = 20;
pub const RECORD_OVERFLOW: u8 = 22;
pub const HANDSHAKE_FAILURE: u8 = 40;
pub const BAD_CERTIFICATE: u8 = 42;
pub const UNSUPPORTED_CERTIFICATE: u8 = 43;
pub const CERTIFICATE_REVOKED: u8 = 44;
pub const CERTIFICATE_EXPIRED: u8 = 45;
pub const CERTIFICATE_UNKNOWN: u8 = 46;
pub const ILLEGAL_PARAMETER: u8 = 47;
pub const UNKNOWN_CA: u8 = 48;
pub const ACCESS_DENIED: u8 = 49;
pub const DECODE_ERROR: u8 = 50;
pub const DECRYPT_ERROR: u8 = 51;
pub const PROTOCOL_VERSION: u8 = 70;
pub const INSUFFICIENT_SECURITY: u8 = 71;
pub const INTERNAL_ERROR: u8 = 80;
pub const USER_CANCELED: u8 = 90;
pub const MISSING_EXTENSION: u8 = 109;
pub const UNSUPPORTED_EXTENSION: u8 = 110;
pub const UNKNOWN_PSK_IDENTITY: u8 = 115;
pub const CERTIFICATE_REQUIRED: u8 = 116;

pub fn explain(code: u8) -> &'static str {
    match code {
        CLOSE_NOTIFY => "it closed the connection during the handshake",
        UNEXPECTED_MESSAGE => "a message of ours came out of turn",
        BAD_RECORD_MAC => "a record of ours failed authentication",
        RECORD_OVERFLOW => "a record of ours was too long",
        HANDSHAKE_FAILURE => "it does not accept our ephemeral KEM, or speaks ordinary TLS",
        BAD_CERTIFICATE | UNSUPPORTED_CERTIFICATE => "it does not accept our certificate",
        CERTIFICATE_EXPIRED => "our certificate has expired or is not valid yet",
        CERTIFICATE_REVOKED => "our certificate has been revoked",
        CERTIFICATE_UNKNOWN => "it has no current revocation list from our certificate's issuer",
        ILLEGAL_PARAMETER => "a value that we sent is invalid",
        UNKNOWN_CA => "it does not trust our certificate's issuer",
        ACCESS_DENIED => "our key is not one that it lists, or it denies our key or our name",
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
