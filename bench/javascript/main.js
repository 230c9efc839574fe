// Times ML-KEM-768 and X-Wing in kemkit and in other packages, and prints Markdown tables.
//
// The libraries take turns, so that all meet the same noise. Each call in a turn has a key of its own.

import assert from "node:assert/strict";
import { cpus } from "node:os";
import { libraries } from "./libraries.js";

const KEYS = 16;
const TURNS = 101;
/** A turn repeats its calls until it is about this long, so that a fast library's is not all cache misses. */
const TURN_MICROSECONDS = 2000;
/** The engine optimizes a function only after it has run for a while. */
const WARM_UP_MICROSECONDS = 150_000;

/** One key's timed calls, after a check that they give the right secrets. */
async function callsOf(library, kemkit) {
  const { secret, raw } = await library.generate();
  const toKept = (await library.keepPublic?.(raw)) ?? (() => library.encapsulate(raw));
  const withKept =
    (await library.keepPrivate?.(secret, raw)) ?? ((sent) => library.decapsulate(secret, sent));

  const ours = kemkit.encapsulate(new Uint8Array(raw));
  for (const sent of [ours, await toKept(), await library.encapsulate(raw)]) {
    const expected = new Uint8Array(sent.sharedSecret);
    assert.deepEqual(new Uint8Array(await withKept(sent.ciphertext)), expected);
    assert.deepEqual(new Uint8Array(await library.decapsulate(secret, sent.ciphertext)), expected);
  }
  return {
    "Key generation, with both keys' bytes": library.generate,
    "Encapsulation, from the key's bytes": () => library.encapsulate(raw),
    "Encapsulation, to a key that is kept": toKept,
    "Decapsulation, from the key's bytes": () => library.decapsulate(secret, ours.ciphertext),
    "Decapsulation, with a key that is kept": () => withKept(ours.ciphertext),
  };
}

/** The time of one call in microseconds, from `count` of them. */
async function time(calls, count) {
  const start = performance.now();
  for (let done = 0; done < count; done++) {
    // The list rotates, so that a short turn goes on where the last one stopped.
    calls.push(calls.shift());
    const result = calls[0]();
    if (result instanceof Promise) await result;
  }
  return ((performance.now() - start) * 1000) / count;
}

/** Warms the calls up, and returns how many fill a turn. */
async function turnLength(calls) {
  let fastest = Infinity;
  for (let spent = 0; spent < WARM_UP_MICROSECONDS; ) {
    const each = await time(calls, KEYS);
    fastest = Math.min(fastest, each);
    spent += each * KEYS;
  }
  return Math.ceil(TURN_MICROSECONDS / fastest);
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** One row's cells: kemkit's time, and each other library's with its ratio to kemkit's. */
async function compare(contenders, lengths) {
  const times = contenders.map(() => []);
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [i, calls] of contenders.entries()) times[i].push(await time(calls, lengths[i]));
  }
  const [ours, ...others] = times;
  const cell = (theirs) => {
    const ratio = median(theirs.map((their, turn) => their / ours[turn]));
    return `${median(theirs).toFixed(1)} (${ratio.toFixed(1)}×)`;
  };
  return [median(ours).toFixed(1), ...others.map(cell)];
}

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

console.log(`Node ${process.versions.node} on ${cpus()[0].model}; medians of ${TURNS} turns`);
for (const [algorithm, all] of Object.entries(libraries)) {
  console.log();
  printRow([`${algorithm}, in µs`, ...all.map((library) => library.name)]);
  console.log(`|---|${"--:|".repeat(all.length)}`);
  const keys = await Promise.all(
    all.map((library) => Promise.all(Array.from({ length: KEYS }, () => callsOf(library, all[0])))),
  );
  // Everything is warmed up before anything is timed, because the engine compiles in the background.
  const rows = [];
  for (const operation of Object.keys(keys[0][0])) {
    const contenders = keys.map((ofLibrary) => ofLibrary.map((calls) => calls[operation]));
    const lengths = [];
    for (const calls of contenders) lengths.push(await turnLength(calls));
    rows.push({ operation, contenders, lengths });
  }
  for (const { operation, contenders, lengths } of rows) {
    printRow([operation, ...(await compare(contenders, lengths))]);
  }
}
