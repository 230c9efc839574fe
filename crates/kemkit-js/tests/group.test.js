// Joining, commits, messages and the delivery service.

import assert from "node:assert/strict";
import { test } from "node:test";
import { algorithms, group, InputError, SingleUseError } from "kemkit";
import { groupOf, IN_MEMORY, names, refusal } from "./groups.js";
import { hex, utf8 } from "./support.js";

const { Candidate, DeliveryService, Group, TooEarlyError, TooLateError } = group;
const EMPTY = new Uint8Array();

const multiRecipient = [...algorithms()].filter(([, info]) => info.multiRecipient);
assert.ok(multiRecipient.length > 0);

for (const [algorithm] of multiRecipient) {
  test(`members over ${algorithm} share secrets and messages`, async () => {
    const [alice, bob] = await groupOf(["alice", "bob"], { algorithm });
    assert.deepEqual([bob.id, bob.epoch, bob.algorithm], [alice.id, 1, algorithm]);
    assert.deepEqual(bob.members(), [alice.identity, bob.identity]);
    const context = utf8("context");
    assert.deepEqual(alice.export("a", { context }), bob.export(utf8("a"), { context }));
    const secrets = [bob.export("a"), bob.export("b"), bob.export("a", { context })];
    assert.equal(new Set(secrets.map(hex)).size, 3);

    const [text, associatedData] = [utf8("hello"), utf8("room 1")];
    const message = await alice.seal(text, { associatedData });
    assert.deepEqual(group.inspectMessage(message), { groupId: bob.id, epoch: 1, associatedData });
    const received = { sender: alice.identity, hasReplacedKey: false, epoch: 1, associatedData };
    assert.deepEqual(bob.open(message), { ...received, text });
  });
}

test("a candidate joins once, and only with its inviter", async () => {
  const alice = Candidate.generate("alice").create({ store: null, arity: 2 });
  const bob = Candidate.generate("bob");
  const [identity, inviter] = [bob.identity, alice.identity.fingerprint];
  const { welcome } = await alice.add(bob.package());
  const info = { groupId: alice.id, epoch: 1, inviter: alice.identity };
  assert.deepEqual(group.inspectWelcome(welcome), { ...info, members: [alice.identity, identity] });
  const join = (candidate, inviter) => candidate.join(welcome, { inviter, store: null });
  assert.throws(() => join(bob, identity.fingerprint), refusal("wrong_inviter"));
  assert.throws(() => join(bob, utf8(hex(inviter))), refusal("invalid_fingerprint"));
  assert.throws(() => join(Candidate.generate("bob"), inviter), refusal("not_welcomed"));
  assert.throws(() => bob.create({ store: null, arity: 1 }), refusal("invalid_arity"));
  assert.throws(() => bob.join(welcome, { inviter }), /TypeError: store must be/);

  const joined = join(bob, inviter);
  assert.deepEqual([joined.identity, joined.arity], [identity, 2]);
  for (const call of [() => bob.save(), () => bob.package(), () => bob.create(IN_MEMORY)]) {
    assert.throws(call, SingleUseError);
  }
});

test("a package expires by JavaScript's clock", async (t) => {
  const [alice, bob] = [Candidate.generate("alice").create(IN_MEMORY), Candidate.generate("bob")];
  const { expires, ...info } = group.inspectPackage(bob.package());
  assert.deepEqual(info, { identity: bob.identity, algorithm: "mKEM-768-X25519" });
  assert.equal(Math.round((expires - Date.now()) / 86_400_000), 90);
  t.mock.method(Date, "now", () => expires.getTime());
  await assert.rejects(alice.add(bob.package()), refusal("package_expired"));

  bob.setExpiry(new Date(8.64e15));
  assert.deepEqual(group.inspectPackage(bob.package()).expires, new Date("9999-12-31T23:59:59Z"));
  await alice.add(bob.package());
  assert.throws(() => bob.setExpiry(new Date("soon")), InputError);
  assert.throws(() => bob.setExpiry(90), TypeError);
});

