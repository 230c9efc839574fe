// age files in memory, and their keys.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as theirs from "age-encryption";
import { age, exportPublicKey, loadPrivateKey, PrivateKey } from "kemkit";
import { altered, repository, utf8 } from "./support.js";

const read = (path) => new Uint8Array(readFileSync(join(repository, "crates", path)));
const stored = (name) => read(`kemkit-age/tests/fixtures/${name}`);
const ofTheCommand = (name) => read(`kemkit-cli/tests/inputs/${name}`);
const lines = (file) => new TextDecoder().decode(file).trim().split("\n");

const PLANS = utf8("plans");
const STORED = utf8("stored\n");
const [IDENTITY, ...OTHER_IDENTITIES] = lines(stored("v1-identities.txt"));
const [RECIPIENT, ...OTHER_RECIPIENTS] = lines(stored("v1-recipients.txt"));

test("each of many recipients opens the file, and a key that is given twice counts once", () => {
  const names = ["X-Wing", "MLKEM768-P256", "mKEM-768", ...Array(20).fill("mKEM-768-X25519")];
  const keys = names.map((name) => PrivateKey.generate(name));
  const all = keys.map((key) => key.publicKey());
  const file = age.encrypt(new Set(all), PLANS);
  for (const key of keys) assert.deepEqual(age.decrypt(key, file), PLANS);
  assert.equal(age.encrypt([...all, ...all.map(age.encodeRecipient)], PLANS).length, file.length);

  const stranger = PrivateKey.generate("mKEM-768-X25519");
  assert.deepEqual(age.decrypt([stranger, keys[7]], file), PLANS);
  assert.throws(() => age.decrypt(stranger, file), {
    name: "RejectedError",
    message: /not addressed/,
  });
});

test("keys are written and read as age-encryption writes them", async () => {
  const identity = await theirs.generateHybridIdentity();
  const recipient = await theirs.identityToRecipient(identity);
  const key = age.decodeIdentity(
    `# created: today\r\n# public key: ${recipient}\r\n${identity}\r\n`,
  );
  assert.equal(age.encodeIdentity(key), identity);
  assert.equal(age.encodeRecipient(key.publicKey()), recipient);
  assert.ok(age.decodeRecipient(recipient).equals(key.publicKey()));
});

test("stored keys and files are read as before", () => {
  const recipients = [RECIPIENT, ...OTHER_RECIPIENTS];
  const opened = [IDENTITY, ...OTHER_IDENTITIES].flatMap((identity, index) => {
    let key;
    try {
      key = age.decodeIdentity(identity);
    } catch (error) {
      assert.match(error.message, /unknown algorithm/);
      return [];
    }
    assert.equal(age.encodeIdentity(key), identity);
    assert.equal(age.encodeRecipient(key.publicKey()), recipients[index]);
    assert.deepEqual(age.decrypt(key, stored("v1.age")), STORED);
    return [key.algorithm];
  });
  assert.deepEqual(
    opened.sort(),
    ["X-Wing", "mKEM-768", "mKEM-768-X25519", "mKEM-512", "mKEM-1024"].sort(),
  );
  for (const name of ["v1-armored.age", "v1-three-slots.age"]) {
    assert.deepEqual(age.decrypt(stored("v1-identities.txt"), stored(name)), STORED);
  }
});

test("a team's file stands for its members", () => {
  const [first, ...members] = lines(stored("v1.team"));
  const team = [first, ...members.filter((line) => !line.includes("Frodo"))].join("\n");
  const file = age.encrypt(team, PLANS);
  for (const identity of [IDENTITY, OTHER_IDENTITIES[0]]) {
    assert.deepEqual(age.decrypt(identity, file), PLANS);
  }
  // A member of an algorithm that this package lacks is never left out silently.
  assert.throws(() => age.encrypt(stored("v1.team"), PLANS), /line \d+: .*unknown algorithm/);
});

