// The manual's examples in headless Chromium, straight from the package's files.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { examples, lib } from "./support.js";

const LIB = "/node_modules/kemkit/lib/";
const STRICT_ASSERT = "console.assert = (holds) => { if (!holds) throw Error('false'); };";

const [first] = examples("js");
const scripts = [
  ...examples("js"),
  ...examples("html").map((page) => page.replace(/<\/?script.*>/g, "")),
  `const worker = new Worker("/worker.js", { type: "module" });
   await new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));`,
];
const control = `${first}console.assert(false);`;

const imports = { kemkit: `${LIB}index.js`, "kemkit/kem": `${LIB}kem/index.js` };
const page = `<!doctype html>
<script type="importmap" nonce="test">${JSON.stringify({ imports })}</script>
<script type="module" nonce="test">
  ${STRICT_ASSERT}
  const results = [];
  for (let index = 0; index <= ${scripts.length}; index++) {
    results.push(await import("/" + index + ".js").then(() => "passed", String));
  }
  await fetch("/results", { method: "POST", body: JSON.stringify(results) });
</script>`;

const files = new Map([
  ...[...scripts, control].map((source, index) => [`/${index}.js`, source]),
  // A worker has no import map.
  ["/worker.js", `${STRICT_ASSERT}${first.replace('"kemkit"', `"${LIB}index.js"`)}postMessage(0);`],
]);

function respond(path, response) {
  response.setHeader(
    "Content-Security-Policy",
    "script-src 'self' 'nonce-test' 'wasm-unsafe-eval'",
  );
  response.setHeader("Content-Type", path === "/" ? "text/html" : "text/javascript");
  const file = join(lib, path.slice(LIB.length));
  if (path === "/") response.end(page);
  else if (files.has(path)) response.end(files.get(path));
  else if (path.startsWith(LIB) && existsSync(file)) response.end(readFileSync(file));
  else response.writeHead(404).end();
}

function startChromium(url, profile) {
  const flags = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    `--user-data-dir=${profile}`,
    // It reaches nothing but the test's server.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  // Its other processes write to the profile too. They share its stderr, which closes when all have ended.
  const stdio = ["ignore", "ignore", "pipe"];
  const browser = spawn(process.env.CHROMIUM ?? "chromium", [...flags, url], { stdio });
  browser.stderr.resume();
  return browser;
}

test("the examples run in a page, and the first in a worker", { timeout: 300_000 }, async (t) => {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    if (pathname === "/results") server.emit("results", await json(request));
    respond(pathname, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const profile = mkdtempSync(join(tmpdir(), "kemkit-chromium-"));
  const browser = startChromium(`http://127.0.0.1:${server.address().port}/`, profile);
  const exit = once(browser, "close").then(
    ([status]) => `Chromium ended with status ${status}`,
    (error) => `install Chromium, or set CHROMIUM to its path: ${error.message}`,
  );
  t.after(async () => {
    browser.kill();
    await exit;
    server.close().closeAllConnections();
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  });

  const [results] = await Promise.race([once(server, "results"), exit.then(assert.fail)]);
  assert.deepEqual(results, [...scripts.map(() => "passed"), "Error: false"]);
});
