//! **Insecure** calls that the benchmark needs to reproduce the tables of "Faster generic CCA
//! secure KEM transformation using encrypt-then-MAC".
//!
//! They are not part of the stable API. No published crate may enable the `hazmat` feature,
//! because Cargo would enable it for the whole program.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::lattice::NoiseSampler;

use crate::pke::kpke::{EncryptionKey, Params, start_noise};
use crate::{Error, SharedSecret, etm, mlkem};

/// Decapsulates without consuming the key. A few thousand chosen ciphertexts then recover it.
pub fn decapsulate_reusing<P: Params, M: etm::Mac>(
    key: &etm::DecapsulationKey<P, M>,
    ciphertext: &[u8],
) -> Result<SharedSecret, Error> {
    key.decapsulate_borrowed(ciphertext)
}

/// K-PKE.Encrypt, the expansion of the matrix included. It resists no active attack.
pub fn encrypt<P: Params>(
    key: &mlkem::EncapsulationKey<P>,
    m: &[u8; 32],
    r: &[u8; 32],
) -> P::Ciphertext {
    let backend = Backend::current();
    let (mut expanded, mut noise) = (EncryptionKey::ZERO, NoiseSampler::new(backend));
    expanded
        .expand(backend, &key.0, |matrix| backend.run((matrix, start_noise::<P>(&mut noise, r))));
    let mut ciphertext = P::Ciphertext::ZERO;
    expanded.encrypt(backend, m, &noise, ciphertext.as_mut());
    ciphertext
}

/// K-PKE.Decrypt. It resists no active attack.
pub fn decrypt<P: Params>(
    key: &mlkem::DecapsulationKey<P>,
    ciphertext: &P::Ciphertext,
) -> [u8; 32] {
    let mut m = [0; 32];
    key.secret.decrypt(Backend::current(), ciphertext.as_ref(), &mut m);
    m
}
