// What a candidate, a group and a delivery service have in common.

import { type Bytes, bytesOrText, wrongType } from "../arguments.js";
import { Resource } from "../resource.js";
import type { Store } from "./types.js";

export abstract class State extends Resource {
  /**
   * It throws, because whoever stored the result would lose the state. As an own property that is a
   * function, it makes `structuredClone` and IndexedDB refuse the object too.
   */
  readonly toJSON = (): never => {
    throw new TypeError(`a ${this[Symbol.toStringTag]} cannot be serialized; save() exports it`);
  };
}

/** @internal */
export function storeOf(store: unknown): Store | null {
  if (store === null || typeof store === "function") return store as Store | null;
  throw wrongType("store", "a function, or null for a group in memory", store);
}

/**
 * Only `null` removes a password, because `undefined` is what a mistake gives.
 * @internal
 */
export function newPassword(password: unknown): Bytes | undefined {
  return password === null ? undefined : bytesOrText(password, "password");
}
