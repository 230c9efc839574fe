//! The tables in the README of the encrypt-then-MAC paper's code, which add Classic McEliece.

use std::cell::Cell;
use std::hint::black_box;

use bench::results::OURS;
use harness::{Case, KEYS, Suite, seed};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::etm::Poly1305;
use kemkit::mceliece::{self, Params, hazmat};
use kemkit::mlkem::{self, MlKem512, MlKem768, MlKem1024};
use kemkit::{OsRandom, SharedSecret};
use report::{Row, Table, Unit};

use crate::exchange::{Exchange, Kem, MODES};
use crate::source::{Experiment, MICROSECONDS, Progress, Source};

pub const SOURCE: Source = Source {
    id: "mceliece",
    title: "The README of the encrypt-then-MAC paper's code",
    authors: "Anonymous",
    platform: "It calls its figures preliminary. They are for Classic McEliece's portable code and Kyber's \
        reference code on an Apple M1, in ticks of the system's clock.",
    experiments: &[
        Experiment::new("mceliece-pke", "Bare encryption and key generation", bare),
        Experiment::new("mceliece-kem", "KEMs", kems),
        Experiment::new("mceliece-kex", "Key exchanges", exchanges),
    ],
};

const TICKS: [&str; 2] = ["ticks", "µs"];
const VARIANTS: [&str; 5] = ["", "-EtM-Poly1305", "-EtM-GMAC", "-EtM-CMAC", "-EtM-KMAC256"];

/// A parameter set, with the README's medians.
struct Set {
    name: &'static str,
    /// Encryption and decryption, in ticks.
    bare: [u32; 2],
    /// The plain KEM's, in ticks.
    keygen: u32,
    /// Encapsulation and decapsulation for each of the [`VARIANTS`], in ticks.
    kems: [[u32; 2]; 5],
    /// The three exchanges for each of the [`VARIANTS`], in µs.
    exchanges: [[u32; 3]; 5],
    parts: fn(&mut Suite),
}

