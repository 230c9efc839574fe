// HPKE (RFC 9180), for keys of ML-KEM and of its hybrids.

import * as check from "./arguments.js";
import { type Bytes, bytes, EMPTY, optional } from "./arguments.js";
import { PRIVATE_KEY, type PrivateKey, PUBLIC_KEY, type PublicKey } from "./core/keys.js";
import { wasm } from "./core/wasm.js";
import { Kind, Resource } from "./resource.js";

type Kdf = `sha${256 | 384 | 512}` | `${"shake" | "turboshake"}${128 | 256}`;
type Aead = "aes128gcm" | "aes256gcm" | "chacha20poly1305" | "exportonly";

/** A KDF and an AEAD. */
export type Suite = `${Kdf}-${Aead}`;

/** Both ends must give the same. None of it is in the message. */
export interface SuiteOptions {
  /** By default, `"sha256-aes256gcm"`. */
  suite?: Suite | undefined;
  /** Binds the keys to your application. */
  info?: Uint8Array | undefined;
}

export interface MessageOptions {
  /** Data that is authenticated with the message, but not sent in it. */
  aad?: Uint8Array | undefined;
}

export interface ContextOptions extends SuiteOptions {
  /** A pre-shared key of 32 bytes or more, which needs `pskId` too. */
  psk?: Uint8Array | undefined;
  pskId?: Uint8Array | undefined;
}

function suiteAndInfo({ suite = "sha256-aes256gcm", info = EMPTY }: SuiteOptions) {
  return [check.name(suite, "suite"), bytes(info, "info")] as const;
}

function singleArguments(options: SuiteOptions & MessageOptions) {
  const { aad = EMPTY } = check.options(options, ["suite", "info", "aad"]);
  return [...suiteAndInfo(options), bytes(aad, "aad")] as const;
}

function contextArguments(options: ContextOptions) {
  const { psk, pskId } = check.options(options, ["suite", "info", "psk", "pskId"]);
  const shared = [optional(bytes, psk, "psk"), optional(bytes, pskId, "pskId")] as const;
  return [...suiteAndInfo(options), ...shared] as const;
}

function aadOf(options: MessageOptions): Bytes {
  const { aad = EMPTY } = check.options(options, ["aad"]);
  return bytes(aad, "aad");
}

/** Encrypts one message. The result does not say who sealed it, and can be replayed. */
export function seal(
  publicKey: PublicKey,
  plaintext: Uint8Array,
  options: SuiteOptions & MessageOptions = {},
): Bytes {
  const key = PUBLIC_KEY.of(publicKey, "publicKey");
  return wasm.hpkeSeal(key, ...singleArguments(options), bytes(plaintext, "plaintext"));
}

/** Decrypts what `seal()` returned, or throws `RejectedError` if it, the key or an option differs. */
export function open(
  privateKey: PrivateKey,
  sealed: Uint8Array,
  options: SuiteOptions & MessageOptions = {},
): Bytes {
  const key = PRIVATE_KEY.of(privateKey, "privateKey");
  return wasm.hpkeOpen(key, ...singleArguments(options), bytes(sealed, "sealed"));
}

const SENDER = new Kind("Sender", wasm.HpkeSender);
const RECEIVER = new Kind("Receiver", wasm.HpkeReceiver);

/** Seals a sequence of messages under one encapsulation. */
export class Sender extends Resource {
  /** The KEM's ciphertext, which the receiver needs first. */
  readonly enc: Bytes;

  constructor(publicKey: PublicKey, options: ContextOptions = {}) {
    const key = PUBLIC_KEY.of(publicKey, "publicKey");
    super(SENDER, wasm.HpkeSender.setUp(key, ...contextArguments(options)));
    this.enc = SENDER.of(this).enc();
  }

  /** Encrypts the next message. */
  seal(plaintext: Uint8Array, options: MessageOptions = {}): Bytes {
    return SENDER.of(this).seal(aadOf(options), bytes(plaintext, "plaintext"));
  }

  /** Derives a secret of `length` bytes, which the receiver can derive too. */
  export(context: Uint8Array, length: number): Bytes {
    return SENDER.of(this).exportSecret(bytes(context, "context"), check.integer(length, "length"));
  }
}

/** Opens a `Sender`'s messages, in their order. */
export class Receiver extends Resource {
  constructor(privateKey: PrivateKey, enc: Uint8Array, options: ContextOptions = {}) {
    const key = PRIVATE_KEY.of(privateKey, "privateKey");
    super(RECEIVER, wasm.HpkeReceiver.setUp(key, bytes(enc, "enc"), ...contextArguments(options)));
  }

  /** Decrypts the next message, or throws `RejectedError` and still expects it. */
  open(sealed: Uint8Array, options: MessageOptions = {}): Bytes {
    return RECEIVER.of(this).open(aadOf(options), bytes(sealed, "sealed"));
  }

  /** Derives a secret of `length` bytes, which the sender can derive too. */
  export(context: Uint8Array, length: number): Bytes {
    const receiver = RECEIVER.of(this);
    return receiver.exportSecret(bytes(context, "context"), check.integer(length, "length"));
  }
}
