//! Insecure schemes that keep the transforms' bytes easy to reproduce. `docs/own-scheme.md` defines them.
//! `FAULT` plants one mistake, for the checker to find.

use std::sync::atomic::{AtomicU8, Ordering};

use kemkit::kem::{self, Coins, Mask};
use kemkit::transform::{etm, hybrid, multi};

pub const SOUND: u8 = 0;
pub const WRONG_DECRYPTION: u8 = 1;
pub const OWN_RANDOMNESS: u8 = 2;
pub const CONSTANT_KEY: u8 = 3;
pub const CONSTANT_SHARED_PART: u8 = 4;
pub const IGNORED_BYTE: u8 = 5;
pub const FAILED_DECRYPTION: u8 = 6;
pub const REFUSED_KEY: u8 = 7;
pub const IGNORED_KEY: u8 = 8;
pub const CONSTANT_MESSAGE: u8 = 9;

/// Its messages have `LEN` bytes.
pub struct Toy<const LEN: usize, const FAULT: u8 = SOUND>;

fn xor(target: &mut [u8], parts: &[&[u8]]) {
    for part in parts {
        target.iter_mut().zip(*part).for_each(|(target, byte)| *target ^= byte);
    }
}

fn key<const FAULT: u8>(bytes: &[u8]) -> &[u8] {
    if FAULT == IGNORED_KEY { &[] } else { bytes }
}

fn generate<const FAULT: u8>(coins: &mut Coins, public: &mut [u8], private: &mut [u8]) {
    if FAULT != CONSTANT_KEY {
        coins.fill(private);
    }
    public.copy_from_slice(private);
}

fn nonce<const FAULT: u8>(coins: &mut Coins, nonce: &mut [u8]) {
    static COUNTER: AtomicU8 = AtomicU8::new(0);
    coins.fill(nonce);
    if FAULT == OWN_RANDOMNESS {
        nonce[0] = COUNTER.fetch_add(1, Ordering::Relaxed);
    }
}

impl<const LEN: usize, const FAULT: u8> etm::Scheme for Toy<LEN, FAULT> {
    const NAME: &str = "toy";
    const PUBLIC_KEY_LEN: usize = 32;
    const PRIVATE_KEY_LEN: usize = 32;
    const CIPHERTEXT_LEN: usize = 4 + LEN;
    const MESSAGE_LEN: usize = LEN;
    const MESSAGE_ENTROPY: usize = 8 * LEN;

    fn generate(coins: &mut Coins, public: &mut [u8], private: &mut [u8]) {
        generate::<FAULT>(coins, public, private);
    }

    fn is_public_key(_: &[u8]) -> bool {
        FAULT != REFUSED_KEY
    }

    fn sample_message(coins: &mut Coins, message: &mut [u8]) {
        if FAULT != CONSTANT_MESSAGE {
            coins.fill(message);
        }
    }

    fn encrypt(public: &[u8], message: &[u8], coins: &mut Coins, ciphertext: &mut [u8]) {
        nonce::<FAULT>(coins, &mut ciphertext[..4]);
        xor(&mut ciphertext[4..], &[message, key::<FAULT>(public)]);
    }

    fn decrypt(private: &[u8], ciphertext: &[u8], message: &mut [u8]) -> Mask {
        xor(message, &[&ciphertext[4..], key::<FAULT>(private)]);
        message[0] ^= u8::from(FAULT == WRONG_DECRYPTION);
        Mask::from_bit(u8::from(FAULT != FAILED_DECRYPTION))
    }
}

impl<const LEN: usize, const FAULT: u8> etm::OneWayUnderPlaintextChecks for Toy<LEN, FAULT> {}

impl<const LEN: usize, const FAULT: u8> multi::Scheme for Toy<LEN, FAULT> {
    const NAME: &str = "toy";
    const PUBLIC_KEY_LEN: usize = 32;
    const PRIVATE_KEY_LEN: usize = 32;
    const EPHEMERAL_KEY_LEN: usize = 32;
    const SHARED_LEN: usize = 32 + 8;
    const SLOT_LEN: usize = 4 + LEN;
    const MESSAGE_LEN: usize = LEN;

