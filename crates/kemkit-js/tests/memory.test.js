// What stays in a module's memory, and what happens when that runs out.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as full from "kemkit";
import * as small from "kemkit/kem";
import { memory, random, utf8, withRandomness } from "./support.js";

const { hpke, InputError, MemoryError, mkem } = full;
const smallWasm = await import(new URL("wasm.js", import.meta.resolve("kemkit/kem")));

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** Whether any 8-byte piece of `secret` is in `memory`. A freed block loses its first bytes anyway. */
function holds({ buffer }, secret) {
  const pieces = Array.from({ length: secret.length >> 3 }, (_, i) =>
    secret.slice(8 * i, 8 * i + 8),
  );
  return pieces.some((piece) => Buffer.from(buffer).includes(piece));
}

// The stack lies first and has 1 MiB. Data or a deep frame in its lower half would change this paint.
const PAINT = Buffer.alloc(1 << 19, 0xa5);
new Uint8Array(memory.buffer).set(PAINT);

for (const [entry, { algorithms, PrivateKey }, heap] of [
  ["full", full, memory],
  ["small", small, smallWasm.memory],
]) {
  describe(`the ${entry} module`, () => {
    for (const [name, { singleUse }] of algorithms()) {
      test(`${name} leaves no seed, coins or secret behind`, (t) => {
        const drawn = [];
        const { getRandomValues } = crypto;
        t.mock.method(crypto, "getRandomValues", (array) => {
          drawn.push(getRandomValues.call(crypto, array).slice());
        });
        const key = PrivateKey.generate(name);
        const [seed] = drawn.splice(0);
        assert.ok(singleUse || holds(heap, seed), "the search finds a live key");

        const { ciphertext, sharedSecret } = key.publicKey().encapsulate();
        for (const secret of [...drawn, sharedSecret]) assert.ok(!holds(heap, secret));
        key.decapsulate(ciphertext);
        for (const secret of [...drawn, sharedSecret]) assert.ok(!holds(heap, secret));
        if (!singleUse) PrivateKey.fromSeedBytes(name, key.privateBytesRaw()).free();
        key.free();
        assert.ok(!holds(heap, seed));
      });
    }

    test("an expanded key leaves nothing behind", () => {
      const key = PrivateKey.generate("ML-KEM-768");
      const expanded = key.privateBytesRaw({ form: "expanded" });
      PrivateKey.fromExpandedBytes(key.algorithm, expanded).free();
      key.free();
      assert.ok(!holds(heap, expanded.subarray(0, 1152)) && !holds(heap, expanded.subarray(-32)));
    });

    test("a key that is collected is wiped", async () => {
      const seed = random(32);
      withRandomness(seed, () => void PrivateKey.generate("X-Wing"));
      assert.ok(holds(heap, seed));
      for (let turn = 0; turn < 100 && holds(heap, seed); turn++) {
        collectGarbage();
        await setImmediate();
      }
      assert.ok(!holds(heap, seed));
    });
  });
}

test("age files leave no identity, plaintext or file key behind", async (t) => {
  const key = full.PrivateKey.generate("X-Wing");
  const [seed, identity, message] = [
    key.privateBytesRaw(),
    full.age.encodeIdentity(key),
    random(99),
  ];
  const recipient = key.publicKey();
  key.free();
  const drawn = [];
  const { getRandomValues } = crypto;
  t.mock.method(crypto, "getRandomValues", (array) => {
    drawn.push(getRandomValues.call(crypto, array).slice());
  });
  const file = full.age.encrypt(recipient, message);
  const secrets = [seed, utf8(identity.slice(20)), message, drawn[0]];
  const isAnyHeld = () => secrets.some((secret) => holds(memory, secret));
  assert.ok(!isAnyHeld());
  full.age.decrypt(identity, file);
  assert.throws(() => full.age.decrypt(identity, file.subarray(0, 100)), InputError);
  assert.ok(!isAnyHeld());

  const stream = full.age.decryptStream(identity);
  assert.ok(isAnyHeld(), "the search finds a live key");
  await stream.readable.cancel();
  assert.ok(!isAnyHeld());
});

test("HPKE, mKEM and key files leave no secret behind", () => {
  const key = full.PrivateKey.generate("X-Wing");
  const [seed, message, psk, password] = [key.privateBytesRaw(), ...[999, 32, 24].map(random)];
  const assertGone = (...secrets) => assert.ok(!secrets.some((secret) => holds(memory, secret)));

  for (const suite of ["sha256-aes256gcm", "shake256-chacha20poly1305"]) {
    const sealed = hpke.seal(key.publicKey(), message, { suite });
    assertGone(message);
    hpke.open(key, sealed, { suite });
    assertGone(message);
    const sender = new hpke.Sender(key.publicKey(), { suite, psk, pskId: utf8("id") });
    assertGone(psk);
    assertGone(sender.export(utf8("context"), 32));
  }

  const recipient = full.PrivateKey.generate("mKEM-768-X25519");
  const sent = mkem.encapsulate([recipient.publicKey()]);
  assertGone(sent.sharedSecret);
  assertGone(mkem.decapsulate(recipient, sent.ciphertext));

  full.loadPrivateKey(full.exportPrivateKey(key, { password }), { password }).free();
  assertGone(password);
  const pem = full.exportPrivateKey(key);
  full.loadPrivateKey(pem).free();
  key.free();
  assertGone(seed, utf8(pem).subarray(60, 92));
});

test("the stack lies first, and half of it is never used", () => {
  assert.ok(PAINT.equals(new Uint8Array(memory.buffer, 0, PAINT.length)));
});

test("a huge key, file or ciphertext is refused before the memory grows", () => {
  const key = full.PrivateKey.generate("X-Wing");
  const [huge, before] = [new Uint8Array(2 ** 30), memory.buffer.byteLength];
  assert.throws(() => key.decapsulate(huge), InputError);
  assert.throws(() => full.PublicKey.fromPublicBytes("X-Wing", huge), InputError);
  assert.throws(() => full.loadPrivateKey(huge), InputError);
  assert.throws(() => hpke.seal(key.publicKey(), new Uint8Array(2 ** 31)), MemoryError);
  assert.equal(memory.buffer.byteLength, before);
});

test("a full memory is an error, and the module goes on", () => {
  const key = full.PrivateKey.generate("X-Wing");
  const publicKey = key.publicKey();
  // This takes all but 16 MiB away from the allocator, without touching a page.
  memory.grow((2 ** 31 - 2 ** 24 - memory.buffer.byteLength) / 2 ** 16);
  // The message fits, but not beside its ciphertext.
  assert.throws(() => hpke.seal(publicKey, new Uint8Array(12 << 20)), MemoryError);

  const keys = [];
  assert.throws(() => {
    for (;;) keys.push(full.PrivateKey.generate("ML-KEM-1024"));
  }, MemoryError);
  for (const kept of keys) kept.free();
  assert.deepEqual(hpke.open(key, hpke.seal(publicKey, utf8("still here"))), utf8("still here"));
});
