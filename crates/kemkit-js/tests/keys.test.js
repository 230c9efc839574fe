import assert from "node:assert/strict";
import { test } from "node:test";
import { algorithms, PrivateKey, PublicKey } from "kemkit";

for (const [name, info] of algorithms()) {
  test(`${name} agrees on a secret`, () => {
    const key = PrivateKey.generate(name);
    const sent = PublicKey.fromPublicBytes(name, key.publicKey().publicBytesRaw()).encapsulate();
    assert.equal(sent.ciphertext.length, info.ciphertextSize);
    assert.deepEqual(key.decapsulate(sent.ciphertext), sent.sharedSecret);
  });
}
