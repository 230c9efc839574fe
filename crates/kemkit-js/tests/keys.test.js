import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";
import * as full from "kemkit";
import * as small from "kemkit/kem";
import { altered, hex, random } from "./support.js";

const { FreedError, InputError, KemkitError, RejectedError, SingleUseError } = full;

for (const [entry, { algorithms, PrivateKey, PublicKey }] of Object.entries({ full, small })) {
  describe(`the ${entry} module`, () => {
    for (const [name, info] of algorithms()) {
      test(`${name} agrees on a secret, before and after the public key is prepared`, () => {
        const key = PrivateKey.generate(name);
        const raw = key.publicKey().publicBytesRaw();
        assert.equal(raw.length, info.publicKeySize);
        const publicKey = PublicKey.fromPublicBytes(name, raw);
        const all = Array.from({ length: 6 }, () => publicKey.encapsulate());
        assert.equal(new Set(all.map((sent) => hex(sent.sharedSecret))).size, all.length);
        for (const sent of info.singleUse ? all.slice(-1) : all) {
          assert.equal(sent.ciphertext.length, info.ciphertextSize);
          assert.equal(sent.sharedSecret.length, info.sharedSecretSize);
          assert.deepEqual(key.decapsulate(sent.ciphertext), sent.sharedSecret);
        }
      });
    }

    test("a key comes back from its seed and from its expanded form", () => {
      const key = PrivateKey.generate("ml_kem_768");
      assert.equal(key.algorithm, "ML-KEM-768");
      const seeded = PrivateKey.fromSeedBytes(key.algorithm, key.privateBytesRaw());
      const expanded = PrivateKey.fromExpandedBytes(
        key.algorithm,
        key.privateBytesRaw({ form: "expanded" }),
      );
      assert.ok(seeded.publicKey().equals(key.publicKey()));
      assert.ok(expanded.publicKey().equals(key.publicKey()));
      assert.ok(!PrivateKey.generate(key.algorithm).publicKey().equals(key.publicKey()));
      assert.throws(() => expanded.privateBytesRaw(), { name: "InputError", message: /no seed/ });
      assert.throws(
        () => PrivateKey.generate("X-Wing").privateBytesRaw({ form: "expanded" }),
        InputError,
      );
    });

    test("a fingerprint is SHA-256 of the raw key", () => {
      const key = PrivateKey.generate("X-Wing").publicKey();
      const digest = createHash("sha256").update(key.publicBytesRaw()).digest("hex");
      assert.equal(hex(key.fingerprint()), digest);
    });

    test("bad bytes are refused, and an altered ciphertext gives another secret", () => {
      const key = PrivateKey.generate("ML-KEM-768");
      const { ciphertext, sharedSecret } = key.publicKey().encapsulate();
      assert.notDeepEqual(key.decapsulate(altered(ciphertext)), sharedSecret);
      assert.throws(() => key.decapsulate(ciphertext.subarray(1)), /expected 1088 bytes, got 1087/);
      assert.throws(() => PrivateKey.fromSeedBytes("X-Wing", random(31)), InputError);
      const unreduced = key.publicKey().publicBytesRaw().fill(0xff, 0, 2);
      assert.throws(() => PublicKey.fromPublicBytes("ML-KEM-768", unreduced), /modulus check/);
    });

    test("only a Uint8Array is bytes", () => {
      const seed = random(32);
      const detached = random(32);
      structuredClone(detached.buffer, { transfer: [detached.buffer] });
      const lookalike = { length: 32, [Symbol.toStringTag]: "Uint8Array" };
      const wrong = ["a".repeat(32), [...seed], null, undefined, 32, seed.buffer, lookalike];
      for (const value of [...wrong, new Uint16Array(32), new Int8Array(32), detached]) {
        assert.throws(() => PrivateKey.fromSeedBytes("X-Wing", value), TypeError);
      }
      const foreign = runInNewContext("Uint8Array").from(seed);
      for (const value of [Buffer.from(seed), foreign, Uint8Array.of(0, ...seed).subarray(1)]) {
        assert.deepEqual(PrivateKey.fromSeedBytes("X-Wing", value).privateBytesRaw(), seed);
      }
    });

    test("a bad name says what is wrong with it", () => {
      for (const name of [2, null, undefined, ["X-Wing"]]) {
        assert.throws(() => PrivateKey.generate(name), TypeError);
      }
      for (const [name, message] of [
        ["Kyber768", /Kyber is not ML-KEM/],
        ["ML-KEM", /did you mean ML-KEM-768/],
        ["FrodoKEM-640-AES", /JavaScript package lacks/],
        ["mKEM-Saber", /JavaScript package lacks/],
        ["x".repeat(1e6), /too long/],
      ]) {
        assert.throws(() => PrivateKey.generate(name), { name: "InputError", message });
      }
      assert.throws(() => new PrivateKey("X-Wing"), /not made with new/);
    });

    test("each result is a copy, with a buffer of its own", () => {
      const key = PrivateKey.generate("X-Wing");
      const { ciphertext, sharedSecret } = key.publicKey().encapsulate();
      const results = [key.privateBytesRaw(), key.publicKey().publicBytesRaw()];
      for (const bytes of [...results, ciphertext, sharedSecret, key.decapsulate(ciphertext)]) {
        assert.equal(bytes.buffer.byteLength, bytes.length);
      }
    });

    test("a freed key throws, and its public key lives on", () => {
      const key = PrivateKey.generate("X-Wing");
      const [kept, disposed] = [key.publicKey(), key.publicKey()];
      key.free();
      key.free();
      disposed[Symbol.dispose]();
      assert.throws(() => key.decapsulate(kept.encapsulate().ciphertext), FreedError);
      assert.throws(() => disposed.encapsulate(), FreedError);
      assert.throws(() => kept.equals(disposed), FreedError);
    });

    test("logging and serializing show no secret", () => {
      const key = PrivateKey.generate("X-Wing");
      for (const it of [key, key.publicKey()]) {
        assert.throws(() => JSON.stringify({ it }), /TypeError: a P\w+Key cannot be serialized/);
        assert.throws(() => structuredClone(it), { name: "DataCloneError" });
      }
      assert.equal(
        inspect(key, { breakLength: Infinity }),
        "PrivateKey { toJSON: [Function: refuseToSerialize], algorithm: 'X-Wing' }",
      );
      const sent = key.publicKey().encapsulate();
      assert.deepEqual(Object.keys(JSON.parse(JSON.stringify(sent))), ["ciphertext"]);
      assert.doesNotMatch(inspect(sent), /secret/i);
    });

    test("without randomness there is no key", (t) => {
      t.mock.method(crypto, "getRandomValues", () => assert.fail());
      assert.throws(() => PrivateKey.generate("X-Wing"), KemkitError);
    });
  });
}

