// The library wipes its stack by allowances, which have to hold at each module's level of optimization.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as full from "kemkit";
import * as small from "kemkit/kem";
import { memory, random } from "./support.js";

const smallWasm = await import(new URL("wasm.js", import.meta.resolve("kemkit/kem")));

/** The stack is the first MiB of the memory, and holds nothing between calls. */
const stackOf = ({ buffer }) => Buffer.from(buffer, 0, 1 << 20);

/** Where the stack has a word that looks random, and is in none of `known`. Addresses have zeros. */
function residue(heap, ...known) {
  const [stack, allowed] = [stackOf(heap), Buffer.concat(known)];
  const words = new BigUint64Array(heap.buffer, 0, stack.length / 8);
  const found = [];
  for (let i = words.findIndex(Boolean); i >= 0 && i < words.length; i++) {
    const word = stack.subarray(8 * i, 8 * i + 8);
    if (words[i] && !word.includes(0) && !allowed.includes(word)) found.push(stack.length - 8 * i);
  }
  stack.fill(0);
  return found;
}

test("the search finds a secret on the stack", () => {
  stackOf(memory).fill(0).set(random(64), 1e6);
  assert.notDeepEqual(residue(memory), []);
});

for (const [entry, { algorithms, PrivateKey }, heap] of [
  ["full", full, memory],
  ["small", small, smallWasm.memory],
]) {
  for (const name of algorithms().keys()) {
    test(`${name} of the ${entry} module leaves only public bytes on the stack`, () => {
      // A first use builds tables, which are public.
      PrivateKey.generate(name).publicKey().encapsulate();
      stackOf(heap).fill(0);

      const key = PrivateKey.generate(name);
      const raw = key.publicKey().publicBytesRaw();
      assert.deepEqual(residue(heap, raw), [], "after key generation");
      const { ciphertext } = key.publicKey().encapsulate();
      assert.deepEqual(residue(heap, raw, ciphertext), [], "after encapsulation");
      key.decapsulate(ciphertext);
      assert.deepEqual(residue(heap, raw, ciphertext), [], "after decapsulation");
    });
  }
}
