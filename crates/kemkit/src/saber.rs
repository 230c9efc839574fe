//! Saber.KEM, from D'Anvers and others, "SABER: Mod-LWR based KEM" (round 3). NIST did not select it.
//!
//! A key's seed is the three values that the specification draws, in its order: the one that is hashed into
//! seed_A, then seed_s, then z.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, SecretSlice, Zeroed, declassify};
use kemkit_kernels::keccak::{Background, Function, Hash, Job};
use kemkit_kernels::protect::allowance;
use zeroize::Zeroizing;

use crate::kem::{LongTerm, Operations, Place, Stack, Storage};
use crate::pke::saber::{
    Matrix, MatrixBytes, STACK_LEN, SecretBytes, SecretVector, Set, Vector, decode_vector,
};
use crate::random::draw;
use crate::{Error, RandomSource, SharedSecret};

/// The specification's F and H.
const H: Function = Function::SHA3_256;
const G: Function = Function::SHA3_512;

/// The set whose module has the rank `L`.
pub(crate) struct Saber<const L: usize>;

impl<const L: usize> Saber<L> {
    const SET: Set = Set::of_rank(L);
}

impl<const L: usize> LongTerm for Saber<L> {}

impl<const L: usize> Operations for Saber<L> {
    const PUBLIC_KEY_LEN: usize = Self::SET.public_len();
    const CIPHERTEXT_LEN: usize = Self::SET.vector_len() + Self::SET.message_part_len();
    const SEED_LEN: usize = 96;
    const COINS_LEN: Option<usize> = Some(32);
    const STACK: Stack =
        Stack { derive: allowance(12), encapsulate: allowance(12), decapsulate: allowance(4) }
            .plus(STACK_LEN);

    type Public = Arc<[u8]>;
    type Prepared = PreparedKey;
    type Private = PrivateKey;

    /// The modulus is a power of two, so any bytes are a key.
    fn parse(bytes: &[u8]) -> Result<Arc<[u8]>, Error> {
        Ok(bytes.into())
    }

    fn encoding(key: &Arc<[u8]>) -> &[u8] {
        key
    }

    fn prepare(key: &Arc<[u8]>) -> PreparedKey {
        PreparedKey::expand(Self::SET, key.clone())
    }

    fn encapsulate(
        key: &Arc<[u8]>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        Ok(encapsulate(Self::SET, key, &*draw::<32>(rng)?, ciphertext))
    }

    fn encapsulate_prepared(
        key: &PreparedKey,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        Ok(key.encapsulate(&*draw::<32>(rng)?, ciphertext))
    }

    fn derive(seed: &[u8], key: &mut Place<PrivateKey>) -> Result<(), Error> {
        key.put(PrivateKey::generate(Self::SET, seed));
        Ok(())
    }

    fn public(key: &PrivateKey) -> Arc<[u8]> {
        key.prepared.public.clone()
    }

    fn decapsulate(key: &PrivateKey, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(key.decapsulate(ciphertext))
    }
}

impl<const L: usize> Storage for Saber<L> {
    const EXPANDED_LEN: Option<usize> = Some(Self::SET.private_len() + Self::SET.public_len() + 64);

    fn seed(key: &PrivateKey) -> Option<&[u8]> {
        key.seed.as_deref()
    }

    fn to_expanded(key: &PrivateKey) -> Option<Zeroizing<Vec<u8>>> {
        let PreparedKey { public, hash, .. } = &key.prepared;
        Some(Zeroizing::new([&key.encoded_s[..], public, hash, &*key.z].concat()))
    }

    fn from_expanded(bytes: &[u8], key: &mut Place<PrivateKey>) -> Result<(), Error> {
        key.put(PrivateKey::import(Self::SET, bytes)?);
        Ok(())
    }
}

/// A public key with its matrix and its hash.
pub(crate) struct PreparedKey {
    set: Set,
    public: Arc<[u8]>,
    a: Matrix,
    hash: [u8; 32],
}

