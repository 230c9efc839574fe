//! Runs every operation with its randomness marked undefined. Memcheck then reports each branch
//! and each address that depends on a secret.
//!
//! With an argument it runs the controls instead, which leak on purpose and must be reported.

use std::alloc::{GlobalAlloc, Layout, System};
use std::error::Error;
use std::hint::black_box;

use kemkit::any::{Algorithm, DecapsulationKey, EphemeralKey};
use kemkit::kex::{Auth, Client, Server};
use kemkit::mceliece::{self, McEliece348864f, McEliece6960119f};
use kemkit::mkem::{Ciphertext, Setup};
use kemkit::mlkem::{MlKem512, MlKem768, MlKem1024, Params};
use kemkit::{OsRandom, RandomSource, SharedSecret, etm, mlkem, xwing};
use kemkit_kernels::Backend;
use kemkit_kernels::csidh::Exponents;
use kemkit_kernels::ct::declassify;
#[cfg(kemkit_memcheck)]
use kemkit_kernels::ct::memcheck::{classify, reports};
use kemkit_kernels::keccak::{Function, Hash};
use kemkit_kernels::x25519::Point;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

// On the other architectures, the program is only scanned for divisions.
#[cfg(not(kemkit_memcheck))]
fn classify(bytes: &mut [u8]) {
    black_box(bytes);
}

#[cfg(not(kemkit_memcheck))]
fn reports() -> usize {
    black_box(0)
}

/// Valgrind cannot replace a static program's `malloc`, and musl's reads a stale byte of a block that
/// it reuses. A struct's padding left there would be reported like a secret.
struct ZeroOnFree;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for ZeroOnFree {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives up the whole block. The writes are volatile so that they stay.
        unsafe {
            (0..layout.size()).for_each(|i| block.add(i).write_volatile(0));
            System.dealloc(block, layout);
        }
    }
}

#[global_allocator]
static ALLOCATOR: ZeroOnFree = ZeroOnFree;

struct Secrets;

impl RandomSource for Secrets {
    fn fill(&mut self, bytes: &mut [u8]) -> std::result::Result<(), kemkit::Error> {
        OsRandom.fill(bytes)?;
        classify(bytes);
        Ok(())
    }
}

fn ephemeral_exchanges(algorithm: Algorithm) -> Result {
    for (is_valid, is_implicit) in [(true, true), (true, false), (false, true), (false, false)] {
        let key = EphemeralKey::generate_with_rng(algorithm, &mut Secrets)?;
        let public =
            if is_valid { key.encapsulation_key() } else { key.encapsulation_key().prepare() };
        let (mut ciphertext, sent) = public.encapsulate_with_rng(&mut Secrets)?;
        ciphertext[0] ^= u8::from(!is_valid);
        let received = if is_implicit {
            key.decapsulate_implicit(&ciphertext)
        } else {
            key.decapsulate(&ciphertext)
        };
        assert_eq!(received == Ok(sent), is_valid, "{algorithm}");
    }
    Ok(())
}

fn export_and_import(algorithm: Algorithm) -> Result {
    let key = DecapsulationKey::generate_with_rng(algorithm, &mut Secrets)?;
    let Some(expanded) = key.to_expanded() else { return Ok(()) };
    let (ciphertext, sent) = key.encapsulation_key().encapsulate_with_rng(&mut Secrets)?;
    assert_eq!(
        DecapsulationKey::from_expanded(algorithm, &expanded)?.decapsulate(&ciphertext)?,
        sent
    );
    Ok(())
}

fn batches<P: Params>() -> Result {
    const SIZE: usize = 5;
    let mut keys = [const { None }; SIZE];
    mlkem::DecapsulationKey::<P>::generate_batch_with_rng(&mut keys, &mut Secrets)?;
    let publics = Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
    let (mut results, mut secrets) = ([const { None }; SIZE], [const { None }; SIZE]);
    mlkem::EncapsulationKey::encapsulate_batch_with_rng(&publics, &mut results, &mut Secrets)?;
    // Only the first ciphertext is for the first key.
    let (ciphertexts, sent): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    keys[0].as_ref().unwrap().decapsulate_batch(&ciphertexts, &mut secrets)?;
    assert!(secrets[0].as_ref() == Some(&sent[0]) && secrets[1].as_ref() != Some(&sent[1]));

    let (mut keys, mut results) = ([const { None }; SIZE], [const { None }; SIZE]);
    etm::DecapsulationKey::<P, etm::Poly1305>::generate_batch_with_rng(&mut keys, &mut Secrets)?;
    let publics = Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
    Ok(etm::EncapsulationKey::encapsulate_batch_with_rng(&publics, &mut results, &mut Secrets)?)
}

