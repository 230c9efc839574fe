//! What never changes in a group: its KEM, its arity and its identifier.
//!
//! Formula (9) is from Katsumata, Kwiatkowski, Pintore and Prest, *Scalable Ciphertext Compression
//! Techniques for Post-Quantum KEMs and their Applications*.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::mkem::{Ciphertext, Setup};

use crate::format::{Reader, read_u32};
use crate::secret::Secret;
use crate::shape::Shape;
use crate::{Error, MAX_MEMBERS};

/// The algorithm's code, the arity and 32 random bytes. So the identifier fixes the KEM and the arity.
pub type GroupId = [u8; 37];

/// An encapsulation starts threads only if it has enough recipients to pay for them.
static CORES: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, Into::into));

#[derive(Clone)]
pub struct Parameters {
    pub setup: Setup,
    pub arity: u32,
    pub id: GroupId,
}

impl Parameters {
    pub fn new(setup: Setup, arity: usize, nonce: &[u8; 32]) -> Result<Self, Error> {
        if !(2..=MAX_MEMBERS).contains(&arity) {
            return Err(Error::InvalidArity { arity });
        }
        let (arity, mut id) = (arity as u32, [setup.algorithm().code(); _]);
        id[1..5].copy_from_slice(&arity.to_be_bytes());
        id[5..].copy_from_slice(nonce);
        Ok(Self { setup: setup.with_threads(*CORES), arity, id })
    }

    pub fn read(input: &mut Reader) -> Result<Self, Error> {
        Self::new(read_setup(input)?, read_u32(input)? as usize, input.array()?)
    }

    /// The shape of the widest tree with this arity, which has every position of a narrower one.
    pub fn largest_shape(&self) -> Shape {
        Shape::new(self.arity, MAX_MEMBERS as u32)
    }

    pub fn key_len(&self) -> usize {
        self.setup.algorithm().encapsulation_key_len()
    }

    /// Appends the ciphertext of `coins` for `keys`, or nothing if there are no keys.
    pub fn encapsulate(
        &self,
        keys: &[&[u8]],
        coins: &Secret,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        if !keys.is_empty() {
            let mut replay = |out: &mut [u8]| out.copy_from_slice(coins.as_bytes());
            let (ciphertext, _) =
                self.setup.encapsulate_from_bytes_with_rng(keys.iter().copied(), &mut replay)?;
            out.extend(ciphertext.as_bytes());
        }
        Ok(())
    }

    pub fn read_ciphertext<'a>(
        &self,
        input: &mut Reader<'a>,
        recipients: usize,
    ) -> Result<&'a [u8], Error> {
        match recipients {
            0 => Ok(&[]),
            _ => input.take(self.setup.shared_len() + recipients * self.setup.slot_len()),
        }
    }

    /// Opens slot `index` with the key of `seed`. A bad slot gives a secret that nobody else knows.
    pub fn decapsulate(
        &self,
        seed: &Secret,
        ciphertext: &[u8],
        index: usize,
    ) -> Result<Secret, Error> {
        let own = Ciphertext::from_bytes(self.setup.algorithm(), ciphertext)?.extract(index);
        let own = own.ok_or(kemkit::Error::NotAddressed)?;
        Ok(Secret::copy(self.setup.key_from_seed(seed.as_bytes())?.decapsulate(&own)?.as_bytes()))
    }
}

pub fn algorithm_of(code: u8) -> Result<Algorithm, Error> {
    let algorithm = Algorithm::from_code(code).filter(|algorithm| algorithm.is_multi_recipient());
    algorithm.ok_or(Error::UnknownAlgorithm { code })
}

pub fn read_setup(input: &mut Reader) -> Result<Setup, Error> {
    let [code] = *input.array()?;
    Ok(Setup::new(algorithm_of(code)?)?)
}

/// Checks a key before it enters a tree. A key that passes never makes an encapsulation fail.
pub fn check_key(setup: &Setup, key: &[u8]) -> Result<(), Error> {
    match EncapsulationKey::from_bytes(setup.algorithm(), key) {
        Ok(key) if setup.contains(&key) => Ok(()),
        _ => Err(Error::BadKey),
    }
}

/// Formula (9): the most bytes of keys and ciphertexts in an update of a full tree.
pub fn update_bound(setup: &Setup, arity: usize, members: usize) -> usize {
    let levels = (members - 1).checked_ilog(arity).map_or(0, |log| log as usize + 1);
    let key = setup.algorithm().encapsulation_key_len();
    levels * (key + setup.shared_len() + (arity - 1) * setup.slot_len())
}

/// The arity that minimizes formula (9) for 2¹⁵ members, the largest group in the paper.
pub fn default_arity(setup: &Setup) -> usize {
    // From an arity of 182 on, the tree has two levels, and a greater arity only adds slots.
    (2..=182).min_by_key(|&arity| update_bound(setup, arity, 1 << 15)).unwrap_or(2)
}
