import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import * as full from "kemkit";
import * as small from "kemkit/kem";
import { hex, needsVectors, repository, unhex, vectors, withRandomness } from "./support.js";

const { hpke, InputError, mkem, RejectedError } = full;

/** A test of each case in a file of the public vectors. */
function testEach(file, check) {
  test(file, needsVectors, () => {
    assert.ok(vectors(file).length > 0);
    for (const entry of vectors(file)) check(entry);
  });
}

function checkValidity(isValid, parse) {
  if (isValid) parse();
  else assert.throws(parse, InputError);
}

for (const [entry, { PrivateKey, PublicKey }] of Object.entries({ full, small })) {
  describe(`the ${entry} module`, () => {
    testEach("mlkem/keygen.json", ({ parameterSet, d, z, ek, dk }) => {
      const key = withRandomness(unhex(d + z), () => PrivateKey.generate(parameterSet));
      assert.equal(hex(key.publicKey().publicBytesRaw()), ek);
      assert.equal(hex(key.privateBytesRaw({ form: "expanded" })), dk);
    });

    /** Five uses cover the plain key and the prepared one. */
    function checkEncapsulation(key, coins, ciphertext, secret) {
      for (let use = 0; use < 5; use++) {
        const sent = withRandomness(unhex(coins), () => key.encapsulate());
        assert.deepEqual([hex(sent.ciphertext), hex(sent.sharedSecret)], [ciphertext, secret]);
      }
    }

    testEach("mlkem/encaps.json", ({ parameterSet, ek, m, c, k }) => {
      checkEncapsulation(PublicKey.fromPublicBytes(parameterSet, unhex(ek)), m, c, k);
    });

    testEach("mlkem/decaps.json", ({ parameterSet, dk, c, k }) => {
      const key = PrivateKey.fromExpandedBytes(parameterSet, unhex(dk));
      assert.equal(hex(key.decapsulate(unhex(c))), k);
    });

    testEach("mlkem/ek_check.json", ({ parameterSet, ek, valid }) => {
      checkValidity(valid, () => PublicKey.fromPublicBytes(parameterSet, unhex(ek)));
    });

    testEach("mlkem/dk_check.json", ({ parameterSet, dk, valid }) => {
      checkValidity(valid, () => PrivateKey.fromExpandedBytes(parameterSet, unhex(dk)));
    });

    testEach("xwing/xwing.json", ({ seed, pk, eseed, ct, ss }) => {
      const key = PrivateKey.fromSeedBytes("X-Wing", unhex(seed));
      assert.equal(hex(key.publicKey().publicBytesRaw()), pk);
      checkEncapsulation(key.publicKey(), eseed, ct, ss);
      assert.equal(hex(key.decapsulate(unhex(ct))), ss);
    });
  });
}

const KEMS = {
  64: "ML-KEM-512",
  65: "ML-KEM-768",
  66: "ML-KEM-1024",
  80: "MLKEM768-P256",
  81: "MLKEM1024-P384",
  25722: "X-Wing",
};
const KDFS = { 1: "sha256", 2: "sha384", 16: "shake128", 17: "shake256", 19: "turboshake256" };
const AEADS = { 1: "aes128gcm", 2: "aes256gcm", 3: "chacha20poly1305" };

for (const file of ["hpke/hpke_pq.json", "hpke/hpke_nist_hybrids.json"]) {
  testEach(file, (entry) => {
    const key = full.PrivateKey.fromSeedBytes(KEMS[entry.kem_id], unhex(entry.skRm));
    const suite = `${KDFS[entry.kdf_id]}-${AEADS[entry.aead_id]}`;
    const options = { suite, info: unhex(entry.info) };
    const receiver = new hpke.Receiver(key, unhex(entry.enc), options);
    const sender = withRandomness(
      unhex(entry.ikmE),
      () => new hpke.Sender(key.publicKey(), options),
    );
    assert.equal(hex(sender.enc), entry.enc);
    for (const { aad, pt, ct } of entry.encryptions) {
      assert.equal(hex(sender.seal(unhex(pt), { aad: unhex(aad) })), ct);
      assert.equal(hex(receiver.open(unhex(ct), { aad: unhex(aad) })), pt);
    }
    for (const { exporter_context: context, L, exported_value: value } of entry.exports) {
      for (const end of [sender, receiver]) assert.equal(hex(end.export(unhex(context), L)), value);
    }
  });
}

testEach("lamps/keys.json", ({ parameterSet, ek }) => {
  for (const form of ["seed", "expanded", "both"]) {
    const pem = vectors(`lamps/${parameterSet}-${form}.priv`);
    assert.equal(full.exportPrivateKey(full.loadPrivateKey(pem), { form }).trim(), pem.trim());
  }
  for (const file of [`${parameterSet}.pub`, `${parameterSet}.crt`]) {
    assert.equal(hex(full.loadPublicKey(vectors(`lamps/${file}`)).publicBytesRaw()), ek);
  }
});

/** What the package makes of one request of `kemkit kat`. */
function answer({ op, alg, seed, rho, ek, eks, coins, ct }) {
  if (op === "encaps") {
    const keys = (eks ?? [ek]).map((raw) => full.PublicKey.fromPublicBytes(alg, unhex(raw)));
    const encapsulate = () => (eks ? mkem.encapsulate(keys) : keys[0].encapsulate());
    const sent = withRandomness(unhex(coins), encapsulate);
    return { ct: hex(sent.ciphertext), ss: hex(sent.sharedSecret) };
  }
  const generate = () => (rho ? mkem.generate(alg, unhex(rho)) : full.PrivateKey.generate(alg));
  const key = withRandomness(unhex(seed), generate);
  if (op === "keygen") return { ek: hex(key.publicKey().publicBytesRaw()) };
  return { ss: hex(key.decapsulate(unhex(ct))) };
}

for (const file of ["vectors/etm.jsonl", "vectors/mkem.jsonl"]) {
  test(file, () => {
    for (const line of readFileSync(join(repository, file), "utf8").trim().split("\n")) {
      const { note, request, expect } = JSON.parse(line);
      const { error, accepted = true, shared, slots, ...expected } = expect;
      if (slots) expected.ct = shared + slots.join("");
      if (error) assert.throws(() => answer(request), InputError, note);
      else if (!accepted) assert.throws(() => answer(request), RejectedError, note);
      else assert.deepEqual(answer(request), expected, note);
    }
  });
}
