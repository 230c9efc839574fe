// Storing a group's state, and loading it.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { FreedError, group, KemkitError, PasswordError } from "kemkit";
import { fixture, groupOf, IN_MEMORY, names, refusal } from "./groups.js";
import { hex, utf8 } from "./support.js";

const { Candidate, DeliveryService, Group } = group;
const [EMPTY, password] = [new Uint8Array(), "correct horse"];
const load = (name) => Group.load(fixture(name), IN_MEMORY);
const secret = (name) => new TextDecoder().decode(fixture(name)).trim();

for (const [name, call] of Object.entries({
  seal: (member) => member.seal(EMPTY),
  update: (member) => member.update(),
  replaceSigningKey: (member) => member.replaceSigningKey(),
  add: async (member) => (await member.add(Candidate.generate("carol").package())).commit,
  remove: (member) => member.remove("bob"),
})) {
  test(`${name} gives nothing to send until the state is stored`, async () => {
    let [stored, isFull] = [undefined, false];
    async function store(state) {
      await setImmediate();
      if (isFull) throw new RangeError("the disk is full");
      stored = state;
    }
    const [alice, bob] = await groupOf(["alice", "bob"], { store });
    isFull = true;
    await assert.rejects(call(alice), /the disk is full/);
    isFull = false;
    const sent = await call(alice);
    const restarted = Group.load(stored, IN_MEMORY);
    if (name === "seal") {
      const texts = [sent, await restarted.seal(utf8("next"))].map((it) => bob.open(it).text);
      assert.deepEqual(texts, [EMPTY, utf8("next")]);
    } else {
      assert.equal(restarted.apply(sent).author.name, "alice");
    }
  });
}

test("a slow store cannot write an older state over a newer one", async () => {
  let [stored, turns] = [undefined, 10];
  async function store(state) {
    // Each call takes less time than the one before.
    for (let left = turns--; left > 0; left--) await setImmediate();
    stored = state;
  }
  const [alice, bob] = await groupOf(["alice", "bob"], { store });
  const messages = await Promise.all([1, 2, 3].map((byte) => alice.seal(Uint8Array.of(byte))));
  messages.push(await Group.load(stored, IN_MEMORY).seal(Uint8Array.of(4)));
  assert.deepEqual(
    messages.map((message) => bob.open(message).text[0]),
    [1, 2, 3, 4],
  );
});

test("a password passes from a candidate to its group", async () => {
  const encrypted = fixture("encrypted.state");
  assert.throws(() => Candidate.load(encrypted), PasswordError);
  assert.throws(() => Candidate.load(encrypted, { password: "wrong" }), PasswordError);
  assert.throws(() => Candidate.load(fixture("dave.state"), { password }), refusal("wrong_kind"));
  const saved = await Candidate.load(encrypted, { password }).create(IN_MEMORY).save();
  assert.throws(() => Group.load(saved, IN_MEMORY), PasswordError);
  const dave = Group.load(saved, { store: null, password: utf8(password) });
  assert.throws(() => dave.setPassword(""), PasswordError);
  assert.ok(!Buffer.from(await dave.save()).includes("dave"));
  dave.setPassword(null);
  assert.ok(Buffer.from(await dave.save()).includes("dave"));
});

test("a new password encrypts", () => {
  const saved = Candidate.generate("alice", { password }).save();
  assert.ok(!Buffer.from(saved).includes("alice"));
  assert.equal(Candidate.load(saved, { password }).identity.name, "alice");
});

test("version 1 still opens", async () => {
  const [candidate, alice] = [Candidate.load(fixture("dave.state")), load("alice.state")];
  assert.deepEqual(candidate.save(), fixture("dave.state"));
  assert.equal(group.inspectPackage(candidate.package()).expires, undefined);
  alice.apply(fixture("add.commit"));
  const inviter = alice.identity.fingerprint;
  const dave = candidate.join(fixture("add.welcome"), { inviter, store: null });
  for (const member of [alice, dave]) assert.equal(hex(member.export("")), secret("secret.txt"));

  assert.deepEqual(names(load("removing.state").apply(fixture("rival.commit")).stillMembers), [
    "b",
    "d",
  ]);
  const unknown = load("large-removing-two.state");
  assert.ok(unknown.apply(await unknown.update()).hasUnknownRemoval);
  assert.throws(() => load("frodo.state"), refusal("unknown_algorithm"));
});

test("version 2 still opens", async () => {
  const member = load("messaging/2.state");
  assert.deepEqual(await member.save(), fixture("messaging/2.state"));
  const late = member.open(fixture("messaging/late.message"));
  assert.deepEqual([late.text, late.hasReplacedKey], [utf8("late, and out of order"), true]);
  assert.equal(member.checkLeaveRequest(fixture("messaging/3.leave")).name, "3");
  const service = DeliveryService.load(fixture("messaging/service.public"));
  service.accept(fixture("messaging/add.commit"), { welcome: fixture("messaging/add.welcome") });
  assert.deepEqual(service.part(3, 2), fixture("messaging/add.part"));
  member.apply(fixture("messaging/add.part"));
  assert.equal(hex(member.export("")), secret("messaging/secret.txt"));
});

test("a state has no copy, and can be freed", async () => {
  const member = load("messaging/2.state");
  for (const state of [
    Candidate.generate("a"),
    DeliveryService.load(member.publicState()),
    member,
  ]) {
    assert.throws(() => JSON.stringify({ state }), /TypeError: .* cannot be serialized/);
    assert.throws(() => structuredClone(state), { name: "DataCloneError" });
    state.free();
    await assert.rejects(async () => state.save(), FreedError);
  }
});

test("no count or length overflows 32 bits", () => {
  const member = load("messaging/2.state");
  for (const [name, read] of [
    ["2.state", (bytes) => Group.load(bytes, IN_MEMORY).free()],
    ["add.commit", (bytes) => member.check(bytes)],
    ["add.part", group.inspectCommit],
    ["current.message", group.inspectMessage],
  ]) {
    const [contents, codes] = [fixture(`messaging/${name}`).subarray(0, -16), new Set()];
    // The counts are near the two ends.
    const offsets = Array.from({ length: 200 }, (_, i) => [9 + i, contents.length - 4 - 7 * i]);
    for (const offset of offsets.flat()) {
      const edited = Buffer.from(contents).fill(0xff, offset, offset + 4);
      try {
        read(Buffer.concat([edited, createHash("sha256").update(edited).digest().subarray(0, 16)]));
      } catch (error) {
        assert.ok(error instanceof KemkitError, `${name} at ${offset}: ${error}`);
        codes.add(error.code);
      }
    }
    assert.ok(codes.size > 0 && !codes.has("damaged"), `${name}: ${[...codes]}`);
  }
});
