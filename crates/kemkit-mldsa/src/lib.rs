//! ML-DSA (FIPS 204) from `libcrux-ml-dsa`, on kemkit's back end and with its secrets wiped.
//!
//! This crate makes no API promise, and its users pin its exact version.

#![forbid(unsafe_code)]

use kemkit_kernels::ct::Mask;
use kemkit_kernels::protect;
use kemkit_kernels::protect::allowance;
use libcrux_ml_dsa::{MLDSASignature, MLDSASigningKey, MLDSAVerificationKey};
use zeroize::Zeroizing;

/// The seed ξ, from which a key pair follows.
pub type Seed = [u8; 32];

/// One of the standard's three parameter sets.
pub struct ParameterSet {
    key_gen: KeyGen,
    sign: Sign,
    verify: Verify,
    /// The most stack that libcrux uses in an optimized build, with a fifth to spare.
    stack: usize,
}

type KeyGen = fn(seed: &Seed) -> (Zeroizing<Vec<u8>>, Vec<u8>);
type Sign = fn(key: &[u8], message: &[u8], context: &[u8], rnd: &[u8; 32]) -> Option<Vec<u8>>;
type Verify = fn(key: &[u8], message: &[u8], context: &[u8], signature: &[u8]) -> Option<()>;

/// The function of libcrux's module `$set` for kemkit's back end.
///
/// libcrux's own choice would ignore `KEMKIT_BACKEND`, and does not ask whether the operating system
/// has turned AVX on. The functions that are named here check nothing, so they rely on `Backend`'s proof.
macro_rules! for_backend {
    ($set:ident::$function:ident) => {
        match kemkit_kernels::Backend::current().name() {
            #[cfg(target_arch = "x86_64")]
            "avx2" | "avx512vl" | "avx512" => libcrux_ml_dsa::$set::avx2::$function,
            #[cfg(target_arch = "aarch64")]
            "neon" => libcrux_ml_dsa::$set::neon::$function,
            _ => libcrux_ml_dsa::$set::portable::$function,
        }
    };
}

macro_rules! parameter_set {
    ($set:ident, stack_kib: $stack:literal) => {
        ParameterSet {
            key_gen: |seed| {
                let pair = for_backend!($set::generate_key_pair)(*seed);
                let private = pair.signing_key.as_slice().to_vec();
                (private.into(), pair.verification_key.as_slice().to_vec())
            },
            sign: |key, message, context, rnd| {
                let key = MLDSASigningKey::new(key.try_into().ok()?);
                let signature = for_backend!($set::sign)(&key, message, context, *rnd);
                Some(signature.ok()?.as_slice().to_vec())
            },
            verify: |key, message, context, signature| {
                let key = MLDSAVerificationKey::new(key.try_into().ok()?);
                let signature = MLDSASignature::new(signature.try_into().ok()?);
                for_backend!($set::verify)(&key, message, context, &signature).ok()
            },
            stack: allowance($stack),
        }
    };
}

/// ML-DSA-44.
pub static ML_DSA_44: ParameterSet = parameter_set!(ml_dsa_44, stack_kib: 108);
/// ML-DSA-65.
pub static ML_DSA_65: ParameterSet = parameter_set!(ml_dsa_65, stack_kib: 154);
/// ML-DSA-87.
pub static ML_DSA_87: ParameterSet = parameter_set!(ml_dsa_87, stack_kib: 218);

impl ParameterSet {
    /// ML-DSA.KeyGen_internal (algorithm 6).
    pub fn key_from_seed(&'static self, seed: &Seed) -> SigningKey {
        let (private, public) = protect!(self.stack, || (self.key_gen)(seed));
        SigningKey { set: self, private, public }
    }

    /// ML-DSA.Verify (algorithm 3). A key or a signature of the wrong length does not verify.
    #[must_use]
    pub fn verify(&self, key: &[u8], message: &[u8], context: &[u8], signature: &[u8]) -> bool {
        (self.verify)(key, message, context, signature).is_some()
    }
}

/// An expanded key pair. It is on the heap, so that a move leaves no copy, and is wiped on drop.
pub struct SigningKey {
    set: &'static ParameterSet,
    private: Zeroizing<Vec<u8>>,
    public: Vec<u8>,
}

impl SigningKey {
    /// The encoded public key.
    pub fn verifying_key(&self) -> &[u8] {
        &self.public
    }

    /// Whether `bytes` is this private key, as skEncode (algorithm 24) writes it.
    pub fn is_encoded_as(&self, bytes: &[u8]) -> Mask {
        Mask::equal(&self.private, bytes)
    }

    /// ML-DSA.Sign (algorithm 2). `rnd` is fresh in the hedged variant, and zero in the deterministic one.
    ///
    /// # Panics
    ///
    /// If `context` has more than 255 bytes.
    pub fn sign(&self, message: &[u8], context: &[u8], rnd: &[u8; 32]) -> Vec<u8> {
        // libcrux also gives up after 814 rejected attempts, which has a probability below 2⁻²⁵⁶.
        protect!(self.set.stack, || (self.set.sign)(&self.private, message, context, rnd))
            .expect("the context has at most 255 bytes")
    }
}
