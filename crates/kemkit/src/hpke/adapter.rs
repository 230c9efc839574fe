//! The `hpke` crate's key schedule and AEADs, behind our KEMs.
//!
//! All that HPKE takes from these KEMs is an identifier and the shared secret. So the KEM runs
//! first, with its own errors and randomness, and the crate's `Kem` here only hands the secret on.

use alloc::vec::Vec;
use core::convert::Infallible;

use hpke::aead::{Aead, AeadCtxR};
use hpke::hybrid_array::typenum::U32;
use hpke::kdf::Kdf;
use hpke::rand_core::{CryptoRng, TryCryptoRng, TryRng};
use hpke::{Deserializable, HpkeError, OpModeR, OpModeS, Serializable};
use subtle::{Choice, ConstantTimeEq};

use crate::SharedSecret;

/// `Ok($function::<KEM identifier, KDF, AEAD>)` as a function pointer, or the unsupported algorithm.
macro_rules! with_suite {
    ($algorithm:expr, $suite:expr, $($function:ident)::+) => {
        match $algorithm.name() {
            "ML-KEM-512" => Ok(with_suite!(@ 0x0040, $suite, $($function)::+)),
            "ML-KEM-768" => Ok(with_suite!(@ 0x0041, $suite, $($function)::+)),
            "ML-KEM-1024" => Ok(with_suite!(@ 0x0042, $suite, $($function)::+)),
            "X-Wing" => Ok(with_suite!(@ 0x647a, $suite, $($function)::+)),
            _ => Err(Error::Unsupported { algorithm: $algorithm }),
        }
    };
    (@ $kem:literal, $suite:expr, $($function:ident)::+) => {{
        use ::hpke::{aead::*, kdf::*};
        match $suite {
            Suite::Sha256Aes128Gcm => $($function)::+::<$kem, HkdfSha256, AesGcm128>,
            Suite::Sha256Aes256Gcm => $($function)::+::<$kem, HkdfSha256, AesGcm256>,
            Suite::Sha256ChaCha20Poly1305 => $($function)::+::<$kem, HkdfSha256, ChaCha20Poly1305>,
            Suite::Sha384Aes256Gcm => $($function)::+::<$kem, HkdfSha384, AesGcm256>,
        }
    }};
}
pub(super) use with_suite;

/// Appends the ciphertext and its tag to `out`.
pub(super) fn seal<const KEM: u16, K: Kdf, A: Aead>(
    secret: &SharedSecret,
    info: &[u8],
    aad: &[u8],
    plaintext: &[u8],
    out: &mut Vec<u8>,
) -> Result<(), HpkeError> {
    let (secret, start) = (Agreed(secret.clone()), out.len());
    let (_, mut context) = hpke::setup_sender_with_rng::<A, K, Done<KEM>>(
        &OpModeS::Base,
        &secret,
        info,
        &mut NoCoins,
    )?;
    out.extend_from_slice(plaintext);
    let tag = context.seal_inout_detached((&mut out[start..]).into(), aad)?;
    out.extend_from_slice(&tag.to_bytes());
    Ok(())
}

pub(super) fn open<const KEM: u16, K: Kdf, A: Aead>(
    secret: &SharedSecret,
    info: &[u8],
    aad: &[u8],
    ciphertext: &[u8],
) -> Result<Vec<u8>, HpkeError> {
    receiver::<KEM, K, A>(secret, info)?.open(ciphertext, aad)
}

fn receiver<const KEM: u16, K: Kdf, A: Aead>(
    secret: &SharedSecret,
    info: &[u8],
) -> Result<AeadCtxR<A, K, Done<KEM>>, HpkeError> {
    let secret = Agreed(secret.clone());
    hpke::setup_receiver(&OpModeR::Base, &secret, &secret, info)
}

/// A KEM that has already run. Its keys and its ciphertext are all the [`Agreed`] secret.
struct Done<const KEM: u16>;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Agreed(SharedSecret);

impl<const KEM: u16> hpke::Kem for Done<KEM> {
    type PublicKey = Agreed;
    type PrivateKey = Agreed;
    type EncappedKey = Agreed;
    type NSecret = U32;
    const KEM_ID: u16 = KEM;

    fn sk_to_pk(key: &Agreed) -> Agreed {
        key.clone()
    }

    fn derive_keypair(_: &[u8]) -> (Agreed, Agreed) {
        unreachable!("setting up a context derives no keys")
    }

