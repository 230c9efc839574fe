// age files of every size, in memory and streamed, against the package age-encryption.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import * as theirs from "age-encryption";
import { age, PrivateKey } from "kemkit";
import { altered, memory } from "./support.js";

const CHUNK = 64 << 10;
const SIZES = [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 4 * CHUNK, 4 * CHUNK + 1];
const PLAIN = new Uint8Array(randomBytes(5 * CHUNK));
const KEY = PrivateKey.generate("X-Wing");

const encrypter = new theirs.Encrypter();
encrypter.addRecipient(age.encodeRecipient(KEY.publicKey()));
const decrypter = new theirs.Decrypter();
decrypter.addIdentity(age.encodeIdentity(KEY));

function streamOf(bytes, size = 10_007) {
  const count = Math.ceil(bytes.length / size);
  return ReadableStream.from(
    Array.from({ length: count }, (_, index) => bytes.slice(index * size, (index + 1) * size)),
  );
}

const gathered = async (stream) => new Uint8Array(await new Response(stream).arrayBuffer());
const same = (a, b) => assert.ok(Buffer.from(a).equals(b), `${a.length} and ${b.length} bytes`);

for (const size of SIZES) {
  const plain = PLAIN.subarray(0, size);

  test(`age-encryption opens ${size} bytes from here`, async () => {
    // Another kind of stanza beside theirs must not matter.
    const recipients = [PrivateKey.generate("mKEM-768").publicKey(), KEY.publicKey()];
    same(await decrypter.decrypt(age.encrypt(recipients, plain)), plain);
    const text = age.encrypt(recipients, plain, { armor: true });
    same(await decrypter.decrypt(theirs.armor.decode(text)), plain);

    const file = streamOf(plain).pipeThrough(age.encryptStream(recipients));
    same(await gathered(await decrypter.decrypt(file)), plain);
    const armored = streamOf(plain).pipeThrough(age.encryptStream(recipients, { armor: true }));
    same(await decrypter.decrypt(theirs.armor.decode(await new Response(armored).text())), plain);
  });

  test(`${size} bytes from age-encryption open here`, async () => {
    const file = await encrypter.encrypt(plain);
    const text = theirs.armor.encode(file);
    same(age.decrypt(KEY, file), plain);
    same(age.decrypt(KEY, text), plain);
    for (const stream of [await encrypter.encrypt(streamOf(plain)), streamOf(Buffer.from(text))]) {
      same(await gathered(stream.pipeThrough(age.decryptStream(KEY))), plain);
    }
  });
}

test("a file may come a byte at a time, and its key may be freed meanwhile", async () => {
  const key = PrivateKey.generate("X-Wing");
  const file = age.encrypt(key.publicKey(), PLAIN.subarray(0, 10));
  const stream = age.decryptStream(key);
  key.free();
  same(await gathered(streamOf(file, 1).pipeThrough(stream)), PLAIN.subarray(0, 10));
});

test("a truncated or altered stream ends in an error, after only authentic chunks", async () => {
  const file = age.encrypt(KEY.publicKey(), PLAIN);
  for (const [bad, chunks] of [
    [file.subarray(0, 100), 0],
    [file.subarray(0, -(CHUNK + 16)), 4],
    [file.subarray(0, -1), 4],
    [altered(file, 3 * CHUNK), 2],
    [Buffer.concat([file, Buffer.of(0)]), 5],
  ]) {
    const parts = [];
    const sink = new WritableStream({ write: (part) => parts.push(part) });
    const piped = streamOf(bad).pipeThrough(age.decryptStream(KEY)).pipeTo(sink);
    await assert.rejects(piped, { name: "RejectedError" });
    same(Buffer.concat(parts), PLAIN.subarray(0, chunks * CHUNK));
  }
});

test("a source's own error comes through, and the file is not finished", async () => {
  const fault = new Error("the disk");
  for (const transform of [age.encryptStream(KEY.publicKey()), age.decryptStream(KEY)]) {
    const source = new ReadableStream({ pull: (controller) => controller.error(fault) });
    await assert.rejects(gathered(source.pipeThrough(transform)), (error) => error === fault);
  }
  const text = ReadableStream.from(["text"]).pipeThrough(age.encryptStream(KEY.publicKey()));
  await assert.rejects(gathered(text), /must be a Uint8Array, not string/);
});

test("a stream reads only as far as its reader does, and can be cancelled", async () => {
  let pulls = 0;
  const endless = new ReadableStream({
    pull(controller) {
      pulls++;
      controller.enqueue(PLAIN);
    },
  });
  const reader = endless.pipeThrough(age.encryptStream(KEY.publicKey())).getReader();
  await reader.read();
  await new Promise((resolve) => setTimeout(resolve, 20));
  assert.ok(pulls < 6, `${pulls}`);
  await reader.cancel();
});

test("the module's memory does not grow with a file", () => {
  const before = memory.buffer.byteLength;
  const plain = new Uint8Array(16 << 20);
  same(age.decrypt(KEY, age.encrypt(KEY.publicKey(), plain)), plain);
  assert.ok(memory.buffer.byteLength - before < plain.length / 4);
});

test("a stream may be cancelled just as it fails", async () => {
  const file = age.encrypt(KEY.publicKey(), PLAIN);
  file[CHUNK >> 1] ^= 1;
  const { readable, writable } = age.decryptStream(KEY);
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const reading = reader.read();
  await new Promise((resolve) => setTimeout(resolve));
  const outcomes = await Promise.allSettled([writer.write(file), reader.cancel(), reading]);
  const reasons = outcomes.flatMap((outcome) => outcome.reason?.name ?? []);
  assert.deepEqual([...new Set(reasons)], ["RejectedError"]);
});
