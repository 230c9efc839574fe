//! No call leaves a secret on the stack, and each wipes as deep as it wrote.

use std::hint::black_box;

use kemkit::any::{Algorithm, DecapsulationKey, EphemeralKey};
use kemkit::etm::{self, Cmac, Gmac, Kmac256, Mac, Poly1305};
use kemkit::hpke::{self, Psk, Receiver, Sender, Suite, derive_key};
use kemkit::keyfile::{self, Encoding, ExportOptions, Form, ReadOptions};
use kemkit::mkem::Setup;
use kemkit::mlkem::{self, MlKem512, MlKem768, MlKem1024, Params};
use kemkit::{SharedSecret, frodo, mceliece, xwing};
use kemkit_testing::stack::{Residue, at_each_alignment};
use kemkit_testing::{Stream, is_emulated, on_each_backend, replay, slots};

/// The top of the stack has the frames that lead to the protected one, with public arguments only.
const OUTER_FRAMES: usize = 1 << 10;
/// Each of up to three nested wipes leaves return addresses below its zeros. A Keccak state would be 200 bytes.
const RETURN_ADDRESSES: usize = 160;

/// Runs `call`, and checks that neither `inputs` nor the secret in its result stayed behind.
#[track_caller]
fn clean<T, E: std::fmt::Debug>(
    what: &str,
    inputs: &[&[u8]],
    call: impl FnOnce() -> Result<T, E>,
    secret_in: impl FnOnce(&T) -> &[u8],
) -> T {
    let (result, residue) = Residue::of(call);
    let result = result.unwrap();
    let (depth, unwiped) = (residue.depth(), residue.unwiped_below(OUTER_FRAMES));
    assert!(!inputs.iter().any(|input| residue.has(input)), "{what} leaves an input");
    assert!(!residue.has(secret_in(&result)), "{what} leaves its result");
    assert!(unwiped <= RETURN_ADDRESSES, "{what} leaves {unwiped} bytes, and went {depth} deep");
    result
}

fn nothing<T>(_: &T) -> &[u8] {
    &[]
}

fn second<T>((_, secret): &(T, SharedSecret)) -> &[u8] {
    secret.as_bytes()
}

/// Enough coins for any operation. The first 128 hold every seed and message.
fn coins(label: &str) -> Vec<u8> {
    Stream::new(label).bytes(32 << 10)
}

#[test]
fn the_scan_finds_a_secret_that_is_left() {
    #[inline(never)]
    fn leak(secret: &[u8; 32]) {
        let mut frame = [0; 4096];
        frame[..32].copy_from_slice(secret);
        black_box(&frame);
    }
    let secret = Stream::new("control").array();
    assert!(Residue::of(|| leak(&secret)).1.has(&secret));
    assert!(!Residue::of(|| leak(&[0; 32])).1.has(&secret));
    let hash = Residue::of(|| Stream::new("unprotected").bytes(1)).1;
    assert!(hash.unwiped_below(0) > RETURN_ADDRESSES);
}

/// The calls that every typed KEM has.
macro_rules! exchange {
    ($what:expr, $key:ty) => {{
        let (what, seed, coins) = ($what, coins("seed"), coins("coins"));
        let (seed_and_coins, rng) = ([&seed[..128], &coins[..128]], &mut replay(&seed));
        let key = clean(
            &format!("{what} generate"),
            &seed_and_coins,
            || <$key>::generate_with_rng(rng),
            nothing,
        );
        let (public, rng) = (key.encapsulation_key(), &mut replay(&coins));
        let prepared = public.prepare();
        clean(
            &format!("{what} encapsulate"),
            &seed_and_coins,
            || public.encapsulate_with_rng(rng),
            second,
        );
        let rng = &mut replay(&coins);
        let (ciphertext, _) = clean(
            &format!("{what} prepared"),
            &seed_and_coins,
            || prepared.encapsulate_with_rng(rng),
            second,
        );
        (key, AsRef::<[u8]>::as_ref(&ciphertext).to_vec(), seed.clone())
    }};
}

macro_rules! long_term {
    ($what:expr, $key:ty $(, $to_expanded:ident)?) => {{
        let (key, ciphertext, _) = exchange!($what, $key);
        let (what, seed) = ($what, key.seed().unwrap());
        clean(&format!("{what} decapsulate"), &[seed], || key.decapsulate(&ciphertext), SharedSecret::as_bytes);
        assert!(!Residue::of(|| key.clone()).1.has(seed), "{what} clone");
        clean(&format!("{what} from_seed"), &[seed], || <$key>::from_seed(seed), nothing);
        $(
            let (expanded, residue) = Residue::of(|| key.$to_expanded());
            let expanded = AsRef::<[u8]>::as_ref(&*expanded);
            let ends = [&expanded[..16], seed];
            assert!(!ends.iter().any(|end| residue.has(end)), "{what} to_expanded");
            clean(&format!("{what} from_expanded"), &ends, || <$key>::from_expanded(expanded), nothing);
        )?
        key
    }};
}