/// Each set without `f` is followed by the one with it.
#[rustfmt::skip]
const SETS: [Set; 10] = [
    Set {
        name: "mceliece348864",
        bare: [127, 1974],
        keygen: 936_710,
        kems: [[215, 2471], [316, 2074], [335, 2087], [340, 2092], [304, 2093]],
        exchanges: [[39_092, 34_508, 34_524], [34_666, 37_395, 35_005], [39_481, 34_947, 39_665], [39_460, 34_761, 37_558], [39_480, 39_663, 35_111]],
        parts: parts::<mceliece::McEliece348864>,
    },
    Set {
        name: "mceliece348864f",
        bare: [142, 1990],
        keygen: 702_175,
        kems: [[257, 2465], [276, 2075], [294, 2126], [303, 2101], [304, 2090]],
        exchanges: [[29_588, 29_700, 29_793], [29_710, 29_838, 29_930], [29_800, 29_866, 29_961], [30_026, 30_154, 30_247], [29_718, 29_858, 30_022]],
        parts: parts::<mceliece::McEliece348864f>,
    },
    Set {
        name: "mceliece460896",
        bare: [278, 8655],
        keygen: 2_515_801,
        kems: [[487, 6694], [514, 5784], [565, 5809], [544, 5905], [570, 5760]],
        exchanges: [[135_642, 115_369, 115_832], [136_326, 136_515, 136_844], [137_044, 137_280, 117_084], [136_071, 115_890, 126_628], [121_795, 117_098, 138_097]],
        parts: parts::<mceliece::McEliece460896>,
    },
    Set {
        name: "mceliece460896f",
        bare: [282, 8716],
        keygen: 2_172_231,
        kems: [[459, 6695], [538, 5784], [536, 5711], [543, 5818], [545, 5768]],
        exchanges: [[90_941, 91_114, 91_590], [91_931, 92_149, 92_491], [92_729, 92_910, 93_237], [91_901, 92_243, 92_529], [92_691, 93_088, 93_549]],
        parts: parts::<mceliece::McEliece460896f>,
    },
    Set {
        name: "mceliece6688128",
        bare: [492, 6361],
        keygen: 4_653_916,
        kems: [[816, 7500], [889, 6509], [890, 6521], [900, 6540], [901, 6546]],
        exchanges: [[257_336, 221_720, 236_211], [214_201, 259_524, 258_734], [258_132, 216_964, 262_129], [220_741, 262_033, 259_729], [218_177, 262_194, 216_469]],
        parts: parts::<mceliece::McEliece6688128>,
    },
    Set {
        name: "mceliece6688128f",
        bare: [492, 6407],
        keygen: 4_208_891,
        kems: [[774, 7507], [868, 6511], [890, 6525], [898, 6544], [872, 6546]],
        exchanges: [[176_072, 176_194, 176_817], [179_162, 179_115, 180_292], [178_287, 178_207, 178_625], [177_863, 178_460, 178_778], [177_707, 179_134, 178_628]],
        parts: parts::<mceliece::McEliece6688128f>,
    },
    Set {
        name: "mceliece6960119",
        bare: [392, 6148],
        keygen: 5_699_161,
        kems: [[699, 7262], [735, 6389], [753, 6450], [763, 6428], [765, 6303]],
        exchanges: [[221_469, 189_003, 222_095], [224_704, 191_594, 191_617], [190_366, 190_637, 224_455], [222_879, 192_720, 223_511], [189_726, 208_243, 208_697]],
        parts: parts::<mceliece::McEliece6960119>,
    },
    Set {
        name: "mceliece6960119f",
        bare: [392, 6147],
        keygen: 3_881_215,
        kems: [[699, 7249], [728, 6384], [752, 6442], [762, 6423], [755, 6298]],
        exchanges: [[180_112, 184_180, 181_462], [164_344, 164_706, 168_346], [165_403, 164_630, 165_687], [164_854, 165_821, 166_443], [163_972, 164_687, 164_968]],
        parts: parts::<mceliece::McEliece6960119f>,
    },
    Set {
        name: "mceliece8192128",
        bare: [631, 6398],
        keygen: 5_822_820,
        kems: [[858, 7464], [925, 6517], [945, 6543], [955, 6547], [957, 6571]],
        exchanges: [[228_811, 275_103, 274_117], [237_724, 287_002, 287_434], [265_563, 266_039, 266_559], [248_205, 266_556, 229_462], [284_094, 236_581, 285_081]],
        parts: parts::<mceliece::McEliece8192128>,
    },
    Set {
        name: "mceliece8192128f",
        bare: [630, 6401],
        keygen: 4_229_676,
        kems: [[858, 7461], [924, 6518], [945, 6546], [957, 6550], [957, 6574]],
        exchanges: [[176_080, 176_269, 177_184], [178_399, 178_746, 178_978], [178_542, 178_614, 178_940], [178_049, 178_564, 179_542], [178_460, 178_892, 179_345]],
        parts: parts::<mceliece::McEliece8192128f>,
    },
];

/// Kyber's encryption and decryption, in ticks.
const K_PKE: [(&str, [u32; 2]); 3] =
    [("K-PKE-512", [465, 139]), ("K-PKE-768", [751, 178]), ("K-PKE-1024", [1182, 231])];

/// A KEM whose keys come from a fixed series of seeds. Each variant of a set then makes the same failed
/// attempts at a key, whose number would otherwise hide any difference between the variants.
struct Seeded {
    algorithm: Algorithm,
    count: Cell<usize>,
}

impl Seeded {
    fn new(name: &str) -> Self {
        Self { algorithm: name.parse().unwrap(), count: Cell::new(0) }
    }
}

impl Kem for Seeded {
    type Key = (DecapsulationKey, EncapsulationKey);

