//! Sealing and opening members' messages.

use std::fmt;

use kemkit::{OsRandom, RandomSource};
use zeroize::Zeroizing;

use crate::format::{Digest, hash};
use crate::limits::{MAX_ASSOCIATED_DATA_LEN, MAX_MESSAGE_LEN};
use crate::message::{LateEpoch, Message, MessageKeys, Origin, Signed};
use crate::secret::{SECRET_LEN, Secret};
use crate::shape::LeafIndex;
use crate::{Error, Group, Identity, Kind};

/// A message that has been opened and verified.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Received {
    /// The member who signed it, with the signing key that it had in that epoch.
    pub sender: Identity,
    /// Whether the sender has replaced that key since. If it did so because its state was stolen, a late
    /// message may be the thief's.
    pub has_replaced_key: bool,
    /// The epoch in which it was sealed.
    pub epoch: u64,
    /// The data that the sender signed but did not encrypt.
    pub associated_data: Vec<u8>,
    /// What the sender encrypted.
    pub text: Zeroizing<Vec<u8>>,
}

impl fmt::Debug for Received {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Received").field("sender", &self.sender.name()))
            .field("epoch", &self.epoch)
            .finish_non_exhaustive()
    }
}

/// What a sender signs. Every member can derive every sender's keys, so only the signature names it.
pub fn signed(
    keys: &MessageKeys,
    sender: LeafIndex,
    position: u32,
    associated_data: &[u8],
    text: &[u8],
) -> Digest {
    let numbers = [sender.0, position, associated_data.len() as u32].map(u32::to_be_bytes);
    hash("message", &[&keys.context, numbers.as_flattened(), associated_data, text])
}

impl Group {
    /// Signs `text` and `associated_data`, and encrypts the text for the other members of this epoch.
    /// The associated data travels with it, and anyone can read that.
    ///
    /// **Save the group before sending the message.** Otherwise, after a crash, the next message takes
    /// the same position, and those who opened this one refuse it as a replay.
    ///
    /// Like [`export`](Self::export), it is refused while a removal is pending.
    pub fn seal(&mut self, associated_data: &[u8], text: &[u8]) -> Result<Vec<u8>, Error> {
        self.seal_with_rng(associated_data, text, &mut OsRandom)
    }

    /// Like [`seal`](Self::seal), with the caller's generator.
    pub fn seal_with_rng(
        &mut self,
        associated_data: &[u8],
        text: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>, Error> {
        if text.len() > MAX_MESSAGE_LEN || associated_data.len() > MAX_ASSOCIATED_DATA_LEN {
            return Err(Error::MessageTooLong);
        }
        self.removals.ensure_none_pending(&self.tree)?;
        let keys = self.epoch.messages.as_mut().ok_or(Error::NoMessages)?;
        let (sender, position) = (self.me, keys.next_position(self.me));
        let lookup = keys.look_up(sender, position)?;
        let signed = signed(keys, sender, position, associated_data, text);
        let signature = self.signer.sign(Kind::Message, &signed, rng)?;

        // The nonce depends on the signature too, which depends on the text. So even a copy of a virtual
        // machine, with the same state and the same generator, repeats a nonce only for the same message.
        let guard = hash("guard", &[Secret::random(SECRET_LEN, rng)?.as_bytes(), &signature]);
        let nonce = std::array::from_fn(|index| guard[index]);
        let (group, epoch) = (&self.parameters.id, self.epoch.number);
        let (origin, signature) = (Origin { sender, position, nonce }, &signature);
        let message = Signed { group, epoch, associated_data, origin, text, signature };
        let message = message.seal(keys, lookup.key());
        keys.consume(lookup);
        Ok(message)
    }

    /// Decrypts another member's message, verifies its signature, and erases its key.
    ///
    /// Messages open in any order, and up to [`late_epochs`](Self::late_epochs) after their own. Each
    /// opens only once, so store its text before saving the group.
    pub fn open(&mut self, message: &[u8]) -> Result<Received, Error> {
        let message = Message::from_bytes(message)?;
        let (epoch, current) = (message.epoch(), self.epoch.number);
        if message.group_id() != self.parameters.id {
            return Err(Error::WrongGroup);
        }
        let (not_kept, tree) = (Error::EpochNotKept { epoch, current }, &self.tree);
        match current.checked_sub(epoch) {
            None => Err(Error::FutureMessage { epoch, current }),
            Some(0) => {
                // Nobody seals in a version 1 epoch, so the sender must have applied other commits.
                let keys = self.epoch.messages.as_mut().ok_or(Error::Forked)?;
                open(message, keys, self.me, |leaf| Some((*tree.leaf(leaf)?.identity).clone()))
            }
            Some(lateness) => {
                let LateEpoch { keys, members } =
                    self.late.get_mut(lateness - 1).ok_or(not_kept)?;
                let received =
                    open(message, keys, self.me, |leaf| members.remaining_at(leaf, tree))?;
                let today = tree.find(received.sender.name()).and_then(|leaf| tree.leaf(leaf));
                let has_replaced_key = today.is_some_and(|leaf| *leaf.identity != received.sender);
                Ok(Received { has_replaced_key, ..received })
            }
        }
    }

    /// For how many epochs after its own a message still opens. It starts as
    /// [`DEFAULT_LATE_EPOCHS`](crate::DEFAULT_LATE_EPOCHS).
    pub fn late_epochs(&self) -> usize {
        self.late.limit()
    }

    /// Sets [`late_epochs`](Self::late_epochs) for this member, up to
    /// [`MAX_LATE_EPOCHS`](crate::MAX_LATE_EPOCHS), and erases the keys of the epochs beyond it.
    ///
    /// A thief of the state can open the unread messages of the kept epochs. With 0 none is kept, and
    /// a message that crosses a commit is lost.
    pub fn set_late_epochs(&mut self, epochs: usize) -> Result<(), Error> {
        self.late.set_limit(epochs)
    }
}

/// Opens a message with the keys of its epoch, whose members `member_at` finds.
fn open(
    message: Message,
    keys: &mut MessageKeys,
    me: LeafIndex,
    member_at: impl Fn(LeafIndex) -> Option<Identity>,
) -> Result<Received, Error> {
    if *message.seal != keys.seal {
        return Err(Error::Forked);
    }
    let origin = message.open_origin(keys)?;
    if origin.sender == me {
        return Err(Error::OwnMessage);
    }
    let sender = member_at(origin.sender).ok_or(Error::SenderRemoved)?;
    let lookup = keys.look_up(origin.sender, origin.position)?;
    let (text, signature) = message.open_content(&origin, lookup.key())?;
    let associated_data = message.associated_data();
    let signed = signed(keys, origin.sender, origin.position, associated_data, &text);
    sender.verify(Kind::Message, &signed, &signature)?;
    keys.consume(lookup);
    let (epoch, associated_data) = (message.epoch(), associated_data.to_vec());
    Ok(Received { sender, has_replaced_key: false, epoch, associated_data, text })
}
