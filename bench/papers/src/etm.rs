//! Tables 2 to 5 of "Faster generic CCA secure KEM transformation using encrypt-then-MAC".

use std::marker::PhantomData;

use bench::results::OURS;
use harness::{Case, KEYS, Suite};
use kemkit::etm::{self, Cmac, Gmac, Kmac256, Mac, Poly1305};
use kemkit::mlkem::{self, MlKem512, MlKem768, MlKem1024, Params};
use kemkit::{SharedSecret, hazmat};
use report::{Row, Table, Unit};

use crate::exchange::{Exchange, Kem, MODES};
use crate::source::{BYTES, CYCLES, Experiment, MICROSECONDS, Progress, Source};

pub const SOURCE: Source = Source {
    id: "etm",
    title: "Faster generic CCA secure KEM transformation using encrypt-then-MAC",
    authors: "Anonymous",
    platform: "It timed Kyber's reference code with OpenSSL's MACs, on a 3.7 GHz AMD EPYC 9R14.",
    experiments: &[
        Experiment::new("etm-2", "Table 2: operations", operations),
        Experiment::new("etm-3", "Table 3: KE", |progress| exchanges(progress, 0)),
        Experiment::new("etm-4", "Table 4: UAKE", |progress| exchanges(progress, 1)),
        Experiment::new("etm-5", "Table 5: AKE", |progress| exchanges(progress, 2)),
    ],
};

/// Each level has ML-KEM, and then its four MACs.
const LEVEL: usize = 5;

/// The paper's medians: encapsulation and decapsulation in cycles, and the three exchanges in µs.
const PAPER: [(&str, [u32; 2], [u32; 3]); 3 * LEVEL] = [
    ("ML-KEM-512", [91_467, 121_185], [92, 145, 220]),
    ("EtM-512-Poly1305", [93_157, 33_733], [70, 103, 133]),
    ("EtM-512-GMAC", [97_369, 37_725], [73, 106, 139]),
    ("EtM-512-CMAC", [99_739, 40_117], [75, 108, 143]),
    ("EtM-512-KMAC256", [101_009, 40_741], [76, 109, 145]),
    ("ML-KEM-768", [136_405, 186_445], [135, 215, 294]),
    ("EtM-768-Poly1305", [146_405, 43_315], [99, 144, 190]),
    ("EtM-768-GMAC", [149_525, 46_513], [101, 149, 197]),
    ("EtM-768-CMAC", [153_139, 49_841], [103, 153, 202]),
    ("EtM-768-KMAC256", [155_219, 52_415], [103, 154, 204]),
    ("ML-KEM-1024", [199_185, 246_245], [193, 310, 512]),
    ("EtM-1024-Poly1305", [205_763, 51_375], [138, 202, 266]),
    ("EtM-1024-GMAC", [208_805, 54_573], [140, 212, 273]),
    ("EtM-1024-CMAC", [213_667, 59_175], [143, 212, 280]),
    ("EtM-1024-KMAC256", [216_761, 62_269], [144, 213, 282]),
];

/// The client's and the server's bytes: by exchange, by level, and for ML-KEM and then any MAC.
const PAPER_BYTES: [[[[u32; 2]; 2]; 3]; 3] = [
    [[[800, 768], [800, 784]], [[1184, 1088], [1184, 1120]], [[1568, 1568], [1568, 1600]]],
    [[[1568, 768], [1584, 784]], [[2272, 1088], [2288, 1104]], [[3136, 1568], [3152, 1584]]],
    [[[1568, 1536], [1584, 1568]], [[2272, 2176], [2288, 2208]], [[3136, 3136], [3152, 3168]]],
];

const MACS: &str = "The paper's reference code is slow at lattice arithmetic, so there the choice of MAC \
    hardly shows. Ours is vectorized, and CMAC and KMAC256, which take one block after another, are a \
    large part of what is left.";

/// The KEM whose private key is `K`.
struct Typed<K>(PhantomData<K>);

macro_rules! kem {
    ($module:ident<$($parameter:ident: $bound:ident),+>, $decapsulate:path) => {
        impl<$($parameter: $bound),+> Kem for Typed<$module::DecapsulationKey<$($parameter),+>> {
            type Key = $module::DecapsulationKey<$($parameter),+>;

            fn generate(&self) -> Self::Key {
                Self::Key::generate().unwrap()
            }

            fn public(key: &Self::Key) -> &[u8] {
                key.encapsulation_key().as_bytes()
            }

            fn encapsulate(&self, public: &[u8], message: &mut Vec<u8>) -> SharedSecret {
                let public = $module::EncapsulationKey::<$($parameter),+>::from_bytes(public).unwrap();
                let (ciphertext, secret) = public.encapsulate().unwrap();
                message.extend(ciphertext.as_ref());
                secret
            }

            fn decapsulate(key: &Self::Key, ciphertext: &[u8]) -> SharedSecret {
                $decapsulate(key, ciphertext).unwrap()
            }
        }
    };
}
kem!(mlkem<P: Params>, mlkem::DecapsulationKey::decapsulate);
kem!(etm<P: Params, M: Mac>, hazmat::decapsulate_reusing);

