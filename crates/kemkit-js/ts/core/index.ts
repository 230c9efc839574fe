export type { Bytes } from "../arguments.js";
export type { Encapsulation } from "../encapsulation.js";
export * from "../errors.js";
export { type AlgorithmInfo, algorithms } from "./algorithms.js";
export { PrivateKey, PublicKey } from "./keys.js";
