//! The three key exchanges of the encrypt-then-MAC paper's appendix B, over loopback.
//!
//! They are the paper's own: no framing, transcript or confirmation, and long-term keys of the same KEM
//! as the ephemeral one. For ML-KEM-EtM that reuses keys, which is **insecure**.

use std::io::{Read, Write};
use std::net::TcpStream;

use kemkit::SharedSecret;
use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};

use crate::link::socket_pair;

/// In the order of their number of long-term keys.
pub const MODES: [&str; 3] = ["KE", "UAKE", "AKE"];

/// A KEM whose private keys can be used any number of times. Ciphertexts are appended to a message.
pub trait Kem: 'static {
    type Key: 'static;

    fn generate(&self) -> Self::Key;
    fn public(key: &Self::Key) -> &[u8];
    fn encapsulate(&self, public: &[u8], message: &mut Vec<u8>) -> SharedSecret;
    fn decapsulate(key: &Self::Key, ciphertext: &[u8]) -> SharedSecret;

    /// Encapsulates to a long-term key, which the sender has had time to read.
    fn challenge(&self, key: &Self::Key, message: &mut Vec<u8>) -> SharedSecret {
        self.encapsulate(Self::public(key), message)
    }
}

/// Both ends of one of the [`MODES`], in one thread.
pub struct Exchange<K: Kem> {
    kem: K,
    /// The server's, and then the client's.
    long_term: Vec<K::Key>,
    sockets: [TcpStream; 2],
}

/// Pieces that fit in a socket's buffer let one thread both write and read.
fn carry(message: &mut [u8], mut from: &TcpStream, mut to: &TcpStream) {
    for piece in message.chunks_mut(32 << 10) {
        from.write_all(piece).unwrap();
        to.read_exact(piece).unwrap();
    }
}

fn session_key(secrets: [Option<SharedSecret>; 3]) -> [u8; 32] {
    let (mut kdf, mut key) = (Hash::new(Backend::current(), Function::SHAKE256), [0; 32]);
    for secret in secrets.iter().flatten() {
        kdf.absorb_now(secret.as_bytes());
    }
    kdf.read(&mut key);
    key
}

impl<K: Kem> Exchange<K> {
    pub fn new(kem: K, long_term: Vec<K::Key>) -> Self {
        Self { kem, long_term, sockets: socket_pair() }
    }

    /// Agrees a key, and returns the bytes that the client and the server sent.
    pub fn run(&self) -> [usize; 2] {
        let (kem, [near, far]) = (&self.kem, &self.sockets);
        let (server_key, client_key) = (self.long_term.first(), self.long_term.get(1));
        let ephemeral = kem.generate();
        let mut hello = K::public(&ephemeral).to_vec();
        let server_secret = server_key.map(|key| kem.challenge(key, &mut hello));
        carry(&mut hello, near, far);

        let ((public, challenge), mut reply) =
            (hello.split_at(K::public(&ephemeral).len()), Vec::new());
        let ephemeral_secret = kem.encapsulate(public, &mut reply);
        let ciphertext_len = reply.len();
        let client_secret = client_key.map(|key| kem.challenge(key, &mut reply));
        let received = server_key.map(|key| K::decapsulate(key, challenge));
        let at_server = session_key([Some(ephemeral_secret), received, client_secret]);
        carry(&mut reply, far, near);

        let (ciphertext, challenge) = reply.split_at(ciphertext_len);
        let received = client_key.map(|key| K::decapsulate(key, challenge));
        let at_client =
            session_key([Some(K::decapsulate(&ephemeral, ciphertext)), server_secret, received]);
        assert_eq!(at_client, at_server);
        [hello.len(), reply.len()]
    }
}
