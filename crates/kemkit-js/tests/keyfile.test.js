import assert from "node:assert/strict";
import { test } from "node:test";
import * as kemkit from "kemkit";
import { hex, utf8 } from "./support.js";

const { exportPrivateKey, exportPublicKey, loadPrivateKey, loadPublicKey } = kemkit;
const { algorithms, InputError, PasswordError, PrivateKey } = kemkit;

const key = PrivateKey.generate("ML-KEM-768");
const isKey = (loaded) => loaded.publicKey().equals(key.publicKey());

test("every key that can be stored comes back from each encoding", () => {
  for (const { name, singleUse, multiRecipient } of algorithms().values()) {
    if (singleUse) continue;
    const stored = PrivateKey.generate(name);
    for (const encoding of multiRecipient ? ["pem", "der"] : ["pem", "der", "jwk"]) {
      const file = exportPrivateKey(stored, { encoding });
      assert.equal(typeof file, encoding === "der" ? "object" : "string");
      assert.deepEqual(loadPrivateKey(file).privateBytesRaw(), stored.privateBytesRaw());
      const loaded = loadPublicKey(exportPublicKey(stored.publicKey(), { encoding }));
      assert.ok(loaded.equals(stored.publicKey()));
    }
  }
});

test("a file reads as people save it", () => {
  const saved = `\ufeff${exportPrivateKey(key).replaceAll("\n", "\r\n")}`;
  for (const file of [saved, utf8(saved), Buffer.from(saved, "utf16le")]) {
    assert.ok(isKey(loadPrivateKey(file)));
  }
  assert.ok(isKey(loadPrivateKey(hex(key.privateBytesRaw()), { algorithm: "ML-KEM-768" })));
});

test("a password is needed, and must be right", () => {
  const pem = exportPrivateKey(key, { password: "pässword" });
  assert.match(pem, /^-----BEGIN ENCRYPTED PRIVATE KEY-----/);
  assert.ok(isKey(loadPrivateKey(pem, { password: utf8("pässword") })));
  assert.throws(() => loadPrivateKey(pem), PasswordError);
  assert.throws(() => loadPrivateKey(pem, { password: "password" }), PasswordError);
});

test("a password that would not be used never gives a plain file", () => {
  for (const options of ["secret", { passphrase: "secret" }, { password: null }, { password: 1 }]) {
    assert.throws(() => exportPrivateKey(key, options), TypeError);
  }
  for (const options of [{ password: "" }, { password: "secret", encoding: "jwk" }]) {
    assert.throws(() => exportPrivateKey(key, options), InputError);
  }
});

test("a wrong file or option is refused", () => {
  const pem = exportPublicKey(key.publicKey());
  assert.throws(() => loadPrivateKey(pem), InputError);
  assert.throws(() => loadPublicKey(pem, { algorithm: "X-Wing" }), /ML-KEM-768/);
  assert.throws(() => loadPublicKey(pem.slice(0, 500)), InputError);
  assert.throws(() => loadPublicKey(1), TypeError);
  assert.throws(() => exportPrivateKey(key, { encoding: "PEM" }), /encoding must be/);
  assert.throws(() => exportPrivateKey(key, { form: "raw" }), /form must be/);
});