test("files of age and rage open, the classical ones too", () => {
  const hardware = loadPrivateKey(ofTheCommand("age/p256.pem"));
  for (const [identity, name] of [
    [ofTheCommand("age-identity.txt"), "hello.age"],
    [ofTheCommand("age-classical.txt"), "hello-classical.age"],
    [ofTheCommand("age-classical.txt"), "age/mixed-classical.age"],
    [hardware, "age/tagged.age"],
    [hardware, "age/tagged-v2.age"],
  ]) {
    assert.deepEqual(age.decrypt(identity, ofTheCommand(name)), ofTheCommand("hello.txt"));
  }
});

test("a passphrase opens a file of age-encryption's", async () => {
  const encrypter = new theirs.Encrypter();
  encrypter.setPassphrase("sésame");
  encrypter.setScryptWorkFactor(10);
  const file = await encrypter.encrypt(PLANS);
  assert.deepEqual(age.decrypt([], file, { passphrase: "sésame" }), PLANS);
  assert.throws(() => age.decrypt([], file, { passphrase: "wrong" }), { name: "PasswordError" });
  assert.throws(() => age.decrypt(IDENTITY, file), { name: "PasswordError" });

  const harder = Buffer.from(file);
  harder.write(" 22\n", harder.indexOf(" 10\n"));
  assert.throws(() => age.decrypt([], harder, { passphrase: "sésame" }), { name: "MemoryError" });
});

test("a truncated or altered file is rejected", () => {
  const file = age.encrypt(RECIPIENT, PLANS);
  for (const at of [30, 1000, file.length - 60, file.length - 21, file.length - 1]) {
    for (const bad of [file.subarray(0, at), altered(file, at)]) {
      assert.throws(() => age.decrypt(IDENTITY, bad), { name: "RejectedError" });
    }
  }
  assert.throws(() => age.decrypt(IDENTITY, ""), {
    name: "InputError",
    message: /not an age file/,
  });
});

test("a key that cannot be used is refused with its place, and never quoted", () => {
  const singleUse = PrivateKey.generate("ML-KEM-EtM-768-Poly1305");
  for (const [bad, cause] of [
    [ofTheCommand("age/refused-recipients.txt"), "line 1: it is a classical age key"],
    [`# Bob\n${RECIPIENT.slice(0, -1)}`, "line 2: .* mistyped"],
    [IDENTITY, "a private key, and not a recipient$"],
    ["", "no key"],
    [exportPublicKey(age.decodeRecipient(RECIPIENT)), "PEM"],
    [singleUse.publicKey(), "cannot be used"],
  ]) {
    const message = new RegExp(`^recipients\\[1\\]: .*${cause}`);
    assert.throws(() => age.encrypt([RECIPIENT, bad], PLANS), { name: "InputError", message });
  }
  assert.throws(() => age.encrypt([], PLANS), /no recipient/);
  assert.throws(() => age.decryptStream([]), /no identity/);
  assert.throws(() => age.decryptStream(singleUse), { name: "SingleUseError" });
  assert.throws(
    () => age.decryptStream(IDENTITY.slice(0, -1)),
    ({ message }) => /mistyped/.test(message) && !message.includes(IDENTITY.slice(25, 35)),
  );
});

test("arguments of the wrong type are refused", () => {
  const key = age.decodeIdentity(IDENTITY);
  for (const call of [
    () => age.encrypt(key, PLANS),
    () => age.encrypt(undefined, PLANS),
    () => age.encrypt([[RECIPIENT]], PLANS),
    () => age.encrypt(RECIPIENT, PLANS.buffer),
    () => age.encrypt(RECIPIENT, PLANS, { armor: "no" }),
    () => age.encrypt(RECIPIENT, PLANS, { passphrase: "not for encrypting" }),
    () => age.decrypt(key.publicKey(), PLANS),
  ]) {
    assert.throws(call, TypeError);
  }
});
