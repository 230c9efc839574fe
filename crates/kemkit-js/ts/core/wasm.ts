// The build makes two copies of this folder, and gives each its own `glue.js` and `binary.js`.
//
// The module is part of the JavaScript, and starts synchronously. A file of its own would need a loader
// for each platform, a rule in some bundlers, and a top-level await, which `require` and service workers
// refuse.

import binary from "./binary.js";
import { initSync } from "./glue.js";

export * as wasm from "./glue.js";

const module = new Uint8Array(binary.length);
for (let i = 0; i < binary.length; i++) module[i] = binary.charCodeAt(i);

/** The tests search it for secrets. */
export const { memory } = initSync({ module });
