import assert from "node:assert/strict";
import { test } from "node:test";
import { algorithms, FreedError, InputError, mkem, PrivateKey, RejectedError } from "kemkit";
import { random } from "./support.js";

for (const { name } of [...algorithms().values()].filter((info) => info.multiRecipient)) {
  test(`each recipient of ${name} gets the secret, and nobody else`, () => {
    const keys = Array.from({ length: 9 }, () => PrivateKey.generate(name));
    const { ciphertext, sharedSecret } = mkem.encapsulate(new Set(keys.map((k) => k.publicKey())));
    for (const [index, key] of keys.entries()) {
      assert.deepEqual(mkem.decapsulate(key, ciphertext), sharedSecret);
      assert.deepEqual(key.decapsulate(mkem.extract(name, ciphertext, index)), sharedSecret);
    }
    assert.throws(() => mkem.decapsulate(PrivateKey.generate(name), ciphertext), RejectedError);
    assert.throws(() => mkem.extract(name, ciphertext, 9), /from 0 to 8/);
    assert.throws(() => keys[0].decapsulate(ciphertext), /mkem\.decapsulate/);
  });
}

test("a bad list names the key at fault, and leaves the others usable", () => {
  const good = PrivateKey.generate("mKEM-768").publicKey();
  const freed = PrivateKey.generate("mKEM-768").publicKey();
  freed.free();
  const otherMatrix = mkem.generate("mKEM-768", random(32)).publicKey();
  assert.throws(() => mkem.encapsulate([good, otherMatrix]), /index 1 was made under another/);
  assert.throws(() => mkem.encapsulate([good, random(8)]), /index 1 must be a PublicKey/);
  assert.throws(() => mkem.encapsulate([good, freed]), FreedError);
  assert.throws(() => mkem.encapsulate(good), TypeError);
  assert.throws(() => mkem.encapsulate([]), InputError);
  assert.throws(() => mkem.encapsulate([PrivateKey.generate("X-Wing").publicKey()]), InputError);
  assert.equal(mkem.encapsulate([good]).sharedSecret.length, 32);
});
