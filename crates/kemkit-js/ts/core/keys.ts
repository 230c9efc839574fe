import * as check from "../arguments.js";
import { type Bytes, bytes } from "../arguments.js";
import type { Encapsulation } from "../encapsulation.js";
import { InputError } from "../errors.js";
import { Kind, Resource } from "../resource.js";
import { codeOf, nameOf } from "./algorithms.js";
import { wasm } from "./wasm.js";

/** @internal */
export const PUBLIC_KEY = new Kind("PublicKey", wasm.PublicKey);
/** @internal */
export const PRIVATE_KEY = new Kind("PrivateKey", wasm.PrivateKey);

/** A public key that has passed its algorithm's checks. One that is used again becomes faster. */
export class PublicKey extends Resource {
  /** It makes TypeScript tell this class from the other module's. */
  declare private brand: never;
  /** The name of the key's algorithm. */
  readonly algorithm: string;

  /** @internal */
  constructor(key: wasm.PublicKey) {
    super(PUBLIC_KEY, key);
    this.algorithm = nameOf(key.algorithm());
  }

  /** Checks and takes a raw key, as `publicBytesRaw()` returns it. */
  static fromPublicBytes(algorithm: string, data: Uint8Array): PublicKey {
    return new PublicKey(wasm.PublicKey.fromBytes(codeOf(algorithm), bytes(data, "data")));
  }

  /** Makes a fresh secret, and the ciphertext that carries it to the key's owner. */
  encapsulate(): Encapsulation {
    return PUBLIC_KEY.of(this).encapsulate();
  }

  /** The raw key, which does not name its algorithm. */
  publicBytesRaw(): Bytes {
    return PUBLIC_KEY.of(this).bytes();
  }

  /** SHA-256 of the raw key. */
  fingerprint(): Bytes {
    return PUBLIC_KEY.of(this).fingerprint();
  }

  /** Whether both have the same algorithm and bytes. */
  equals(other: PublicKey): boolean {
    return PUBLIC_KEY.of(this).equals(PUBLIC_KEY.of(other, "other"));
  }
}

/**
 * A private key. It is wiped when it is freed or collected.
 *
 * An ML-KEM-EtM key decapsulates once, and cannot be exported. Anything more throws `SingleUseError`.
 */
export class PrivateKey extends Resource {
  /** It makes TypeScript tell this class from the other module's. */
  declare private brand: never;
  /** The name of the key's algorithm. */
  readonly algorithm: string;

  /** @internal */
  constructor(key: wasm.PrivateKey) {
    super(PRIVATE_KEY, key);
    this.algorithm = nameOf(key.algorithm());
  }

  /** Makes a fresh key. The algorithm's name ignores case, `-` and `_`. */
  static generate(algorithm: string): PrivateKey {
    return new PrivateKey(wasm.PrivateKey.generate(codeOf(algorithm)));
  }

  /** Expands a seed, as `privateBytesRaw()` returns it. */
  static fromSeedBytes(algorithm: string, data: Uint8Array): PrivateKey {
    return new PrivateKey(wasm.PrivateKey.fromSeed(codeOf(algorithm), bytes(data, "data")));
  }

  /** Checks and takes an ML-KEM key in FIPS 203's expanded form, which many libraries store. */
  static fromExpandedBytes(algorithm: string, data: Uint8Array): PrivateKey {
    return new PrivateKey(wasm.PrivateKey.fromExpanded(codeOf(algorithm), bytes(data, "data")));
  }

  /** The public key, as a new object that outlives this one. */
  publicKey(): PublicKey {
    return new PublicKey(PRIVATE_KEY.of(this).publicKey());
  }

  /**
   * The shared secret that a ciphertext carries.
   *
   * One of the wrong size throws `InputError`. One that was altered, or made for another key, gives a
   * secret that nobody else knows, except that ML-KEM-EtM throws `RejectedError`. Any of the right size
   * spends an ML-KEM-EtM key.
   */
  decapsulate(ciphertext: Uint8Array): Bytes {
    return PRIVATE_KEY.of(this).decapsulate(bytes(ciphertext, "ciphertext"));
  }

  /**
   * The seed, or ML-KEM's expanded key. Neither names its algorithm. A key that was read in the expanded
   * form has no seed.
   */
  privateBytesRaw(options: { form?: "seed" | "expanded" | undefined } = {}): Bytes {
    const key = PRIVATE_KEY.of(this);
    const { form = "seed" } = check.options(options, ["form"]);
    if (check.name(form, "form") === "seed") return key.seed();
    if (form === "expanded") return key.expanded();
    throw new InputError('form must be "seed" or "expanded"');
  }
}