    type Parameters = [u8; 8];

    fn setup(coins: &mut Coins) -> [u8; 8] {
        coins.array()
    }

    fn generate(_: &[u8; 8], coins: &mut Coins, public: &mut [u8], private: &mut [u8]) {
        generate::<FAULT>(coins, public, private);
    }

    fn is_public_key(_: &[u8]) -> bool {
        FAULT != REFUSED_KEY
    }

    fn encrypt_shared(
        parameters: &[u8; 8],
        coins: &mut Coins,
        ephemeral: &mut [u8],
        shared: &mut [u8],
    ) {
        if FAULT != CONSTANT_SHARED_PART {
            coins.fill(ephemeral);
        }
        shared.copy_from_slice(&[ephemeral, &parameters[..]].concat());
    }

    fn encrypt_slot(
        ephemeral: &[u8],
        public: &[u8],
        message: &[u8],
        coins: &mut Coins,
        slot: &mut [u8],
    ) {
        nonce::<FAULT>(coins, &mut slot[..4]);
        xor(&mut slot[4..], &[message, key::<FAULT>(public), ephemeral]);
    }

    fn decrypt(private: &[u8], shared: &[u8], slot: &[u8], message: &mut [u8]) {
        xor(message, &[&slot[4..], key::<FAULT>(private), shared]);
        message[0] ^= u8::from(FAULT == WRONG_DECRYPTION);
    }
}

impl<const LEN: usize, const FAULT: u8> multi::CorrectAndSpread for Toy<LEN, FAULT> {}

pub struct ToyKem<const FAULT: u8 = SOUND>;

impl<const FAULT: u8> kem::Scheme for ToyKem<FAULT> {
    const PUBLIC_KEY_LEN: usize = 32;
    const PRIVATE_KEY_LEN: usize = 32;
    const CIPHERTEXT_LEN: usize = 24 + (FAULT == IGNORED_BYTE) as usize;
    const SECRET_LEN: usize = 24;

    fn generate(coins: &mut Coins, public: &mut [u8], private: &mut [u8]) {
        generate::<FAULT>(coins, public, private);
    }

    fn is_public_key(_: &[u8]) -> bool {
        FAULT != REFUSED_KEY
    }

    fn encapsulate(public: &[u8], coins: &mut Coins, ciphertext: &mut [u8], secret: &mut [u8]) {
        coins.fill(ciphertext);
        <Self as kem::Scheme>::decapsulate(public, ciphertext, secret);
    }

    fn decapsulate(private: &[u8], ciphertext: &[u8], secret: &mut [u8]) {
        xor(secret, &[ciphertext, key::<FAULT>(private)]);
    }
}

impl<const FAULT: u8> kem::LongTerm for ToyKem<FAULT> {}
impl<const FAULT: u8> kem::C2pri for ToyKem<FAULT> {}

pub struct ToyHybrid<const IS_FAST: bool, const FAULT: u8 = SOUND>;

impl<const IS_FAST: bool, const FAULT: u8> hybrid::Scheme for ToyHybrid<IS_FAST, FAULT> {
    type Kem = ToyKem<FAULT>;
    type Group = hybrid::X25519;
    const LABEL: &[u8] = b"toy";
    const COMBINER: hybrid::Combiner<Self::Kem> =
        if IS_FAST { hybrid::Combiner::FAST } else { hybrid::Combiner::UNIVERSAL };
}

/// A hybrid whose group agrees on nothing.
pub struct HalfHybrid;

impl hybrid::Scheme for HalfHybrid {
    type Kem = ToyKem;
    type Group = Self;
    const LABEL: &[u8] = b"half";
}

impl hybrid::Group for HalfHybrid {
    const SCALAR_LEN: usize = 32;
    const ELEMENT_LEN: usize = 32;
    const SECRET_LEN: usize = 32;

    type Table = ();

    fn is_scalar(_: &[u8]) -> bool {
        true
    }

    fn is_element(_: &[u8]) -> bool {
        true
    }

    fn public(scalar: &[u8], element: &mut [u8]) {
        element.copy_from_slice(scalar);
    }

    fn agree(_: &[u8], _: &[u8], _: &mut [u8]) {}
}
