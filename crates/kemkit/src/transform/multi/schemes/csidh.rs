//! The encryption scheme over CSIDH, in figure 7 of Katsumata, Kwiatkowski, Pintore and Prest, "Scalable
//! Ciphertext Compression Techniques for Post-Quantum KEMs and their Applications".
//!
//! A key is a ⋆ E₀, and the shared part is R = b ⋆ E₀. A slot is M under a pad from b ⋆ ek = a ⋆ R.

use core::array::from_fn;
use core::slice::from_mut;

use kemkit_kernels::Backend;
use kemkit_kernels::csidh::{Encoded as Curve, Exponents};
use kemkit_kernels::ct::{Mask, Secret};
use kemkit_kernels::keccak::Hash;
use kemkit_kernels::protect::allowance;

use crate::Error;
use crate::batch::GROUP;
use crate::kem::{LongTerm, Stack};
use crate::transform::multi::hash::{
    COMMITMENT_LEN, Prefix, Tag, X, commitment, match_commitment, x,
};
use crate::transform::multi::kem::MultiRecipient;
use crate::transform::multi::mpke::{Domain, Key, Mpke, Sizes};

const CURVE_LEN: usize = size_of::<Curve>();
const MESSAGE_LEN: usize = 16;
const SALT_LEN: usize = 32;
/// E₀, which is y² = x³ + x.
const BASE: Curve = [0; CURVE_LEN];

type Seed = Secret<[u8; 32]>;
type Pad = Secret<[u8; MESSAGE_LEN]>;

pub(crate) enum Csidh512 {}

impl LongTerm for MultiRecipient<Csidh512> {}

/// Exponents, and the secret from which their actions' coins derive: z for a key, and r for a sender.
#[derive(Clone)]
pub(crate) struct Actor {
    exponents: Exponents,
    coin_seed: Seed,
}

impl Actor {
    /// Both seeds are the first 32 bytes of their slices.
    fn new(backend: Backend, seed: &[u8], coin_seed: &[u8]) -> Self {
        let random = x::<Csidh512, _>(backend, Tag::Exponents, &seed[..32], &[]);
        let mut actor = Self { exponents: Exponents::sample(&random), coin_seed: Seed::ZERO };
        actor.coin_seed.copy_from_slice(&coin_seed[..32]);
        actor
    }

    /// X(7, seed ‖ number ‖ input), the coins of one action. They decide its time, and not its result.
    fn coins(&self, backend: Backend, number: usize, input: &[u8]) -> Hash<'static> {
        let (mut coins, prefix) =
            (Hash::new(backend, X), Prefix::new::<Csidh512>(Tag::ActionCoins));
        coins.absorb_now(prefix.as_bytes()).absorb_now(&*self.coin_seed);
        coins.absorb_now(&(number as u32).to_le_bytes()).absorb_now(input);
        coins
    }

    /// Overwrites `out` with the image of `curve`.
    fn act(&self, backend: Backend, curve: &Curve, coins: &mut Hash<'_>, out: &mut Curve) {
        *out = *curve;
        backend.csidh_act(&self.exponents, from_mut(out), from_mut(coins));
    }
}

#[derive(Clone)]
pub(crate) struct Sender {
    actor: Actor,
    /// R.
    curve: Curve,
    /// The position of the next recipient in the whole list.
    position: usize,
    /// The pads of a group of recipients, and which of them the next slot takes.
    pads: [Pad; GROUP],
    next: usize,
    /// Whether this is a receiver that re-encrypts, and already has its one pad from decryption.
    has_pad: bool,
}

impl Sender {
    /// Writes R ‖ X(6, r, 32).
    fn new(backend: Backend, actor: Actor, coins: &mut Hash<'_>, shared: &mut [u8]) -> Self {
        let mut curve = BASE;
        actor.act(backend, &BASE, coins, &mut curve);
        shared[..CURVE_LEN].copy_from_slice(&curve);
        shared[CURVE_LEN..].copy_from_slice(&*commitment::<Csidh512>(backend, &*actor.coin_seed));
        Self { actor, curve, position: 0, pads: [Pad::ZERO; GROUP], next: 0, has_pad: false }
    }
}

pub(crate) struct Receiver {
    pad: Pad,
    /// The coins for computing R again.
    coins: Hash<'static>,
}

fn curve_in(bytes: &[u8]) -> &Curve {
    &bytes.as_chunks().0[0]
}

/// E₀ is refused because it is the key of the exponents 0, which everyone has.
fn is_valid(backend: Backend, curve: &Curve) -> bool {
    *curve != BASE && backend.is_supersingular(curve)
}

/// X(4, agreed ‖ R ‖ ek, 16).
fn pad(backend: Backend, agreed: &Curve, shared: &Curve, key: &Curve) -> Pad {
    x::<Csidh512, _>(backend, Tag::Pad, agreed, [*shared, *key].as_flattened())
}

fn apply_pad(pad: &Pad, input: &[u8], output: &mut [u8]) {
    for i in 0..MESSAGE_LEN {
        output[i] = input[i] ^ pad[i];
    }
}

