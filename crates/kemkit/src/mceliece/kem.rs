//! The two KEMs over Goppa codes: Classic McEliece's own transform, and the encryption scheme that
//! encrypt-then-MAC takes.

use alloc::vec::Vec;
use core::marker::PhantomData;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, declassify};
use kemkit_kernels::goppa::{Check, ErrorVector};
use kemkit_kernels::keccak::{Function, Hash};
use kemkit_kernels::protect::allowance;
use zeroize::Zeroizing;

use crate::error::ensure_length;
use crate::kem::{LongTerm, Operations, Place, Stack, Storage};
use crate::mac::Mac;
use crate::pke::goppa::params::Params;
use crate::pke::goppa::{PrivateKey, PublicKey, SEED_LEN, expanded_len};
use crate::transform::etm::{self, EncryptThenMac, Pke};
use crate::{Error, RandomSource, SharedSecret};

const STACK: Stack =
    Stack { derive: allowance(28), encapsulate: allowance(10), decapsulate: allowance(26) };

/// Classic McEliece.
pub(crate) struct McEliece<P: Params>(PhantomData<P>);

impl<P: Params> LongTerm for McEliece<P> {}

impl<P: Params> Operations for McEliece<P> {
    const PUBLIC_KEY_LEN: usize = P::CODE.public_len();
    const CIPHERTEXT_LEN: usize = P::CODE.syndrome_len();
    const SEED_LEN: usize = SEED_LEN;
    const STACK: Stack = STACK;

    type Public = PublicKey;
    type Prepared = PublicKey;
    type Private = PrivateKey;

    fn parse(bytes: &[u8]) -> Result<PublicKey, Error> {
        PublicKey::from_bytes(P::CODE, bytes)
    }

    fn encoding(key: &PublicKey) -> &[u8] {
        key.as_ref()
    }

    fn prepare(key: &PublicKey) -> PublicKey {
        key.clone()
    }

    fn encapsulate(
        key: &PublicKey,
        rng: &mut dyn RandomSource,
        syndrome: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        encapsulate(key, rng, syndrome)
    }

    fn encapsulate_prepared(
        key: &PublicKey,
        rng: &mut dyn RandomSource,
        syndrome: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        encapsulate(key, rng, syndrome)
    }

    fn derive(seed: &[u8], key: &mut Place<PrivateKey>) -> Result<(), Error> {
        key.put(PrivateKey::from_seed(P::CODE, seed)?);
        Ok(())
    }

    fn public(key: &PrivateKey) -> PublicKey {
        key.public.clone()
    }

    fn decapsulate(key: &PrivateKey, syndrome: &[u8]) -> Result<SharedSecret, Error> {
        decapsulate(key, Check::Length, syndrome)
    }
}

/// The specification's Encap.
fn encapsulate(
    key: &PublicKey,
    rng: &mut dyn RandomSource,
    syndrome: &mut [u8],
) -> Result<SharedSecret, Error> {
    let mut e = Secret::<ErrorVector>::ZERO;
    key.encrypt(rng, &mut e, syndrome)?;
    declassify(syndrome); // It is about to be sent.
    Ok(session_key(&[1], &e[..key.code.error_len()], syndrome))
}

/// The specification's Decap.
pub(super) fn decapsulate(
    key: &PrivateKey,
    check: Check,
    syndrome: &[u8],
) -> Result<SharedSecret, Error> {
    let mut e = Secret::<ErrorVector>::ZERO;
    let is_decoded = key.decrypt(check, syndrome, &mut e)?;

    // (b, e) is (1, e) if decoding succeeded, and otherwise (0, s).
    let (mut b, mut chosen) = (Secret::<[u8; 1]>::ZERO, Secret::<ErrorVector>::ZERO);
    let len = key.s().len();
    chosen[..len].copy_from_slice(key.s());
    is_decoded.copy_if(&mut b, &[1]);
    is_decoded.copy_if(&mut chosen, &e);
    Ok(session_key(&b, &chosen[..len], syndrome))
}

/// K = SHAKE256(b ‖ e ‖ C).
fn session_key(b: &[u8; 1], e: &[u8], c: &[u8]) -> SharedSecret {
    let (mut hash, mut secret) =
        (Hash::new(Backend::current(), Function::SHAKE256), SharedSecret::ZERO);
    hash.absorb(b).absorb(e).absorb(c).read(&mut *secret.0);
    secret
}

impl<P: Params> Storage for McEliece<P> {
    const EXPANDED_LEN: Option<usize> = Some(expanded_len(P::CODE));
    const IS_STORED_AS_PAIR: bool = true;

    fn seed(key: &PrivateKey) -> Option<&[u8]> {
        key.seed()
    }

    fn to_expanded(key: &PrivateKey) -> Option<Zeroizing<Vec<u8>>> {
        Some(Zeroizing::new(key.expanded().to_vec()))
    }

