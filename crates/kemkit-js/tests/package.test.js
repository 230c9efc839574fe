// The package as its user gets it: the manual's examples in Node, and its size.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { examples, lib, project } from "./support.js";

const folder = mkdtempSync(join(project, "examples-"));
process.chdir(folder);
after(() => rmSync(folder, { recursive: true }));

console.assert = assert.ok;

function run(source, name) {
  writeFileSync(`${name}.mjs`, source);
  return import(pathToFileURL(`${name}.mjs`));
}

for (const [index, source] of [...examples("js"), ...examples("js node")].entries()) {
  test(`example ${index + 1} runs: ${source.split("\n")[0]}`, () => run(source, index));
}

test("an example whose assertion is false fails", async () => {
  await assert.rejects(run(`${examples("js")[0]}console.assert(false);`, "control"), /falsy/);
});

test("CommonJS can require it", { skip: !process.features.require_module }, () => {
  const { PrivateKey } = createRequire(import.meta.url)("kemkit");
  assert.equal(PrivateKey.generate("X-Wing").algorithm, "X-Wing");
});

/** The files that a browser fetches for `file`. */
function imported(file, found = new Set()) {
  if (!found.has(file)) {
    found.add(file);
    const paths = readFileSync(file, "utf8").matchAll(/^(?:import|export) .*from ["'](.+)["']/gm);
    for (const [, path] of paths) imported(join(dirname(file), path), found);
  }
  return found;
}

function gzippedSize(entry) {
  const files = [...imported(join(lib, entry))];
  assert.ok(files.some((file) => file.endsWith("binary.js")));
  return files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
}

test("kemkit/kem is under 100 kB gzipped, file by file and unminified", (t) => {
  const [small, full] = ["kem/index.js", "index.js"].map(gzippedSize);
  t.diagnostic(`kemkit/kem has ${small} bytes, and kemkit has ${full}`);
  assert.ok(small < 100_000);
});