impl PreparedKey {
    #[inline(never)]
    fn expand(set: Set, public: Arc<[u8]>) -> Self {
        let (backend, mut bytes, mut hash) = (Backend::current(), MatrixBytes::ZERO, [0; 32]);
        {
            let mut matrix = set.matrix_job(backend, &public[set.vector_len()..], &mut bytes);
            Hash::of(backend, H, &[], &public).read_with_background(&mut matrix, &mut hash);
            backend.run(matrix);
        }
        Self { set, a: Matrix::new(set, backend, &bytes), public, hash }
    }

    /// Saber.KEM.Encaps.
    #[inline(never)]
    fn encapsulate(&self, random: &[u8], ciphertext: &mut [u8]) -> SharedSecret {
        let (backend, mut m) = (Backend::current(), Secret::<[u8; 32]>::ZERO);
        Hash::of(backend, H, random, &[]).read(&mut *m);
        let (k, s) = derive(self.set, backend, &m, &self.hash, ());
        self.encrypt(backend, &s, &m, ciphertext);
        send(backend, &k, ciphertext)
    }

    /// Saber.PKE.Enc.
    fn encrypt(&self, backend: Backend, s: &SecretVector, m: &[u8; 32], ciphertext: &mut [u8]) {
        let (b_prime, c_m) = ciphertext.split_at_mut(self.set.vector_len());
        s.encrypt_shared(backend, &self.a, b_prime);
        let mut b = Vector::ZERO;
        decode_vector(backend, &self.public, &mut b);
        s.encrypt_message(backend, &b, m, c_m);
    }
}

/// Saber.KEM.Encaps, for a key that is not prepared. The matrix is one long sequential hash, so all the
/// hashes before the products share its permutations.
#[inline(never)]
fn encapsulate(set: Set, public: &Arc<[u8]>, random: &[u8], ciphertext: &mut [u8]) -> SharedSecret {
    let (backend, mut bytes) = (Backend::current(), MatrixBytes::ZERO);
    let (mut m, mut hash) = (Secret::<[u8; 32]>::ZERO, [0; 32]);
    let (k, s) = {
        let mut matrix = set.matrix_job(backend, &public[set.vector_len()..], &mut bytes);
        let mut message = Hash::of(backend, H, random, &[]);
        Hash::of(backend, H, &[], public)
            .read_with_background((&mut matrix, &mut message), &mut hash);
        message.read(&mut *m);
        let derived = derive(set, backend, &m, &hash, &mut matrix);
        backend.run(matrix);
        derived
    };
    let key =
        PreparedKey { set, public: public.clone(), a: Matrix::new(set, backend, &bytes), hash };
    key.encrypt(backend, &s, &m, ciphertext);
    send(backend, &k, ciphertext)
}

/// K̂ and s′ = GenSecret(r), where K̂ ‖ r = G(m ‖ the key's hash).
#[inline]
fn derive(
    set: Set,
    backend: Backend,
    m: &[u8; 32],
    key_hash: &[u8; 32],
    mut background: impl Job,
) -> (SharedSecret, SecretVector) {
    let (mut k_r, mut bytes) = (Secret::<[u8; 64]>::ZERO, Secret::<SecretBytes>::ZERO);
    Hash::of(backend, G, m, key_hash).read_with_background(&mut background, &mut *k_r);
    let (k, r) = k_r.split_at(32);
    backend.run_sequential((set.secret_job(backend, r, &mut bytes), Background(background)));
    (SharedSecret::new(k), SecretVector::new(set, backend, &bytes))
}

/// Releases a finished ciphertext, and returns its secret.
fn send(backend: Backend, k: &SharedSecret, ciphertext: &mut [u8]) -> SharedSecret {
    declassify(ciphertext); // It is about to be sent.
    finish(backend, k, &mut Hash::of(backend, H, &[], ciphertext))
}

/// H(K̂ ‖ H(c)), from a hash that has been given the ciphertext.
fn finish(backend: Backend, k: &SharedSecret, ciphertext: &mut Hash<'_>) -> SharedSecret {
    let (mut digest, mut secret) = ([0; 32], SharedSecret::ZERO);
    ciphertext.read(&mut digest);
    Hash::of(backend, H, k.as_bytes(), &digest).read(secret.as_mut_bytes());
    secret
}