fn x_wing_batches() -> Result {
    // Seven ladders fill some lanes and leave others empty.
    const SIZE: usize = 7;
    let (mut keys, mut results) = ([const { None }; SIZE], [const { None }; SIZE]);
    xwing::DecapsulationKey::generate_batch_with_rng(&mut keys, &mut Secrets)?;
    let publics = Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
    xwing::EncapsulationKey::encapsulate_batch_with_rng(&publics, &mut results, &mut Secrets)?;
    let (ciphertexts, sent): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    let mut secrets = [const { None }; SIZE];
    keys[0].as_ref().unwrap().decapsulate_batch(&ciphertexts, &mut secrets)?;
    assert!(secrets[0].as_ref() == Some(&sent[0]) && secrets[1].as_ref() != Some(&sent[1]));
    Ok(())
}

/// Each X25519 kernel, whichever of them this CPU chooses. The points and the blind are secret too.
fn x25519_kernels() -> Result {
    let (backend, mut secret) = (Backend::current(), [0; 32]);
    Secrets.fill(&mut secret)?;
    let ladder = (&secret, Point::Encoded(&secret));
    for products in [&[ladder][..], &[ladder; 4], &[(&secret, Point::Base)]] {
        let has_run =
            backend.x25519_blinded(products, &secret, &mut [[0; 32]; 4][..products.len()]);
        assert_eq!(has_run, backend.has_x25519_lanes());
    }
    Ok(())
}

/// The cipher of age's payload, on a message with whole groups of blocks and a tail.
fn chacha20() -> Result {
    let (mut key, mut message) = ([0; 32], [0; 1100]);
    Secrets.fill(&mut key)?;
    Secrets.fill(&mut message)?;
    Backend::current().chacha20(&key, &[0; 12], 1, &mut message);
    black_box(message);
    Ok(())
}

/// Encapsulating to several keys, and finding a slot that is there, altered, or absent.
fn many_recipients(setup: &Setup) -> Result {
    let [own, other] = [(); 2].map(|()| setup.generate_with_rng(&mut Secrets));
    let (own, other) = (own?, other?);
    // There are enough of them for ladders side by side.
    let mut keys = vec![other.encapsulation_key().prepare(); 5];
    keys.push(own.encapsulation_key());
    let (ciphertext, sent) = setup.encapsulate_with_rng(&keys, &mut Secrets)?;
    assert_eq!(ciphertext.decapsulate(&own)?, sent);

    let mut altered = ciphertext.as_bytes().to_vec();
    (0..5).for_each(|slot| altered[setup.shared_len() + slot * setup.slot_len()] ^= 1);
    assert!(Ciphertext::from_bytes(setup.algorithm(), &altered)?.decapsulate(&other).is_err());
    Ok(())
}

/// A whole action takes seconds here. So each kernel gets a short one, and the scheme, whose code is the same
/// on every back end, runs on the portable one. No path in it depends on whether a slot is valid.
fn csidh() -> Result {
    let (backend, mut random) = (Backend::current(), [0; _]);
    Secrets.fill(&mut random)?;
    let exponents = Exponents::sample_capped(&random, 2);
    for count in [1, backend.csidh_lanes()] {
        let coins = |lane| Hash::of(backend, Function::SHAKE256, &[lane as u8], &random);
        let (mut curves, mut coins) = (vec![[0; 64]; count], Vec::from_iter((0..count).map(coins)));
        backend.csidh_act(&exponents, &mut curves, &mut coins);
        declassify(curves.as_flattened_mut());
        assert!(curves.iter().all(|curve| *curve == curves[0]) && curves[0] != [0; 64]);
    }
    if backend.name() == "portable" {
        let setup = Setup::new("mKEM-CSIDH-512".parse()?)?;
        let key = setup.generate_with_rng(&mut Secrets)?;
        let (ciphertext, sent) =
            setup.encapsulate_with_rng([&key.encapsulation_key()], &mut Secrets)?;
        assert_eq!(ciphertext.decapsulate(&key)?, sent);
        assert_eq!(key.decapsulate(ciphertext.as_bytes())?, sent);
    }
    Ok(())
}

