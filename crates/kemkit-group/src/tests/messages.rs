//! Sealing and opening messages: their order, their lateness, and what a state keeps of them.

use super::{World, reload};
use crate::limits::MAX_SKIPPED;
use crate::{
    Error, Group, MAX_ASSOCIATED_DATA_LEN, MAX_LATE_EPOCHS, MAX_MESSAGE_LEN, Message, Received,
};

/// Expects `message` to be refused without a change.
#[track_caller]
pub fn refusal(member: &mut Group, message: &[u8]) -> Error {
    let before = member.save();
    let error = member.open(message).unwrap_err();
    assert!(member.save() == before);
    error
}

impl World {
    pub fn seal(&mut self, sender: usize, text: &str) -> Vec<u8> {
        self.members[sender].seal_with_rng(b"", text.as_bytes(), &mut self.stream.rng()).unwrap()
    }

    /// Opens a message with a reloaded state, and returns the sender's name and the text.
    pub fn open(&mut self, reader: usize, message: &[u8]) -> [String; 2] {
        self.members[reader] = reload(&self.members[reader]);
        let Received { sender, text, .. } = self.members[reader].open(message).unwrap();
        [sender.name().into(), String::from_utf8(text.to_vec()).unwrap()]
    }

    /// Uses up positions in a sender's chain, as messages that are lost would.
    fn lose(&mut self, sender: usize, count: usize) {
        let member = &mut self.members[sender];
        let keys = member.epoch.messages.as_mut().unwrap();
        for _ in 0..count {
            keys.consume(keys.look_up(member.me, keys.next_position(member.me)).unwrap());
        }
    }
}

#[test]
fn a_message_names_its_sender_and_hides_all_but_its_associated_data() {
    let mut world = World::new("mKEM-512", 2, 3);
    let message = world.members[2].seal(b"room 1", b"the secret plans").unwrap();
    assert_eq!(message.len(), 2576 + 6 + 16);
    assert!(!message.windows(6).any(|bytes| bytes == b"secret"));
    let header = Message::from_bytes(&message).unwrap();
    assert_eq!((header.group_id(), header.epoch()), (world.members[0].id(), 1));
    assert_eq!(header.associated_data(), b"room 1");

    for reader in 0..2 {
        let received = world.members[reader].open(&message).unwrap();
        assert_eq!((&received.sender, received.epoch), (world.members[2].identity(), 1));
        assert_eq!(received.associated_data, b"room 1");
        assert_eq!(*received.text, b"the secret plans");
        assert_eq!(format!("{received:?}"), r#"Received { sender: "2", epoch: 1, .. }"#);
    }
    assert_eq!(refusal(&mut world.members[2], &message), Error::OwnMessage);
    let mut stranger = World::new("mKEM-512", 2, 2).members.remove(0);
    assert_eq!(refusal(&mut stranger, &message), Error::WrongGroup);
}

#[test]
fn messages_open_in_any_order_and_only_once() {
    let mut world = World::new("mKEM-512", 2, 2);
    let texts = ["", "b", "c", "d"];
    let messages = texts.map(|text| world.seal(0, text));
    for index in [2, 0, 3, 1] {
        assert_eq!(world.open(1, &messages[index]), ["0", texts[index]]);
        assert_eq!(refusal(&mut reload(&world.members[1]), &messages[index]), Error::Replayed);
    }
}

#[test]
fn skipping_and_the_skipped_keys_are_bounded() {
    let mut world = World::new("mKEM-512", 2, 2);
    let [first, second] = ["first", "second"].map(|text| world.seal(0, text));
    world.lose(0, MAX_SKIPPED - 2);
    let [farthest, beyond] = ["farthest", "beyond"].map(|text| world.seal(0, text));
    assert_eq!(refusal(&mut world.members[1], &beyond), Error::TooFarAhead);
    world.open(1, &farthest);

    // The reader holds the most keys. Skipping one more drops the oldest.
    let last = world.seal(0, "last");
    world.open(1, &last);
    assert_eq!(refusal(&mut reload(&world.members[1]), &first), Error::KeyErased);
    assert_eq!(
        [&second, &beyond].map(|message| world.open(1, message)[1].clone()),
        ["second", "beyond"]
    );
}

#[test]
fn a_message_opens_up_to_the_set_number_of_epochs_late() {
    for (setting, limit) in [(None, 2), (Some(0), 0), (Some(3), 3)] {
        let mut world = World::new("mKEM-512", 2, 2);
        if let Some(epochs) = setting {
            world.members[1].set_late_epochs(epochs).unwrap();
        }
        let messages = Vec::from_iter((0..=limit + 1).map(|_| world.seal(0, "text")));
        for message in &messages[..=limit] {
            world.open(1, message);
            assert_eq!(refusal(&mut world.members[1], message), Error::Replayed);
            world.update(1);
        }
        let (reader, current) = (&mut world.members[1], limit as u64 + 2);
        assert_eq!(reader.late_epochs(), limit);
        assert_eq!(
            refusal(reader, &messages[limit + 1]),
            Error::EpochNotKept { epoch: 1, current }
        );
    }
}

#[test]
fn turning_late_messages_off_erases_their_keys_at_once() {
    let mut world = World::new("mKEM-512", 2, 2);
    let message = world.seal(0, "text");
    let secret = world.members[1].epoch.messages.as_ref().unwrap().origin_secret.clone();
    world.update(0);
    let reader = &mut world.members[1];
    let is_held =
        |reader: &Group| reader.save().windows(32).any(|bytes| bytes == secret.as_bytes());
    assert_eq!(reader.set_late_epochs(MAX_LATE_EPOCHS + 1), Err(Error::TooManyLateEpochs));
    assert!(is_held(reader));
    reader.set_late_epochs(0).unwrap();
    assert!(!is_held(reader));
    assert_eq!(refusal(reader, &message), Error::EpochNotKept { epoch: 1, current: 2 });
}

#[test]
fn an_early_message_waits_for_its_commit_and_a_joiner_reads_nothing_earlier() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (mut behind, before) = (reload(&world.members[1]), world.seal(0, "before"));
    let (candidates, commit, welcome) = world.make_add(0, 1);
    world.deliver(&commit);
    world.welcome(candidates, &welcome);
    let after = world.seal(2, "after");
    assert_eq!(refusal(&mut behind, &after), Error::FutureMessage { epoch: 2, current: 1 });
    let _ = behind.apply(&commit).unwrap();
    assert_eq!(behind.open(&after).unwrap().sender.name(), "2");
    let error = refusal(&mut world.members[2], &before);
    assert_eq!(error, Error::EpochNotKept { epoch: 1, current: 2 });
}