    fn from_expanded(bytes: &[u8], key: &mut Place<PrivateKey>) -> Result<(), Error> {
        key.put(PrivateKey::from_expanded(P::CODE, bytes)?);
        Ok(())
    }

    fn from_pair(
        seed: Option<&[u8]>,
        expanded: &[u8],
        public: &[u8],
        key: &mut Place<PrivateKey>,
    ) -> Result<(), Error> {
        key.put(PrivateKey::from_pair(seed, expanded, Self::parse(public)?)?).check_pairwise()
    }
}

/// Classic McEliece's encryption, whose message is the error vector.
pub(crate) struct Goppa<P: Params>(PhantomData<P>);

// It is a conjecture that the scheme is one-way under plaintext checks.
impl<P: Params, M: Mac> LongTerm for EncryptThenMac<Goppa<P>, M> {}

impl<P: Params> Pke for Goppa<P> {
    const PUBLIC_KEY_LEN: usize = P::CODE.public_len();
    const CIPHERTEXT_LEN: usize = P::CODE.syndrome_len();
    const SALT_LEN: usize = 0;
    const STACK: Stack = STACK;

    type Public = PublicKey;
    type Private = PrivateKey;
    type Message = Secret<ErrorVector>;

    fn parse(bytes: &[u8]) -> Result<PublicKey, Error> {
        PublicKey::from_bytes(P::CODE, bytes)
    }

    fn derive(seed: &[u8], z: &mut [u8; 32]) -> Result<PrivateKey, Error> {
        PrivateKey::from_seed(P::CODE, seed).inspect(|key| rejection_key(key, z))
    }

    fn public(key: &PrivateKey) -> PublicKey {
        key.public.clone()
    }

    fn blank_message() -> Self::Message {
        Secret::ZERO
    }

    fn message_bytes(e: &Self::Message) -> &[u8] {
        &e[..P::CODE.error_len()]
    }

    fn encrypt(
        key: &PublicKey,
        rng: &mut dyn RandomSource,
        e: &mut Self::Message,
        syndrome: &mut [u8],
    ) -> Result<(), Error> {
        key.encrypt(rng, e, syndrome)
    }

    fn decrypt(key: &PrivateKey, syndrome: &[u8], e: &mut Self::Message) -> Result<Mask, Error> {
        key.decrypt(Check::Length, syndrome, e)
    }
}

/// z = SHAKE256(s).
fn rejection_key(key: &PrivateKey, z: &mut [u8; 32]) {
    Hash::of(Backend::current(), Function::SHAKE256, &[], key.s()).read(z);
}

type EtmKey = etm::PrivateKey<PrivateKey>;

/// Completes a stored key, and returns it with whether `h` is the hash of its public key.
fn import<'a>(pke: PrivateKey, h: &[u8], place: &'a mut Place<EtmKey>) -> (&'a PrivateKey, bool) {
    let mut z = Secret::<[u8; 32]>::ZERO;
    rejection_key(&pke, &mut z);
    let key = place.put(EtmKey { h: etm::PublicKey::new(pke.public.clone()).h, pke, z });
    // Whether a key is accepted is public.
    (&key.pke, Mask::equal(h, &key.h).declassify())
}

/// The expanded key is Classic McEliece's, followed by h.
impl<P: Params, M: Mac> Storage for EncryptThenMac<Goppa<P>, M> {
    const EXPANDED_LEN: Option<usize> = Some(expanded_len(P::CODE) + 32);
    const IS_STORED_AS_PAIR: bool = true;

    fn seed(key: &EtmKey) -> Option<&[u8]> {
        key.pke.seed()
    }

    fn to_expanded(key: &EtmKey) -> Option<Zeroizing<Vec<u8>>> {
        Some(Zeroizing::new([key.pke.expanded(), &key.h].concat()))
    }

    fn from_expanded(bytes: &[u8], key: &mut Place<EtmKey>) -> Result<(), Error> {
        let (expanded, h) = bytes.split_at(expanded_len(P::CODE));
        let (_, has_hash) = import(PrivateKey::from_expanded(P::CODE, expanded)?, h, key);
        if has_hash { Ok(()) } else { Err(Error::SeedCheck) }
    }

    fn from_pair(
        seed: Option<&[u8]>,
        bytes: &[u8],
        public: &[u8],
        key: &mut Place<EtmKey>,
    ) -> Result<(), Error> {
        let public = PublicKey::from_bytes(P::CODE, public)?;
        ensure_length!(PrivateKeyLength, bytes.len(), expanded_len(P::CODE) + 32);
        let (expanded, h) = bytes.split_at(expanded_len(P::CODE));
        let (pke, has_hash) = import(PrivateKey::from_pair(seed, expanded, public)?, h, key);
        if has_hash { pke.check_pairwise() } else { Err(Error::HashCheck) }
    }
}
