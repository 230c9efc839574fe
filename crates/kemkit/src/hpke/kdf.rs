//! The labeled KDFs: the two-stage ones of RFC 9180, section 4, which extract and then expand, and the
//! single-stage ones of draft-ietf-hpke-pq.
//!
//! The hash functions leave their input on the stack, so callers run these under `protect!`.

use hkdf::hmac::EagerHash;
use hkdf::{Hkdf, HkdfExtract};
use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};
use sha2::{Sha256, Sha384, Sha512};
use turboshake::digest::ExtendableOutput;
use turboshake::{TurboShake128, TurboShake256};

const VERSION: &[u8] = b"HPKE-v1";

/// The greatest `Nh`.
pub const MAX_HASH_LEN: usize = 64;

/// The most bytes in a value whose length a single-stage KDF encodes, which it does in two bytes.
pub const MAX_PREFIXED_LEN: usize = u16::MAX as usize;

/// The allowance, in bytes, for the stack that the hash functions use.
pub const KDF_STACK: usize = 8 << 10;

/// Each has its identifier in IANA's registry as its value.
#[derive(Clone, Copy)]
#[repr(u16)]
pub enum Kdf {
    Sha256 = 0x0001,
    Sha384 = 0x0002,
    Sha512 = 0x0003,
    Shake128 = 0x0010,
    Shake256 = 0x0011,
    TurboShake128 = 0x0012,
    TurboShake256 = 0x0013,
}

/// The operations of a KDF, which depend on how many stages it has.
pub enum Stages {
    Two(TwoStage),
    Single(SingleStage),
}

impl Kdf {
    /// `Nh`.
    pub fn hash_len(self) -> usize {
        match self {
            Self::Sha256 | Self::Shake128 | Self::TurboShake128 => 32,
            Self::Sha384 => 48,
            Self::Sha512 | Self::Shake256 | Self::TurboShake256 => 64,
        }
    }

    /// The most bytes that one expansion or derivation gives.
    pub fn max_output_len(self) -> usize {
        match self.stages() {
            Stages::Two(_) => 255 * self.hash_len(),
            Stages::Single(_) => MAX_PREFIXED_LEN,
        }
    }

    pub fn stages(self) -> Stages {
        match self {
            Self::Sha256 => Stages::Two(TwoStage::over::<Sha256>()),
            Self::Sha384 => Stages::Two(TwoStage::over::<Sha384>()),
            Self::Sha512 => Stages::Two(TwoStage::over::<Sha512>()),
            Self::Shake128 => Stages::Single(SingleStage::SHAKE128),
            Self::Shake256 => Stages::Single(SingleStage::SHAKE256),
            Self::TurboShake128 => Stages::Single(SingleStage(turboshake::<TurboShake128>)),
            Self::TurboShake256 => Stages::Single(SingleStage(turboshake::<TurboShake256>)),
        }
    }
}

/// A length as two bytes. Callers have refused any that is above [`MAX_PREFIXED_LEN`].
pub fn encode_len(len: usize) -> [u8; 2] {
    u16::try_from(len).expect("the length was checked").to_be_bytes()
}

/// A byte string in parts, which stands for their concatenation.
type Parts<'a> = &'a [&'a [u8]];

/// HKDF over one hash function.
pub struct TwoStage {
    extract: fn(&[u8], Parts, &mut [u8]),
    expand: fn(&[u8], Parts, &mut [u8]),
}

impl TwoStage {
    fn over<H: EagerHash>() -> Self {
        Self {
            extract: |salt, ikm, prk| {
                let mut extract = HkdfExtract::<H>::new(Some(salt));
                ikm.iter().for_each(|part| extract.input_ikm(part));
                prk.copy_from_slice(&extract.finalize().0);
            },
            expand: |prk, info, out| {
                let hkdf = Hkdf::<H>::from_prk(prk).expect("the key has the length of a hash");
                hkdf.expand_multi_info(info, out).expect("the length was checked");
            },
        }
    }

    /// `LabeledExtract`. `prk` has `Nh` bytes.
    pub fn extract(&self, suite_id: &[u8], salt: &[u8], label: &str, ikm: &[u8], prk: &mut [u8]) {
        (self.extract)(salt, &[VERSION, suite_id, label.as_bytes(), ikm], prk);
    }

    /// `LabeledExpand`.
    pub fn expand(&self, suite_id: &[u8], prk: &[u8], label: &str, info: &[u8], out: &mut [u8]) {
        (self.expand)(
            prk,
            &[&encode_len(out.len()), VERSION, suite_id, label.as_bytes(), info],
            out,
        );
    }
}

/// An extendable-output function, which absorbs every part of every string in order.
pub struct SingleStage(fn(&[Parts], &mut [u8]));

impl SingleStage {
    const SHAKE128: Self = Self(|input, out| shake(Function::SHAKE128, input, out));
    pub const SHAKE256: Self = Self(|input, out| shake(Function::SHAKE256, input, out));

    /// `LabeledDerive`.
    pub fn derive(&self, suite_id: &[u8], ikm: Parts, label: &str, context: Parts, out: &mut [u8]) {
        let (label_len, out_len) = (encode_len(label.len()), encode_len(out.len()));
        (self.0)(
            &[ikm, &[VERSION, suite_id, &label_len, label.as_bytes(), &out_len], context],
            out,
        );
    }
}

fn shake(function: Function, input: &[Parts], out: &mut [u8]) {
    let mut hash = Hash::new(Backend::current(), function);
    for part in input.iter().copied().flatten() {
        hash.absorb_now(part);
    }
    hash.read(out);
}

/// The kernels have only the 24-round permutation, so the 12-round one comes from a crate.
fn turboshake<X: Default + ExtendableOutput>(input: &[Parts], out: &mut [u8]) {
    let mut hash = X::default();
    input.iter().copied().flatten().for_each(|part| hash.update(part));
    hash.finalize_xof_into(out);
}
