//! Runs every operation with its randomness marked undefined. Memcheck then reports each branch
//! and each address that depends on a secret.
//!
//! With an argument it runs the controls instead, which leak on purpose and must be reported.

mod exchanges;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;

use kemkit::any::{Algorithm, DecapsulationKey, EphemeralKey};
use kemkit::kex::{Auth, Client, Server};
use kemkit::mceliece::{self, McEliece348864f, McEliece6960119f};
use kemkit::mkem::Setup;
use kemkit::{OsRandom, RandomSource, SharedSecret, etm};
use kemkit_kernels::Backend;
use kemkit_kernels::csidh::Exponents;
use kemkit_kernels::ct::declassify;
#[cfg(kemkit_memcheck)]
use kemkit_kernels::ct::memcheck::{classify, reports};
use kemkit_kernels::keccak::{Function, Hash};

use crate::exchanges::Result;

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
    exchanges::run(lattice.clone())?;
    csidh()?;
    key_exchange("ML-KEM-768".parse()?, "X-Wing".parse()?)?;
    key_exchange("ML-KEM-EtM-768-Poly1305".parse()?, "ML-KEM-768".parse()?)?;
    goppa::<McEliece348864f, etm::Poly1305>()?;
    goppa::<McEliece6960119f, etm::Kmac256>()?;
    println!("{} algorithms, CSIDH and two Classic McEliece sets on {backend}", lattice.count());
    Ok(())
}
