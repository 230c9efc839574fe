// Each library's calls, in one shape:
//
//   generate()                the bytes to store of a new key pair, as { secret, raw }
//   encapsulate(raw)          { ciphertext, sharedSecret }
//   decapsulate(secret, ct)   the shared secret
//   keepPublic(raw)           the fastest function that encapsulates to one key again and again
//   keepPrivate(secret, raw)  the same, to decapsulate
//
// A library that keeps nothing between calls has only the first three.

import { readFileSync } from "node:fs";
import { ml_kem768_x25519 } from "@noble/post-quantum/hybrid.js";
import { ml_kem768 } from "@noble/post-quantum/ml-kem.js";
import { createMLKEM768 } from "@oqs/liboqs-js";
import pqclean from "pqclean/wasm/index.js";
import * as full from "../../crates/kemkit-js/lib/index.js";
import * as small from "../../crates/kemkit-js/lib/kem/index.js";

function label(name) {
  const manifest = readFileSync(new URL(`node_modules/${name}/package.json`, import.meta.url));
  return `\`${name}\` ${JSON.parse(manifest).version}`;
}

/** Every key that a timed call makes is also freed in it. */
function once(key, use) {
  const result = use(key);
  key.free();
  return result;
}

function kemkit(name, { PrivateKey, PublicKey }, algorithm) {
  const parse = (raw) => PublicKey.fromPublicBytes(algorithm, raw);
  const expand = (seed) => PrivateKey.fromSeedBytes(algorithm, seed);
  const toBytes = (key) => ({
    secret: key.privateBytesRaw(),
    raw: once(key.publicKey(), (publicKey) => publicKey.publicBytesRaw()),
  });
  return {
    name,
    generate: () => once(PrivateKey.generate(algorithm), toBytes),
    encapsulate: (raw) => once(parse(raw), (key) => key.encapsulate()),
    decapsulate: (seed, ciphertext) => once(expand(seed), (key) => key.decapsulate(ciphertext)),
    keepPublic: (raw) => PublicKey.prototype.encapsulate.bind(parse(raw)),
    keepPrivate: (seed) => PrivateKey.prototype.decapsulate.bind(expand(seed)),
  };
}

function noble(kem) {
  const renamed = ({ cipherText, sharedSecret }) => ({ ciphertext: cipherText, sharedSecret });
  const preparing = kem.prepare && {
    keepPublic(raw) {
      const prepared = kem.prepare(raw);
      return () => renamed(prepared.encapsulate());
    },
    keepPrivate(secret, raw) {
      const prepared = kem.prepare(raw);
      return (ciphertext) => prepared.decapsulate(ciphertext, secret);
    },
  };
  return {
    name: label("@noble/post-quantum"),
    generate() {
      const { secretKey, publicKey } = kem.keygen();
      return { secret: secretKey, raw: publicKey };
    },
    encapsulate: (raw) => renamed(kem.encapsulate(raw)),
    decapsulate: (secret, ciphertext) => kem.decapsulate(ciphertext, secret),
    ...preparing,
  };
}

function liboqs(kem) {
  return {
    name: label("@oqs/liboqs-js"),
    generate() {
      const { secretKey, publicKey } = kem.generateKeyPair();
      return { secret: secretKey, raw: publicKey };
    },
    encapsulate: (raw) => kem.encapsulate(raw),
    decapsulate: (secret, ciphertext) => kem.decapsulate(ciphertext, secret),
  };
}

function pqcleanWasm(kem) {
  return {
    name: label("pqclean"),
    generate() {
      const { privateKey, publicKey } = kem.keypair();
      return { secret: privateKey, raw: publicKey };
    },
    encapsulate(raw) {
      const { key, encryptedKey } = kem.generateKey(raw);
      return { ciphertext: encryptedKey, sharedSecret: key };
    },
    decapsulate: (secret, ciphertext) => kem.decryptKey(secret, ciphertext),
  };
}

/** It has WebCrypto's interface, so every call returns a promise. */
function mlkemWasm({ default: kem }) {
  const name = "ML-KEM-768";
  const parse = (raw) => kem.importKey("raw-public", raw, name, true, ["encapsulateBits"]);
  const expand = (seed) => kem.importKey("raw-seed", seed, name, false, ["decapsulateBits"]);
  const encapsulate = async (key) => {
    const { ciphertext, sharedKey } = await kem.encapsulateBits(name, key);
    return { ciphertext, sharedSecret: sharedKey };
  };
  const decapsulate = (key, ciphertext) => kem.decapsulateBits(name, key, ciphertext);
  return {
    name: label("mlkem-wasm"),
    async generate() {
      const pair = await kem.generateKey(name, true, ["encapsulateBits", "decapsulateBits"]);
      const secret = await kem.exportKey("raw-seed", pair.privateKey);
      return { secret, raw: await kem.exportKey("raw-public", pair.publicKey) };
    },
    encapsulate: async (raw) => encapsulate(await parse(raw)),
    decapsulate: async (seed, ciphertext) => decapsulate(await expand(seed), ciphertext),
    keepPublic: async (raw) => encapsulate.bind(null, await parse(raw)),
    keepPrivate: async (seed) => decapsulate.bind(null, await expand(seed)),
  };
}

const ifInstalled = await import("mlkem-wasm").then(
  (module) => [mlkemWasm(module)],
  () => [],
);

const ours = (algorithm) => [
  kemkit("`kemkit`", full, algorithm),
  kemkit("`kemkit/kem`", small, algorithm),
];

/** The ratios are to the first. */
export const libraries = {
  "ML-KEM-768": [
    ...ours("ML-KEM-768"),
    noble(ml_kem768),
    ...ifInstalled,
    liboqs(await createMLKEM768()),
    pqcleanWasm(new pqclean.KEM("ml-kem-768")),
  ],
  "X-Wing": [...ours("X-Wing"), noble(ml_kem768_x25519)],
};