    fn generate(&self) -> Self::Key {
        let seed = seed::<32>(self.count.replace(self.count.get() + 1));
        let key = DecapsulationKey::from_seed(self.algorithm, &seed).unwrap();
        let public = key.encapsulation_key();
        (key, public)
    }

    fn public((_, public): &Self::Key) -> &[u8] {
        public.as_bytes()
    }

    fn encapsulate(&self, public: &[u8], message: &mut Vec<u8>) -> SharedSecret {
        append(&EncapsulationKey::from_bytes(self.algorithm, public).unwrap(), message)
    }

    fn decapsulate((key, _): &Self::Key, ciphertext: &[u8]) -> SharedSecret {
        key.decapsulate(ciphertext).unwrap()
    }

    fn challenge(&self, (_, public): &Self::Key, message: &mut Vec<u8>) -> SharedSecret {
        append(public, message)
    }
}

fn append(public: &EncapsulationKey, message: &mut Vec<u8>) -> SharedSecret {
    let (ciphertext, secret) = public.encapsulate().unwrap();
    message.extend(ciphertext);
    secret
}

/// A case that calls `call` on one input again and again, so that a key stays in the caches.
fn repeat<T: 'static, R>(suite: &mut Suite, operation: &str, input: T, call: fn(&T) -> R)
where
    R: 'static,
{
    suite.each(operation, "", 0..KEYS, move |_| call(black_box(&input)));
}

/// The cases that need a set's `hazmat` calls.
fn parts<P: Params>(suite: &mut Suite) {
    let key = mceliece::DecapsulationKey::<P>::generate().unwrap();
    let public = key.encapsulation_key().clone();
    let held = (key, public.encapsulate().unwrap().0);
    repeat(suite, "Encrypt", public, |key| {
        hazmat::encode(key, &hazmat::fixed_weight(key, &mut OsRandom).unwrap())
    });
    repeat(suite, "Decrypt", held.clone(), |(key, c)| hazmat::decode(key, c).unwrap());
    repeat(suite, "re-encoding", held, |(key, c)| {
        hazmat::decapsulate_reencoding(key, c.as_ref()).unwrap()
    });

    let key = mceliece::etm::DecapsulationKey::<P, Poly1305>::generate().unwrap();
    let public = key.encapsulation_key().clone();
    let held = (key, public.encapsulate().unwrap().0);
    suite.each(REHASHING[0], "", [public], |key| {
        hazmat::encapsulate_rehashing(key, &mut OsRandom).unwrap()
    });
    suite.each(REHASHING[1], "", [held], |(key, c)| {
        hazmat::decapsulate_rehashing(key, c.as_ref()).unwrap()
    });
}

const BARE: [&str; 2] = ["Encrypt", "Decrypt"];
const REHASHING: [&str; 2] = ["Encaps, rehashing", "Decaps, rehashing"];

fn parts_of_all(operations: &[&str]) -> Vec<Case> {
    let mut cases = Vec::new();
    for set in &SETS {
        (set.parts)(&mut Suite { cases: &mut cases, scheme: set.name, implementation: OURS });
    }
    cases.retain(|case| operations.contains(&&case.operation[..]));
    cases
}

fn k_pke<P: mlkem::Params>(suite: &mut Suite) {
    let encrypt = |key: &mlkem::DecapsulationKey<P>| {
        kemkit::hazmat::encrypt(key.encapsulation_key(), &[1; 32], &[2; 32])
    };
    let keys = || (0..KEYS).map(|_| mlkem::DecapsulationKey::generate().unwrap());
    suite.each(BARE[0], "", keys(), encrypt);
    let held = keys().map(|key| (encrypt(&key), key));
    suite.each(BARE[1], "", held, |(c, key)| kemkit::hazmat::decrypt(key, c));
}

