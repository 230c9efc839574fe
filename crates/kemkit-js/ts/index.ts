export * as age from "./age/index.js";
export * from "./core/index.js";
export * as group from "./group/index.js";
export * as hpke from "./hpke.js";
export * from "./keyfile.js";
export * as mkem from "./mkem.js";
