//! The transcript and the key schedule (RFC 8446, sections 4.4.1 and 7). Each stage consumes the last.

use std::ops::Deref;

use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use kemkit::SharedSecret;
use kemkit_kernels::ct::Secret;
use sha2::{Digest, Sha256, Sha384};

use crate::CipherSuite;

/// Evaluates `$body` with `$hash` as the suite's hash function.
macro_rules! with_hash {
    ($suite:expr, $hash:ident => $body:expr) => {
        if $suite.hash_len() == Sha256::output_size() {
            type $hash = Sha256;
            $body
        } else {
            type $hash = Sha384;
            $body
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Client,
    Server,
}

/// A value of the length of its suite's hash.
pub struct Block {
    pub suite: CipherSuite,
    bytes: Secret<[u8; 48]>,
}

impl Deref for Block {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.suite.hash_len()]
    }
}

impl Block {
    pub fn new(suite: CipherSuite, start: &[u8]) -> Self {
        let mut block = Self { suite, bytes: Secret::ZERO };
        block.bytes[..start.len()].copy_from_slice(start);
        block
    }

    fn hash(suite: CipherSuite, message: &[u8]) -> Self {
        with_hash!(suite, H => Self::new(suite, &H::digest(message)))
    }

    /// HMAC under this key. With the key as the salt, that is also HKDF-Extract.
    pub fn hmac(&self, message: &[u8]) -> Self {
        with_hash!(self.suite, H => {
            let mac = Hmac::<H>::new_from_slice(self).expect("HMAC takes a key of any length");
            Self::new(self.suite, mac.chain_update(message).finalize().as_bytes())
        })
    }

    /// HKDF-Expand-Label. The label has at most 249 bytes, and `out` at most 255 blocks.
    pub fn expand_label(&self, label: &[u8], context: &[u8], out: &mut [u8]) {
        let (out_len, label_len) = ((out.len() as u16).to_be_bytes(), 6 + label.len() as u8);
        let info = [&out_len[..], &[label_len], b"tls13 ", label, &[context.len() as u8], context];
        with_hash!(self.suite, H => {
            let hkdf = Hkdf::<H>::from_prk(self).expect("a block is as long as the hash");
            hkdf.expand_multi_info(&info, out).expect("the callers bound the length");
        });
    }

    pub fn derive(&self, label: &[u8], context: &[u8]) -> Self {
        let mut derived = Self::new(self.suite, &[]);
        self.expand_label(label, context, &mut derived.bytes[..self.suite.hash_len()]);
        derived
    }

    /// HKDF-Extract of a shared secret, or of zeros.
    fn extract(&self, secret: Option<&SharedSecret>) -> Self {
        self.hmac(secret.map_or(&[0; 48][..self.len()], SharedSecret::as_bytes))
    }

    fn next_stage(self, secret: Option<&SharedSecret>) -> Self {
        self.derive(b"derived", &Self::hash(self.suite, &[])).extract(secret)
    }

    /// The exporter of section 7.5, on the exporter secret.
    pub fn export(&self, label: &[u8], context: &[u8], out: &mut [u8]) {
        let secret = self.derive(label, &Self::hash(self.suite, &[]));
        secret.expand_label(b"exporter", &Self::hash(self.suite, context), out);
    }
}

/// The running hash of the handshake messages, as they were on the wire.
pub struct Transcript {
    suite: CipherSuite,
    hash: Running,
}

enum Running {
    Sha256(Sha256),
    Sha384(Sha384),
}

impl Transcript {
    pub fn new(suite: CipherSuite, client_hello: &[u8]) -> Self {
        let hash = match suite.hash_len() {
            32 => Running::Sha256(Sha256::new_with_prefix(client_hello)),
            _ => Running::Sha384(Sha384::new_with_prefix(client_hello)),
        };
        Self { suite, hash }
    }

    pub fn add(&mut self, message: &[u8]) {
        match &mut self.hash {
            Running::Sha256(hash) => hash.update(message),
            Running::Sha384(hash) => hash.update(message),
        }
    }

    fn hash(&self) -> Block {
        match &self.hash {
            Running::Sha256(hash) => Block::new(self.suite, &hash.clone().finalize()),
            Running::Sha384(hash) => Block::new(self.suite, &hash.clone().finalize()),
        }
    }
}

/// Traffic secrets, by [`Side`].
pub type Pair = [Block; 2];

pub struct Early(Block);
pub struct Handshake(Block);
pub struct Authenticated(Block);
pub struct Main(Block);

impl Early {
    /// With a pre-distributed key, the server's secret enters here.
    pub fn new(suite: CipherSuite, server_secret: Option<&SharedSecret>) -> Self {
        Self(Block::new(suite, &[]).extract(server_secret))
    }

    pub fn certificate_traffic(&self, transcript: &Transcript) -> Block {
        self.0.derive(b"c e hs traffic", &transcript.hash())
    }

    pub fn into_handshake(
        self,
        ephemeral_secret: &SharedSecret,
        transcript: &Transcript,
    ) -> (Handshake, Pair) {
        let (secret, hash) = (self.0.next_stage(Some(ephemeral_secret)), transcript.hash());
        let traffic = [b"c hs traffic", b"s hs traffic"].map(|label| secret.derive(label, &hash));
        (Handshake(secret), traffic)
    }
}

impl Handshake {
    /// In a full handshake, the server's secret enters here.
    pub fn authenticate(
        self,
        server_secret: &SharedSecret,
        transcript: &Transcript,
    ) -> (Authenticated, Pair) {
        let (secret, hash) = (self.0.next_stage(Some(server_secret)), transcript.hash());
        let traffic = [b"c ahs traffic", b"s ahs traffic"].map(|label| secret.derive(label, &hash));
        (Authenticated(secret), traffic)
    }

    /// With a pre-distributed key, the handshake secret is authenticated already.
    pub fn already_authenticated(self) -> Authenticated {
        Authenticated(self.0)
    }
}

impl Authenticated {
    pub fn into_main(self, client_secret: Option<&SharedSecret>) -> Main {
        Main(self.0.next_stage(client_secret))
    }
}

impl Main {
    pub fn finished(&self, sender: Side, transcript: &Transcript) -> Block {
        self.0.derive([b"c finished", b"s finished"][sender as usize], &[]).hmac(&transcript.hash())
    }

    /// The transcript ends with the sender's Finished.
    pub fn traffic(&self, sender: Side, transcript: &Transcript) -> Block {
        self.0.derive([b"c ap traffic", b"s ap traffic"][sender as usize], &transcript.hash())
    }

    /// The transcript ends with the server's Finished.
    pub fn exporter(&self, transcript: &Transcript) -> Block {
        self.0.derive(b"exp master", &transcript.hash())
    }
}