#[test]
fn a_removed_member_neither_reads_nor_sends() {
    let mut world = World::new("mKEM-512", 2, 3);
    let commit = world.make_remove(0, &["2"]);
    let names = vec!["2".into()];
    assert_eq!(world.members[0].seal(b"", b"text"), Err(Error::RemovalPending { names }));
    let mut removed = world.deliver(&commit).remove(0);
    let message = world.seal(0, "text");
    assert_eq!(refusal(&mut removed, &message), Error::FutureMessage { epoch: 2, current: 1 });

    let message = removed.seal(b"", b"still here").unwrap();
    assert_eq!(refusal(&mut world.members[1], &message), Error::SenderRemoved);
    // Nor does it help that someone else has its leaf now.
    world.add(0, 1);
    assert_eq!(refusal(&mut reload(&world.members[1]), &message), Error::SenderRemoved);
}

#[test]
fn a_restored_state_repeats_a_key_but_no_nonce() {
    let world = World::new("mKEM-512", 2, 2);
    let origin = |text: &[u8], fill: u8| {
        let rng = &mut |out: &mut [u8]| out.fill(fill);
        let message = reload(&world.members[0]).seal_with_rng(b"", text, rng).unwrap();
        let keys = world.members[1].epoch.messages.as_ref().unwrap();
        let origin = Message::from_bytes(&message).unwrap().open_origin(keys).unwrap();
        (origin.position, origin.nonce)
    };
    let (position, nonce) = origin(b"a", 0);
    // In the second case, the generator has been restored too.
    for other in [origin(b"a", 1), origin(b"b", 0)] {
        assert!(other.0 == position && other.1 != nonce);
    }
}

#[test]
fn a_message_has_limits() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (long, sender) = (vec![0; MAX_MESSAGE_LEN + 1], &mut world.members[0]);
    assert_eq!(sender.seal(b"", &long), Err(Error::MessageTooLong));
    assert_eq!(sender.seal(&long[..=MAX_ASSOCIATED_DATA_LEN], b""), Err(Error::MessageTooLong));
    let longest = sender.seal(&long[..MAX_ASSOCIATED_DATA_LEN], &long[1..]).unwrap();
    assert_eq!(world.members[1].open(&longest).unwrap().text.len(), MAX_MESSAGE_LEN);
    let longer = super::tampering::with_checksum(&[&longest[..], &[0]].concat());
    assert_eq!(refusal(&mut world.members[1], &longer), Error::MessageTooLong);
}
