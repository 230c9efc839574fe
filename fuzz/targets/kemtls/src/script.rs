//! One honest end against the forger. An input is a byte that chooses the settings, a byte that
//! chooses how the stream is split, and steps: each an action, a 16-bit length and that many bytes.

use std::sync::LazyLock;

use fuzz_support::check_message;
use kemkit_tls::CipherSuite::*;
use kemkit_tls::cert::{Role, SignatureAlgorithm};
use kemkit_tls::{Client, ClientConfig, Connection, Identity, Server, ServerConfig, Trust};

use crate::forger::{FINISHED, Forger, KEY_UPDATE};
use crate::record::{ALERT, APPLICATION_DATA};
use crate::{KEYS, NAME, Side, authority, coins, failure, feed, take, trusting, validity};

/// A message's type and its body.
const MESSAGE: u8 = 0;
/// A correct Finished, and these bytes after it in its record.
const FINISH: u8 = 1;
/// A record's whole plaintext, with its type and padding.
const RECORD: u8 = 2;
/// Bytes for the wire.
const RAW: u8 = 3;
/// Ends the flight, in fragments as long as the first byte says, and takes the reply.
const DELIVER: u8 = 4;
/// The honest end writes these bytes, or closes if there are none.
const WRITE: u8 = 5;
const ACTIONS: u8 = 6;

struct Setting {
    client: Client,
    server: Server,
    suite: usize,
    held_key: usize,
    is_mutual: bool,
    /// What a recording of the honest handshake exports.
    genuine: [u8; 32],
}

static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| (0..18).map(Setting::new).collect());

fn export(end: &Connection) -> [u8; 32] {
    let mut secret = [0; 32];
    end.export(b"label", b"", &mut secret).unwrap();
    secret
}

fn other(side: Side) -> Side {
    if side == Side::Client { Side::Server } else { Side::Client }
}

impl Setting {
    /// Each kind of handshake, server-only and mutual, twice with pins and once with certificates.
    fn new(index: usize) -> Self {
        let (held_key, is_mutual) = (index % 3, index % 2 == 1);
        let (suite, has_certificates) = ((index + index / 6) % 3, index >= 12);
        let authority = authority(SignatureAlgorithm::EcdsaP256);
        let identity = |side: Side| {
            let mut identity = Identity::new(KEYS[side as usize].clone());
            let public = identity.key.encapsulation_key();
            let role = if side == Side::Client { Role::Client } else { Role::Server };
            let certificate =
                authority.issue_with_rng(&public, &[NAME], &[role], validity(), &mut coins);
            identity.chain.extend(certificate.ok().filter(|_| has_certificates));
            identity
        };
        let trust = |side: Side| {
            let mut pins = Trust::default();
            pins.keys.push(KEYS[side as usize].encapsulation_key());
            if has_certificates { trusting(vec![authority.certificate().clone()]) } else { pins }
        };

        let mut client = ClientConfig::default();
        client.server_key = (held_key > 0).then(|| KEYS[held_key].encapsulation_key());
        client.server_name = has_certificates.then(|| NAME.into());
        client.identity = is_mutual.then(|| identity(Side::Client));
        (client.trust, client.kem) = (trust(Side::Server), KEYS[3].algorithm());
        client.suites = vec![[Aes128GcmSha256, Aes256GcmSha384, ChaCha20Poly1305Sha256][suite]];
        let mut server = ServerConfig::new(identity(Side::Server));
        server.clients = is_mutual.then(|| trust(Side::Client));
        server.accept_anyone = !is_mutual;
        // Early sending reaches every state that the default does, and more.
        (client.send_early, server.send_early) = (true, true);
        server.suites = client.suites.clone();

        let (client, server) = (Client::new(client).unwrap(), Server::new(server).unwrap());
        let setting = Self { client, server, suite, held_key, is_mutual, genuine: [0; 32] };
        Self { genuine: setting.rehearse().1, ..setting }
    }

    fn start(&self, side: Side) -> Connection {
        match side {
            Side::Client => self.client.connect_with_rng(coins).unwrap(),
            Side::Server => self.server.accept_with_rng(coins),
        }
    }

    /// The flights of an honest handshake, and what it exports.
    fn rehearse(&self) -> (Vec<(Side, Vec<u8>)>, [u8; 32]) {
        let mut ends = [Side::Client, Side::Server].map(|side| self.start(side));
        let (mut flights, mut side) = (Vec::new(), Side::Client);
        while !ends[side as usize].outgoing().is_empty() {
            let flight = take(&mut ends[side as usize]);
            feed(&mut ends[other(side) as usize], &flight, usize::MAX);
            flights.push((side, flight));
            side = other(side);
        }
        (flights, export(&ends[0]))
    }
}