macro_rules! batches {
    ($what:expr, $key:ty, $public:ty) => {{
        let (coins, mut keys, mut results) = (coins("batch"), slots(9), slots(9));
        let (used, rng) = ([&coins[..9 * 64]], &mut replay(&coins));
        clean(
            &format!("{} generate_batch", $what),
            &used,
            || <$key>::generate_batch_with_rng(&mut keys, rng),
            nothing,
        );
        let publics =
            Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
        let rng = &mut replay(&coins);
        clean(
            &format!("{} encapsulate_batch", $what),
            &used,
            || <$public>::encapsulate_batch_with_rng(&publics, &mut results, rng),
            nothing,
        );
        Vec::from_iter(results.into_iter().flatten().map(|(ciphertext, _)| ciphertext))
    }};
}

fn ml_kem<P: Params>() {
    let what = std::any::type_name::<P>();
    let key = long_term!(what, mlkem::DecapsulationKey<P>, to_expanded);
    let ciphertexts = batches!(what, mlkem::DecapsulationKey<P>, mlkem::EncapsulationKey<P>);
    let mut secrets = slots(9);
    clean(
        &format!("{what} decapsulate_batch"),
        &[key.seed().unwrap()],
        || key.decapsulate_batch(&ciphertexts, &mut secrets),
        nothing,
    );
}

fn x_wing() {
    let key = long_term!("X-Wing", xwing::DecapsulationKey);
    let ciphertexts = batches!("X-Wing", xwing::DecapsulationKey, xwing::EncapsulationKey);
    let mut secrets = slots(9);
    let call = || key.decapsulate_batch(&ciphertexts, &mut secrets);
    clean("X-Wing decapsulate_batch", &[key.seed().unwrap()], call, nothing);
}

fn ml_kem_etm<P: Params, M: Mac>() {
    let what = std::any::type_name::<(P, M)>();
    for is_implicit in [false, true] {
        let (key, ciphertext, seed) = exchange!(what, etm::DecapsulationKey<P, M>);
        // Passing the key by value may copy it into the frame of this closure, which is the caller's.
        let (secret, residue) = Residue::of(|| match is_implicit {
            true => key.decapsulate_implicit(&ciphertext),
            false => key.decapsulate(&ciphertext),
        });
        assert!(!residue.has(secret.unwrap().as_bytes()) && !residue.has(&seed[..64]), "{what}");
    }
    batches!(what, etm::DecapsulationKey<P, M>, etm::EncapsulationKey<P, M>);
}

#[test]
fn typed_calls_leave_nothing() {
    on_each_backend(|| {
        at_each_alignment(|| {
            ml_kem::<MlKem512>();
            ml_kem::<MlKem768>();
            ml_kem::<MlKem1024>();
            ml_kem_etm::<MlKem512, Poly1305>();
            ml_kem_etm::<MlKem768, Gmac>();
            ml_kem_etm::<MlKem768, Cmac>();
            ml_kem_etm::<MlKem1024, Kmac256>();
            x_wing();
        });
        if !is_emulated() {
            long_term!("FrodoKEM", frodo::DecapsulationKey<frodo::Frodo640Aes>, to_expanded);
            long_term!(
                "McEliece",
                mceliece::DecapsulationKey<mceliece::McEliece348864f>,
                to_expanded
            );
            long_term!("McEliece-EtM", mceliece::etm::DecapsulationKey<mceliece::McEliece348864f, Gmac>, to_expanded);
        }
    });
}

#[test]
fn the_systems_randomness_leaves_nothing() {
    type Key = mlkem::DecapsulationKey<MlKem768>;
    // The first call also sets the source up.
    for _ in 0..3 {
        clean("generate", &[], Key::generate, |key| key.seed().unwrap());
        let by_name =
            || DecapsulationKey::generate(const { Algorithm::from_name("X-Wing").unwrap() });
        clean("generate by name", &[], by_name, |key| key.seed().unwrap());
    }
}

