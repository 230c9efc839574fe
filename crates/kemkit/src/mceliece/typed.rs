//! The types that users see. Those of the two KEMs differ only in their parameters.

/// Defines the three types of key around the keys of the KEM `$kem`. The types of those keys are
/// spelled out, so that the public types do not depend on a private trait.
macro_rules! key_types {
    ($module:literal, <$($parameter:ident: $bound:ident),+>, $kem:ty, $public:ty, $private:ty, $ciphertext:ty) => {
        use core::fmt;
        use core::marker::PhantomData;

        use kemkit_kernels::protect;
        use $crate::error::ensure_length;
        use $crate::kem::{Operations, Place, Storage};
        use $crate::{Error, RandomSource, SharedSecret};

        /// A public key. Its bytes are on the heap, and clones share them.
        #[derive(Clone)]
        pub struct EncapsulationKey<$($parameter: $bound),+>(
            pub(crate) $public,
            PhantomData<($($parameter,)+)>,
        );

        impl<$($parameter: $bound),+> EncapsulationKey<$($parameter),+> {
            /// Checks the length and the padding bits.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
                Ok(Self(<$kem>::parse(bytes)?, PhantomData))
            }

            /// The key as Classic McEliece encodes it.
            pub fn as_bytes(&self) -> &[u8] {
                <$kem>::encoding(&self.0)
            }

            /// The same key: reading it has done all that can be done ahead of time.
            pub fn prepare(&self) -> PreparedKey<$($parameter),+> {
                PreparedKey(self.0.clone(), PhantomData)
            }
        }

        /// A public key for encapsulating to many times, so that every KEM has the same types.
        #[derive(Clone)]
        pub struct PreparedKey<$($parameter: $bound),+>(
            $public,
            PhantomData<($($parameter,)+)>,
        );

        $crate::mceliece::typed::key_types!(@public $module, EncapsulationKey<$($parameter: $bound),+>, $kem, $ciphertext);
        $crate::mceliece::typed::key_types!(@public $module, PreparedKey<$($parameter: $bound),+>, $kem, $ciphertext);

        impl<$($parameter: $bound),+> PartialEq for EncapsulationKey<$($parameter),+> {
            fn eq(&self, other: &Self) -> bool {
                self.as_bytes() == other.as_bytes()
            }
        }

        impl<$($parameter: $bound),+> Eq for EncapsulationKey<$($parameter),+> {}

        /// A private key, held expanded. It is wiped on drop and hidden from `Debug`.
        pub struct DecapsulationKey<$($parameter: $bound),+>(
            pub(crate) Place<$private>,
            EncapsulationKey<$($parameter),+>,
        );

        impl<$($parameter: $bound),+> DecapsulationKey<$($parameter),+> {
            fn build(fill: impl FnOnce(&mut Place<$private>) -> Result<(), Error>) -> Result<Self, Error> {
                protect!(<$kem>::STACK.derive, || {
                    let mut key = Place::empty();
                    fill(&mut key)?;
                    let public = EncapsulationKey(<$kem>::public(key.get()), PhantomData);
                    Ok(Self(key, public))
                })
            }

            /// Makes a fresh key.
            #[cfg(feature = "getrandom")]
            pub fn generate() -> Result<Self, Error> {
                Self::generate_with_rng(&mut $crate::OsRandom)
            }

            /// Makes a key from the 32 bytes δ from `rng`.
            pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
                Self::build(|key| <$kem>::derive(&*$crate::random::draw::<32>(rng)?, key))
            }

            /// Generates the key of the 32-byte seed δ. That takes milliseconds, which
            /// opening a [key file](crate::keyfile) does not.
            pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
                ensure_length!(PrivateKeyLength, seed.len(), <$kem>::SEED_LEN);
                Self::build(|key| <$kem>::derive(seed, key))
            }

            /// Reads the expanded form. That lacks the public key, so this generates the pair again
            /// from the seed inside it, and returns [`Error::SeedCheck`] if any byte differs.
            pub fn from_expanded(bytes: &[u8]) -> Result<Self, Error> {
                ensure_length!(PrivateKeyLength, bytes.len(), const { <$kem>::EXPANDED_LEN.unwrap() });
                Self::build(|key| <$kem>::from_expanded(bytes, key))
            }

            /// The seed δ. A key that was read expanded has none.
            pub fn seed(&self) -> Option<&[u8]> {
                <$kem>::seed(self.0.get())
            }

            /// The private key as Classic McEliece encodes it. Under encrypt-then-MAC, the public
            /// key's hash follows.
            pub fn to_expanded(&self) -> zeroize::Zeroizing<alloc::vec::Vec<u8>> {
                protect!(protect::WRAPPER_STACK, || <$kem>::to_expanded(self.0.get()).unwrap_or_default())
            }

            /// The public key.
            pub fn encapsulation_key(&self) -> &EncapsulationKey<$($parameter),+> {
                &self.1
            }

            /// Recovers the secret in `ciphertext`.
            ///
            /// Only a wrong length or a padding bit is an error. Any other bad ciphertext gives a
            /// secret that nobody else knows, in the same time as a good one.
            pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
                ensure_length!(CiphertextLength, ciphertext.len(), <$kem>::CIPHERTEXT_LEN);
                protect!(<$kem>::STACK.decapsulate, || <$kem>::decapsulate(self.0.get(), ciphertext))
            }
        }

        impl<$($parameter: Clone + $bound),+> Clone for DecapsulationKey<$($parameter),+> {
            fn clone(&self) -> Self {
                protect!(protect::KERNEL_STACK, || Self(self.0.clone(), self.1.clone()))
            }
        }

        impl<$($parameter: $bound),+> fmt::Debug for DecapsulationKey<$($parameter),+> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(concat!($module, "::DecapsulationKey(..)"))
            }
        }
    };
    (@public $module:literal, $key:ident<$($parameter:ident: $bound:ident),+>, $kem:ty, $ciphertext:ty) => {
        impl<$($parameter: $bound),+> $key<$($parameter),+> {
            /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
            #[cfg(feature = "getrandom")]
            pub fn encapsulate(&self) -> Result<($ciphertext, SharedSecret), Error> {
                self.encapsulate_with_rng(&mut $crate::OsRandom)
            }

            /// Encapsulates with one request to `rng`, of up to 512 bytes, for each attempt at an
            /// error vector. It takes two to four on average.
            pub fn encapsulate_with_rng(
                &self,
                rng: &mut dyn RandomSource,
            ) -> Result<($ciphertext, SharedSecret), Error> {
                protect!(<$kem>::STACK.encapsulate, || {
                    let mut ciphertext: $ciphertext = kemkit_kernels::ct::Zeroed::ZERO;
                    let secret = <$kem>::encapsulate(&self.0, rng, ciphertext.as_mut())?;
                    Ok((ciphertext, secret))
                })
            }
        }

        impl<$($parameter: $bound),+> fmt::Debug for $key<$($parameter),+> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(concat!($module, "::", stringify!($key), "(..)"))
            }
        }
    };
}
pub(super) use key_types;
