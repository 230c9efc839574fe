// Rewrites a module so that each function hashes whatever could show in its timing: the conditions of its
// branches and selects, the targets of its indirect calls, its addresses, and the operands of its divisions.
import { execFileSync } from "node:child_process";

const wabt = (program, args, input) => execFileSync(program, args, { input, maxBuffer: 1 << 30 });

/**
 * An instruction's operands, from the top of the stack down to the last that must be public. Each is its type,
 * and the code that makes a public i64 of it, unless it may be secret.
 */
function operandsOf(name) {
  const [type] = name.split(".");
  const [index, condition] = [
    ["i32", "i64.extend_i32_u"],
    ["i32", "i32.eqz i64.extend_i32_u"],
  ];
  if (/^(if|br_if|select)$/.test(name)) return [condition];
  if (/^(br_table|(return_)?call_indirect|memory\.grow)$/.test(name)) return [index];
  if (/^memory\.(copy|init)$/.test(name)) return [index, index, index];
  if (name === "memory.fill") return [index, ["i32"], index];
  if (/\.(store|load\d+_lane)/.test(name)) return [[type], index];
  if (/\.load/.test(name)) return [index];
  if (/^i32\.(div|rem)/.test(name)) return [index, index];
  if (/^i64\.(div|rem)/.test(name))
    return [
      ["i64", "nop"],
      ["i64", "nop"],
    ];
  if (/div|sqrt|atomic|^(table|memory)\.(?!size)|^br_on|call_ref/.test(name))
    throw new Error(`${name} cannot be traced`);
  return [];
}

/** Code that takes the operands off the stack, mixes the public ones into `hash`, and puts them back. */
function observe(operands, hash) {
  const saved = operands.map(([type], depth) => `$operand_${type}_${depth}`);
  const mix = `global.get ${hash} i64.add i64.const 0x9e3779b97f4a7c15 i64.mul i64.const 29 i64.rotl`;
  return [
    ...saved.map((global) => `global.set ${global}`),
    ...operands.map(([, widen], i) =>
      widen ? `global.get ${saved[i]} ${widen} ${mix} global.set ${hash}` : "",
    ),
    ...saved.toReversed().map((global) => `global.get ${global}`),
  ].join(" ");
}

/**
 * The module at `path`. It exports two hashes for each function, as the globals `trace:selects:NAME` and
 * `trace:rest:NAME`.
 */
export function instrument(path) {
  const globals = ["i32", "i64", "f32", "f64", "v128"].flatMap((type) => {
    const zero = type === "v128" ? "i64x2 0 0" : "0";
    return [0, 1, 2].map(
      (depth) => `(global $operand_${type}_${depth} (mut ${type}) (${type}.const ${zero}))`,
    );
  });
  let name;
  const hashes = new Set();
  // This text has one instruction on each line.
  const lines = wabt("wasm2wat", [path])
    .toString()
    .split("\n")
    .map((line) => {
      name = line.match(/^ {2}\(func \$(\S+)/)?.[1] ?? name;
      const instruction = line.match(/^ {4,}([a-z][\w.]*)/)?.[1];
      if (!instruction) return line;
      const hash = `trace:${instruction === "select" ? "selects" : "rest"}:${name}`;
      hashes.add(hash);
      return `${observe(operandsOf(instruction), `$${hash}`)} ${line.trimStart()}`;
    });
  for (const hash of hashes)
    globals.push(`(global $${hash} (export "${hash}") (mut i64) (i64.const 1))`);
  const text = lines.join("\n").replace(/\)\s*$/, () => `\n${globals.join("\n")})`);
  return wabt("wat2wasm", ["-", "--debug-names", "--output=-"], text);
}
