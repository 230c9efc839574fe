//! Updates in an `openmls` group of 1,024. `bench` builds and starts this.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use harness::Suite;
use openmls::prelude::tls_codec::{Deserialize, Serialize};
use openmls::prelude::*;
use openmls_basic_credential::SignatureKeyPair;
use openmls_rust_crypto::OpenMlsRustCrypto;

const SUITE: Ciphersuite = Ciphersuite::MLS_128_MLKEM768X25519_CHACHA20POLY1305_SHA384_MLDSA44;
const MEMBERS: usize = 1024;

struct Client {
    provider: OpenMlsRustCrypto,
    signer: SignatureKeyPair,
    credential: CredentialWithKey,
}

impl Client {
    fn new(index: usize) -> Self {
        let signer = SignatureKeyPair::new(SUITE.signature_algorithm()).unwrap();
        let credential = CredentialWithKey {
            credential: BasicCredential::new(index.to_string().into()).into(),
            signature_key: signer.public().into(),
        };
        Self { provider: OpenMlsRustCrypto::default(), signer, credential }
    }

    fn package(&self) -> KeyPackage {
        let builder = KeyPackage::builder().leaf_node_capabilities(capabilities());
        let bundle = builder.build(SUITE, &self.provider, &self.signer, self.credential.clone());
        bundle.unwrap().key_package().clone()
    }
}

/// Only the one suite, which makes the leaves smallest.
fn capabilities() -> Capabilities {
    Capabilities::new(None, Some(&[SUITE]), None, None, None)
}

struct Member(Client, MlsGroup);

impl Member {
    /// The commit, and the nanoseconds that it took to make.
    fn update(&mut self) -> (Vec<u8>, f64) {
        let (Self(client, group), start) = (self, Instant::now());
        let bundle = group.self_update(&client.provider, &client.signer, Default::default());
        let commit = bundle.unwrap().commit().tls_serialize_detached().unwrap();
        let made = start.elapsed().as_nanos() as f64;
        group.merge_pending_commit(&client.provider).unwrap();
        (commit, made)
    }

    /// The nanoseconds until the commit was checked, and until it was merged too.
    fn process(&mut self, commit: &[u8]) -> [f64; 2] {
        let (Self(client, group), start) = (self, Instant::now());
        let message = MlsMessageIn::tls_deserialize_exact(commit).unwrap();
        let message = message.try_into_protocol_message().unwrap();
        let content = group.process_message(&client.provider, message).unwrap().into_content();
        let ProcessedMessageContent::StagedCommitMessage(staged) = content else {
            panic!("not a commit")
        };
        let checked = start.elapsed();
        group.merge_staged_commit(&client.provider, *staged).unwrap();
        [checked, start.elapsed()].map(|time| time.as_nanos() as f64)
    }
}

/// The first and the last member. One member under each sibling of the first one's path has
/// updated, so that the first one's commits are those of a full tree.
fn first_and_last() -> [Member; 2] {
    let creator = Client::new(0);
    let others: Vec<_> = (1..MEMBERS).map(Client::new).collect();
    let packages: Vec<_> = others.iter().map(Client::package).collect();
    let config = MlsGroupCreateConfig::builder()
        .ciphersuite(SUITE)
        .capabilities(capabilities())
        .wire_format_policy(PURE_PLAINTEXT_WIRE_FORMAT_POLICY)
        .build();
    let Client { provider, signer, credential } = &creator;
    let mut group = MlsGroup::new(provider, signer, &config, credential.clone()).unwrap();
    let (_, welcome, _) = group.add_members(provider, signer, &packages).unwrap();
    group.merge_pending_commit(provider).unwrap();
    let MlsMessageBodyOut::Welcome(welcome) = welcome.body() else { panic!("not a welcome") };
    let tree = group.export_ratchet_tree();

    let last_under_sibling = |index: &usize| *index > 1 && (index + 1).is_power_of_two();
    let active = (1..).zip(others).filter(|(index, _)| last_under_sibling(index));
    let joined = active.map(|(_, client)| {
        let (provider, tree) = (&client.provider, Some(tree.clone().into()));
        let staged =
            StagedWelcome::new_from_welcome(provider, config.join_config(), welcome.clone(), tree);
        let group = staged.unwrap().into_group(provider).unwrap();
        Member(client, group)
    });
    let mut waiting: Vec<_> = joined.collect();
    let mut first = Member(creator, group);
    loop {
        let mut member = waiting.remove(0);
        let (commit, _) = member.update();
        for other in waiting.iter_mut().chain([&mut first]) {
            other.process(&commit);
        }
        if waiting.is_empty() {
            return [first, member];
        }
    }
}

fn main() {
    let [mut first, mut last] = first_and_last();
    let mut cases = Vec::new();
    let mut suite = Suite { cases: &mut cases, scheme: "1024", implementation: "openmls" };

    // The cases take turns in this order, so one round serves them all.
    let round = Rc::new(RefCell::new([0.0; 3]));
    let results = Rc::clone(&round);
    suite.custom("make", "self_update, with its write to the memory store", move || {
        let (commit, made) = first.update();
        let [checked, merged] = last.process(&commit);
        assert_eq!(
            first.1.epoch_authenticator().as_slice(),
            last.1.epoch_authenticator().as_slice()
        );
        *results.borrow_mut() = [checked, merged, commit.len() as f64];
        made
    });
    let others = [
        ("check", "process_message"),
        ("process", "process_message and merge_staged_commit, with its writes to the memory store"),
        ("bytes", "a PublicMessage with two signatures"),
    ];
    for (index, (operation, includes)) in others.into_iter().enumerate() {
        let results = Rc::clone(&round);
        suite.custom(operation, includes, move || results.borrow()[index]);
    }
    harness::serve(cases);
}