test("the small module has ML-KEM and X-Wing, and says where the rest is", () => {
  const names = [...small.algorithms().keys()];
  assert.deepEqual(names, ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "X-Wing"]);
  for (const name of full.algorithms().keys()) {
    if (!names.includes(name)) assert.throws(() => small.PrivateKey.generate(name), /"kemkit" for/);
  }
});

test("the modules share their errors, and refuse each other's keys", () => {
  assert.equal(small.InputError, InputError);
  const [ours, theirs] = [full, small].map(({ PrivateKey }) => PrivateKey.generate("X-Wing"));
  const refusal = { name: "TypeError", message: /other module/ };
  assert.throws(() => full.exportPrivateKey(theirs), refusal);
  assert.throws(() => theirs.publicKey().equals(ours.publicKey()), refusal);
  assert.throws(() => ours.privateBytesRaw.call(theirs), refusal);
  assert.throws(() => full.exportPublicKey(ours), /must be a PublicKey, not PrivateKey/);
});

test("a single-use key is spent by any ciphertext of the right size, and is never stored", () => {
  const name = "ML-KEM-EtM-768-Poly1305";
  const key = full.PrivateKey.generate(name);
  const { ciphertext } = key.publicKey().encapsulate();
  assert.throws(() => key.privateBytesRaw(), SingleUseError);
  assert.throws(() => key.privateBytesRaw({ form: "expanded" }), SingleUseError);
  assert.throws(() => full.exportPrivateKey(key), SingleUseError);
  assert.throws(() => full.PrivateKey.fromSeedBytes(name, random(64)), SingleUseError);
  assert.throws(() => key.decapsulate(ciphertext.subarray(1)), { name: "InputError" });
  assert.throws(() => key.decapsulate(altered(ciphertext)), RejectedError);
  assert.throws(() => key.decapsulate(ciphertext), SingleUseError);
});
