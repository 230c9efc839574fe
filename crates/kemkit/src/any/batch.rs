//! Batches by name, for kemkit's bindings. They are not part of the stable API.
//!
//! A KEM with typed batch calls runs those, and any other runs single calls. The entries are `#[inline]`,
//! and [`BATCHES`] is apart from the table of algorithms, so that only a program that uses them compiles
//! and links all those calls.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
use core::mem::swap;

use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;

use super::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use crate::batch::{GROUP, ranges};
#[cfg(feature = "etm")]
use crate::etm::{self, Cmac, Gmac, Kmac256, MlKemEtm, Poly1305};
use crate::kem::erased::{Ephemeral, Reusable};
use crate::kem::{Kem, Place, PrivateKey, Storage};
use crate::mlkem::{self, MlKem, MlKem512, MlKem768, MlKem1024};
use crate::pke::kpke::Params;
use crate::{Error, RandomSource, SharedSecret};
#[cfg(feature = "xwing")]
use crate::{transform::hybrid, xwing};

type Encapsulations = Vec<(Vec<u8>, SharedSecret)>;
type Generate<T> = fn(usize, &mut dyn RandomSource) -> Result<Vec<T>, Error>;
type Encapsulate =
    fn(&[&EncapsulationKey], &mut Encapsulations, &mut dyn RandomSource) -> Result<(), Error>;

impl DecapsulationKey {
    /// Makes the keys that `count` single calls would.
    #[doc(hidden)]
    #[inline]
    pub fn generate_batch(
        algorithm: Algorithm,
        count: usize,
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<Self>, Error> {
        match Batch::of(algorithm).and_then(|batch| batch.long_term) {
            Some(generate) => {
                Ok(generate(count, rng)?.into_iter().map(|key| Self::new(algorithm, key)).collect())
            }
            None => (0..count).map(|_| Self::generate_with_rng(algorithm, rng)).collect(),
        }
    }
}

impl EphemeralKey {
    /// Makes the keys that `count` single calls would.
    #[doc(hidden)]
    #[inline]
    pub fn generate_batch(
        algorithm: Algorithm,
        count: usize,
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<Self>, Error> {
        match Batch::of(algorithm).and_then(|batch| batch.single_use) {
            Some(generate) => {
                Ok(generate(count, rng)?.into_iter().map(|key| Self { algorithm, key }).collect())
            }
            None => (0..count).map(|_| Self::generate_with_rng(algorithm, rng)).collect(),
        }
    }
}

impl EncapsulationKey {
    /// Encapsulates to each of `keys`, of any algorithms, as single calls would.
    #[doc(hidden)]
    #[inline]
    pub fn encapsulate_batch(
        keys: &[&Self],
        rng: &mut dyn RandomSource,
    ) -> Result<Encapsulations, Error> {
        // Growing would leave copies of the secrets behind.
        let mut results = Vec::with_capacity(keys.len());
        // A prepared key has already done the hashing that a batch would share.
        let kind = |key: &Self| key.prepared.is_none().then_some(key.algorithm());
        protect!(WRAPPER_STACK, || {
            for run in keys.chunk_by(|a, b| kind(a) == kind(b)) {
                match kind(run[0]).and_then(Batch::of) {
                    Some(batch) if run.len() > 1 => (batch.encapsulate)(run, &mut results, rng)?,
                    _ => {
                        for key in run {
                            results.push(key.encapsulate_with_rng(rng)?);
                        }
                    }
                }
            }
            Ok(results)
        })
    }
}

/// One KEM's typed batch calls, with their types erased.
struct Batch {
    kem: fn() -> TypeId,
    long_term: Option<Generate<Arc<dyn Reusable>>>,
    single_use: Option<Generate<Box<dyn Ephemeral>>>,
    encapsulate: Encapsulate,
}

const BATCHES: &[&[Batch]] = &[
    &[
        Batch::long_term::<MlKem<MlKem512>>(),
        Batch::long_term::<MlKem<MlKem768>>(),
        Batch::long_term::<MlKem<MlKem1024>>(),
        #[cfg(feature = "xwing")]
        Batch::long_term::<XWing>(),
    ],
    #[cfg(feature = "etm")]
    &Batch::with_each_mac::<MlKem512>(),
    #[cfg(feature = "etm")]
    &Batch::with_each_mac::<MlKem768>(),
    #[cfg(feature = "etm")]
    &Batch::with_each_mac::<MlKem1024>(),
];

impl Batch {
    #[inline]
    fn of(algorithm: Algorithm) -> Option<&'static Self> {
        let kem = (algorithm.0.kem.type_id)();
        BATCHES.iter().copied().flatten().find(|batch| (batch.kem)() == kem)
    }

    const fn long_term<K: Batched + Storage>() -> Self {
        Self {
            kem: TypeId::of::<K>,
            long_term: Some(|count, rng| {
                generate::<K, _>(count, rng, |key| {
                    let mut home = Arc::<PrivateKey<K>>::default();
                    K::move_into(key, Arc::get_mut(&mut home).expect("it is new").place());
                    home as _
                })
            }),
            single_use: None,
            encapsulate: K::encapsulate_batch,
        }
    }