/// Adds a KEM's cases, and returns the bytes that each end sends in each exchange.
fn add<K>(suite: &mut Suite) -> [[usize; 2]; 3]
where
    Typed<K>: Kem<Key = K>,
    K: 'static,
{
    let kem = || Typed::<K>(PhantomData);
    let keys = || (0..KEYS).map(|_| kem().generate());
    let (sender, mut message) = (kem(), Vec::new());
    suite.each("Encaps", "", keys(), move |key| {
        message.clear();
        sender.challenge(key, &mut message)
    });
    let held = keys().map(|key| {
        let mut ciphertext = Vec::new();
        kem().challenge(&key, &mut ciphertext);
        (key, ciphertext)
    });
    suite.each("Decaps", "", held, |(key, ciphertext)| Typed::<K>::decapsulate(key, ciphertext));

    std::array::from_fn(|mode| {
        let exchange = Exchange::new(kem(), keys().take(mode).collect());
        let bytes = exchange.run();
        suite.each(MODES[mode], "", 0..KEYS, move |_| exchange.run());
        bytes
    })
}

/// The cases of `operations` for every row of the paper, and each row's bytes.
fn cases(operations: &[&str]) -> (Vec<Case>, Vec<[[usize; 2]; 3]>) {
    type Add = fn(&mut Suite) -> [[usize; 2]; 3];
    fn level<P: Params>() -> [Add; LEVEL] {
        [
            add::<mlkem::DecapsulationKey<P>>,
            add::<etm::DecapsulationKey<P, Poly1305>>,
            add::<etm::DecapsulationKey<P, Gmac>>,
            add::<etm::DecapsulationKey<P, Cmac>>,
            add::<etm::DecapsulationKey<P, Kmac256>>,
        ]
    }
    let (kems, mut cases) =
        ([level::<MlKem512>(), level::<MlKem768>(), level::<MlKem1024>()], Vec::new());
    let rows = kems.as_flattened().iter().zip(PAPER);
    let bytes = rows
        .map(|(add, (scheme, ..))| {
            add(&mut Suite { cases: &mut cases, scheme, implementation: OURS })
        })
        .collect();
    cases.retain(|case| operations.contains(&&case.operation[..]));
    (cases, bytes)
}

fn operations(progress: &Progress) -> Table {
    const OPERATIONS: [&str; 2] = ["Encaps", "Decaps"];
    const CLAIMS: [&str; 2] = ["Encaps against ML-KEM", "Decaps against ML-KEM"];
    let times = progress.measure(cases(&OPERATIONS).0, 301);
    let rows = PAPER.iter().enumerate().map(|(index, &(name, cycles, _))| {
        let (base, base_cycles, _) = PAPER[index - index % LEVEL];
        let mut row = Row::new(name);
        for (i, operation) in OPERATIONS.into_iter().enumerate() {
            let (paper, ours) = (f64::from(cycles[i]), times.micros(name, operation));
            row = row.value(operation, CYCLES, paper, ours);
            if name != base {
                let gains =
                    (f64::from(base_cycles[i]) / paper, times.micros(base, operation) / ours);
                row = row.claim(CLAIMS[i], Unit::Change, gains.0, gains.1);
            }
        }
        row
    });
    let notes = [
        "Encapsulation parses and checks the key's bytes. Our ML-KEM keeps its matrix in the private key, \
        so the re-encryption that encrypt-then-MAC removes is cheaper than the paper's.",
        MACS,
    ];
    Table::new(rows, &notes).with_bars("ML-KEM-EtM: change in time (table 2)", &CLAIMS, |_| true)
}

fn exchanges(progress: &Progress, mode: usize) -> Table {
    const CLAIM: &str = "Round trip against ML-KEM";
    let (cases, bytes) = cases(&MODES[mode..=mode]);
    let times = progress.measure(cases, 101);
    let time =
        |index: usize| (f64::from(PAPER[index].2[mode]), times.micros(PAPER[index].0, MODES[mode]));
    let rows = (0..PAPER.len()).map(|index| {
        let base = index - index % LEVEL;
        let paper_bytes =
            PAPER_BYTES[mode][index / LEVEL][usize::from(index != base)].map(f64::from);
        let ((paper, ours), (base_paper, base_ours)) = (time(index), time(base));
        let row = Row::new(PAPER[index].0)
            .value("Client sends", BYTES, paper_bytes[0], bytes[index][mode][0] as f64)
            .value("Server sends", BYTES, paper_bytes[1], bytes[index][mode][1] as f64)
            .value("Round trip", MICROSECONDS, paper, ours);
        if index == base {
            row
        } else {
            row.claim(CLAIM, Unit::Change, base_paper / paper, base_ours / ours)
        }
    });
    let notes = [
        "The paper's round trips are between two hosts. Ours are the same bare messages over loopback, with \
        both ends in one thread, so they leave out the network but not the system calls.",
        MACS,
        if mode == 0 {
            "The paper gives the EtM ciphertexts at levels 768 and 1024 as 1,120 and 1,600 bytes. With its \
            tag of 16 bytes they have 1,104 and 1,584, as in its table 4."
        } else {
            "As in the paper, the EtM rows reuse long-term keys. That is insecure, and possible only here."
        },
    ];
    let title = format!("ML-KEM-EtM in {}: change in time (table {})", MODES[mode], mode + 3);
    Table::new(rows, &notes).with_bars(&title, &[CLAIM], |_| true)
}
