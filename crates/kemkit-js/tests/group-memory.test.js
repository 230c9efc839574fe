// What a group leaves in the module's memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { group } from "kemkit";
import { IN_MEMORY } from "./groups.js";
import { memory, random } from "./support.js";

const { Candidate, Group } = group;
const STACK_LEN = 1 << 20;

/** The halves of the last `count` secrets of a state, which come before its checksum. */
function secretsOf(state, count) {
  const half = (_, index) => Buffer.from(state.subarray(-32 - 16 * index, -16 - 16 * index));
  return Array.from({ length: 2 * count }, half);
}

test("no call leaves a secret on the stack, and free() leaves none at all", async () => {
  const stacks = new Map();
  async function watch(name, result) {
    stacks.set(name, Buffer.from(memory.buffer.slice(0, STACK_LEN)));
    return result;
  }
  const [text, alice] = [random(32), Candidate.generate("alice").create(IN_MEMORY)];
  const candidate = await watch("generate", Candidate.generate("bob"));
  const secrets = [Buffer.from(text), ...secretsOf(await watch("keep", candidate.save()), 3)];
  const { commit, welcome } = await watch("add", alice.add(candidate.package()));
  await watch("apply", alice.apply(commit));
  const inviter = alice.identity.fingerprint;
  const bob = await watch("join", candidate.join(welcome, { inviter, store: null }));
  await watch("open", bob.open(await watch("seal", alice.seal(text))));
  secrets.push(Buffer.from(await watch("export", bob.export(""))));
  // Alice also has two secrets of the epoch before Bob came.
  for (const member of [alice, bob]) {
    const saved = await watch("save", member.save());
    (await watch("load", Group.load(saved, IN_MEMORY))).free();
    secrets.push(...secretsOf(saved, member === alice ? 24 : 22));
  }

  // SHA-256, which makes a state's checksum, reads its input as big-endian words.
  const forms = secrets.flatMap((secret) => [secret, Buffer.from(secret).swap32()]);
  const hasSecret = (bytes) => forms.some((form) => bytes.includes(form));
  assert.deepEqual(
    [...stacks.keys()].filter((name) => hasSecret(stacks.get(name))),
    [],
  );
  assert.ok(hasSecret(Buffer.from(memory.buffer)));
  for (const member of [alice, bob]) member.free();
  assert.ok(!hasSecret(Buffer.from(memory.buffer)));
});

test("ML-DSA takes far less than the stack, and all that it used is wiped", () => {
  const [PAINT, SHALLOW] = [0xa5, 32 << 10];
  const alice = Candidate.generate("alice").create(IN_MEMORY);
  new Uint8Array(memory.buffer, 0, STACK_LEN).fill(PAINT);
  alice.askToLeave(); // This expands the signing key, and signs.
  const deep = new Uint8Array(memory.buffer, 0, STACK_LEN - SHALLOW);
  const used = deep.subarray(deep.findIndex((byte) => byte !== PAINT));
  assert.ok(used.length > SHALLOW && used.length < STACK_LEN / 4, `${used.length} bytes`);
  // The frames of the functions that wipe are not zero.
  assert.ok(used.filter((byte) => byte !== 0 && byte !== PAINT).length < 64);
});