    #[cfg(feature = "etm")]
    const fn single_use<K: Batched>() -> Self {
        Self {
            kem: TypeId::of::<K>,
            long_term: None,
            single_use: Some(|count, rng| {
                generate::<K, _>(count, rng, |key| {
                    let mut home = Box::<PrivateKey<K>>::default();
                    K::move_into(key, home.place());
                    home as _
                })
            }),
            encapsulate: K::encapsulate_batch,
        }
    }

    #[cfg(feature = "etm")]
    const fn with_each_mac<P: Params>() -> [Self; 4] {
        [
            Self::single_use::<MlKemEtm<P, Poly1305>>(),
            Self::single_use::<MlKemEtm<P, Gmac>>(),
            Self::single_use::<MlKemEtm<P, Cmac>>(),
            Self::single_use::<MlKemEtm<P, Kmac256>>(),
        ]
    }
}

/// Makes typed keys a group at a time, and has `erase` move each to a home of its own.
fn generate<K: Batched, T>(
    count: usize,
    rng: &mut dyn RandomSource,
    erase: impl Fn(&mut K::Key) -> T,
) -> Result<Vec<T>, Error> {
    let (mut keys, mut typed) = (Vec::with_capacity(count), empty_slots(count.min(GROUP)));
    for group in ranges(count, GROUP) {
        let typed = &mut typed[..group.len()];
        K::generate_batch(typed, rng)?;
        // Moving a key may take it through the stack.
        protect!(WRAPPER_STACK + size_of::<K::Key>(), || {
            keys.extend(typed.iter_mut().flatten().map(&erase));
        });
    }
    Ok(keys)
}

/// It is not inlined, because it may build a large `None` on the stack.
#[inline(never)]
fn empty_slots<T>(count: usize) -> Vec<Option<T>> {
    (0..count).map(|_| None).collect()
}

/// A KEM whose typed keys have batch calls.
trait Batched: Kem {
    /// The typed private key.
    type Key;

    fn generate_batch(
        keys: &mut [Option<Self::Key>],
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error>;

    /// Swaps the key's secrets with blank ones in `place`. A plain move would leave a copy behind.
    fn move_into(key: &mut Self::Key, place: &mut Place<Self::Private>);

    /// Adds an encapsulation to `results` for each of `keys`, which are of this KEM.
    fn encapsulate_batch(
        keys: &[&EncapsulationKey],
        results: &mut Encapsulations,
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error>;
}

/// The part of [`Batched`] that only names a KEM's typed keys, whose calls have no trait in common.
macro_rules! typed_calls {
    ($private:ty, $public:ty) => {
        type Key = $private;

        #[inline]
        fn generate_batch(
            keys: &mut [Option<Self::Key>],
            rng: &mut dyn RandomSource,
        ) -> Result<(), Error> {
            <$private>::generate_batch_with_rng(keys, rng)
        }

        #[inline]
        fn encapsulate_batch(
            keys: &[&EncapsulationKey],
            results: &mut Encapsulations,
            rng: &mut dyn RandomSource,
        ) -> Result<(), Error> {
            let (mut typed, mut slots) = (Vec::with_capacity(GROUP), empty_slots(GROUP));
            for group in ranges(keys.len(), GROUP) {
                typed.clear();
                for key in &keys[group] {
                    typed.push(<$public>::from_bytes(key.as_bytes())?);
                }
                let slots = &mut slots[..typed.len()];
                <$public>::encapsulate_batch_with_rng(&typed, slots, rng)?;
                protect!(WRAPPER_STACK, || for (ciphertext, secret) in slots.iter().flatten() {
                    results.push((AsRef::<[u8]>::as_ref(ciphertext).to_vec(), secret.clone()));
                });
            }
            Ok(())
        }
    };
}

impl<P: Params> Batched for MlKem<P> {
    typed_calls!(mlkem::DecapsulationKey<P>, mlkem::EncapsulationKey<P>);

    fn move_into(key: &mut Self::Key, place: &mut Place<Self::Private>) {
        swap(key, place.put(Self::Key::ZERO));
    }
}

#[cfg(feature = "etm")]
impl<P: Params, M: crate::mac::Mac> Batched for MlKemEtm<P, M> {
    typed_calls!(etm::DecapsulationKey<P, M>, etm::EncapsulationKey<P, M>);

    fn move_into(key: &mut Self::Key, place: &mut Place<Self::Private>) {
        swap(key, place.put(Self::Key::ZERO));
    }
}

#[cfg(feature = "xwing")]
type XWing = hybrid::Hybrid<hybrid::standard::XWing>;

#[cfg(feature = "xwing")]
impl Batched for XWing {
    typed_calls!(xwing::DecapsulationKey, xwing::EncapsulationKey);

    #[inline]
    fn move_into(key: &mut Self::Key, place: &mut Place<Self::Private>) {
        let (private, public) = place.put(const { (hybrid::PrivateKey::EMPTY, Vec::new()) });
        private.kem.put(mlkem::DecapsulationKey::ZERO);
        swap(&mut key.private, private);
        *public = key.encapsulation_key().as_bytes().to_vec();
    }
}