    fn decap(
        key: &Agreed,
        _: Option<&Agreed>,
        _: &Agreed,
    ) -> Result<hpke::kem::SharedSecret<Self>, HpkeError> {
        Ok(hpke::kem::SharedSecret(key.to_bytes()))
    }

    fn encap_with_rng(
        key: &Agreed,
        _: Option<(&Agreed, &Agreed)>,
        _: &mut impl CryptoRng,
    ) -> Result<(hpke::kem::SharedSecret<Self>, Agreed), HpkeError> {
        Ok((hpke::kem::SharedSecret(key.to_bytes()), key.clone()))
    }
}

impl Serializable for Agreed {
    type OutputSize = U32;

    fn write_exact(&self, out: &mut [u8]) {
        out.copy_from_slice(self.0.as_bytes());
    }
}

impl Deserializable for Agreed {
    fn from_bytes(bytes: &[u8]) -> Result<Self, HpkeError> {
        let bytes: &[u8; 32] =
            bytes.try_into().map_err(|_| HpkeError::IncorrectInputLength(32, bytes.len()))?;
        Ok(Self(SharedSecret::new(bytes)))
    }
}

impl ConstantTimeEq for Agreed {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.as_bytes().ct_eq(other.0.as_bytes())
    }
}

/// The generator for [`Done`], which has no use for one.
struct NoCoins;

impl TryCryptoRng for NoCoins {}

impl TryRng for NoCoins {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|word| word as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.try_fill_bytes(&mut []).map(|()| 0)
    }

    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        unreachable!("only a KEM draws coins, and this one has run")
    }
}

#[cfg(test)]
mod tests {
    use kemkit_testing::{Case, cases, on_each_backend, replay};

    use super::*;
    use crate::any::DecapsulationKey;
    use crate::hpke::{Error, Suite, open, seal_with_rng};

    fn list(case: &Case, field: &str) -> Vec<Case> {
        case.0[field].as_array().unwrap().iter().cloned().map(Case).collect()
    }

    /// The later messages and the exports, which the public API does not reach.
    fn check_context<const KEM: u16, K: Kdf, A: Aead>(secret: &SharedSecret, case: &Case) {
        let mut context = receiver::<KEM, K, A>(secret, &case.bytes("info")).unwrap();
        for message in list(case, "encryptions") {
            assert_eq!(
                context.open(&message.bytes("ct"), &message.bytes("aad")),
                Ok(message.bytes("pt"))
            );
        }
        for export in list(case, "exports") {
            let mut value = alloc::vec![0; export.0["L"].as_u64().unwrap() as usize];
            context.export(&export.bytes("exporter_context"), &mut value).unwrap();
            assert_eq!(value, export.bytes("exported_value"));
        }
    }

    #[test]
    fn conformance_of_the_hkdf_suites() {
        on_each_backend(|| {
            let (cases, mut checked) = (cases("hpke/hpke_pq.json"), 0);
            for case in &cases {
                let (name, suite) =
                    match ["kem_id", "kdf_id", "aead_id"].map(|id| case.0[id].as_u64().unwrap()) {
                        [0x40, 1, 1] => ("ML-KEM-512", Suite::Sha256Aes128Gcm),
                        [0x41, 1, 1] => ("ML-KEM-768", Suite::Sha256Aes128Gcm),
                        [0x42, 2, 2] => ("ML-KEM-1024", Suite::Sha384Aes256Gcm),
                        [0x647a, 1, 3] => ("X-Wing", Suite::Sha256ChaCha20Poly1305),
                        _ => continue,
                    };
                let key = DecapsulationKey::from_seed(name.parse().unwrap(), &case.bytes("skRm"))
                    .unwrap();
                assert_eq!(key.encapsulation_key().as_bytes(), case.bytes("pkRm"));

                let [info, enc, coins] = ["info", "enc", "ikmE"].map(|field| case.bytes(field));
                let [aad, pt, ct] =
                    ["aad", "pt", "ct"].map(|field| list(case, "encryptions")[0].bytes(field));
                let sealed = seal_with_rng(
                    &key.encapsulation_key(),
                    suite,
                    &info,
                    &aad,
                    &pt,
                    &mut replay(&coins),
                )
                .unwrap();
                assert_eq!(sealed, [&enc[..], &ct].concat());
                assert_eq!(open(&key, suite, &info, &aad, &sealed), Ok(pt));

                with_suite!(key.algorithm(), suite, check_context).unwrap()(
                    &key.decapsulate(&enc).unwrap(),
                    case,
                );
                checked += 1;
            }
            assert!(cases.is_empty() || checked == 8);
        });
    }
}
