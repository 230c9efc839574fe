import { wrongType } from "./arguments.js";
import { PUBLIC_KEY, type PublicKey } from "./core/keys.js";
import { wasm } from "./core/wasm.js";

/**
 * Lends the keys of an iterable to `use`, as one Rust value.
 * @internal
 */
export function withPublicKeys<T>(keys: Iterable<PublicKey>, use: (list: wasm.PublicKeys) => T): T {
  if (typeof keys?.[Symbol.iterator] !== "function") {
    throw wrongType("the keys", "an array or another iterable", keys);
  }
  const list = wasm.PublicKeys.empty();
  try {
    let index = 0;
    for (const key of keys) list.push(PUBLIC_KEY.of(key, `the key at index ${index++}`));
    return use(list);
  } finally {
    list.free();
  }
}
