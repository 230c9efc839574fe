//! An eavesdropper with a copy of someone's state, who tries every key on every slot, and every secret
//! on a message.

use kemkit::mkem::Ciphertext;

use crate::commit::{Body, Ciphertexts, Head};
use crate::format::{CHECKSUM_LEN, Digest};
use crate::kind::Version;
use crate::message::Origin;
use crate::parameters::{GroupId, Parameters};
use crate::path::Path;
use crate::schedule::{Context, Epoch};
use crate::secret::{SECRET_LEN, Secret};
use crate::shape::LeafIndex;
use crate::signature::SIGNATURE_LEN;
use crate::{Group, MAX_MEMBERS, Message};

/// The ciphertexts of a commit and its welcome, with the truth to recognize a success by.
pub struct Recording {
    parameters: Parameters,
    /// With the step whose secret each carries. The welcome's first is for none.
    ciphertexts: Vec<(Vec<u8>, Option<usize>)>,
    path: Path,
    transcript: Digest,
    masked: Vec<u8>,
    tag: Digest,
}

impl Recording {
    /// `author` still holds the commit as pending.
    pub fn new(author: &Group, commit: &[u8], welcome: &[u8]) -> Self {
        let (_, version, mut rest) = Head::open(commit).unwrap();
        let Head { body, transcript, tag, .. } = Head::read(&mut rest, version).unwrap();
        let (parameters, Body { epoch, edits, root, .. }) = (author.parameters.clone(), body);
        let route = edits.stage(&mut author.tree.draft(), author.me, epoch).unwrap();
        let leaf_secret = author.pending.last().unwrap().leaf_secret.clone();
        let path = Path::derive(&parameters, epoch, author.me.position(), leaf_secret, &route);

        let in_commit = Ciphertexts::read(rest, &parameters, root.unwrap()).unwrap();
        let steps = Vec::from_iter((0..route.len()).filter(|&at| !route[at].recipients.is_empty()));
        let slots = in_commit.places().map(|(_, place)| place);
        let mut ciphertexts = Vec::from_iter(
            slots.map(|place| (in_commit.extract(place).concat(), Some(steps[place.step]))),
        );

        // A welcome ends in its ciphertexts, so they are taken from the back.
        let setup = &parameters.setup;
        let mut take = |bytes: &mut &[u8], slots: usize, step| {
            if slots > 0 {
                let len = setup.shared_len() + slots * setup.slot_len();
                let last = bytes.split_off(bytes.len() - len..).unwrap();
                ciphertexts.push((last.to_vec(), step));
            }
        };
        let mut welcome = &welcome[..welcome.len().saturating_sub(SIGNATURE_LEN + CHECKSUM_LEN)];
        for (index, step) in route.iter().enumerate().rev() {
            take(&mut welcome, step.joiners.len(), Some(index));
        }
        take(&mut welcome, edits.added.len(), None);
        let masked = welcome[welcome.len().saturating_sub(32)..].to_vec();
        Self { parameters, ciphertexts, path: path.unwrap(), transcript, masked, tag: *tag }
    }

    /// The lowest step whose secret one of `seeds` opens.
    pub fn lowest_opened(&self, seeds: &[Secret]) -> Option<usize> {
        let truth = |step: usize| self.parameters.setup.secret_of(self.path.coins[step].as_bytes());
        let opened = self.attempts(seeds).filter_map(|(secret, step)| {
            step.filter(|&step| truth(step).unwrap().as_bytes() == secret.as_bytes())
        });
        opened.min()
    }

    /// Whether one of `seeds` gives the epoch's secret from the welcome. `member` is in that epoch.
    pub fn welcome_opens(&self, seeds: &[Secret], member: &Group) -> bool {
        self.attempts(seeds).filter(|(_, step)| step.is_none()).any(|(key, _)| {
            let secret = crate::welcome::mask(&key, &self.transcript, &self.masked);
            self.confirm(&secret, member).is_some()
        })
    }

    fn attempts(&self, seeds: &[Secret]) -> impl Iterator<Item = (Secret, Option<usize>)> {
        let mut attempts = Vec::new();
        for seed in seeds {
            let key = self.parameters.setup.key_from_seed(seed.as_bytes()).unwrap();
            for (ciphertext, step) in &self.ciphertexts {
                let ciphertext = Ciphertext::from_bytes(key.algorithm(), ciphertext).unwrap();
                let slots = (0..).map_while(|slot| ciphertext.extract(slot));
                let secrets =
                    slots.map(|slot| Secret::copy(key.decapsulate(&slot).unwrap().as_bytes()));
                attempts.extend(secrets.map(|secret| (secret, *step)));
            }
        }
        attempts.into_iter()
    }