fn bare(progress: &Progress) -> Table {
    const CLAIMS: [&str; 2] =
        ["K-PKE's encryption over its decryption", "Keygen with f against without"];
    let mut cases = parts_of_all(&BARE);
    for ((scheme, _), add) in
        K_PKE.into_iter().zip([k_pke::<MlKem512>, k_pke::<MlKem768>, k_pke::<MlKem1024>])
    {
        add(&mut Suite { cases: &mut cases, scheme, implementation: OURS });
    }
    for set in &SETS {
        let (kem, mut suite) = (
            Seeded::new(set.name),
            Suite { cases: &mut cases, scheme: set.name, implementation: OURS },
        );
        suite.each("Keygen", "", 0..1, move |_| kem.generate());
    }
    let times = progress.measure(cases, 51);

    let row = |name: &str, ticks: [u32; 2]| {
        let add = |row: Row, (operation, ticks)| {
            row.value(operation, TICKS, f64::from(ticks), times.micros(name, operation))
        };
        BARE.into_iter().zip(ticks).fold(Row::new(name), add)
    };
    let lattices = K_PKE.map(|(name, ticks)| {
        let ours = times.micros(name, BARE[0]) / times.micros(name, BARE[1]);
        row(name, ticks).claim(
            CLAIMS[0],
            Unit::Factor,
            f64::from(ticks[0]) / f64::from(ticks[1]),
            ours,
        )
    });
    let keygen = |set: &Set| (f64::from(set.keygen), times.micros(set.name, "Keygen"));
    let codes = SETS.as_chunks().0.iter().flat_map(|[plain, f]| {
        let row = |set: &Set| {
            row(set.name, set.bare).value("Keygen", TICKS, keygen(set).0, keygen(set).1)
        };
        let gains = (keygen(plain).0 / keygen(f).0, keygen(plain).1 / keygen(f).1);
        [row(plain), row(f).claim(CLAIMS[1], Unit::Change, gains.0, gains.1)]
    });
    let notes = [
        "K-PKE's encryption includes expanding the matrix. Key generation is the plain KEM's.",
        "A set without f needs a random number of attempts at a key, so its median is rough: the README's is \
        of at most 10 keys, and ours of 51.",
    ];
    let title = "Classic McEliece: change in the time of key generation";
    Table::new(lattices.into_iter().chain(codes), &notes).with_bars(title, &CLAIMS[1..], |_| true)
}

fn kems(progress: &Progress) -> Table {
    const CLAIMS: [&str; 3] =
        ["Encaps against plain", "Decaps against re-encoding", "Decaps against our plain KEM"];
    let mut cases = parts_of_all(&["re-encoding", REHASHING[0], REHASHING[1]]);
    for scheme in SETS.iter().flat_map(|set| VARIANTS.map(|variant| [set.name, variant].concat())) {
        let (key, public) = Seeded::new(&scheme).generate();
        let (ciphertext, sent) = public.encapsulate().unwrap();
        assert_eq!(key.decapsulate(&ciphertext), Ok(sent));
        let suite = &mut Suite { cases: &mut cases, scheme: &scheme, implementation: OURS };
        repeat(suite, "Encaps", public, EncapsulationKey::encapsulate);
        repeat(suite, "Decaps", (key, ciphertext), |(key, c)| key.decapsulate(c));
    }
    let times = progress.measure(cases, 51);

    let mut rows = Vec::new();
    for set in &SETS {
        let plain = set.kems[0].map(f64::from);
        let [encaps, decaps, reencoding] =
            ["Encaps", "Decaps", "re-encoding"].map(|it| times.micros(set.name, it));
        let row = Row::new(set.name).value("Encaps", TICKS, plain[0], encaps);
        rows.push(row.value("Decaps", TICKS, None, decaps));
        rows.push(
            Row::new(format!("{}, re-encoding", set.name))
                .value("Decaps", TICKS, plain[1], reencoding),
        );
        for (variant, ticks) in VARIANTS.into_iter().zip(set.kems).skip(1) {
            let (name, paper) = ([set.name, variant].concat(), ticks.map(f64::from));
            let ours = ["Encaps", "Decaps"].map(|operation| times.micros(&name, operation));
            let row = Row::new(name)
                .value("Encaps", TICKS, paper[0], ours[0])
                .value("Decaps", TICKS, paper[1], ours[1])
                .claim(CLAIMS[0], Unit::Change, plain[0] / paper[0], encaps / ours[0])
                .claim(CLAIMS[1], Unit::Change, plain[1] / paper[1], reencoding / ours[1]);
            rows.push(row.claim(CLAIMS[2], Unit::Change, plain[1] / paper[1], decaps / ours[1]));
        }
        let [encaps, decaps] = REHASHING.map(|operation| times.micros(set.name, operation));
        let row = Row::new(format!("{}{}, rehashing", set.name, VARIANTS[1]));
        rows.push(row.value("Encaps", TICKS, None, encaps).value("Decaps", TICKS, None, decaps));
    }
    let notes = [
        "The README's plain KEM confirms a decoding by computing its syndrome again, and that is what \
        encrypt-then-MAC saves. Ours has a cheaper check that accepts the same words, so the claim is judged \
        twice: against a variant of ours that re-encodes, and against the plain KEM that we ship.",
        "Each row uses one key, which stays in the caches. Rehashing hashes the public key in every call, as \
        the README's prehash_publickey=0 does; it gives no figures for that.",
    ];
    let title = "McEliece-EtM with Poly1305: change in time";
    Table::new(rows, &notes).with_bars(title, &CLAIMS, |label| label.ends_with("Poly1305"))
}

