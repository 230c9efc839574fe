//! No operation on a typed key allocates, and in a release build each fits a 64 KiB stack.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use kemkit::etm::{self, Cmac, Gmac, Kmac256, Mac, Poly1305};
use kemkit::mlkem::{self, MlKem512, MlKem768, MlKem1024, Params};
use kemkit::xwing;
use kemkit_testing::{on_each_backend, slots};

const STACK: usize = if cfg!(debug_assertions) { 1 << 20 } else { 64 << 10 };
const BATCH: usize = 9;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs `operation` on a small stack. Overflowing it kills the test.
fn allocations_in<T>(operation: impl FnOnce() -> T + Send) -> usize {
    let counted = || {
        let before = ALLOCATIONS.get();
        black_box(&operation());
        ALLOCATIONS.get() - before
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, counted)
            .unwrap()
            .join()
            .unwrap()
    })
}

/// The operations that both kinds of key have.
macro_rules! check_common {
    ($private:ty, $public:ty, $key:ident) => {
        let public = $key.encapsulation_key();
        let (prepared, publics) = (public.prepare(), vec![public.clone(); BATCH]);
        let (mut keys, mut results) = (slots(BATCH), slots(BATCH));
        assert_eq!(allocations_in(|| <$private>::generate().unwrap()), 0);
        assert_eq!(allocations_in(|| <$private>::generate_batch(&mut keys).unwrap()), 0);
        assert_eq!(
            allocations_in(|| <$public>::from_bytes(public.as_bytes())
                .unwrap()
                .encapsulate()
                .unwrap()),
            0
        );
        assert_eq!(
            allocations_in(|| <$public>::encapsulate_batch(&publics, &mut results).unwrap()),
            0
        );
        assert_eq!(allocations_in(|| public.prepare()), 0);
        assert_eq!(allocations_in(|| prepared.encapsulate().unwrap()), 0);
    };
}

fn ml_kem<P: Params>() {
    let key = mlkem::DecapsulationKey::<P>::generate().unwrap();
    check_common!(mlkem::DecapsulationKey<P>, mlkem::EncapsulationKey<P>, key);
    let (ciphertext, expanded) =
        (key.encapsulation_key().encapsulate().unwrap().0, key.to_expanded());
    let (ciphertexts, mut secrets) = (vec![ciphertext; BATCH], slots(BATCH));
    assert_eq!(allocations_in(|| key.decapsulate(ciphertext.as_ref()).unwrap()), 0);
    assert_eq!(allocations_in(|| key.decapsulate_batch(&ciphertexts, &mut secrets).unwrap()), 0);
    assert_eq!(allocations_in(|| key.to_expanded()), 0);
    assert_eq!(
        allocations_in(
            || mlkem::DecapsulationKey::<P>::from_expanded((*expanded).as_ref()).unwrap()
        ),
        0
    );
}

fn ml_kem_etm<P: Params, M: Mac>() {
    let [key, other] =
        [(); 2].map(|()| Box::new(etm::DecapsulationKey::<P, M>::generate().unwrap()));
    check_common!(etm::DecapsulationKey<P, M>, etm::EncapsulationKey<P, M>, key);
    let ciphertext = key.encapsulation_key().encapsulate().unwrap().0;
    assert_eq!(allocations_in(|| key.decapsulate(ciphertext.as_ref()).unwrap()), 0);
    assert_eq!(allocations_in(|| other.decapsulate_implicit(ciphertext.as_ref()).unwrap()), 0);
}

fn x_wing() {
    let key = xwing::DecapsulationKey::generate().unwrap();
    check_common!(xwing::DecapsulationKey, xwing::EncapsulationKey, key);
    let ciphertext = key.encapsulation_key().encapsulate().unwrap().0;
    let (ciphertexts, mut secrets) = (vec![ciphertext; BATCH], slots(BATCH));
    assert_eq!(allocations_in(|| key.encapsulation_key().prepare().encapsulate().unwrap()), 0);
    assert_eq!(allocations_in(|| key.decapsulate(&ciphertext).unwrap()), 0);
    assert_eq!(allocations_in(|| key.decapsulate_batch(&ciphertexts, &mut secrets).unwrap()), 0);
}

#[test]
fn no_allocation_and_a_small_stack() {
    on_each_backend(|| {
        assert_eq!(allocations_in(|| Box::new(0u8)), 1, "the counter does not count");
        // In debug builds, graviola reads the environment on each call.
        if !cfg!(debug_assertions) {
            x_wing();
        }
        ml_kem::<MlKem512>();
        ml_kem::<MlKem768>();
        ml_kem::<MlKem1024>();
        ml_kem_etm::<MlKem768, Poly1305>();
        ml_kem_etm::<MlKem1024, Poly1305>();
        ml_kem_etm::<MlKem1024, Gmac>();
        ml_kem_etm::<MlKem1024, Cmac>();
        ml_kem_etm::<MlKem1024, Kmac256>();
    });
}