/// Classic McEliece, plain and under encrypt-then-MAC.
fn goppa<P: mceliece::Params, M: etm::Mac>() -> Result {
    let etm_key = mceliece::etm::DecapsulationKey::<P, M>::generate_with_rng(&mut Secrets)?;
    let (etm_public, mut expanded) = (etm_key.encapsulation_key(), etm_key.to_expanded());
    classify(&mut expanded);
    let key = mceliece::DecapsulationKey::<P>::from_expanded(&expanded[..expanded.len() - 32])?;
    let public = mceliece::EncapsulationKey::<P>::from_bytes(etm_public.as_bytes())?;

    for is_valid in [true, false] {
        let (mut ciphertext, sent) = public.encapsulate_with_rng(&mut Secrets)?;
        ciphertext.as_mut()[0] ^= u8::from(!is_valid);
        assert_eq!(key.decapsulate(ciphertext.as_ref())? == sent, is_valid);

        let (mut ciphertext, sent) = etm_public.encapsulate_with_rng(&mut Secrets)?;
        ciphertext.as_mut()[0] ^= u8::from(!is_valid);
        assert_eq!(etm_key.decapsulate(ciphertext.as_ref())? == sent, is_valid);
    }
    Ok(())
}

fn key_exchange(kem: Algorithm, long_term: Algorithm) -> Result {
    let key = || DecapsulationKey::generate_with_rng(long_term, &mut Secrets);
    let (client_key, server_key) = (key()?, key()?);
    let client_public = client_key.encapsulation_key();
    let client =
        Client::new(kem, Auth::All, Some(client_key), Some(server_key.encapsulation_key()))?;
    let server = Server::new(&[kem], Auth::All, Some(server_key), Some(client_public))?;

    let (client, hello) = client.start_with_rng(&mut Secrets)?;
    let (server, reply) = server.respond_with_rng(&hello, &mut Secrets)?;
    let (session, confirmation) = client.finish(&reply)?;
    assert_eq!(server.finish(&confirmation)?, session);
    Ok(())
}

/// A secret that has come all the way through the library, so that a control also shows that no
/// step on the way made it public.
fn decapsulated_secret(algorithm: Algorithm) -> Result<SharedSecret> {
    let key = EphemeralKey::generate_with_rng(algorithm, &mut Secrets)?;
    let (ciphertext, _) = key.encapsulation_key().encapsulate()?;
    Ok(key.decapsulate(&ciphertext)?)
}

/// The scan for divisions must find this one.
#[inline(never)]
fn leaky_division(secret: u8) -> u32 {
    u32::from(secret) / black_box(3329)
}

fn controls(algorithm: Algorithm) -> Result {
    let secret = decapsulated_secret(algorithm)?.as_bytes()[0];
    let before = reports();
    if secret & 1 == 0 {
        print!("");
    }
    let after_branch = reports();
    let mut entry = [black_box(&[0; 256])[usize::from(secret)]];
    declassify(&mut entry);
    print!("{}", " ".repeat(entry[0].into()));
    let after_index = reports();
    black_box(leaky_division(secret));
    assert!(before < after_branch && after_branch < after_index, "{algorithm}");
    Ok(())
}

fn main() -> Result {
    // It fails if valgrind's CPU cannot run the back end that was asked for.
    let backend = kemkit::backend()?;
    if std::env::args().len() > 1 {
        let names = [
            "ML-KEM-768",
            "ML-KEM-EtM-768-Poly1305",
            "mKEM-768-X25519",
            "FrodoKEM-640-AES",
            "mceliece348864f",
            "LightSaber",
            "mKEM-LightSaber",
            "NTRU-HPS-2048-509",
        ];
        return names.iter().try_for_each(|name| controls(name.parse()?));
    }
    // These Frodo sets have both moduli, both hashes and both generators. The others only add time.
    let lattice = Algorithm::all().filter(|algorithm| match algorithm.name() {
        "FrodoKEM-640-AES" | "FrodoKEM-976-SHAKE" | "mKEM-Frodo-640" => true,
        "mKEM-CSIDH-512" => false,
        name => !name.starts_with("mceliece") && !name.contains("Frodo"),
    });
    for algorithm in lattice.clone() {
        ephemeral_exchanges(algorithm)?;
        if !algorithm.is_single_use() {
            export_and_import(algorithm)?;
        }
        if let Ok(setup) = Setup::new(algorithm) {
            many_recipients(&setup)?;
        }
    }
    batches::<MlKem512>()?;
    batches::<MlKem768>()?;
    batches::<MlKem1024>()?;
    x_wing_batches()?;
    x25519_kernels()?;
    chacha20()?;
    csidh()?;
    key_exchange("ML-KEM-768".parse()?, "X-Wing".parse()?)?;
    key_exchange("ML-KEM-EtM-768-Poly1305".parse()?, "ML-KEM-768".parse()?)?;
    goppa::<McEliece348864f, etm::Poly1305>()?;
    goppa::<McEliece6960119f, etm::Kmac256>()?;
    println!("{} algorithms, CSIDH and two Classic McEliece sets on {backend}", lattice.count());
    Ok(())
}
