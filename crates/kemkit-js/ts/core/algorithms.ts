import { name as checkName } from "../arguments.js";
import { wasm } from "./wasm.js";

/** The sizes, in bytes, and the standing of one algorithm. */
export interface AlgorithmInfo {
  readonly name: string;
  readonly status: "standard" | "draft" | "research";
  readonly publicKeySize: number;
  /** For one recipient. */
  readonly ciphertextSize: number;
  readonly sharedSecretSize: number;
  /** Whether a private key decapsulates only once, and cannot be stored. */
  readonly singleUse: boolean;
  /** Whether `mkem` can address many of its keys with one ciphertext. */
  readonly multiRecipient: boolean;
}

const byCode = new Map<number, AlgorithmInfo>();
const codes = new Map<unknown, number>();

for (const row of wasm.algorithmTable().trimEnd().split("\n")) {
  const [code, name, status, publicKey, ciphertext, secret, singleUse, multi] = row.split(" ");
  codes.set(name, Number(code));
  byCode.set(Number(code), {
    name: name as string,
    status: status as AlgorithmInfo["status"],
    publicKeySize: Number(publicKey),
    ciphertextSize: Number(ciphertext),
    sharedSecretSize: Number(secret),
    singleUse: singleUse === "true",
    multiRecipient: multi === "true",
  });
}

/** Every algorithm of this module, by name. */
export function algorithms(): Map<string, AlgorithmInfo> {
  return new Map(Array.from(byCode.values(), (info) => [info.name, { ...info }]));
}

/** @internal */
export function codeOf(name: unknown, what = "algorithm"): number {
  return codes.get(name) ?? wasm.parseAlgorithm(checkName(name, what));
}

/** @internal */
export function nameOf(code: number): string {
  return (byCode.get(code) as AlgorithmInfo).name;
}