fn by_name(algorithm: Algorithm) {
    // An mKEM's first use expands its public matrix, which needs no wiping.
    _ = Setup::new(algorithm);
    let (key, ciphertext, seed) = {
        let (what, seed, coins) = (algorithm, coins("seed"), coins("coins"));
        let (inputs, rng) = ([&seed[..128], &coins[..128]], &mut replay(&seed));
        let key = clean(
            &format!("{what} generate"),
            &inputs,
            || EphemeralKey::generate_with_rng(algorithm, rng),
            nothing,
        );
        let mut ciphertext = Vec::new();
        for public in [key.encapsulation_key(), key.encapsulation_key().prepare()] {
            let rng = &mut replay(&coins);
            ciphertext = clean(
                &format!("{what} encapsulate"),
                &inputs,
                || public.encapsulate_with_rng(rng),
                second,
            )
            .0;
        }
        (key, ciphertext, seed.clone())
    };
    let inputs = [&seed[..128]];
    clean(
        &format!("{algorithm} decapsulate"),
        &inputs,
        || key.decapsulate(&ciphertext),
        SharedSecret::as_bytes,
    );
    let rng = &mut replay(&seed);
    if algorithm.is_single_use() {
        let key = EphemeralKey::generate_with_rng(algorithm, rng).unwrap();
        clean(
            &format!("{algorithm} implicit"),
            &inputs,
            || key.decapsulate_implicit(&ciphertext),
            SharedSecret::as_bytes,
        );
        return;
    }
    let key = clean(
        &format!("{algorithm} long-term"),
        &inputs,
        || DecapsulationKey::generate_with_rng(algorithm, rng),
        nothing,
    );
    if let Some(expanded) = clean(
        &format!("{algorithm} to_expanded"),
        &inputs,
        || Ok::<_, ()>(key.to_expanded()),
        nothing,
    ) {
        clean(
            &format!("{algorithm} from_expanded"),
            &inputs,
            || DecapsulationKey::from_expanded(algorithm, &expanded),
            nothing,
        );
    }
    in_files_and_messages(&key, &inputs);
    if let Ok(setup) = Setup::new(algorithm) {
        let (coins, publics) = (coins("many"), vec![key.encapsulation_key(); 9]);
        let (inputs, rng) = ([&seed[..32], &coins[..16]], &mut replay(&coins));
        let (whole, _) = clean(
            &format!("{algorithm} to many"),
            &inputs,
            || setup.encapsulate_with_rng(&publics, rng),
            second,
        );
        clean(
            &format!("{algorithm} find"),
            &inputs,
            || whole.decapsulate(&key),
            SharedSecret::as_bytes,
        );
        clean(
            &format!("{algorithm} secret_of"),
            &inputs,
            || setup.secret_of(&coins[..setup.coins_len()]),
            SharedSecret::as_bytes,
        );
        let rng = &mut replay(&seed);
        clean(
            &format!("{algorithm} under a setup"),
            &inputs,
            || setup.generate_with_rng(rng),
            nothing,
        );
    }
    assert!(!Residue::of(|| drop(key)).1.has(inputs[0]), "{algorithm} drop");
}

fn in_files_and_messages(key: &DecapsulationKey, seed: &[&[u8]]) {
    let (what, form, options) = (key.algorithm(), Form::default_for(key), ReadOptions::default());
    let file = clean(&format!("{what} write"), seed, || keyfile::write_private(key, form), nothing);
    clean(&format!("{what} read"), seed, || keyfile::read(file.as_bytes(), &options), nothing);
    if what.hpke_id().is_some() {
        let mut jwk = ExportOptions::default();
        jwk.encoding = Encoding::Jwk;
        let export = || keyfile::export_private(key, form, &jwk);
        let file = clean(&format!("{what} write JWK"), seed, export, nothing);
        clean(&format!("{what} read JWK"), seed, || keyfile::read(&file, &options), nothing);

        let (public, coins, suite) =
            (key.encapsulation_key(), coins("hpke"), Suite::Sha256Aes128Gcm);
        let (_, secret) = public.encapsulate_with_rng(&mut replay(&coins)).unwrap();
        let (inputs, rng) = ([secret.as_bytes(), &coins[..64]], &mut replay(&coins));
        let seal = || hpke::seal_with_rng(&public, suite, b"", b"", b"message", rng);
        let sealed = clean(&format!("{what} seal"), &inputs, seal, nothing);
        clean(
            &format!("{what} open"),
            &inputs,
            || hpke::open(key, suite, b"", b"", &sealed),
            nothing,
        );
        let open_batch = || hpke::open_batch(key, suite, b"", b"", &[&sealed; 9]);
        clean(&format!("{what} open_batch"), &inputs, open_batch, nothing);
    }
}

#[test]
fn calls_by_name_leave_nothing() {
    on_each_backend(|| {
        // The other McEliece sets share all their code with these, and their keys are slow to make.
        let goppa = ["mceliece348864f", "mceliece348864f-EtM-KMAC256", "mceliece8192128f-EtM-GMAC"];
        for algorithm in Algorithm::all() {
            match algorithm.encapsulation_key_len() {
                // An action is slow, and aligns no frame to more than 64 bytes.
                _ if algorithm.name() == "mKEM-CSIDH-512" && is_emulated() => {}
                _ if algorithm.name() == "mKEM-CSIDH-512" => by_name(algorithm),
                0..4096 if is_emulated() => by_name(algorithm),
                0..4096 => at_each_alignment(|| by_name(algorithm)),
                _ if is_emulated() => {}
                4096..100_000 => by_name(algorithm),
                _ if goppa.contains(&algorithm.name()) => by_name(algorithm),
                _ => {}
            }
        }
    });
}

