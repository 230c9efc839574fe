import assert from "node:assert/strict";
import { test } from "node:test";
import { FreedError, hpke, InputError, PrivateKey, RejectedError } from "kemkit";
import { altered, random, utf8 } from "./support.js";

const key = PrivateKey.generate("X-Wing");
const publicKey = key.publicKey();
const message = utf8("message");

test("a message opens only with its key and its options", () => {
  const options = { suite: "shake256-chacha20poly1305", info: utf8("info"), aad: utf8("aad") };
  const sealed = hpke.seal(publicKey, message, options);
  assert.deepEqual(hpke.open(key, sealed, options), message);
  for (const option of Object.keys(options)) {
    assert.throws(() => hpke.open(key, sealed, { ...options, [option]: undefined }), RejectedError);
  }
  for (const bad of [altered(sealed), altered(sealed, 1125), sealed.subarray(0, 100)]) {
    assert.throws(() => hpke.open(key, bad, options), RejectedError);
  }
  assert.throws(() => hpke.open(PrivateKey.generate("X-Wing"), sealed, options), RejectedError);
});

test("a wrong type or a misspelled option is refused", () => {
  assert.throws(() => hpke.seal(publicKey, "text"), /plaintext must be a Uint8Array, not string/);
  for (const options of [{ aad: "text" }, { info: null }, { AAD: message }, message, null, "x"]) {
    assert.throws(() => hpke.seal(publicKey, message, options), TypeError);
  }
  assert.throws(() => hpke.seal(publicKey, message, { psk: random(32) }), TypeError);
  assert.throws(() => new hpke.Sender(publicKey, { aad: message }), TypeError);
  assert.throws(() => new hpke.Sender(publicKey).seal(message, message), TypeError);
});

test("an unknown suite, half a pre-shared key or a KEM without HPKE is refused", () => {
  assert.throws(() => hpke.seal(publicKey, message, { suite: "aes" }), /KDF-AEAD.*turboshake256/);
  assert.throws(() => new hpke.Sender(publicKey, { psk: random(32) }), /together/);
  for (const other of ["mKEM-768", "ML-KEM-EtM-768-GMAC"].map(PrivateKey.generate)) {
    assert.throws(() => hpke.seal(other.publicKey(), message), { name: "InputError" });
    assert.throws(() => hpke.open(other, random(2000)), { name: "InputError" });
  }
});

test("a receiver takes each message once and in order, and outlives a refusal", () => {
  const sender = new hpke.Sender(publicKey);
  const receiver = new hpke.Receiver(key, sender.enc);
  const [first, second] = [sender.seal(message), sender.seal(new Uint8Array())];
  assert.throws(() => receiver.open(second), RejectedError);
  assert.deepEqual(receiver.open(first), message);
  assert.throws(() => receiver.open(first), RejectedError);
  assert.equal(receiver.open(second).length, 0);
  sender.free();
  assert.throws(() => sender.seal(message), FreedError);
});

test("an export's length is checked", () => {
  const sender = new hpke.Sender(publicKey, { suite: "sha256-exportonly" });
  assert.equal(sender.export(message, 255 * 32).length, 255 * 32);
  for (const length of [255 * 32 + 1, 2 ** 31, 2 ** 32, -1, 1.5, Number.NaN]) {
    assert.throws(() => sender.export(message, length), InputError);
  }
  assert.throws(() => sender.export(message, "32"), TypeError);
  assert.throws(() => sender.seal(message), InputError);
});
