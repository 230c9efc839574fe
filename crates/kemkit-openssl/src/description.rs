//! What the provider says about itself, and about its TLS groups.

use std::ffi::{CStr, CString};

use crate::scheme::{Family, SCHEMES, Scheme};
use crate::value::Value;

/// kemkit is not a validated module, so a query for `fips=yes` never finds it. A query can name
/// only one `provider`, so one that already prefers another can prefer kemkit by the last property.
pub const PROPERTIES: &str = "provider=kemkit,fips=no,provider.kemkit=yes";

pub const NAME: &CStr = c"name";
pub const VERSION: &CStr = c"version";
pub const BUILD: &CStr = c"buildinfo";
pub const STATUS: &CStr = c"status";

const TLS_1_3: u32 = 0x0304;
const DTLS_1_3: u32 = 0xfefc;
const NO_MAXIMUM: u32 = 0;

/// The texts that OpenSSL keeps pointers to.
pub struct Description {
    version: CString,
    build: CString,
    /// The name, the code point and the security bits of each group.
    groups: Vec<(CString, u16, u32)>,
}

impl Description {
    /// An OpenSSL that has ML-KEM describes the standard groups itself, and fetches their algorithms from
    /// whichever provider is preferred. It would list a group twice if that were described here too.
    pub fn new(has_own_ml_kem: bool) -> Self {
        let text = |text: &str| CString::new(text).expect("our own texts have no NUL");
        let backend = kemkit_kernels::Backend::current().name();
        let is_new = |scheme: &&Scheme| !has_own_ml_kem || scheme.family == Family::SingleUse;
        let groups = SCHEMES.iter().filter(is_new).filter_map(|scheme| {
            scheme.group.map(|group| (text(group.name), group.code_point, scheme.security_bits()))
        });
        Self {
            version: text(env!("CARGO_PKG_VERSION")),
            build: text(&format!("{backend} back end")),
            groups: groups.collect(),
        }
    }

    pub fn parameter(&self, name: &CStr) -> Option<Value<'_>> {
        match name {
            _ if name == NAME => Some(Value::Text(c"kemkit")),
            _ if name == VERSION => Some(Value::Text(&self.version)),
            _ if name == BUILD => Some(Value::Text(&self.build)),
            _ if name == STATUS => Some(Value::Number(1)),
            _ => None,
        }
    }

    /// Describing a group does not turn it on: libssl uses those in its default list, or in `Groups`.
    pub fn tls_groups(&self) -> impl Iterator<Item = [(&'static CStr, Value<'_>); 10]> {
        self.groups.iter().map(|(name, code_point, security_bits)| {
            [
                (c"tls-group-name", Value::Text(name)),
                (c"tls-group-name-internal", Value::Text(name)),
                (c"tls-group-alg", Value::Text(name)),
                (c"tls-group-id", Value::Number((*code_point).into())),
                (c"tls-group-sec-bits", Value::Number(*security_bits)),
                (c"tls-group-is-kem", Value::Number(1)),
                (c"tls-min-tls", Value::Number(TLS_1_3)),
                (c"tls-max-tls", Value::Number(NO_MAXIMUM)),
                (c"tls-min-dtls", Value::Number(DTLS_1_3)),
                (c"tls-max-dtls", Value::Number(NO_MAXIMUM)),
            ]
        })
    }
}