test("the service picks one of two rivals, and cuts its parts", async () => {
  const members = await groupOf(["alice", "bob", "carol"]);
  const [[alice, bob], dave] = [members, Candidate.generate("dave")];
  const before = alice.publicState();
  let service = DeliveryService.load(before);
  assert.deepEqual([service.id, service.epoch, service.members()], [bob.id, 1, bob.members()]);
  const [won, lost] = [await bob.add(dave.package()), await alice.add(dave.package())];
  const accept = ({ commit }, { welcome }) => service.accept(commit, { welcome });
  assert.throws(() => accept(won, lost), refusal("wrong_welcome"));
  assert.throws(() => service.part(2, 0), refusal("epoch_not_kept", TooEarlyError));
  assert.equal(accept(won, won), 2);
  assert.throws(() => accept(lost, lost), refusal("past_epoch", TooLateError));

  service = DeliveryService.load(service.save());
  const parts = members.map((member) => service.part(2, service.leafOf(member.identity.name)));
  assert.deepEqual(parts, group.cut(won.commit, [0, 1, 2]));
  const added = [dave.identity];
  const info = { groupId: bob.id, epoch: 2, authorLeaf: 1, added, removedLeaves: [] };
  assert.deepEqual(group.inspectCommit(parts[0]), info);
  assert.throws(() => alice.apply(parts[2]), refusal("wrong_part"));
  const change = { author: bob.identity, added, removed: [], newFingerprint: undefined };
  assert.deepEqual([alice.check(parts[0]), alice.epoch, alice.pendingCommits], [change, 1, 1]);
  const applied = { ...change, stillMembers: [], readmitted: [], hasUnknownRemoval: false };
  for (const [leaf, member] of members.entries()) {
    assert.deepEqual(member.apply(parts[leaf]), applied);
    assert.deepEqual(member.export(""), alice.export(""));
  }
  assert.deepEqual([alice.epoch, alice.pendingCommits, alice.leafOf("dave")], [2, 0, 3]);

  const rewound = DeliveryService.load(service.save());
  rewound.rewind(before);
  assert.deepEqual([rewound.epoch, rewound.leafOf("dave")], [1, undefined]);
  service.forgetThrough(2);
  assert.throws(() => service.part(2, 0), refusal("epoch_not_kept", TooLateError));
});

test("a lost removal holds back every secret until it is made again", async () => {
  const [first, bob, carol] = await groupOf(["alice", "bob", "carol"]);
  const [request, service] = [carol.askToLeave(), DeliveryService.load(bob.publicState())];
  assert.deepEqual(service.checkLeaveRequest(request), carol.identity);
  await first.remove(first.checkLeaveRequest(request).name);
  const rival = await bob.update();
  const kept = [first, bob, carol].map((member) => names(member.apply(rival).stillMembers));
  assert.deepEqual(kept, [["carol"], [], []]);
  const alice = Group.load(await first.save(), IN_MEMORY);
  assert.deepEqual(alice.pendingRemovals, ["carol"]);
  await assert.rejects(alice.seal(EMPTY), refusal("removal_pending", group.RemovalPendingError));
  assert.throws(() => alice.export(""), group.RemovalPendingError);

  const [late, removal] = [await carol.seal(EMPTY), await alice.remove("carol")];
  assert.deepEqual(group.inspectCommit(removal).removedLeaves, [2]);
  for (const it of [alice, bob]) assert.deepEqual(it.apply(removal).removed, [carol.identity]);
  assert.throws(() => carol.apply(removal), refusal("removed", group.RemovedError));
  assert.throws(() => bob.open(late), refusal("sender_removed", TooLateError));
  const next = await alice.seal(EMPTY);
  assert.throws(() => carol.open(next), refusal("future_message", TooEarlyError));

  await alice.remove("bob");
  assert.deepEqual([alice.withdrawRemovals(), alice.pendingRemovals], [[bob.identity], []]);
  assert.deepEqual(alice.export(""), bob.export(""));
});

test("a removed key that comes back is reported", async () => {
  const [first, bob, third] = ["alice", "bob", "carol"].map((name) => Candidate.generate(name));
  const alice = first.create(IN_MEMORY);
  alice.apply((await alice.add(bob.package())).commit);
  alice.apply(await alice.remove("bob"));
  await assert.rejects(alice.add(bob.package()), refusal("was_removed"));
  const { commit, welcome } = await alice.add(third.package());
  alice.apply(commit);
  const carol = third.join(welcome, { inviter: alice.identity.fingerprint, store: null });
  assert.deepEqual(alice.apply((await carol.add(bob.package())).commit).readmitted, [bob.identity]);
});