fn exchanges(progress: &Progress) -> Table {
    const CLAIMS: [&str; 3] = ["KE against plain", "UAKE against plain", "AKE against plain"];
    let mut rows = Vec::new();
    for set in &SETS {
        progress.say(&format!("  {}", set.name));
        let (names, mut cases) = (VARIANTS.map(|variant| [set.name, variant].concat()), Vec::new());
        for scheme in &names {
            let kem = Seeded::new(scheme);
            let long_term = [kem.generate(), kem.generate()];
            for (count, mode) in MODES.into_iter().enumerate() {
                let exchange = Exchange::new(Seeded::new(scheme), long_term[..count].to_vec());
                let mut suite = Suite { cases: &mut cases, scheme, implementation: OURS };
                suite.each(mode, "", 0..1, move |_| exchange.run());
            }
        }
        let times = progress.measure(cases, 11);

        // The README's rows without f differ mostly by their luck in key generation, so they claim nothing.
        let has_claim = set.name.ends_with('f');
        for (variant, name) in names.iter().enumerate() {
            let mut row = Row::new(name);
            for (i, mode) in MODES.into_iter().enumerate() {
                let (paper, ours) =
                    (f64::from(set.exchanges[variant][i]), times.micros(name, mode));
                row = row.value(mode, MICROSECONDS, paper, ours);
                if variant > 0 {
                    let paper = has_claim.then(|| f64::from(set.exchanges[0][i]) / paper);
                    row = row.claim(
                        CLAIMS[i],
                        Unit::Change,
                        paper,
                        times.micros(set.name, mode) / ours,
                    );
                }
            }
            rows.push(row);
        }
    }
    let notes = [
        "Both are over loopback. Nearly all of an exchange is making the ephemeral key. With encrypt-then-MAC \
        each end also hashes that key, which is a larger share of our faster key generation.",
        "Ours are medians of 11 exchanges, and all variants of a set get the same 11 seeds. The README's rows \
        without f differ mostly by their number of attempts at a key, so they are not judged.",
        "The README draws no conclusion from these tables; their ratios say that encrypt-then-MAC costs about \
        nothing. Its plain mceliece6960119f is a tenth slower than that set's other rows, for no stated reason.",
    ];
    let title = "McEliece-EtM with Poly1305: change in the round trip";
    Table::new(rows, &notes).with_bars(title, &CLAIMS, |label| label.ends_with("f-EtM-Poly1305"))
}
