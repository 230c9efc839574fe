// Groups whose members come and go: a shared key, and signed, encrypted messages. They are research.

export { Candidate } from "./candidate.js";
export * from "./errors.js";
export { Group } from "./group.js";
export * from "./inspect.js";
export { cut, DeliveryService } from "./service.js";
export type * from "./types.js";
