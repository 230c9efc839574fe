//! Tables 2 to 5 of the encrypt-then-MAC paper, with the paper's figures beside ours.
//!
//! The exchanges are the paper's own: no framing, transcript or confirmation, and long-term keys of
//! the same KEM as the ephemeral one. For ML-KEM-EtM that reuses keys, which is **insecure**.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use harness::{Case, KEYS, Suite};
use kemkit::etm::{self, Cmac, Gmac, Kmac256, Mac, Poly1305};
use kemkit::mlkem::{self, MlKem512, MlKem768, MlKem1024, Params};
use kemkit::{SharedSecret, hazmat};
use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};

use crate::results::{OURS, Results, microseconds, print_table};

/// The paper's medians: encapsulation and decapsulation in cycles, then KE, UAKE and AKE in µs.
const PAPER: [(&str, [u32; 5]); 15] = [
    ("ML-KEM-512", [91_467, 121_185, 92, 145, 220]),
    ("EtM-512-Poly1305", [93_157, 33_733, 70, 103, 133]),
    ("EtM-512-GMAC", [97_369, 37_725, 73, 106, 139]),
    ("EtM-512-CMAC", [99_739, 40_117, 75, 108, 143]),
    ("EtM-512-KMAC256", [101_009, 40_741, 76, 109, 145]),
    ("ML-KEM-768", [136_405, 186_445, 135, 215, 294]),
    ("EtM-768-Poly1305", [146_405, 43_315, 99, 144, 190]),
    ("EtM-768-GMAC", [149_525, 46_513, 101, 149, 197]),
    ("EtM-768-CMAC", [153_139, 49_841, 103, 153, 202]),
    ("EtM-768-KMAC256", [155_219, 52_415, 103, 154, 204]),
    ("ML-KEM-1024", [199_185, 246_245, 193, 310, 512]),
    ("EtM-1024-Poly1305", [205_763, 51_375, 138, 202, 266]),
    ("EtM-1024-GMAC", [208_805, 54_573, 140, 212, 273]),
    ("EtM-1024-CMAC", [213_667, 59_175, 143, 212, 280]),
    ("EtM-1024-KMAC256", [216_761, 62_269, 144, 213, 282]),
];
const COLUMNS: [&str; 5] = ["encaps", "decaps", "KE", "UAKE", "AKE"];

/// A private key that can be used any number of times.
trait Kem: 'static {
    fn generate() -> Self;
    fn public(&self) -> &[u8];
    /// Appends the ciphertext to `message`.
    fn encapsulate(public: &[u8], message: &mut Vec<u8>) -> SharedSecret;
    fn decapsulate(&self, ciphertext: &[u8]) -> SharedSecret;
}

macro_rules! kem {
    ($module:ident<$($parameter:ident: $bound:ident),+>, $decapsulate:path) => {
        impl<$($parameter: $bound),+> Kem for $module::DecapsulationKey<$($parameter),+> {
            fn generate() -> Self {
                Self::generate().unwrap()
            }

            fn public(&self) -> &[u8] {
                self.encapsulation_key().as_bytes()
            }

            fn encapsulate(public: &[u8], message: &mut Vec<u8>) -> SharedSecret {
                let public = $module::EncapsulationKey::<$($parameter),+>::from_bytes(public).unwrap();
                let (ciphertext, secret) = public.encapsulate().unwrap();
                message.extend(ciphertext.as_ref());
                secret
            }

            fn decapsulate(&self, ciphertext: &[u8]) -> SharedSecret {
                $decapsulate(self, ciphertext).unwrap()
            }
        }
    };
}
kem!(mlkem<P: Params>, mlkem::DecapsulationKey::decapsulate);
kem!(etm<P: Params, M: Mac>, hazmat::decapsulate_reusing);

fn carry(message: &mut [u8], mut from: &TcpStream, mut to: &TcpStream) {
    from.write_all(message).unwrap();
    to.read_exact(message).unwrap();
}

fn session_key(secrets: [Option<SharedSecret>; 3]) -> [u8; 32] {
    let (mut kdf, mut key) = (Hash::new(Backend::current(), Function::SHAKE256), [0; 32]);
    secrets
        .iter()
        .flatten()
        .fold(&mut kdf, |kdf, secret| kdf.absorb_now(secret.as_bytes()))
        .read(&mut key);
    key
}

