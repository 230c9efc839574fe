// Key files: PEM, DER and JSON Web Keys.

import * as check from "./arguments.js";
import { type Bytes, bytesOrText, optional } from "./arguments.js";
import { codeOf } from "./core/algorithms.js";
import { PRIVATE_KEY, PrivateKey, PUBLIC_KEY, PublicKey } from "./core/keys.js";
import { wasm } from "./core/wasm.js";

/** How a key's file is written. DER is bytes, and the others are strings. */
export type Encoding = "pem" | "der" | "jwk";

type KeyFile<E extends Encoding> = E extends "der" ? Bytes : string;

export interface LoadOptions {
  /** Refuses a key of any other algorithm. A raw, hex or base64 key needs it. */
  algorithm?: string | undefined;
}

export interface PasswordOptions {
  /** A string stands for its UTF-8. */
  password?: string | Uint8Array | undefined;
}

export interface ExportOptions<E extends Encoding> {
  /** By default, `"pem"`. */
  encoding?: E | undefined;
}

export interface PrivateExportOptions<E extends Encoding>
  extends ExportOptions<E>,
    PasswordOptions {
  /** By default the seed, if the key has one. */
  form?: "seed" | "expanded" | "both" | undefined;
}

/** Reads a private key from a file's contents. A missing or wrong password throws `PasswordError`. */
export function loadPrivateKey(
  data: string | Uint8Array,
  options: LoadOptions & PasswordOptions = {},
): PrivateKey {
  const { password, algorithm } = check.options(options, ["password", "algorithm"]);
  const key = wasm.loadPrivateKey(
    bytesOrText(data, "data"),
    optional(bytesOrText, password, "password"),
    optional(codeOf, algorithm, "algorithm"),
  );
  return new PrivateKey(key);
}

/**
 * Reads a public key from a file's contents. An unencrypted private key serves too, as does an X.509
 * certificate, in which nothing is verified.
 */
export function loadPublicKey(data: string | Uint8Array, options: LoadOptions = {}): PublicKey {
  const algorithm = optional(codeOf, check.options(options, ["algorithm"]).algorithm, "algorithm");
  return new PublicKey(wasm.loadPublicKey(bytesOrText(data, "data"), algorithm));
}

function present<E extends Encoding>(file: Bytes, encoding: Encoding): KeyFile<E> {
  if (encoding === "der") return file as KeyFile<E>;
  const text = new TextDecoder().decode(file);
  file.fill(0);
  return text as KeyFile<E>;
}

/** A private key's file, which is encrypted if there is a password. */
export function exportPrivateKey<E extends Encoding = "pem">(
  privateKey: PrivateKey,
  options: PrivateExportOptions<E> = {},
): KeyFile<E> {
  const known = ["encoding", "form", "password"] as const;
  const { encoding = "pem", form, password } = check.options(options, known);
  const file = wasm.exportPrivateKey(
    PRIVATE_KEY.of(privateKey, "privateKey"),
    check.name(encoding, "encoding"),
    optional(check.name, form, "form"),
    optional(bytesOrText, password, "password"),
  );
  return present(file, encoding);
}

/** A public key's file. */
export function exportPublicKey<E extends Encoding = "pem">(
  publicKey: PublicKey,
  options: ExportOptions<E> = {},
): KeyFile<E> {
  const { encoding = "pem" } = check.options(options, ["encoding"]);
  const key = PUBLIC_KEY.of(publicKey, "publicKey");
  return present(wasm.exportPublicKey(key, check.name(encoding, "encoding")), encoding);
}
