// The build makes two copies of this folder, and gives each its own `glue.js` and `binary.js`.
//
// The module is part of the JavaScript, and starts synchronously. A file of its own would need a loader
// for each platform, a rule in some bundlers, and a top-level await, which `require` and service workers
// refuse.

import binary from "./binary.js";
import { initSync } from "./glue.js";

export * as wasm from "./glue.js";

function digit(index: number): number {
  const code = binary.charCodeAt(index);
  return code < 97 ? code - 48 : code - 87;
}

const module = new Uint8Array(binary.length / 2);
for (let i = 0; i < module.length; i++) module[i] = 16 * digit(2 * i) + digit(2 * i + 1);

/** The tests search it for secrets. */
export const { memory } = initSync({ module });
