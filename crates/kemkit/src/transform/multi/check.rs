//! The checker that users run on their own multi-recipient schemes.

use alloc::vec;
use alloc::vec::Vec;

use super::ciphertext::Ciphertext;
use super::custom::Scheme;
use super::kem::MultiRecipient;
use crate::Error;
use crate::batch::GROUP;
use crate::kem::{self, Coins, Fault, PrivateKey, ensure, flips};

/// One more than a group, so that finding a slot takes more than one pass.
const RECIPIENTS: usize = GROUP + 1;

/// Tests a multi-recipient scheme, for use in your own tests.
///
/// It does what [`kem::check`] does. Then it checks that the shared part depends on its coins, that each
/// of several recipients finds its slot, that an outsider neither finds nor decrypts one, and that no changed byte is accepted.
pub fn check<S: Scheme>() -> Result<(), Fault> {
    kem::check::<MultiRecipient<S>>()?;

    let mut coins = Coins::new(b"recipients");
    let rng = &mut |bytes: &mut [u8]| coins.fill(bytes);
    let outsider = PrivateKey::<MultiRecipient<S>>::generate(rng)?;
    let keys = (0..RECIPIENTS).map(|_| PrivateKey::<MultiRecipient<S>>::generate(rng));
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let publics = Vec::from_iter(keys.iter().map(|key| key.encapsulation_key()));

    let (ciphertext, sent) = Ciphertext::encapsulate_with_rng(&publics, rng)?;
    for (index, key) in keys.iter().enumerate() {
        let found = key.get().find(ciphertext.as_bytes(), RECIPIENTS);
        let extracted = key.decapsulate(&ciphertext.extract(index).unwrap_or_default());
        ensure(found.as_ref() == Ok(&sent) && extracted == found, Fault::RoundTrip)?;
    }
    let found = outsider.get().find(ciphertext.as_bytes(), RECIPIENTS);
    ensure(found == Err(Error::NotAddressed), Fault::WrongKey)?;

    // The transform rejects an outsider even if the scheme encrypts nothing, so this tries the scheme alone.
    let (mut message, mut decrypted) = (vec![0; S::MESSAGE_LEN], vec![0; S::MESSAGE_LEN]);
    Coins::new(b"message").fill(&mut message);
    let (known, _) = Ciphertext::encapsulate_with_rng(&publics[..1], &mut |coins: &mut [u8]| {
        coins[..message.len()].copy_from_slice(&message);
    })?;
    let (shared, slot) = (&known.shared()[..S::SHARED_LEN], known.slot(0).unwrap_or_default());
    S::decrypt(&outsider.get().private, shared, slot, &mut decrypted);
    ensure(decrypted != message, Fault::WrongKey)?;

    // The transform's hash makes two shared parts differ in any case, so this looks at the scheme's own.
    let (single, _) = Ciphertext::encapsulate_with_rng(&publics[..1], rng)?;
    let is_fresh = single.shared()[..S::SHARED_LEN] != ciphertext.shared()[..S::SHARED_LEN];
    ensure(is_fresh || S::SHARED_LEN == 0, Fault::Constant { function: "encrypt_shared" })?;
    for (position, changed) in flips(single.as_bytes()) {
        ensure(keys[0].get().find(&changed, 1).is_err(), Fault::Malleable { position })?;
    }
    Ok(())
}
