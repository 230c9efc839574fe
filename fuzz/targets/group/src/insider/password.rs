//! Doctored states with a password. Only the genuine one decrypts.

use std::sync::LazyLock;

use fuzz_support::check_message;

use super::fields::{Cutter, Fields, wrap};
use crate::kind::Version;
use crate::{Candidate, Error, Kind, StateKey};

/// Its cost is only 4, so that scrypt takes no time.
const GENUINE: &[u8] =
    include_bytes!("../../../../../crates/kemkit-group/tests/fixtures/encrypted.state");
const PASSWORD: &[u8] = b"correct horse";

static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let header = Cutter::new(Kind::EncryptedState, GENUINE).fields(&[1, 1, 16, 16, 24]);
    let ciphertext = header.rest().rest().len() - 16;
    header.fields(&[ciphertext]).finish(0)
});

pub fn run(_repairs: u8, plan: u8, script: &[u8]) {
    let contents = FIELDS.edited(script, &[&FIELDS]);
    let bytes = wrap(Kind::EncryptedState, Version::One, &[&contents]);
    assert_eq!(Candidate::load(&bytes).unwrap_err(), Error::PasswordRequired);

    // A key that is at hand is tried on any cost. One is derived only if that is quick, or refused.
    let is_slow = matches!(contents.get(1), Some(7..=20));
    let source = if is_slow || plan & 1 != 0 { GENUINE } else { &bytes };
    match StateKey::derive(PASSWORD, source).and_then(|key| key.decrypt(&bytes)) {
        Ok(state) => assert!(bytes == GENUINE && Kind::of(&state) == StateKey::kind_in(&bytes)),
        Err(error) => {
            assert!(bytes != GENUINE, "{error}");
            check_message(error);
        }
    }
}
