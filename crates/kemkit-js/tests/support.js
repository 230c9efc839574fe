// What the tests share. They run in the checkout, or in a project that has the tarball installed.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repository =
  process.env.KEMKIT_REPOSITORY ?? fileURLToPath(new URL("../../..", import.meta.url));

/** The folder whose `import "kemkit"` the tests use. */
export const project = fileURLToPath(new URL("..", import.meta.url));

/** The package's `lib` folder. */
export const lib = fileURLToPath(new URL(".", import.meta.resolve("kemkit")));

/** The memory of the module behind `kemkit`. */
export const { memory } = await import(new URL("core/wasm.js", import.meta.resolve("kemkit")));

export const hex = (bytes) => Buffer.from(bytes).toString("hex");
export const unhex = (text) => Uint8Array.from(Buffer.from(text, "hex"));
export const utf8 = (text) => new TextEncoder().encode(text);
export const random = (length) => crypto.getRandomValues(new Uint8Array(length));

/** A copy with one bit changed. */
export function altered(bytes, index = 0) {
  const copy = bytes.slice();
  copy[index] ^= 1;
  return copy;
}

const vectorFolder = process.env.KEMKIT_VECTORS ?? resolve(repository, "../shared/vectors");

/** The options of a test that reads the public vectors. */
export const needsVectors = {
  skip:
    !existsSync(vectorFolder) &&
    !process.env.KEMKIT_REQUIRE_VECTORS &&
    `SKIPPED: there are no vectors in ${vectorFolder}`,
};

/** The cases of a JSON file of the public vectors, or the text of any other. */
export function vectors(file) {
  const text = readFileSync(join(vectorFolder, file), "utf8");
  return file.endsWith(".json") ? JSON.parse(text) : text;
}

/** Runs `call` with `bytes` as all of the platform's randomness. */
export function withRandomness(bytes, call) {
  let used = 0;
  crypto.getRandomValues = (array) => {
    if (used + array.length > bytes.length) throw new Error("the randomness has run out");
    array.set(bytes.subarray(used, used + array.length));
    used += array.length;
    return array;
  };
  try {
    return call();
  } finally {
    delete crypto.getRandomValues;
  }
}

/** The code blocks of the manual's page whose fence says exactly `language`. */
export function examples(language) {
  const page = readFileSync(join(repository, "docs/javascript.md"), "utf8");
  const blocks = Array.from(page.matchAll(/^```(.*)\n([\s\S]*?)^```$/gm));
  return blocks.filter((block) => block[1] === language).map((block) => block[2]);
}
