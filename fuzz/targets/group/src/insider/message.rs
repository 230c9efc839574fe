//! Forged messages and requests to leave.
//!
//! Here the byte of repairs gives way to a count of messages, each of which takes the next
//! [`Recipe::LEN`] bytes. One member gets them in turn, and the script edits the last after its encryption.

use std::collections::BTreeSet;

use fuzz_support::check_message;

use super::conversation::{CONVERSATION, OPENED, SPEAKER};
use super::fields::{Cutter, wrap};
use super::{attempt, reload, rng};
use crate::format::hash;
use crate::kind::Version;
use crate::limits::MAX_SKIPPED;
use crate::message::{MessageKeys, Origin, Signed};
use crate::messaging::signed;
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::SIGNATURE_LEN;
use crate::{Group, Kind, Message};

const SKIP: u32 = MAX_SKIPPED as u32;
/// The positions around the limits. Their keys take long to derive, so few bytes choose them.
const FAR: [u32; 8] =
    [SKIP - 1, SKIP, SKIP + 1, SKIP + 3, SKIP + 4, 2 * SKIP + 1, 2 * SKIP + 2, u32::MAX];

/// What a forger can do with a signature that was made for something else, or with the wrong key.
#[derive(Clone, Copy, PartialEq)]
enum Lie {
    Sender,
    Position,
    Epoch,
    Data,
    Text,
    /// A byte of the associated data is signed as part of the text.
    Boundary,
    Signature,
    Key,
    StatedEpoch,
}

const LIES: [Lie; 9] = {
    use Lie::*;
    [Sender, Position, Epoch, Data, Text, Boundary, Signature, Key, StatedEpoch]
};

struct Recipe {
    /// The members of the message's epoch.
    members: &'static [Group],
    sender: LeafIndex,
    position: u32,
    signer: &'static Group,
    lie: Option<Lie>,
    data: Vec<u8>,
    text: Vec<u8>,
}

fn pick<T>(items: &[T], choice: u8) -> &T {
    &items[usize::from(choice) % items.len()]
}

/// Any member, with the signing key that it had in any epoch.
fn anyone(choice: u8) -> &'static Group {
    let members = pick(&CONVERSATION.epochs, choice >> 4);
    pick(members, choice & 15)
}

fn keys_of(member: &Group) -> &MessageKeys {
    member.epoch.messages.as_ref().unwrap()
}

impl Recipe {
    const LEN: usize = 6;

    fn new(&[epoch, sender, position, signer, lie, len]: &[u8; Self::LEN]) -> Self {
        let members = pick(&CONVERSATION.epochs, epoch);
        let sender = LeafIndex(*pick(&[0, 1, 2, 3, 4, 5, 6, 1 << 16, u32::MAX], sender));
        let position =
            position.checked_sub(248).map_or((position % 8).into(), |far| *pick(&FAR, far));
        let owner = members.iter().find(|member| member.me == sender);
        let signer = owner.filter(|_| signer < 128).unwrap_or_else(|| anyone(signer));
        let lie = lie.checked_sub(128).map(|lie| *pick(&LIES, lie));
        let (data, text) = (vec![len; usize::from(len & 3)], vec![epoch; usize::from(len >> 2)]);
        Self { members, sender, position, signer, lie, data, text }
    }

    /// The member at the sender's leaf, if it signed all that the message says.
    fn true_sender(&self) -> Option<&Group> {
        let owner = self.members.iter().find(|member| member.me == self.sender)?;
        (self.lie.is_none() && owner.identity() == self.signer.identity()).then_some(owner)
    }

    /// The key at the message's position, if there is one.
    fn key(&self) -> Option<Secret> {
        let mut keys =
            reload(&self.members[0]).epoch.messages.filter(|_| self.position < u32::MAX)?;
        for position in (SKIP..self.position).step_by(MAX_SKIPPED) {
            keys.consume(keys.look_up(self.sender, position).ok()?);
        }
        Some(keys.look_up(self.sender, self.position).ok()?.key().clone())
    }

