//! RustCrypto's `kem` traits, version 0.3, for ML-KEM and X-Wing.
//!
//! The traits are implemented on the ordinary key types. ML-KEM-EtM is absent, because
//! `Decapsulate` borrows its key and so allows reuse.
//!
//! ```
//! use kem::{Decapsulate, FromSeed};
//! use kemkit::kem_0_3::XWing;
//!
//! let (key, public) = XWing::from_seed(&[7; 32].into());
//! let (ciphertext, sent) = public.encapsulate()?;
//! let received = Decapsulate::decapsulate(&key, &ciphertext.into());
//! assert_eq!(&received[..], sent.as_bytes());
//! # Ok::<(), kemkit::Error>(())
//! ```

use hybrid_array::sizes::{U32, U64, U768, U800, U1088, U1184, U1568};
#[cfg(feature = "xwing")]
use hybrid_array::sizes::{U1120, U1216};
use kem::common::rand_core::{CryptoRng, TryCryptoRng};
use kem::{Ciphertext, InvalidKey, Key, SharedKey};
use kemkit_kernels::ct::Secret;

use crate::mlkem;
#[cfg(feature = "xwing")]
use crate::xwing;

const SIZED: &str = "the traits' types fix every size, and their generators cannot fail";

macro_rules! adapt {
    ($(#[$doc:meta])* $kem:ident: $private:ty, $public:ty, $seed:ty, $public_len:ty, $ciphertext_len:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $kem;

        impl kem::Kem for $kem {
            type DecapsulationKey = $private;
            type EncapsulationKey = $public;
            type SharedKeySize = U32;
            type CiphertextSize = $ciphertext_len;
        }

        impl kem::KeySizeUser for $private {
            type KeySize = $seed;
        }

        impl kem::KeyInit for $private {
            fn new(seed: &Key<Self>) -> Self {
                Self::from_seed(seed).expect(SIZED)
            }
        }

        impl kem::Generate for $private {
            fn try_generate_from_rng<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, R::Error> {
                let mut seed = Secret::<[u8; size_of::<Key<$private>>()]>::ZERO;
                rng.try_fill_bytes(&mut *seed)?;
                Ok(Self::from_seed(&*seed).expect(SIZED))
            }
        }

        impl kem::Decapsulator for $private {
            type Kem = $kem;

            fn encapsulation_key(&self) -> &$public {
                self.encapsulation_key()
            }
        }

        impl kem::Decapsulate for $private {
            fn decapsulate(&self, ciphertext: &Ciphertext<$kem>) -> SharedKey<$kem> {
                (*self.decapsulate(ciphertext).expect(SIZED).0).into()
            }
        }

        impl kem::KeySizeUser for $public {
            type KeySize = $public_len;
        }

        impl kem::TryKeyInit for $public {
            fn new(bytes: &Key<Self>) -> Result<Self, InvalidKey> {
                Self::from_bytes(bytes).map_err(|_| InvalidKey)
            }
        }

        impl kem::KeyExport for $public {
            fn to_bytes(&self) -> Key<Self> {
                self.as_bytes().try_into().expect(SIZED)
            }
        }

        impl kem::Encapsulate for $public {
            type Kem = $kem;

            fn encapsulate_with_rng<R: CryptoRng + ?Sized>(&self, rng: &mut R) -> (Ciphertext<$kem>, SharedKey<$kem>) {
                let mut source = |bytes: &mut [u8]| rng.fill_bytes(bytes);
                let (ciphertext, secret) = self.encapsulate_with_rng(&mut source).expect(SIZED);
                (ciphertext.into(), (*secret.0).into())
            }
        }
    };
}

adapt! {
    /// ML-KEM-512.
    MlKem512: mlkem::DecapsulationKey<mlkem::MlKem512>, mlkem::EncapsulationKey<mlkem::MlKem512>, U64, U800, U768
}
adapt! {
    /// ML-KEM-768.
    MlKem768: mlkem::DecapsulationKey<mlkem::MlKem768>, mlkem::EncapsulationKey<mlkem::MlKem768>, U64, U1184, U1088
}
adapt! {
    /// ML-KEM-1024.
    MlKem1024: mlkem::DecapsulationKey<mlkem::MlKem1024>, mlkem::EncapsulationKey<mlkem::MlKem1024>, U64, U1568, U1568
}
#[cfg(feature = "xwing")]
adapt! {
    /// X-Wing.
    XWing: xwing::DecapsulationKey, xwing::EncapsulationKey, U32, U1216, U1120
}