test("a late message under a replaced key is flagged", async () => {
  const [alice, bob] = await groupOf(["alice", "bob"]);
  const [old, first, second] = [alice.identity, await alice.seal(EMPTY), await alice.seal(EMPTY)];
  const commit = await alice.replaceSigningKey();
  alice.apply(commit);
  const { author, newFingerprint } = bob.apply(commit);
  assert.deepEqual([author, newFingerprint], [old, alice.identity.fingerprint]);
  const { sender, hasReplacedKey } = bob.open(second);
  assert.deepEqual([sender, hasReplacedKey], [old, true]);
  assert.throws(() => bob.open(second), refusal("replayed", TooLateError));
  bob.setLateEpochs(0);
  assert.deepEqual([alice.lateEpochs, bob.lateEpochs], [2, 0]);
  assert.throws(() => bob.open(first), refusal("epoch_not_kept", TooLateError));
});

test("members of two histories notice", async () => {
  const [alice, bob] = await groupOf(["alice", "bob"]);
  for (const member of [alice, bob]) member.apply(await member.update());
  const message = await alice.seal(EMPTY);
  assert.throws(() => bob.open(message), refusal("forked", group.DivergedError));
});

test("a commit for many members needs no thread", async () => {
  const [alice] = await groupOf(["alice", "bob"]);
  const candidates = Array.from({ length: 600 }, (_, index) => Candidate.generate(`${index}`));
  const { commit, welcome } = await alice.add(...candidates.map((it) => it.package()));
  alice.apply(commit);
  const last = candidates[599].join(welcome, { inviter: alice.identity.fingerprint, store: null });
  assert.deepEqual(last.export(""), alice.export(""));
});

test("bad input is named, and changes nothing", async () => {
  const [alice, bob] = await groupOf(["alice", "bob"]);
  const [commit, message, before] = [await bob.update(), await bob.seal(EMPTY), await alice.save()];
  for (const [code, call] of [
    ["wrong_kind", () => alice.apply(message)],
    ["wrong_kind", () => alice.open(EMPTY)],
    ["damaged", () => alice.apply(commit.subarray(0, -1))],
    ["empty_list", () => alice.add()],
    ["no_such_member", () => alice.remove("bob", "carol")],
    ["removes_author", () => alice.remove("alice")],
    ["message_too_long", () => alice.seal(EMPTY, { associatedData: new Uint8Array(65536) })],
    ["export_too_long", () => alice.export("", { length: 2 ** 32 - 1 })],
    ["too_many_late_epochs", () => alice.setLateEpochs(17)],
    ["no_such_leaf", () => group.cut(commit, [2 ** 32 - 1])],
    ["invalid_name", () => Candidate.generate("two\nlines")],
    ["kem", () => Candidate.generate("carol", { algorithm: "X-Wing" })],
  ]) {
    await assert.rejects(async () => call(), refusal(code));
  }
  const carol = Candidate.generate("carol").package();
  await assert.rejects(alice.add(carol, commit), /index 1: it is a commit, not a package/);
  assert.throws(() => alice.export("", { length: -1 }), InputError);
  for (const call of [
    () => alice.seal("text"),
    () => alice.seal(EMPTY, { aad: EMPTY }),
    () => alice.remove(["bob"]),
    () => alice.setPassword(undefined),
    () => group.cut(commit, 0),
    () => new Group(),
  ]) {
    await assert.rejects(async () => call(), TypeError);
  }
  assert.deepEqual(await alice.save(), before);
});

test("a label, a name or a password with a lone surrogate is refused", () => {
  const member = Candidate.generate("\u{1f511}").create({ store: null });
  for (const call of [
    (text) => member.export(text),
    (text) => member.setPassword(text),
    (text) => Candidate.generate(text),
  ]) {
    assert.throws(() => call("a\ud800"), /InputError: .* has a lone surrogate/);
  }
});