    fn seal(&self) -> Vec<u8> {
        let (&Self { sender, position, .. }, view) = (self, &self.members[0]);
        let lies = |lie| self.lie == Some(lie);
        let other = CONVERSATION.epochs.iter().find(|members| members[0].epoch() != view.epoch());
        let extra = |lie| vec![0; lies(lie).into()];
        let digest = signed(
            keys_of(if lies(Lie::Epoch) { &other.unwrap()[0] } else { view }),
            LeafIndex(sender.0 ^ u32::from(lies(Lie::Sender))),
            position ^ u32::from(lies(Lie::Position)),
            &[&self.data[..], &extra(Lie::Data)].concat(),
            &[&extra(Lie::Boundary), &self.text[..], &extra(Lie::Text)].concat(),
        );
        let mut signature = self.signer.signer.sign(Kind::Message, &digest, &mut rng()).unwrap();
        signature[SIGNATURE_LEN - 1 - self.text.len()] ^= u8::from(lies(Lie::Signature));

        let key = self.key().filter(|_| !lies(Lie::Key)).unwrap_or_else(|| Secret::copy(&[7; 32]));
        let message = Signed {
            group: &view.parameters.id,
            epoch: view.epoch() ^ u64::from(lies(Lie::StatedEpoch)),
            associated_data: &[&self.data[..], &extra(Lie::Boundary)].concat(),
            origin: Origin { sender, position, nonce: [self.text.len() as u8; 12] },
            text: &self.text,
            signature: &signature,
        };
        message.seal(keys_of(view), &key)
    }
}

/// A member, with a record of what it must and must not open.
struct Receiver {
    member: Group,
    oldest_epoch: u64,
    /// By epoch, sender and position.
    opened: BTreeSet<(u64, LeafIndex, u32)>,
}

impl Receiver {
    fn new(member: &Group, plan: u8) -> Self {
        let (mut member, epochs) = (reload(member), CONVERSATION.epochs.iter());
        member.set_late_epochs(*pick(&[2, 2, 1, 0], plan)).unwrap();
        let name = member.identity().name();
        let own = epochs.filter(|members| members[0].leaf_of(name).is_some());
        let own = Vec::from_iter(own.map(|members| members[0].epoch()));
        let oldest_epoch = own[0].max(member.epoch() - member.late_epochs() as u64);
        let opened = own.iter().map(|&epoch| (epoch, SPEAKER, OPENED)).collect();
        Self { member, oldest_epoch, opened }
    }

    fn deliver(&mut self, recipe: &Recipe, message: &[u8], is_edited: bool) {
        let (&Recipe { sender, position, .. }, epoch) = (recipe, recipe.members[0].epoch());
        let latest = self.opened.range((epoch, sender, 0)..=(epoch, sender, u32::MAX)).next_back();
        let next = latest.map_or(0, |&(.., position)| position + 1);
        let true_sender = recipe.true_sender().map(Group::identity);
        let may_open = true_sender
            .is_some_and(|sender| self.member.leaf_of(sender.name()).is_some())
            && !is_edited
            && sender != self.member.me
            && epoch >= self.oldest_epoch
            && position <= next + SKIP
            && !self.opened.contains(&(epoch, sender, position));
        match attempt(&mut self.member, |member| member.open(message)) {
            Ok(received) => {
                assert!(may_open);
                assert_eq!((Some(&received.sender), received.epoch), (true_sender, epoch));
                assert!(received.associated_data == recipe.data && *received.text == recipe.text);
                let has_key = self.member.members().any(|member| *member == received.sender);
                assert_eq!(received.has_replaced_key, !has_key);
                self.opened.insert((epoch, sender, position));
                self.member = reload(&self.member);
                attempt(&mut self.member, |member| member.open(message)).unwrap_err();
            }
            // The key of a message that is this far behind may have been erased.
            Err(error) => assert!(!may_open || position + SKIP < next, "{error}"),
        }
    }
}

