//! Private keys, key generation and decapsulation, for every set and MAC at once.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::iter::repeat_n;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, SecretSlice, declassify};
use kemkit_kernels::goppa::{Check, Decoder, ErrorVector};
use kemkit_kernels::keccak::{Function, Hash};
use zeroize::Zeroizing;

use super::public::{etm_keys, etm_session_key, session_key};
use super::{PublicKey, Scheme};
use crate::error::ensure_length;
use crate::etm::Tag;
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

/// An attempt at a key fails with probability 0.71, so no seed needs this many.
const MAX_ATTEMPTS: usize = 256;

/// A private key, as its bytes and as a decoder.
#[derive(Clone)]
pub(crate) struct PrivateKey {
    scheme: Scheme,
    pub(super) decoder: Decoder,
    expanded: SecretSlice<u8>,
    /// SHAKE256(s), which encrypt-then-MAC rejects with.
    z: Secret<[u8; 32]>,
    /// The δ that generation began with. The expanded key has that of the attempt that succeeded.
    seed: Option<SecretSlice<u8>>,
    pub public: PublicKey,
}

impl PrivateKey {
    pub fn generate(scheme: Scheme, rng: &mut dyn RandomSource) -> Result<Self, Error> {
        Self::from_seed(scheme, &*draw::<{ Scheme::SEED_LEN }>(rng)?)
    }

    pub fn from_seed(scheme: Scheme, seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), Scheme::SEED_LEN);
        let (public, expanded) = seeded_key_gen(scheme, seed);
        Self::new(Some(seed), &expanded, public)
    }

    /// Generates the pair again from the δ in `bytes`, which finds any wrong bit in them.
    pub fn from_expanded(scheme: Scheme, bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, bytes.len(), scheme.expanded_len());
        let (public, expanded) = seeded_key_gen(scheme, &bytes[..Scheme::SEED_LEN]);
        // Whether a key is accepted is public.
        if !Mask::equal(&expanded, bytes).declassify() {
            return Err(Error::SeedCheck);
        }
        Self::new(None, bytes, public)
    }

    fn new(seed: Option<&[u8]>, bytes: &[u8], public: PublicKey) -> Result<Self, Error> {
        let (backend, scheme) = (Backend::current(), public.scheme);
        ensure_length!(PrivateKeyLength, bytes.len(), scheme.expanded_len());
        let trapdoor = &bytes[Scheme::SEED_LEN..][..scheme.code.trapdoor_len()];
        let (decoder, is_sound) = backend.goppa_decoder(scheme.code, trapdoor);
        // Whether a key is accepted is public.
        if !is_sound.declassify() {
            return Err(Error::GoppaCheck);
        }

        let (expanded, seed) = (secret_copy(bytes), seed.map(secret_copy));
        let mut key = Self { scheme, decoder, expanded, z: Secret::ZERO, seed, public };
        let s = s_and_h(scheme, bytes).0;
        Hash::of(backend, Function::SHAKE256, &[], s).read(&mut *key.z);
        Ok(key)
    }

    /// Takes a stored key with its public key, and checks what can be checked without generating.
    ///
    /// That tells parts of different keys apart. It can miss a few wrong bits in the matrix or
    /// among the control bits, so whoever stores a pair needs a checksum too.
    pub fn from_pair(
        scheme: Scheme,
        seed: Option<&[u8]>,
        expanded: &[u8],
        public: &[u8],
    ) -> Result<Self, Error> {
        let key = Self::new(seed, expanded, PublicKey::from_bytes(scheme, public)?)?;
        let (delta, h) = (&expanded[..Scheme::SEED_LEN], s_and_h(scheme, expanded).1);
        let first = seed.unwrap_or(delta);
        ensure_length!(PrivateKeyLength, first.len(), Scheme::SEED_LEN);
        if !leads_to(scheme, first, expanded) {
            return Err(Error::SeedCheck);
        }
        // Whether a key is accepted is public.
        if !Mask::equal(h, &key.public.h[..h.len()]).declassify() {
            return Err(Error::HashCheck);
        }

        // The secret is thrown away, so its coins can be public.
        let mut coins = Hash::of(Backend::current(), Function::SHAKE256, &[], b"pairwise check");
        let (ciphertext, sent) = key.public.encapsulate_to_vec(&mut |bytes: &mut [u8]| {
            coins.read(bytes);
        })?;
        if key.decapsulate(&ciphertext)? != sent {
            return Err(Error::PairwiseCheck);
        }
        Ok(key)
    }

    pub fn seed(&self) -> Option<&[u8]> {
        self.seed.as_deref()
    }

    pub fn to_expanded(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.expanded.to_vec())
    }

    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate_with(Check::Length, s_and_h(self.scheme, &self.expanded).1, ciphertext)
    }

    pub(super) fn decapsulate_with(
        &self,
        check: Check,
        h: &[u8],
        ciphertext: &[u8],
    ) -> Result<SharedSecret, Error> {
        let (syndrome, tag) = self.scheme.parse_ciphertext(ciphertext)?;
        let (backend, len) = (Backend::current(), self.scheme.code.error_len());
        let mut e = Secret::<ErrorVector>::ZERO;
        let decoded = backend.goppa_decode(&self.decoder, syndrome, check, &mut e);

        let Some(mac) = self.scheme.mac else {
            // (b, e) is (1, e) if decoding succeeded, and otherwise (0, s).
            let (mut b, mut chosen) = (Secret::<[u8; 1]>::ZERO, Secret::<ErrorVector>::ZERO);
            chosen[..len].copy_from_slice(s_and_h(self.scheme, &self.expanded).0);
            decoded.copy_if(&mut b, &[1]);
            decoded.copy_if(&mut chosen, &e);
            return Ok(session_key(backend, &b, &chosen[..len], syndrome));
        };

        let (mut keys, mut expected) = (Secret::<[u8; 64]>::ZERO, Secret::<Tag>::ZERO);
        etm_keys(backend, &e[..len], h, &mut keys);
        let (k_bar, k) = halves(&keys);
        *expected = mac(backend, k, syndrome);

        // The tag alone will not do: what a failed decoding puts out can be guessed, and accepting
        // a tag made under it would be a decoding oracle.
        let (mut if_decoded, mut x) = (self.z.clone(), self.z.clone());
        Mask::equal(&*expected, tag).copy_if(&mut if_decoded, k_bar);
        decoded.copy_if(&mut x, &if_decoded);
        Ok(etm_session_key(backend, &x, ciphertext))
    }
}