/// For each setting, the honest peer as a recording and as messages, with some traffic after them.
pub fn seeds(victim: Side) -> Vec<Vec<u8>> {
    let step =
        |action, bytes: &[u8]| [&[action][..], &(bytes.len() as u16).to_be_bytes(), bytes].concat();
    let mut seeds = Vec::new();
    for (index, setting) in (0..).zip(&*SETTINGS) {
        let mut listener = Forger::new(setting.suite, setting.held_key);
        let (mut raw, mut forged) = (vec![index, index], vec![index, 200]);
        for (sender, flight) in setting.rehearse().0 {
            let messages = listener.listen(sender, &flight);
            if sender != victim {
                raw.extend([step(RAW, &flight), step(DELIVER, &[])].concat());
                forged.extend(messages.iter().flat_map(|message| match message[0] {
                    FINISHED => step(FINISH, &[]),
                    kind => step(MESSAGE, &[&[kind], &message[4..]].concat()),
                }));
                forged.extend(step(DELIVER, &[]));
            }
        }
        let traffic = [
            step(RECORD, &[b'a', APPLICATION_DATA, 0]),
            step(MESSAGE, &[KEY_UPDATE, 1]),
            step(DELIVER, &[]),
            step(WRITE, b"b"),
            step(RECORD, &[b'c', APPLICATION_DATA]),
            step(RECORD, &[1, 0, ALERT]),
        ];
        forged.extend(traffic.concat());
        // Or else the fuzzer would never get past the encryption, and nobody would know.
        assert_eq!(play(victim, &raw), Some(Vec::new()));
        assert_eq!(play(victim, &forged), Some(b"ac".into()));
        seeds.extend([raw, forged]);
    }
    seeds
}

struct Game {
    setting: &'static Setting,
    victim: Side,
    /// Twins. The first gets its bytes whole, and the second in pieces.
    ends: [Connection; 2],
    piece: usize,
    forger: Forger,
    wire: Vec<u8>,
    sent: Vec<u8>,
    received: Vec<u8>,
}

impl Game {
    /// Moves the forger's records to the wire.
    fn gather(&mut self, fragment: usize) {
        self.forger.flush(other(self.victim), fragment);
        let outbox = &mut self.forger.outboxes[other(self.victim) as usize];
        self.wire.extend(outbox.pending());
        outbox.sent(usize::MAX);
    }

    fn deliver(&mut self, fragment: usize) {
        self.gather(fragment);
        let (wire, [whole, split]) = (std::mem::take(&mut self.wire), &mut self.ends);
        let (data, reply) = (feed(whole, &wire, usize::MAX), take(whole));
        assert_eq!((&feed(split, &wire, self.piece), &take(split)), (&data, &reply));
        assert_eq!(failure(whole), failure(split));
        self.forger.listen(self.victim, &reply);
        self.received.extend(data);
        assert!(self.sent.starts_with(&self.received));

        if whole.may_send() {
            let is_known = self.victim == Side::Client || self.setting.is_mutual;
            let key = is_known.then(|| KEYS[other(self.victim) as usize].encapsulation_key());
            assert_eq!(whole.peer().map(|peer| &peer.key), key.as_ref());
        }
        if whole.is_peer_confirmed() {
            let mut forged = [0; 32];
            self.forger.exporter.iter().for_each(|it| it.export(b"label", b"", &mut forged));
            assert!([forged, self.setting.genuine].contains(&export(whole)));
        }
    }

    fn step(&mut self, action: u8, bytes: &[u8]) {
        let side = other(self.victim);
        match (action, bytes) {
            (MESSAGE, [kind, body @ ..]) => self.forger.send(side, *kind, body, &[]),
            (FINISH, _) => self.forger.send(side, FINISHED, &self.forger.verify_data(side), bytes),
            (RECORD, [content @ .., last]) => {
                self.gather(usize::MAX);
                self.forger.outboxes[side as usize].push_one(*last, content);
                let end = bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0);
                if bytes[end] == APPLICATION_DATA && self.forger.has_finished[side as usize] {
                    self.sent.extend(&bytes[..end]);
                }
            }
            (RAW, _) => {
                self.gather(usize::MAX);
                self.wire.extend(bytes);
            }
            (DELIVER, _) => self.deliver(bytes.first().map_or(usize::MAX, |&n| usize::from(n) + 1)),
            (WRITE, []) => self.ends.iter_mut().for_each(Connection::close),
            (WRITE, _) => {
                for end in &mut self.ends {
                    assert!(end.write(bytes).unwrap_or(0) == 0 || end.may_send());
                }
            }
            _ => {}
        }
    }
}

/// Returns the data that the victim read, if it ends with its peer confirmed.
pub fn play(victim: Side, input: &[u8]) -> Option<Vec<u8>> {
    let (&[setting, piece], mut steps) = input.split_first_chunk()?;
    let setting = &SETTINGS[usize::from(setting) % SETTINGS.len()];
    let mut game = Game {
        setting,
        victim,
        ends: [victim; 2].map(|side| setting.start(side)),
        piece: usize::from(piece) + 1,
        forger: Forger::new(setting.suite, setting.held_key),
        wire: Vec::new(),
        sent: Vec::new(),
        received: Vec::new(),
    };
    game.deliver(usize::MAX);
    while let Some(&[action, high, low]) = steps.split_off(..3) {
        let len = steps.len().min(u16::from_be_bytes([high, low]).into());
        game.step(action % ACTIONS, steps.split_off(..len)?);
    }
    game.deliver(usize::MAX);

    let [end, _] = &mut game.ends;
    let is_confirmed = end.is_peer_confirmed();
    match end.received(0) {
        Ok(()) => assert!(is_confirmed && end.read(&mut [0]) == Ok(Some(0))),
        Err(error) => {
            assert!(!end.may_send() && end.incoming().is_empty());
            assert_eq!(end.write(b"more").as_ref(), Err(&error));
            check_message(error);
        }
    }
    is_confirmed.then_some(game.received)
}