impl Mpke for Csidh512 {
    const DOMAIN: Domain = Domain::Id(8);
    const SIZES: Sizes = Sizes {
        rho: 0,
        sigma: 32,
        public: CURVE_LEN,
        shared: CURVE_LEN + COMMITMENT_LEN + SALT_LEN,
        salt: SALT_LEN,
        slot: MESSAGE_LEN,
        message: MESSAGE_LEN,
    };
    /// The action wipes its own frames. This covers the hashes, and the public proof of supersingularity.
    const STACK: Stack = Stack::uniform(allowance(20));

    type Parameters = ();
    type Public = Curve;
    type Private = Actor;
    type Sender = Sender;
    type Receiver = Receiver;

    fn setup(_: Backend, _: &[u8]) {}

    fn generate(_: &(), backend: Backend, sigma: &[u8], z: &[u8], public: &mut [u8]) -> Actor {
        let actor = Actor::new(backend, sigma, z);
        let public = &mut public.as_chunks_mut().0[0];
        actor.act(backend, &BASE, &mut actor.coins(backend, 0, &[]), public);
        actor
    }

    fn check(backend: Backend, public: &[u8]) -> Result<(), Error> {
        if is_valid(backend, curve_in(public)) { Ok(()) } else { Err(Error::PublicKeyCurve) }
    }

    fn rho(_: &[u8]) -> &[u8] {
        &[]
    }

    fn blank_key() -> Curve {
        BASE
    }

    fn decode(_: Backend, public: &[u8], key: &mut Curve) {
        key.copy_from_slice(public);
    }

    fn encrypt_shared(_: &(), backend: Backend, r: &[u8], shared: &mut [u8]) -> Sender {
        let actor = Actor::new(backend, r, r);
        let mut coins = actor.coins(backend, 0, &[]);
        Sender::new(backend, actor, &mut coins, shared)
    }

    /// One action is far longer than starting a thread, so a chunk only fills the lanes.
    fn chunk_len(backend: Backend) -> usize {
        backend.csidh_lanes()
    }

    fn begin_chunk(sender: &mut Sender, position: usize) {
        sender.position = position;
    }

    /// Computes the group's pads, with their actions side by side.
    fn begin_group<'a>(
        backend: Backend,
        sender: &mut Sender,
        keys: impl Iterator<Item = Key<'a, Self>>,
    ) {
        sender.next = 0;
        if sender.has_pad {
            return;
        }
        let (mut curves, mut count) = ([BASE; GROUP], 0);
        for (curve, key) in curves.iter_mut().zip(keys) {
            *curve = match key {
                Key::Encoded(public) => *curve_in(public),
                Key::Decoded(curve) => *curve,
            };
            count += 1;
        }
        // R was action 0.
        let mut coins: [_; GROUP] =
            from_fn(|i| sender.actor.coins(backend, 1 + sender.position + i, &curves[i]));
        let mut agreed = Secret::<[Curve; GROUP]>::ZERO;
        *agreed = curves;
        backend.csidh_act(&sender.actor.exponents, &mut agreed[..count], &mut coins[..count]);
        for i in 0..count {
            sender.pads[i] = pad(backend, &agreed[i], &sender.curve, &curves[i]);
        }
        sender.position += count;
    }

    fn encrypt_slot(
        _: Backend,
        sender: &mut Sender,
        _: &Curve,
        m: &[u8],
        _: &[u8; 128],
        slot: &mut [u8],
    ) {
        apply_pad(&sender.pads[sender.next], m, slot);
        sender.next += 1;
    }

    /// If R is the one received, b ⋆ ek is the a ⋆ R that decryption computed.
    fn reencrypt_shared(
        _: &(),
        backend: Backend,
        receiver: &mut Receiver,
        r: &[u8],
        shared: &mut [u8],
    ) -> Sender {
        let mut sender =
            Sender::new(backend, Actor::new(backend, r, r), &mut receiver.coins, shared);
        (*sender.pads[0], sender.has_pad) = (*receiver.pad, true);
        sender
    }

    fn is_well_formed(backend: Backend, shared: &[u8]) -> bool {
        is_valid(backend, curve_in(shared))
    }

    /// The coins of both actions derive from z and the whole ciphertext. If they depended on M or on R
    /// alone, equal times would tell a forger that two ciphertexts decrypt alike.
    fn decrypt_shared(
        backend: Backend,
        private: &Actor,
        public: &[u8],
        shared: &[u8],
        ciphertext: &[u8],
    ) -> Receiver {
        let (curve, mut agreed) = (curve_in(shared), Secret::<Curve>::ZERO);
        private.act(backend, curve, &mut private.coins(backend, 0, ciphertext), &mut agreed);
        let pad = pad(backend, &agreed, curve, curve_in(public));
        Receiver { pad, coins: private.coins(backend, 1, ciphertext) }
    }

    /// A search re-encrypts the same M as a decapsulation of the same bytes only if the slot fits. With the
    /// same coins, equal times would tell a forger whether it did.
    fn begin_search(backend: Backend, private: &Actor, receiver: &mut Receiver, ciphertext: &[u8]) {
        receiver.coins = private.coins(backend, 2, ciphertext);
    }

    fn decrypt_slot(_: Backend, receiver: &mut Receiver, slot: &[u8], m: &mut [u8]) {
        apply_pad(&receiver.pad, slot, m);
    }

    fn screen(_: &(), backend: Backend, candidates: &[&[u8]], shared: &[u8]) -> [Mask; GROUP] {
        match_commitment::<Self>(backend, candidates, &shared[CURVE_LEN..])
    }
}
