//! Settings that have been checked, in the form that the handshake uses.

use kemkit::any::{Algorithm, EncapsulationKey};

use crate::CipherSuite;
use crate::identity::Credential;
use crate::trust::Verifier;

pub(crate) struct ClientSettings {
    /// The pre-distributed key, and its fingerprint.
    pub server_key: Option<(EncapsulationKey, [u8; 32])>,
    pub verifier: Verifier,
    pub identity: Option<Credential>,
    pub kem: Algorithm,
    /// This list is never empty.
    pub suites: Vec<CipherSuite>,
    pub send_early: bool,
}

pub(crate) struct ServerSettings {
    pub identities: Vec<Credential>,
    pub clients: Option<Verifier>,
    pub kems: Vec<Algorithm>,
    pub suites: Vec<CipherSuite>,
    pub send_early: bool,
}
