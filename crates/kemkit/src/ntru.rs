//! The KEM ntruhps2048509 of Chen and others, "NTRU" (round 3). NIST did not select it.
//!
//! The specification makes a key from 2,445 random bytes: 2,413 for f and g, and then the rejection key.
//! Here those are the output of SHAKE256 on a seed of 32 bytes.

use alloc::sync::Arc;
use alloc::vec::Vec;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Secret, SecretSlice, declassify};
use kemkit_kernels::keccak::{Function, Hash};
use kemkit_kernels::protect::allowance;
use zeroize::Zeroizing;

use crate::kem::{LongTerm, Operations, Place, Stack, Storage};
use crate::pke::ntru::{
    COINS_LEN, DecryptionKey, EncryptionKey, Message, POLY_LEN, PRIVATE_LEN, padding,
};
use crate::{Error, RandomSource, SharedSecret};

const H: Function = Function::SHA3_256;

pub(crate) struct NtruHps2048509;

pub(crate) struct PrivateKey {
    key: DecryptionKey,
    public: Arc<[u8]>,
    /// What is hashed with a ciphertext that is rejected.
    rejection_key: SecretSlice<u8>,
    seed: Option<SecretSlice<u8>>,
}

impl PrivateKey {
    /// Key_Pair.
    fn generate(coins: &[u8; COINS_LEN], rejection_key: &[u8]) -> Self {
        let mut public = [0; POLY_LEN];
        let key = DecryptionKey::generate(Backend::current(), coins, &mut public);
        Self::new(key, &mut public, rejection_key)
    }

    fn new(key: DecryptionKey, public: &mut [u8], rejection_key: &[u8]) -> Self {
        declassify(public); // It is the finished public key.
        let rejection_key = SecretSlice::copy_of(rejection_key);
        Self { key, public: Arc::from(&*public), rejection_key, seed: None }
    }
}

impl LongTerm for NtruHps2048509 {}

impl Operations for NtruHps2048509 {
    const PUBLIC_KEY_LEN: usize = POLY_LEN;
    const CIPHERTEXT_LEN: usize = POLY_LEN;
    const SEED_LEN: usize = 32;
    const STACK: Stack =
        Stack { derive: allowance(20), encapsulate: allowance(14), decapsulate: allowance(11) };

    type Public = Arc<[u8]>;
    type Prepared = EncryptionKey;
    type Private = PrivateKey;

    fn parse(bytes: &[u8]) -> Result<Arc<[u8]>, Error> {
        if padding(bytes) == 0 { Ok(bytes.into()) } else { Err(Error::PublicKeyPadding) }
    }

    fn encoding(key: &Arc<[u8]>) -> &[u8] {
        key
    }

    fn prepare(key: &Arc<[u8]>) -> EncryptionKey {
        EncryptionKey::decode(Backend::current(), key)
    }

    fn encapsulate(
        key: &Arc<[u8]>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        Self::encapsulate_prepared(&Self::prepare(key), rng, ciphertext)
    }

    fn encapsulate_prepared(
        key: &EncryptionKey,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (backend, mut coins) = (Backend::current(), Secret::<[u8; COINS_LEN]>::ZERO);
        let (mut message, mut secret) = (Message::ZERO, SharedSecret::ZERO);
        rng.fill(&mut *coins)?;
        key.encrypt(backend, &coins, &mut message, ciphertext);
        declassify(ciphertext); // It is about to be sent.
        Hash::of(backend, H, &[], &*message).read(secret.as_mut_bytes());
        Ok(secret)
    }

    fn derive(seed: &[u8], key: &mut Place<PrivateKey>) -> Result<(), Error> {
        let mut random = Secret::<[u8; COINS_LEN + 32]>::ZERO;
        Hash::of(Backend::current(), Function::SHAKE256, seed, &[]).read(&mut *random);
        let (coins, rejection_key) = random.as_chunks();
        key.put(PrivateKey::generate(&coins[0], rejection_key)).seed =
            Some(SecretSlice::copy_of(seed));
        Ok(())
    }

    fn public(key: &PrivateKey) -> Arc<[u8]> {
        key.public.clone()
    }

    fn decapsulate(key: &PrivateKey, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        let (backend, mut message) = (Backend::current(), Message::ZERO);
        let is_valid = key.key.decrypt(backend, ciphertext, &mut message);

        let (mut secret, mut chosen) = (SharedSecret::ZERO, SharedSecret::ZERO);
        let mut rejection = Hash::of(backend, H, &key.rejection_key, ciphertext);
        Hash::of(backend, H, &[], &*message).read_with_background(&mut rejection, &mut *secret.0);
        rejection.read(&mut *chosen.0);
        is_valid.copy_if(&mut chosen.0, &secret.0);
        Ok(chosen)
    }
}

impl Storage for NtruHps2048509 {
    const EXPANDED_LEN: Option<usize> = Some(PRIVATE_LEN + 32);

    fn seed(key: &PrivateKey) -> Option<&[u8]> {
        key.seed.as_deref()
    }

    fn to_expanded(key: &PrivateKey) -> Option<Zeroizing<Vec<u8>>> {
        Some(Zeroizing::new([key.key.as_bytes(), &key.rejection_key].concat()))
    }

    fn from_expanded(bytes: &[u8], key: &mut Place<PrivateKey>) -> Result<(), Error> {
        let ((encoded, rejection_key), mut public) = (bytes.split_at(PRIVATE_LEN), [0; POLY_LEN]);
        let (decoded, is_valid) = DecryptionKey::decode(Backend::current(), encoded, &mut public);
        // The caller is told whether its key is valid.
        if !is_valid.declassify() {
            return Err(Error::PairwiseCheck);
        }
        key.put(PrivateKey::new(decoded, &mut public, rejection_key));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use kemkit_testing::nist::check_records;
    use kemkit_testing::{cases_where, on_each_backend};

    use super::{NtruHps2048509 as Ntru, *};

    /// These keys come from 2,445 random bytes, so no seed gives them, and no public call.
    #[test]
    fn known_answers() {
        on_each_backend(|| {
            let is_ntru =
                |case: &kemkit_testing::Case| case.text("parameterSet").starts_with("NTRU");
            for case in cases_where("round3/kat.json", is_ntru) {
                check_records(&case, true, |mut rng| {
                    let (mut coins, mut rejection_key) = ([0; COINS_LEN], [0; 32]);
                    rng(&mut coins);
                    rng(&mut rejection_key);
                    let key = PrivateKey::generate(&coins, &rejection_key);
                    let mut ciphertext = [0; POLY_LEN];
                    let secret = Ntru::encapsulate(&key.public, &mut rng, &mut ciphertext).unwrap();
                    assert_eq!(Ntru::decapsulate(&key, &ciphertext).unwrap(), secret);
                    let expanded = Ntru::to_expanded(&key).unwrap();
                    [&key.public[..], &expanded, &ciphertext, secret.as_bytes()].map(<[u8]>::to_vec)
                });
            }
        });
    }
}