    fn confirm(&self, secret: &Secret, member: &Group) -> Option<Epoch> {
        let (number, tree) = (member.epoch(), member.tree.draft().hash());
        let (version, group, transcript) = (Version::Two, &self.parameters.id, self.transcript);
        let context = Context { version, group, number, tree, transcript };
        context.confirm(secret, &self.tag).ok()
    }
}

pub struct Thief {
    pub victim: String,
    pub seeds: Vec<Secret>,
    epoch: Epoch,
}

impl Thief {
    pub fn rob(victim: &Group) -> Self {
        let copy = super::reload(victim);
        let victim = victim.identity().name().to_owned();
        Self { victim, seeds: copy.seeds.into_values().collect(), epoch: copy.epoch }
    }

    /// Whether any slot opens. If one does, the thief enters the epoch of `member` with its new keys.
    pub fn follow(&mut self, recording: &Recording, member: &Group) -> bool {
        let Some(step) = recording.lowest_opened(&self.seeds) else { return false };
        self.seeds.extend(recording.path.keys[step + 1..].iter().map(|key| key.seed.clone()));
        let secret = self.epoch.next_secret(&recording.path.root);
        self.epoch = recording.confirm(&secret, member).unwrap();
        assert_eq!(self.epoch.exporter.as_bytes(), member.epoch.exporter.as_bytes());
        true
    }
}

/// Every secret in a member's saved state, whatever it is for. They come last, from the signing seed on.
pub fn every_secret(victim: &Group) -> Vec<Secret> {
    let saved = victim.save();
    let first = saved.windows(SECRET_LEN).position(|bytes| bytes == victim.signer.seed.as_bytes());
    saved[first.unwrap()..saved.len() - CHECKSUM_LEN].chunks(SECRET_LEN).map(Secret::copy).collect()
}

/// A message on the wire. The thief is told its sender, its position and its epoch's context, so that
/// only the key is left to find.
pub struct Wiretap {
    sender: LeafIndex,
    position: u32,
    pub epoch: u64,
    group: GroupId,
    tree: Digest,
    transcript: Digest,
    /// The truth to recognize a success by.
    key: Secret,
}

impl Wiretap {
    /// Listens while `seal` has `sender` make a message.
    pub fn new(sender: &mut Group, seal: impl FnOnce(&mut Group) -> Vec<u8>) -> (Self, Vec<u8>) {
        let keys = sender.epoch.messages.as_ref().unwrap();
        let key = keys.look_up(sender.me, keys.next_position(sender.me)).unwrap().key().clone();
        let bytes = seal(sender);
        let message = Message::from_bytes(&bytes).unwrap();
        let origin = message.open_origin(sender.epoch.messages.as_ref().unwrap()).unwrap();
        message.open_content(&origin, &key).unwrap();
        let (group, tree) = (sender.parameters.id, sender.tree.draft().hash());
        let Epoch { number: epoch, transcript, .. } = sender.epoch;
        let Origin { sender, position, .. } = origin;
        (Self { sender, position, epoch, group, tree, transcript, key }, bytes)
    }

    /// Whether any of `secrets` leads to the key, when it is taken for each of the key's ancestors in turn.
    pub fn is_opened_by(&self, secrets: &[Secret]) -> bool {
        secrets.iter().any(|secret| {
            self.is_key(secret)
                || (0..=MAX_MEMBERS.ilog2()).any(|level| self.follows_from_node(secret, level))
                || self.follows_from_epoch(secret)
        })
    }

    fn is_key(&self, secret: &Secret) -> bool {
        secret.as_bytes() == self.key.as_bytes()
    }

    /// Takes `secret` for a node of the secret tree. At level 0, it stands for any link of the chain too.
    fn follows_from_node(&self, secret: &Secret, level: u32) -> bool {
        let mut secret = (0..level).rev().fold(secret.clone(), |parent, level| {
            let [left, right] = parent.split("secret tree");
            if self.sender.0 >> level & 1 == 0 { left } else { right }
        });
        (0..=self.position).any(|_| {
            let key;
            [key, secret] = secret.split("ratchet");
            self.is_key(&key)
        })
    }

    fn follows_from_epoch(&self, secret: &Secret) -> bool {
        let &Self { ref group, epoch: number, tree, transcript, .. } = self;
        let context = Context { version: Version::Two, group, number, tree, transcript };
        let keys = context.confirm(secret, &context.tag(secret)).unwrap().messages.unwrap();
        self.is_key(keys.look_up(self.sender, self.position).unwrap().key())
    }
}
