import type { Bytes } from "./arguments.js";

/** A fresh secret, and the ciphertext that carries it. */
export class Encapsulation {
  /** Send this to the key's owner. */
  readonly ciphertext: Bytes;
  readonly #sharedSecret: Bytes;

  /** @internal */
  constructor(ciphertext: Bytes, sharedSecret: Bytes) {
    this.ciphertext = ciphertext;
    this.#sharedSecret = sharedSecret;
  }

  /** Keep this. It is a getter, so that logging, spreading or serializing the whole leaves it out. */
  get sharedSecret(): Bytes {
    return this.#sharedSecret;
  }
}
