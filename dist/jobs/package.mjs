// The installed npm package's main jobs.

import assert from "node:assert/strict";
import { age, PrivateKey } from "kemkit";
import * as kem from "kemkit/kem";

// The two imports are separate modules, so each checks the other.
for (const name of ["ML-KEM-768", "X-Wing"]) {
  const key = PrivateKey.generate(name);
  const sent = kem.PublicKey.fromPublicBytes(name, key.publicKey().publicBytesRaw()).encapsulate();
  assert.deepEqual(key.decapsulate(sent.ciphertext), sent.sharedSecret);
}

const key = PrivateKey.generate("mKEM-768-X25519");
const plaintext = new TextEncoder().encode("the plans");
assert.deepEqual(age.decrypt(key, age.encrypt([key.publicKey()], plaintext)), plaintext);
console.log("kemkit works in Node");
