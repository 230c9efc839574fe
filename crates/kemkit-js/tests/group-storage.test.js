// A store or a keep that is slow, fails, or calls its group.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { FreedError, group } from "kemkit";
import { groupOf, IN_MEMORY, refusal } from "./groups.js";
import { utf8 } from "./support.js";

const { Group, RemovalPendingError, TooLateError } = group;
const text = utf8("hello");

function fail() {
  throw new Error("the disk is full");
}

/** Alice's store awaits `disk.before`, and then adds to `disk.states`. */
async function pair() {
  const disk = { states: [], before() {}, load: () => Group.load(disk.states.at(-1), IN_MEMORY) };
  async function store(state) {
    await disk.before();
    disk.states.push(state);
  }
  const [alice, bob] = await groupOf(["alice", "bob"], { store });
  await alice.save();
  disk.states.splice(0, disk.states.length - 1);
  return { alice, bob, disk };
}

/** A function whose result is pending until its `open()`. */
function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(() => opened, { open });
}

for (const end of ["free", "close"]) {
  test(`${end}() rejects unfinished calls, and starts no other store`, async () => {
    const { alice, disk } = await pair();
    disk.before = gate();
    const calls = Promise.allSettled([alice.seal(text), alice.save(), alice.update()]);
    await setImmediate();
    const ended = Promise.resolve(alice[end]()).then(() => disk.states.length);
    await setImmediate();
    disk.before.open();
    assert.equal(await ended, end === "close" ? 2 : 1);
    for (const { reason } of await calls) assert.ok(reason instanceof FreedError);
    assert.equal(disk.states.length, 2);
  });
}

test("wiping what save() returned leaves the stored state", async () => {
  const { alice, disk } = await pair();
  (await alice.save()).fill(0);
  assert.equal(disk.load().epoch, 1);
});

test("a call that waits for its turn has its own copy of the text", async () => {
  const { alice, bob } = await pair();
  const buffer = Buffer.from(text);
  const sealing = alice.seal(buffer, { associatedData: buffer });
  buffer.fill(0);
  const received = bob.open(await sealing);
  assert.deepEqual([received.text, received.associatedData], [text, text]);
});

test("failed stores use up neither message keys nor pending commits", async () => {
  const { alice, bob, disk } = await pair();
  const commit = await alice.update();
  disk.before = fail;
  const calls = Array.from({ length: 1100 }, () => alice.seal(text));
  calls.push(...Array.from({ length: 64 }, () => alice.update()));
  await Promise.all(calls.map((call) => assert.rejects(call, /full/)));
  disk.before = () => {};
  assert.deepEqual(bob.open(await alice.seal(text)).text, text);
  assert.equal(alice.apply(commit).author.name, "alice");
});

test("a removal whose store failed blocks seal", async () => {
  const { alice, disk } = await pair();
  disk.before = fail;
  await assert.rejects(alice.remove("bob"), /full/);
  disk.before = () => {};
  await assert.rejects(alice.seal(text), RemovalPendingError);
});

test("a message is not stored as read until it is kept", async () => {
  const { alice, bob, disk } = await pair();
  const [message, keep] = [await bob.seal(text), gate()];
  assert.throws(() => alice.open(message), /TypeError: keep must be a function/);
  const calls = Promise.all([alice.save(), alice.open(message, keep), alice.seal(text)]);
  await setImmediate();
  assert.deepEqual(disk.load().open(message).text, text);
  keep.open();
  assert.deepEqual((await calls)[1].text, text);
  assert.throws(() => disk.load().open(message), TooLateError);
});

test("a keep that fails is tried again, before a store or a refusal", async () => {
  const { alice, bob, disk } = await pair();
  const [message, kept] = [await bob.seal(text), []];
  let write = fail;
  const open = () => alice.open(message, (received) => write(received.text));
  for (const call of [open, open, () => alice.save(), () => alice.seal(text)]) {
    await assert.rejects(call, /full/);
  }
  assert.deepEqual(disk.load().open(message).text, text);
  write = (it) => kept.push(it);
  await assert.rejects(open, refusal("replayed", TooLateError));
  await alice.save();
  assert.deepEqual(kept, [text]);
});

test("a store or a keep that would wait for itself is refused", async () => {
  const { alice, bob, disk } = await pair();
  const [message, reason] = [await bob.seal(text), /TypeError: store and keep cannot/];
  for (const call of [
    () => alice.save(),
    () => alice.seal(text),
    () => alice.close(),
    () => alice.open(message, () => {}),
  ]) {
    disk.before = call;
    await assert.rejects(alice.save(), reason);
  }
  await assert.rejects(
    alice.open(message, () => alice.save()),
    reason,
  );
});
