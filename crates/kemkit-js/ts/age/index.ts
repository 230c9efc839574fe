// Files in the age format. The stanza that the keys of a multi-recipient KEM share is research.

import * as check from "../arguments.js";
import { type Bytes, bytes, bytesOrText } from "../arguments.js";
import { PRIVATE_KEY, PrivateKey, PUBLIC_KEY, PublicKey } from "../core/keys.js";
import { wasm } from "../core/wasm.js";
import { asStream, atOnce } from "./pieces.js";

type OneOrMany<T> = T | Iterable<T>;

/** Each is a key, an age recipient, or the contents of a file of recipients or of a team's file. */
export type Recipients = OneOrMany<PublicKey | string | Uint8Array>;

/** Each is a key, an age identity, or the contents of a file of identities. */
export type Identities = OneOrMany<PrivateKey | string | Uint8Array>;

export interface EncryptOptions<Armor extends boolean = boolean> {
  /** Whether the file is ASCII text, for mail. By default it is binary. */
  armor?: Armor | undefined;
}

export interface DecryptOptions {
  /** Opens a file from `age -p`, for which the identities may be `[]`. */
  passphrase?: string | Uint8Array | undefined;
}

interface KeyList<Key> {
  addKey(key: Key): void;
  addText(text: Bytes): void;
}

function isText(value: unknown): boolean {
  return typeof value === "string" || ArrayBuffer.isView(value);
}

function addAll<Key>(
  list: KeyList<Key>,
  given: unknown,
  what: string,
  keyOf: (item: unknown, what: string) => Key,
): void {
  const isMany = !isText(given) && Symbol.iterator in Object(given);
  let index = 0;
  for (const item of isMany ? (given as Iterable<unknown>) : [given]) {
    const place = `${what}[${index++}]`;
    if (isText(item)) list.addText(bytesOrText(item, place));
    else list.addKey(keyOf(item, place));
  }
}

function encryptor(recipients: Recipients, options: EncryptOptions): wasm.AgeEncryptor {
  const { armor = false } = check.options(options, ["armor"]);
  if (typeof armor !== "boolean") throw check.wrongType("armor", "a boolean", armor);
  const audience = wasm.AgeAudience.empty();
  try {
    addAll(audience, recipients, "recipients", (item, what) => PUBLIC_KEY.of(item, what));
    return audience.encryptor(armor);
  } finally {
    audience.free();
  }
}

function decryptor(identities: Identities, options: DecryptOptions): wasm.AgeDecryptor {
  const { passphrase } = check.options(options, ["passphrase"]);
  const keyring = wasm.AgeKeyring.with(check.optional(bytesOrText, passphrase, "passphrase"));
  try {
    addAll(keyring, identities, "identities", (item, what) => PRIVATE_KEY.of(item, what));
    return keyring.decryptor();
  } finally {
    keyring.free();
  }
}

/**
 * A file that each of the recipients can open. With `armor` it is a string.
 *
 * A key that is given twice counts once. Any that cannot be used, such as a classical one, throws
 * `InputError`.
 */
export function encrypt<Armor extends boolean = false>(
  recipients: Recipients,
  plaintext: Uint8Array,
  options: EncryptOptions<Armor> = {},
): Armor extends true ? string : Bytes {
  const input = bytes(plaintext, "plaintext");
  const file = atOnce(encryptor(recipients, options), input);
  return (options.armor ? new TextDecoder().decode(file) : file) as Armor extends true
    ? string
    : Bytes;
}

/**
 * The plaintext of a binary or an armored file, which does not say who made it.
 *
 * A file that was altered or truncated, or is for other keys, throws `RejectedError`, or plain
 * `InputError` if it does not even begin like an age file. Classical identities open old files.
 */
export function decrypt(
  identities: Identities,
  file: Uint8Array | string,
  options: DecryptOptions = {},
): Bytes {
  const input = bytesOrText(file, "file");
  return atOnce(decryptor(identities, options), input);
}

/** Does as `encrypt()` in bounded memory, for `pipeThrough()`. Armor comes out as bytes too. */
export function encryptStream(
  recipients: Recipients,
  options: EncryptOptions = {},
): TransformStream<Uint8Array, Bytes> {
  return asStream(encryptor(recipients, options));
}

/**
 * Does as `decrypt()` in bounded memory, for `pipeThrough()`.
 *
 * Only chunks that pass their tags come out, but an error may follow some: the plaintext is whole only
 * if the stream closes.
 */
export function decryptStream(
  identities: Identities,
  options: DecryptOptions = {},
): TransformStream<Uint8Array, Bytes> {
  return asStream(decryptor(identities, options));
}

/** A key as `age1pq1…` for X-Wing, `age1kemkit1…` for an mKEM, or `age1tagpq1…` for MLKEM768-P256. */
export function encodeRecipient(publicKey: PublicKey): string {
  return wasm.ageEncodeRecipient(PUBLIC_KEY.of(publicKey, "publicKey"));
}

/** A key as `AGE-SECRET-KEY-PQ-1…` for X-Wing, or `AGE-PLUGIN-KEMKIT-1…` for an mKEM. It is a secret. */
export function encodeIdentity(privateKey: PrivateKey): string {
  return wasm.ageEncodeIdentity(PRIVATE_KEY.of(privateKey, "privateKey"));
}

/** The key of an age recipient, or of a file that has just one. */
export function decodeRecipient(text: string | Uint8Array): PublicKey {
  return new PublicKey(wasm.ageDecodeRecipient(bytesOrText(text, "text")));
}

/** The key of an age identity, or of a file that has just one. A classical identity has no such key. */
export function decodeIdentity(text: string | Uint8Array): PrivateKey {
  return new PrivateKey(wasm.ageDecodeIdentity(bytesOrText(text, "text")));
}
