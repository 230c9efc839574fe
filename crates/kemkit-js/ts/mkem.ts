// The multi-recipient KEMs, which are research.

import { type Bytes, bytes, integer } from "./arguments.js";
import { codeOf } from "./core/algorithms.js";
import { PRIVATE_KEY, PrivateKey, type PublicKey } from "./core/keys.js";
import { wasm } from "./core/wasm.js";
import type { Encapsulation } from "./encapsulation.js";
import { withPublicKeys } from "./key-list.js";

/** Makes a key under another matrix than the default. Its seed is public, and has 32 bytes. */
export function generate(algorithm: string, matrixSeed: Uint8Array): PrivateKey {
  return new PrivateKey(wasm.mkemGenerate(codeOf(algorithm), bytes(matrixSeed, "matrixSeed")));
}

/**
 * Makes one fresh secret for all the keys, which must have one algorithm and one matrix.
 *
 * The ciphertext has a slot for each, in their order. Authenticate every key: a bad one shows the secret
 * to everyone.
 */
export function encapsulate(publicKeys: Iterable<PublicKey>): Encapsulation {
  return withPublicKeys(publicKeys, wasm.mkemEncapsulate);
}

/** Finds the key's slot in a whole ciphertext, and returns the secret, or throws `RejectedError`. */
export function decapsulate(privateKey: PrivateKey, ciphertext: Uint8Array): Bytes {
  const key = PRIVATE_KEY.of(privateKey, "privateKey");
  return wasm.mkemDecapsulate(key, bytes(ciphertext, "ciphertext"));
}

/** The ciphertext of the recipient at `index` alone, counting from 0, for `PrivateKey.decapsulate()`. */
export function extract(algorithm: string, ciphertext: Uint8Array, index: number): Bytes {
  const whole = bytes(ciphertext, "ciphertext");
  return wasm.mkemExtract(codeOf(algorithm), whole, integer(index, "index"));
}
