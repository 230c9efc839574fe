// What the Rust code calls. None of it may throw, because that would skip Rust's destructors.

import type { Bytes } from "./arguments.js";
import { Encapsulation } from "./encapsulation.js";
import * as errors from "./errors.js";

export function lengthOf(bytes: Bytes): number {
  return bytes.length;
}

export function copyInto(view: Bytes, bytes: Bytes): void {
  view.set(bytes);
}

/** A copy of a view of the module's memory, unless JavaScript has no room for one. */
export function copyOf(view: Bytes): Bytes | undefined {
  try {
    return view.slice();
  } catch {
    return undefined;
  }
}

export function makeEncapsulation(ciphertext: Bytes, sharedSecret: Bytes): Encapsulation {
  return new Encapsulation(ciphertext, sharedSecret);
}

export function makeError(name: keyof typeof errors, message: string): Error {
  // biome-ignore lint/performance/noDynamicNamespaceImportAccess: Rust may name any of them.
  return new errors[name](message);
}