pub(crate) struct PrivateKey {
    s: SecretVector,
    encoded_s: SecretSlice<u8>,
    prepared: PreparedKey,
    /// What stands in for K̂ when a ciphertext is rejected.
    z: SecretSlice<u8>,
    seed: Option<SecretSlice<u8>>,
}

impl PrivateKey {
    /// Saber.KEM.KeyGen.
    #[inline(never)]
    fn generate(set: Set, seed: &[u8]) -> Self {
        let (backend, mut public) = (Backend::current(), vec![0; set.public_len()]);
        let (b, seed_a) = public.split_at_mut(set.vector_len());
        let (mut matrix_bytes, mut bytes) = (MatrixBytes::ZERO, Secret::<SecretBytes>::ZERO);
        {
            let mut secret = set.secret_job(backend, &seed[32..64], &mut bytes);
            Hash::of(backend, Function::SHAKE128, &seed[..32], &[])
                .read_with_background(&mut secret, seed_a);
            declassify(seed_a); // It ends the public key.
            backend.run_sequential((set.matrix_job(backend, seed_a, &mut matrix_bytes), secret));
        }
        let a = Matrix::new(set, backend, &matrix_bytes);
        let s = SecretVector::new(set, backend, &bytes);
        s.public_vector(backend, &a, b);
        declassify(b); // It is the rest of the public key.

        let (mut encoded_s, mut hash) = (SecretSlice::zeroed(set.private_len()), [0; 32]);
        set.encode_secret(backend, &bytes, &mut encoded_s);
        Hash::of(backend, H, &[], &public).read(&mut hash);
        let prepared = PreparedKey { set, public: public.into(), a, hash };
        let (z, seed) = (SecretSlice::copy_of(&seed[64..]), Some(SecretSlice::copy_of(seed)));
        Self { s, encoded_s, prepared, z, seed }
    }

    /// Reads s ‖ pk ‖ H(pk) ‖ z. It checks the hash, that s is small, and that s gives the public key.
    #[inline(never)]
    fn import(set: Set, bytes: &[u8]) -> Result<Self, Error> {
        let (encoded_s, rest) = bytes.split_at(set.private_len());
        let (public, rest) = rest.split_at(set.public_len());
        let (hash, z) = rest.split_at(32);
        let prepared = PreparedKey::expand(set, public.into());
        if prepared.hash != hash {
            return Err(Error::HashCheck);
        }

        let (backend, mut b) = (Backend::current(), SecretSlice::zeroed(set.vector_len()));
        let (s, is_small) = SecretVector::decode(set, backend, encoded_s);
        s.public_vector(backend, &prepared.a, &mut b);
        // The caller is told whether its key is valid.
        if !(is_small & Mask::equal(&b, &public[..b.len()])).declassify() {
            return Err(Error::PairwiseCheck);
        }
        let (encoded_s, z) = (SecretSlice::copy_of(encoded_s), SecretSlice::copy_of(z));
        Ok(Self { s, encoded_s, prepared, z, seed: None })
    }

    /// Saber.KEM.Decaps.
    #[inline(never)]
    fn decapsulate(&self, ciphertext: &[u8]) -> SharedSecret {
        let (backend, key) = (Backend::current(), &self.prepared);
        let (b_prime, c_m) = ciphertext.split_at(key.set.vector_len());
        let mut m = Secret::<[u8; 32]>::ZERO;
        self.s.receive(backend, b_prime).decrypt(backend, c_m, &mut *m);

        let mut digest = Hash::of(backend, H, &[], ciphertext);
        let (k, s) = derive(key.set, backend, &m, &key.hash, &mut digest);
        let mut again = SecretSlice::zeroed(ciphertext.len());
        key.encrypt(backend, &s, &m, &mut again);

        let mut chosen = SharedSecret::new(&self.z);
        Mask::equal(ciphertext, &again).copy_if(&mut chosen.0, &k.0);
        finish(backend, &chosen, &mut digest)
    }
}