fn edited(message: &[u8], script: &[u8]) -> Vec<u8> {
    let data = Message::from_bytes(message).unwrap().associated_data().len();
    let origin = Cutter::new(Kind::Message, message).fields(&[37, 8, 32, 2, data, 20, 16]);
    let content = origin.rest().rest().len() - 16;
    let fields = origin.fields(&[content]).finish(0);
    wrap(Kind::Message, Version::One, &[&fields.edited(script, &[&fields])])
}

/// A request is accepted only if it is the one that its signer would make today.
fn run_leave_request(asker: u8, signer: u8, script: &[u8]) {
    let fields_of = |member: &Group| {
        let request = member.ask_to_leave().unwrap();
        Cutter::new(Kind::LeaveRequest, &request).fields(&[37, 1, 1]).finish(SIGNATURE_LEN)
    };
    let (asker, signer, view) = (anyone(asker), anyone(signer), &CONVERSATION.scene.members[0]);
    let [asked, signers] = [asker, signer].map(fields_of);
    let body = asked.edited(script, &[&asked, &signers]);
    let signature = signer.signer.sign(Kind::LeaveRequest, &hash("leave", &[&body]), &mut rng());
    let request = wrap(Kind::LeaveRequest, Version::One, &[&body, &signature.unwrap()]);

    let verdict = view.check_leave_request(&request);
    assert_eq!(CONVERSATION.service.check_leave_request(&request), verdict);
    let leaver = view.members().find(|member| *member == signer.identity());
    let expected = leaver.filter(|_| body == signers.0.concat());
    assert_eq!(verdict.map_err(check_message).ok().as_ref(), expected);
}

pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let mut seeds = Vec::new();
    let mut add = |receiver, recipes: &[[u8; Recipe::LEN]], script: &[u8]| {
        seeds.push(
            [&[receiver, recipes.len() as u8 - 1, 0], recipes.as_flattened(), script].concat(),
        );
    };
    for (epoch, sender) in (0..4).flat_map(|epoch| (0..6).map(move |sender| (epoch, sender))) {
        // Each leaf's own member signs, and then each of today's members signs in its place.
        let honest = [1, 0].map(|position| [epoch, sender, position, 0, 0, 9]);
        [0, 3].into_iter().for_each(|receiver| add(receiver, &honest, &[]));
        add(0, &[0xb0, 0xb1, 0xb2, 0xb3, 0xb4].map(|signer| [epoch, sender, 0, signer, 0, 9]), &[]);
    }
    let current = |position, lie| [3, 2, position, 0, lie, 9];
    for at in 0..LIES.len() as u8 {
        add(0, &[current(0, 128 + at), current(0, 0)], &[]);
        add(0, &[current(0, 0)], &[1, at, 0, 0, 1, 1]);
    }
    // Two leaps erase the key at position 0.
    (248..=255).for_each(|far| add(0, &[far, 253, 0].map(|position| current(position, 0)), &[]));
    let askers = (0..64).step_by(3);
    let requests = askers
        .flat_map(|asker| [asker, asker + 1].map(|signer| vec![5, asker, signer, 0, 0, 0, 0, 0]));
    seeds.into_iter().chain(requests)
}

pub fn run(input: &[u8]) {
    let [choice, count, plan, rest @ ..] = input else { return };
    let members = &CONVERSATION.scene.members;
    let Some(member) = members.get(usize::from(*choice) % (members.len() + 1)) else {
        return run_leave_request(*count, *plan, rest);
    };
    let recipes = rest.as_chunks().0;
    let recipes = &recipes[..recipes.len().min(1 + usize::from(count % 8))];
    let script = &rest[recipes.len() * Recipe::LEN..];
    let mut receiver = Receiver::new(member, *plan);
    for (index, recipe) in recipes.iter().map(Recipe::new).enumerate() {
        let message = recipe.seal();
        if index + 1 == recipes.len() {
            // An edited copy must not use up the key of the message itself.
            let edited = edited(&message, script);
            receiver.deliver(&recipe, &edited, edited != message);
        }
        receiver.deliver(&recipe, &message, false);
    }
}