fn exchange<K: Kem>(server_key: Option<&K>, client_key: Option<&K>, [near, far]: &[TcpStream; 2]) {
    let ephemeral = K::generate();
    let mut hello = ephemeral.public().to_vec();
    let server_secret = server_key.map(|key| K::encapsulate(key.public(), &mut hello));
    carry(&mut hello, near, far);

    let ((public, challenge), mut reply) = (hello.split_at(ephemeral.public().len()), Vec::new());
    let ephemeral_secret = K::encapsulate(public, &mut reply);
    let ciphertext_len = reply.len();
    let client_secret = client_key.map(|key| K::encapsulate(key.public(), &mut reply));
    let at_server =
        [Some(ephemeral_secret), server_key.map(|key| key.decapsulate(challenge)), client_secret];
    let at_server = session_key(at_server);
    carry(&mut reply, far, near);

    let (ciphertext, challenge) = reply.split_at(ciphertext_len);
    let client_secret = client_key.map(|key| key.decapsulate(challenge));
    assert_eq!(
        session_key([Some(ephemeral.decapsulate(ciphertext)), server_secret, client_secret]),
        at_server
    );
}

fn add<K: Kem>(cases: &mut Vec<Case>, scheme: &str) {
    let mut suite = Suite { cases, scheme, implementation: OURS };
    let keys = || (0..KEYS).map(|_| K::generate());
    let mut message = Vec::new();
    suite.each("encaps", "", keys(), move |key| {
        message.clear();
        K::encapsulate(key.public(), &mut message)
    });
    let held = keys().map(|key| {
        let mut ciphertext = Vec::new();
        K::encapsulate(key.public(), &mut ciphertext);
        (key, ciphertext)
    });
    suite.each("decaps", "", held, |(key, ciphertext)| key.decapsulate(ciphertext));

    for (name, long_term_keys) in [("KE", 0), ("UAKE", 1), ("AKE", 2)] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let sockets = [
            TcpStream::connect(listener.local_addr().unwrap()).unwrap(),
            listener.accept().unwrap().0,
        ];
        sockets.iter().for_each(|socket| socket.set_nodelay(true).unwrap());
        let keys: Vec<_> = keys().take(long_term_keys).collect();
        suite.each(name, "", 0..KEYS, move |_| exchange(keys.first(), keys.get(1), &sockets));
    }
}

fn level<P: Params>(cases: &mut Vec<Case>, bits: u32) {
    add::<mlkem::DecapsulationKey<P>>(cases, &format!("ML-KEM-{bits}"));
    add::<etm::DecapsulationKey<P, Poly1305>>(cases, &format!("EtM-{bits}-Poly1305"));
    add::<etm::DecapsulationKey<P, Gmac>>(cases, &format!("EtM-{bits}-GMAC"));
    add::<etm::DecapsulationKey<P, Cmac>>(cases, &format!("EtM-{bits}-CMAC"));
    add::<etm::DecapsulationKey<P, Kmac256>>(cases, &format!("EtM-{bits}-KMAC256"));

    let mut suite = Suite { cases, scheme: &format!("K-PKE-{bits}"), implementation: OURS };
    let encrypt = |key: &mlkem::DecapsulationKey<P>| {
        hazmat::encrypt(key.encapsulation_key(), &[1; 32], &[2; 32])
    };
    let keys = || (0..KEYS).map(|_| Kem::generate());
    suite.each("encrypt", "", keys(), encrypt);
    suite.each("decrypt", "", keys().map(|key| (encrypt(&key), key)), |(c, key)| {
        hazmat::decrypt(key, c)
    });
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    level::<MlKem512>(&mut cases, 512);
    level::<MlKem768>(&mut cases, 768);
    level::<MlKem1024>(&mut cases, 1024);
    cases
}

pub fn report(results: &Results) {
    let rows = |columns: std::ops::Range<usize>| {
        PAPER.map(|(scheme, theirs)| {
            let pair =
                |i: usize| [microseconds(results.ours(scheme, COLUMNS[i])), theirs[i].to_string()];
            [scheme.to_owned()].into_iter().chain(columns.clone().flat_map(pair)).collect()
        })
    };
    print_table("KEM | Encaps µs | Paper, cycles | Decaps µs | Paper, cycles", rows(0..2));
    let bare = ["K-PKE-512", "K-PKE-768", "K-PKE-1024"].map(|scheme| {
        let time = |operation| microseconds(results.ours(scheme, operation));
        vec![scheme.to_owned(), time("encrypt"), time("decrypt")]
    });
    print_table("Bare scheme | Encrypt µs, with the matrix | Decrypt µs", bare);
    println!("The UAKE and AKE rows of EtM reuse its keys, as the paper does. That is insecure.\n");
    print_table("KEM | KE µs | Paper | UAKE µs | Paper | AKE µs | Paper", rows(2..5));
}
