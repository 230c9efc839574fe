//! A peer that has its keys and obeys no rules. It follows the key schedule by the types of the
//! messages that pass, whatever they hold.

use std::sync::LazyLock;

use kemkit::SharedSecret;

use crate::record::{HANDSHAKE, Inbox, Outbox};
use crate::schedule::{Authenticated, Block, Early, Handshake, Main, Pair, Transcript};
use crate::{CipherSuite, KEYS, Side, coins};

pub const CLIENT_HELLO: u8 = 1;
pub const SERVER_HELLO: u8 = 2;
pub const CERTIFICATE: u8 = 11;
pub const FINISHED: u8 = 20;
pub const KEY_UPDATE: u8 = 24;
pub const ENCAPSULATION: u8 = 30;

/// Of each of [`KEYS`].
static SECRETS: LazyLock<[SharedSecret; 4]> = LazyLock::new(|| {
    KEYS.each_ref().map(|key| key.encapsulation_key().encapsulate_with_rng(&mut coins).unwrap().1)
});

fn has(message: &[u8], extension: &[u8]) -> bool {
    message.windows(extension.len()).any(|bytes| bytes == extension)
}

fn has_early_auth(hello: &[u8]) -> bool {
    has(hello, &[0xff, 0xa2, 0, 0])
}

pub struct Forger {
    suite: CipherSuite,
    /// The secret that the client sends to the key that it holds.
    stored: &'static SharedSecret,
    transcript: Transcript,
    early_certificate: Vec<u8>,
    is_past_hello: bool,
    is_pre_distributed: bool,
    is_mutual: bool,
    /// By sender.
    pub outboxes: [Outbox; 2],
    inboxes: [Inbox; 2],
    pub has_finished: [bool; 2],
    pub exporter: Option<Block>,
    /// Messages that will share a record.
    flight: Vec<u8>,
}

impl Forger {
    pub fn new(suite: usize, held_key: usize) -> Self {
        let suite = CipherSuite::ALL[suite];
        Self {
            suite,
            stored: &SECRETS[held_key],
            transcript: Transcript::new(suite, &[]),
            early_certificate: Vec::new(),
            is_past_hello: false,
            is_pre_distributed: false,
            is_mutual: false,
            outboxes: Default::default(),
            inboxes: Default::default(),
            has_finished: [false; 2],
            exporter: None,
            flight: Vec::new(),
        }
    }

    fn handshake(&self) -> (Handshake, Pair) {
        let early = Early::new(self.suite, self.is_pre_distributed.then_some(self.stored));
        early.into_handshake(&SECRETS[3], &self.transcript)
    }

    fn authenticated(&self) -> (Authenticated, Pair) {
        self.handshake().0.authenticate(&SECRETS[1], &self.transcript)
    }

    fn main(&self) -> Main {
        let secret = match self.is_pre_distributed {
            true => self.handshake().0.already_authenticated(),
            false => self.authenticated().0,
        };
        secret.into_main(self.is_mutual.then_some(&SECRETS[0]))
    }

    fn set_key(&mut self, sender: Side, secret: Block) {
        self.outboxes[sender as usize].set_key(Some(Block::new(self.suite, &secret)));
        self.inboxes[sender as usize].set_key(Some(secret));
    }

    fn set_keys(&mut self, [client, server]: Pair) {
        self.set_key(Side::Client, client);
        self.set_key(Side::Server, server);
    }

    fn note(&mut self, sender: Side, message: &[u8]) {
        match message[0] {
            KEY_UPDATE => {
                self.outboxes[sender as usize].update_key();
                return self.inboxes[sender as usize].update_key();
            }
            CERTIFICATE if !self.is_past_hello => return self.early_certificate = message.into(),
            SERVER_HELLO if has_early_auth(message) => self.transcript.add(&self.early_certificate),
            _ => {}
        }
        self.transcript.add(message);
        match (message[0], sender) {
            (CLIENT_HELLO, _) if has_early_auth(message) => {
                let early = Early::new(self.suite, Some(self.stored));
                self.set_key(sender, early.certificate_traffic(&self.transcript));
            }
            (SERVER_HELLO, _) => {
                self.is_past_hello = true;
                self.is_pre_distributed = has(message, &[0xff, 0xa1, 0, 1, 1]);
                self.set_keys(self.handshake().1);
            }
            (ENCAPSULATION, Side::Client) => self.set_keys(self.authenticated().1),
            (ENCAPSULATION, Side::Server) => self.is_mutual = true,
            (FINISHED, _) if !self.has_finished[sender as usize] => {
                let main = self.main();
                self.set_key(sender, main.traffic(sender, &self.transcript));
                self.has_finished[sender as usize] = true;
                if sender == Side::Server {
                    self.exporter = Some(main.exporter(&self.transcript));
                }
            }
            _ => {}
        }
    }

    /// What a correct Finished would hold now.
    pub fn verify_data(&self, sender: Side) -> Vec<u8> {
        self.main().finished(sender, &self.transcript).to_vec()
    }

    /// Queues a message and any `trailer`, and ends the record if the keys may change.
    pub fn send(&mut self, sender: Side, kind: u8, body: &[u8], trailer: &[u8]) {
        let message = [&[kind], &(body.len() as u32).to_be_bytes()[1..], body].concat();
        self.flight.extend([&message, trailer].concat());
        let ends_record = match kind {
            CERTIFICATE | ENCAPSULATION => sender == Side::Client,
            _ => matches!(kind, CLIENT_HELLO | SERVER_HELLO | FINISHED | KEY_UPDATE),
        };
        if ends_record {
            self.flush(sender, usize::MAX);
        }
        self.note(sender, &message);
    }

    /// Puts the queued messages in records of at most `fragment` bytes.
    pub fn flush(&mut self, sender: Side, fragment: usize) {
        for piece in std::mem::take(&mut self.flight).chunks(fragment) {
            self.outboxes[sender as usize].push(HANDSHAKE, piece);
        }
    }

    /// Follows what an honest end sent, as far as it decrypts. Returns the messages.
    pub fn listen(&mut self, sender: Side, mut bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut messages = Vec::new();
        loop {
            let inbox = &mut self.inboxes[sender as usize];
            match inbox.next() {
                Ok(Some(record)) if record.kind == HANDSHAKE => {
                    let content = inbox.bytes(record.content).to_vec();
                    let mut rest = &content[..];
                    while let [_, 0, high, low, ..] = *rest {
                        let len = 4 + usize::from(u16::from_be_bytes([high, low]));
                        let message = rest.split_off(..len).expect("our messages fit a record");
                        self.note(sender, message);
                        messages.push(message.to_vec());
                    }
                }
                Ok(Some(_)) => {}
                Ok(None) if !bytes.is_empty() => {
                    let count = std::io::Read::read(&mut bytes, inbox.room()).unwrap();
                    inbox.filled(count);
                }
                _ => return messages,
            }
        }
    }
}