#[test]
fn hpke_contexts_leave_nothing_in_any_suite() {
    let mut stream = Stream::new("hpke");
    let [ikm, psk_key, plaintext] = [32, 32, 5000].map(|len| stream.bytes(len));
    let (algorithm, psk) = ("ML-KEM-512".parse().unwrap(), Psk::new(&psk_key, b"id").ok());
    let key =
        clean("derive_key", &[&ikm], || derive_key(algorithm, &ikm), |key| key.seed().unwrap());
    let public = key.encapsulation_key();
    for kdf in [0x01, 0x02, 0x03, 0x10, 0x11, 0x12, 0x13] {
        for suite in [1, 2, 3].map(|aead| Suite::from_ids(kdf, aead).unwrap()) {
            let what = |call| format!("{call} with {suite:?}");
            let set_up = || Sender::new(&public, suite, b"", psk);
            let (enc, mut sender) = clean(&what("Sender::new"), &[&psk_key], set_up, nothing);
            let shared_secret = key.decapsulate(&enc).unwrap();
            let inputs = [&psk_key, shared_secret.as_bytes(), &plaintext[..64]];
            let set_up = || Receiver::new(&key, suite, b"", psk, &enc);
            let mut receiver = clean(&what("Receiver::new"), &inputs, set_up, nothing);
            let mut out = vec![0; 100];
            let export = || sender.export(b"", &mut out).map(|()| out);
            clean(&what("export"), &inputs, export, |out| out);
            let sealed = clean(&what("seal"), &inputs, || sender.seal(b"", &plaintext), nothing);
            clean(&what("open"), &inputs, || receiver.open(b"", &sealed), nothing);
        }
    }
}

/// glibc keeps an ended thread's stack for the next one. It is read here through the kernel.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn the_threads_of_an_encapsulation_leave_nothing() {
    use std::os::unix::fs::FileExt;
    use std::sync::{Barrier, mpsc};
    use std::thread;

    use shake::{ExtendableOutput, Shake256, Update, XofReader};

    fn is_near(address: usize, secret: &[u8]) -> bool {
        let (mut stack, memory) = (vec![0; 256 << 10], std::fs::File::open("/proc/self/mem"));
        let page_end = address.next_multiple_of(4096);
        let start = page_end + (8 << 10) - stack.len();
        // The read stops at the end of the stack, if no mapping follows it.
        assert!(memory.unwrap().read_at(&mut stack, start as u64).unwrap() >= page_end - start);
        stack.windows(16).any(|window| window == &secret[..16])
    }

    on_each_backend(|| {
        let marker: [u8; 16] = Stream::new("control").array();
        let leak = || {
            let frame = [black_box(&marker); 256].map(|marker| *marker);
            black_box(&frame).as_ptr().addr()
        };
        assert!(is_near(thread::scope(|scope| scope.spawn(leak).join().unwrap()), &marker));

        // There are two chunks, and each thread waits in its own until the other has one too.
        let (barrier, caller, (report, addresses)) =
            (Barrier::new(2), thread::current().id(), mpsc::channel());
        let setup = Setup::new("mKEM-CSIDH-512".parse().unwrap()).unwrap().with_threads(2);
        let setup = setup.with_progress(move |count, _| {
            if thread::current().id() != caller {
                report.send(black_box(&raw const count).addr()).unwrap();
            }
            barrier.wait();
        });
        let count = 2 * kemkit_kernels::Backend::current().csidh_lanes();
        let (keys, coins) =
            (vec![setup.generate().unwrap().encapsulation_key(); count], coins("threads"));
        let (ciphertext, _) = setup.encapsulate_with_rng(&keys, &mut replay(&coins)).unwrap();

        let (m, mut k_and_r) = (&coins[..16], [0; 48]);
        Shake256::default()
            .chain(b"mKEM\x08\x02")
            .chain(&coins[..48])
            .finalize_xof()
            .read(&mut k_and_r);
        assert_eq!(setup.secret_of(&coins[..48]).unwrap().as_bytes(), &k_and_r[..16]);
        let pad =
            Vec::from_iter(m.iter().zip(ciphertext.slot(0).unwrap()).map(|(m, slot)| m ^ slot));
        let address = addresses.try_recv().unwrap();
        assert!(![m, &pad, &k_and_r[16..]].iter().any(|secret| is_near(address, secret)));
    });
}
