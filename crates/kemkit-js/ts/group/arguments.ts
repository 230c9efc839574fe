// The checks of the arguments that a candidate and a group both take.

import { type Bytes, bytesOrText, wrongType } from "../arguments.js";
import type { Store } from "./types.js";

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