/// The specification's SeededKeyGen: the public key, and the expanded private key.
fn seeded_key_gen(scheme: Scheme, seed: &[u8]) -> (PublicKey, SecretSlice<u8>) {
    let (backend, code) = (Backend::current(), scheme.code);
    let mut matrix: Arc<[u8]> = repeat_n(0, code.public_len()).collect();
    let public = Arc::get_mut(&mut matrix).expect("it has no other owner yet");
    let mut coins = SecretSlice::zeroed(code.key_coins_len());
    let mut expanded = SecretSlice::zeroed(scheme.expanded_len());
    let (delta, rest) = expanded.split_at_mut(Scheme::SEED_LEN);
    let (trapdoor, rest) = rest.split_at_mut(code.trapdoor_len());
    let (s, h) = rest.split_at_mut(code.error_len());

    delta.copy_from_slice(seed);
    loop {
        // s ‖ coins ‖ δ′ = SHAKE256(64 ‖ δ)
        let mut stream = Hash::new(backend, Function::SHAKE256);
        stream.absorb_now(&[64]).absorb_now(delta).read(s);
        stream.read(&mut coins);
        if backend.goppa_generate(code, &coins, public, trapdoor) {
            break;
        }
        stream.read(delta);
    }
    declassify(public); // It is the finished public key.

    let public = PublicKey::new(scheme, matrix);
    h.copy_from_slice(&public.h[..h.len()]);
    (public, expanded)
}

/// Whether one of SeededKeyGen's attempts from `seed` has the δ and the s of `expanded`.
fn leads_to(scheme: Scheme, seed: &[u8], expanded: &[u8]) -> bool {
    let mut delta = secret_copy(seed);
    let mut s = SecretSlice::zeroed(scheme.code.error_len());
    let mut coins = SecretSlice::zeroed(scheme.code.key_coins_len());
    for _ in 0..MAX_ATTEMPTS {
        let mut stream = Hash::new(Backend::current(), Function::SHAKE256);
        stream.absorb_now(&[64]).absorb_now(&delta).read(&mut s);
        // Key generation shows the number of attempts too, and the caller gets the verdict.
        if Mask::equal(&delta, &expanded[..Scheme::SEED_LEN]).declassify() {
            return Mask::equal(&s, s_and_h(scheme, expanded).0).declassify();
        }
        stream.read(&mut coins);
        stream.read(&mut delta);
    }
    false
}

/// The end of an expanded key. The plain KEM's h is empty.
fn s_and_h(scheme: Scheme, expanded: &[u8]) -> (&[u8], &[u8]) {
    expanded[Scheme::SEED_LEN + scheme.code.trapdoor_len()..].split_at(scheme.code.error_len())
}

fn secret_copy(bytes: &[u8]) -> SecretSlice<u8> {
    let mut copy = SecretSlice::zeroed(bytes.len());
    copy.copy_from_slice(bytes);
    copy
}
