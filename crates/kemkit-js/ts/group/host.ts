// What the groups' Rust code calls. None of it may throw, because that would skip Rust's destructors.

import * as errors from "./errors.js";

export function makeGroupError(name: keyof typeof errors, message: string, code: string): Error {
  // biome-ignore lint/performance/noDynamicNamespaceImportAccess: Rust may name any of them.
  return new errors[name](message, code);
}

/** An object whose keys are the words of `keys`. */
export function makeRecord(keys: string, values: unknown[]): object {
  return Object.fromEntries(keys.split(" ").map((key, index) => [key, values[index]]));
}
