// Every argument passes through one of these. WebAssembly would turn a wrong type into zeros.

import { InputError } from "./errors.js";

/** A `Uint8Array` over an `ArrayBuffer` of its own, in words that any version of TypeScript knows. */
export type Bytes = ReturnType<typeof Uint8Array.of>;

/** @internal */
export const EMPTY: Bytes = new Uint8Array();

/** No name or option is longer. The limit keeps a string from filling the module's memory. */
const MAX_NAME_LENGTH = 1024;

/** Unlike `instanceof`, this knows an array from another realm, such as a frame or Jest's sandbox. */
const typedArrayName = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
)?.get as (this: unknown) => string | undefined;

/**
 * The error names the value's type and never the value, which may be a secret.
 * @internal
 */
export function wrongType(what: string, expected: string, value: unknown): TypeError {
  const isObject = typeof value === "object";
  const found = isObject ? Object.prototype.toString.call(value).slice(8, -1) : typeof value;
  return new TypeError(`${what} must be ${expected}, not ${value === null ? "null" : found}`);
}

/** @internal */
export function bytes(value: unknown, what: string, expected = "a Uint8Array"): Bytes {
  if (typedArrayName.call(value) !== "Uint8Array") throw wrongType(what, expected, value);
  const array = value as Bytes;
  // An array whose buffer was transferred looks empty. Copying it throws a TypeError.
  if (array.length === 0) EMPTY.set(array);
  return array;
}

/** UTF-8 has the same replacement for every lone surrogate, so different strings would be equal. */
function wellFormed(text: string, what: string): string {
  if (!text.isWellFormed()) throw new InputError(`${what} has a lone surrogate`);
  return text;
}

/**
 * Bytes as they are, and a string as UTF-8.
 * @internal
 */
export function bytesOrText(value: unknown, what: string): Bytes {
  if (typeof value === "string") return new TextEncoder().encode(wellFormed(value, what));
  return bytes(value, what, "a string or a Uint8Array");
}

/** @internal */
export function name(value: unknown, what: string): string {
  if (typeof value !== "string") throw wrongType(what, "a string", value);
  if (value.length > MAX_NAME_LENGTH) throw new InputError(`${what} is too long`);
  return wellFormed(value, what);
}

/** @internal */
export function integer(value: unknown, what: string): number {
  if (typeof value !== "number") throw wrongType(what, "a number", value);
  if (value >>> 0 !== value) throw new InputError(`${what} must be an integer from 0 to 2^32 - 1`);
  return value;
}

/**
 * Applies `check` to a value that is given. `null` counts as given, and so is refused.
 * @internal
 */
export function optional<T>(
  check: (value: unknown, what: string) => T,
  value: unknown,
  what: string,
): T | undefined {
  return value === undefined ? undefined : check(value, what);
}

/**
 * Refuses an unknown option, because a misspelled `password` or `aad` would silently protect nothing.
 * @internal
 */
export function options<T extends object>(value: T, known: readonly (keyof T & string)[]): T {
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw wrongType("options", "an object", value);
  }
  for (const key of Object.keys(value)) {
    if (!(known as readonly string[]).includes(key)) {
      throw new TypeError(`unknown option ${JSON.stringify(key)}; there are ${known.join(", ")}`);
    }
  }
  return value;
}
