// Runs the module on several secrets, which must show neither in its trace nor in the memory that it leaves.
//
// usage: node check.mjs MODULE portable|simd128
//
// Other secrets would give other public keys and ciphertexts, on which code may branch. So whatever the first
// run declassifies, the later ones get in the place of their own. They thus have the same public data, and
// every ciphertext that the first run accepts is invalid in them.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

import { instrument } from "./instrument.mjs";

const [path, backend] = process.argv.slice(2);
const module = new WebAssembly.Module(instrument(path));

const stream = (label) => (len, call) =>
  createHash("shake128", { outputLength: len }).update(`${label} ${call}`).digest();
const SECRETS = [
  stream("a"),
  stream("b"),
  (len) => Buffer.alloc(len, 0),
  (len) => Buffer.alloc(len, 0xff),
];

/** Calls an export in a new instance for each secret, and returns the names of the observations that differ. */
function differences(entry, observe) {
  const declassified = [];
  const [first, ...others] = SECRETS.map((secret) => {
    const observations = new Map();
    let [drawn, published] = [0, 0];
    const view = (address, len) => new Uint8Array(exports.memory.buffer, address, len);
    const digest = (len) => createHash("sha256").update(view(0, len)).digest("hex");
    const trace = {
      fill_with_secrets: (address, len) => view(address, len).set(secret(len, drawn++)),
      declassify(address, len) {
        declassified[published] ??= view(address, len).slice();
        view(address, len).set(declassified[published++]);
      },
      // Keys are still on the heap, and all that lies below it is the stack and the statics.
      checkpoint: () =>
        observations.set(
          `the stack after call ${observations.size}`,
          digest(exports.__heap_base.value),
        ),
    };
    const { exports } = new WebAssembly.Instance(module, { trace });
    assert.equal(exports.is_simd128() ? "simd128" : "portable", backend);
    observations.set("the result", exports[entry]());
    observe(observations, exports, digest);
    return observations;
  });
  const differs = ([name, value]) => others.some((other) => other.get(name) !== value);
  return {
    result: first.get("the result"),
    names: [...first].filter(differs).map(([name]) => name),
  };
}

function traces(observations, exports) {
  for (const [name, hash] of Object.entries(exports)) {
    if (name.startsWith("trace:")) observations.set(name, hash.value);
  }
}

function wholeMemory(observations, exports, digest) {
  observations.set("the memory at the end", digest(exports.memory.buffer.byteLength));
}

// RustCrypto's inversion for P-256 and P-384 compiles to selects on secrets, as docs/security.md says. Its
// branches and addresses are still checked.
const NIST_INVERSION = /^trace:selects:.*(crypto_bigint7modular7safegcd|primeorder.*9to_affine)/;

const timing = differences("exchanges", traces);
assert.deepEqual(
  timing.names
    .filter((name) => !NIST_INVERSION.test(name))
    .map((name) => name.match(/controls\d+leaky_([a-z]+)/)?.[1] ?? name)
    .sort(),
  ["branch", "call", "division", "fill", "load", "select", "store"],
  "a secret must show in the trace of each control, and of nothing else",
);
console.log(`${backend}: ${timing.result} algorithms have the same trace for each secret`);

const control = differences("call_with_too_short_a_wipe", wholeMemory);
assert.deepEqual(
  control.names,
  ["the stack after call 0", "the memory at the end"],
  "the control was not caught",
);
assert.deepEqual(differences("protected_calls", wholeMemory).names, [], "a secret stays in memory");
console.log(`${backend}: no secret stays in linear memory`);
