// Builds the package into lib/. With --quick, it builds only the full module, lightly optimized.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const TSC = "node_modules/typescript/bin/tsc";
const isQuick = process.argv.includes("--quick");
const profile = isQuick ? "quick" : "release";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
// Either would replace the flags in .cargo/config.toml.
delete process.env.RUSTFLAGS;
delete process.env.CARGO_ENCODED_RUSTFLAGS;

/** Runs a program and returns its output, so that `npm pack` prints only the tarball's name. */
function run(program, ...args) {
  try {
    return execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  } catch (error) {
    const isMissing = error.code === "ENOENT";
    console.error(isMissing ? `${program} is missing: install Rust with rustup` : error.stdout);
    process.exit(1);
  }
}

function installTools() {
  if (!existsSync(run("rustc", "--print", "target-libdir", "--target", TARGET).trim())) {
    run("rustup", "target", "add", TARGET);
  }
  if (!existsSync(TSC)) {
    run(process.execPath, process.env.npm_execpath, "ci", "--include=dev", "--no-dry-run");
  }
}

/** Flags that keep this machine's folders out of the module's panic messages. */
function pathFlags() {
  const folders = {
    cargo: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
    rust: run("rustc", "--print", "sysroot").trim(),
    kemkit: resolve("../.."),
  };
  const flags = Object.entries(folders).map(([to, from]) => `--remap-path-prefix=${from}=${to}`);
  return ["--config", `target.${TARGET}.rustflags=${JSON.stringify(flags)}`];
}

/** Compiles one module, and writes its `glue.js`, `glue.d.ts` and `binary.js` into `folder`. */
function buildModule(folder, ...options) {
  const cargo = ["--locked", "--target-dir", "target"];
  const flags = isQuick ? options : [...options, ...pathFlags()];
  run("cargo", "build", ...cargo, "--target", TARGET, "--profile", profile, ...flags);
  const module = `target/${TARGET}/${profile}/kemkit_js.wasm`;
  run("cargo", "run", ...cargo, "--quiet", "-p", "bindgen", "--", module, folder, "glue");

  const binary = readFileSync(`${folder}/glue_bg.wasm`, "hex");
  writeFileSync(`${folder}/binary.js`, `export default "${binary}";\n`);
  for (const file of ["glue_bg.wasm", "glue_bg.wasm.d.ts"]) rmSync(`${folder}/${file}`);
}

installTools();
rmSync("lib", { recursive: true, force: true });

buildModule("lib/core");
renameSync("lib/core/glue.d.ts", "ts/core/glue.d.ts");
// The comments stay in the types, where an editor shows them and no browser fetches them.
run(process.execPath, TSC, "--emitDeclarationOnly");
run(process.execPath, TSC, "--removeComments", "--declaration", "false");

if (!isQuick) {
  cpSync("lib/core", "lib/kem", { recursive: true });
  // This costs 4% of ML-KEM's speed, and saves a sixth of the download.
  const smallest = ["--config", 'profile.release.package.kemkit.opt-level="z"'];
  buildModule("lib/kem", "--no-default-features", ...smallest);
  rmSync("lib/kem/glue.d.ts");
}

// The package has no other page to link to, so a link becomes the page's name.
const page = readFileSync("../../docs/javascript.md", "utf8");
writeFileSync("README.md", page.replace(/\[([^\]]+)\]\(([\w-]+\.md)[^)]*\)/g, "$1 (docs/$2)"));
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(`../../${licence}`, licence);
