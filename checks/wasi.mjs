// A Cargo runner for WASI programs. They may read the folder that KEMKIT_VECTORS names.
import { readFile } from "node:fs/promises";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const vectors = process.env.KEMKIT_VECTORS;
const preopens = vectors ? { [vectors]: vectors } : {};
const wasi = new WASI({
  version: "preview1",
  args,
  env: process.env,
  preopens,
  returnOnExit: true,
});
const module = await WebAssembly.compile(await readFile(args[0]));
process.exitCode = wasi.start(await WebAssembly.instantiate(module, wasi.getImportObject()));
