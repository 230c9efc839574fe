//! Private keys, key generation and decryption, for every parameter set at once.

use alloc::sync::Arc;
use alloc::vec;
use core::iter::repeat_n;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, SecretSlice, declassify};
use kemkit_kernels::goppa::{Check, Code, Decoder, ErrorVector};
use kemkit_kernels::keccak::{Function, Hash};

use super::public::PublicKey;
use crate::Error;
use crate::error::ensure_length;

/// The length of δ.
pub(crate) const SEED_LEN: usize = 32;

/// An attempt at a key fails with probability 0.71, so no seed needs this many.
const MAX_ATTEMPTS: usize = 256;

/// The length of δ ‖ c ‖ g ‖ control bits ‖ s.
pub(crate) const fn expanded_len(code: &Code) -> usize {
    SEED_LEN + code.trapdoor_len() + code.error_len()
}

/// A private key, as its bytes and as a decoder.
#[derive(Clone)]
pub(crate) struct PrivateKey {
    decoder: Decoder,
    expanded: SecretSlice<u8>,
    /// The δ that generation began with. The expanded key has that of the attempt that succeeded.
    seed: Option<SecretSlice<u8>>,
    pub public: PublicKey,
}

impl PrivateKey {
    pub fn from_seed(code: &'static Code, seed: &[u8]) -> Result<Self, Error> {
        let (public, expanded) = seeded_key_gen(code, seed);
        Self::new(Some(seed), &expanded, public)
    }

    /// Generates the pair again from the δ in `bytes`, which finds any wrong bit in them.
    pub fn from_expanded(code: &'static Code, bytes: &[u8]) -> Result<Self, Error> {
        let (public, expanded) = seeded_key_gen(code, &bytes[..SEED_LEN]);
        // Whether a key is accepted is public.
        if !Mask::equal(&expanded, bytes).declassify() {
            return Err(Error::SeedCheck);
        }
        Self::new(None, bytes, public)
    }

    /// Takes a stored key with its public key, and checks that its seeds belong together. The caller
    /// then makes the [pairwise check](Self::check_pairwise).
    ///
    /// Those checks tell parts of different keys apart. They can miss a few wrong bits in the matrix or
    /// among the control bits, so whoever stores a pair needs a checksum too.
    pub fn from_pair(
        seed: Option<&[u8]>,
        expanded: &[u8],
        public: PublicKey,
    ) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, expanded.len(), expanded_len(public.code));
        let key = Self::new(seed, expanded, public)?;
        let first = seed.unwrap_or(&expanded[..SEED_LEN]);
        ensure_length!(PrivateKeyLength, first.len(), SEED_LEN);
        if key.follows_from(first) { Ok(key) } else { Err(Error::SeedCheck) }
    }

    fn new(seed: Option<&[u8]>, expanded: &[u8], public: PublicKey) -> Result<Self, Error> {
        let trapdoor = &expanded[SEED_LEN..][..public.code.trapdoor_len()];
        let (decoder, is_sound) = Backend::current().goppa_decoder(public.code, trapdoor);
        // Whether a key is accepted is public.
        if !is_sound.declassify() {
            return Err(Error::GoppaCheck);
        }
        let (expanded, seed) = (SecretSlice::copy_of(expanded), seed.map(SecretSlice::copy_of));
        Ok(Self { decoder, expanded, seed, public })
    }

    /// Whether one of SeededKeyGen's attempts from `seed` has this key's δ and s.
    fn follows_from(&self, seed: &[u8]) -> bool {
        let code = self.public.code;
        let mut delta = SecretSlice::copy_of(seed);
        let mut s = SecretSlice::zeroed(code.error_len());
        let mut coins = SecretSlice::zeroed(code.key_coins_len());
        for _ in 0..MAX_ATTEMPTS {
            let mut stream = Hash::new(Backend::current(), Function::SHAKE256);
            stream.absorb_now(&[64]).absorb_now(&delta).read(&mut s);
            // Key generation shows the number of attempts too, and the caller gets the verdict.
            if Mask::equal(&delta, &self.expanded[..SEED_LEN]).declassify() {
                return Mask::equal(&s, self.s()).declassify();
            }
            stream.read(&mut coins);
            stream.read(&mut delta);
        }
        false
    }

    /// Checks that the key decrypts what its public key encrypts.
    pub fn check_pairwise(&self) -> Result<(), Error> {
        // The message is thrown away, so its coins can be public.
        let mut coins = Hash::of(Backend::current(), Function::SHAKE256, &[], b"pairwise check");
        let (mut e, mut decrypted) = ([0; _], Secret::<ErrorVector>::ZERO);
        let mut syndrome = vec![0; self.public.code.syndrome_len()];
        self.public.encrypt(&mut |bytes: &mut [u8]| coins.read(bytes), &mut e, &mut syndrome)?;
        let is_decoded = self.decrypt(Check::Length, &syndrome, &mut decrypted)?;
        let len = self.public.code.error_len();
        // Whether a key is accepted is public.
        let is_equal = (is_decoded & Mask::equal(&e[..len], &decrypted[..len])).declassify();
        if is_equal { Ok(()) } else { Err(Error::PairwiseCheck) }
    }

    pub fn seed(&self) -> Option<&[u8]> {
        self.seed.as_deref()
    }

    /// The key as Classic McEliece encodes it.
    pub fn expanded(&self) -> &[u8] {
        &self.expanded
    }

    /// The secret string that implicit rejection hashes.
    pub fn s(&self) -> &[u8] {
        &self.expanded[SEED_LEN + self.public.code.trapdoor_len()..]
    }

    /// Checks the padding of a syndrome, and decodes it. The result is whether `e` has weight t and that
    /// syndrome. If not, `e` can be guessed.
    pub fn decrypt(
        &self,
        check: Check,
        syndrome: &[u8],
        e: &mut ErrorVector,
    ) -> Result<Mask, Error> {
        if !self.public.code.is_syndrome_padded(syndrome) {
            return Err(Error::CiphertextPadding);
        }
        Ok(Backend::current().goppa_decode(&self.decoder, syndrome, check, e))
    }
}

/// The specification's SeededKeyGen: the public key, and the expanded private key.
fn seeded_key_gen(code: &'static Code, seed: &[u8]) -> (PublicKey, SecretSlice<u8>) {
    let backend = Backend::current();
    let mut matrix: Arc<[u8]> = repeat_n(0, code.public_len()).collect();
    let public = Arc::get_mut(&mut matrix).expect("it has no other owner yet");
    let mut coins = SecretSlice::zeroed(code.key_coins_len());
    let mut expanded = SecretSlice::zeroed(expanded_len(code));
    let (delta, rest) = expanded.split_at_mut(SEED_LEN);
    let (trapdoor, s) = rest.split_at_mut(code.trapdoor_len());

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
    (PublicKey { code, matrix }, expanded)
}
