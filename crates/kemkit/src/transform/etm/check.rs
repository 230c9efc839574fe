//! The checker that users run on their own encryption schemes.

use alloc::vec;
use alloc::vec::Vec;

use super::custom::Scheme;
use super::kem::EncryptThenMac;
use crate::kem::{self, Coins, Fault, ensure};
use crate::mac::Poly1305;

/// Tests an encryption scheme, for use in your own tests.
///
/// It does what [`kem::check`] does. The transform's hashes make any scheme's output look fresh, so it also
/// checks the scheme itself: that messages vary, and that another key does not decrypt them.
pub fn check<S: Scheme>() -> Result<(), Fault> {
    kem::check::<EncryptThenMac<S, Poly1305>>()?;

    let coins = &mut Coins::new(b"encryption");
    let mut messages = Vec::new();
    for _ in 0..16 {
        let mut message = vec![0; S::MESSAGE_LEN];
        S::sample_message(coins, &mut message);
        ensure(!messages.contains(&message), Fault::Constant { function: "sample_message" })?;

        let [(public, _), (_, other)] = [(); 2].map(|()| {
            let (mut public, mut private) =
                (vec![0; S::PUBLIC_KEY_LEN], vec![0; S::PRIVATE_KEY_LEN]);
            S::generate(coins, &mut public, &mut private);
            (public, private)
        });
        let (mut ciphertext, mut decrypted) = (vec![0; S::CIPHERTEXT_LEN], vec![0; S::MESSAGE_LEN]);
        S::encrypt(&public, &message, coins, &mut ciphertext);
        S::decrypt(&other, &ciphertext, &mut decrypted);
        ensure(decrypted != message, Fault::WrongKey)?;
        messages.push(message);
    }
    Ok(())
}
