// Agreement with other packages, in both directions.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Aes128Gcm, Aes256Gcm, CipherSuite, HkdfSha256, HkdfSha512 } from "@hpke/core";
import { XWing } from "@hpke/hybridkem-x-wing";
import { ml_kem768_p256, ml_kem768_x25519, ml_kem1024_p384 } from "@noble/post-quantum/hybrid.js";
import { ml_kem512, ml_kem768, ml_kem1024 } from "@noble/post-quantum/ml-kem.js";
import * as full from "kemkit";
import * as small from "kemkit/kem";
import { altered, random, utf8 } from "./support.js";

const NOBLE = {
  "ML-KEM-512": ml_kem512,
  "ML-KEM-768": ml_kem768,
  "ML-KEM-1024": ml_kem1024,
  "X-Wing": ml_kem768_x25519,
  "MLKEM768-P256": ml_kem768_p256,
  "MLKEM1024-P384": ml_kem1024_p384,
};

for (const [entry, { algorithms, PrivateKey, PublicKey }] of Object.entries({ full, small })) {
  for (const [name, noble] of Object.entries(NOBLE).filter(([name]) => algorithms().has(name))) {
    test(`${name} of the ${entry} module agrees with @noble/post-quantum`, () => {
      const ours = PrivateKey.generate(name);
      const toUs = noble.encapsulate(ours.publicKey().publicBytesRaw());
      assert.deepEqual(ours.decapsulate(toUs.cipherText), toUs.sharedSecret);

      const theirs = noble.keygen();
      const sent = PublicKey.fromPublicBytes(name, theirs.publicKey).encapsulate();
      assert.deepEqual(noble.decapsulate(sent.ciphertext, theirs.secretKey), sent.sharedSecret);

      const load = name.startsWith("ML-KEM") ? "fromExpandedBytes" : "fromSeedBytes";
      const bad = altered(sent.ciphertext);
      const rejection = PrivateKey[load](name, theirs.secretKey).decapsulate(bad);
      assert.deepEqual(rejection, noble.decapsulate(bad, theirs.secretKey));
    });
  }
}

const { hpke, PrivateKey, PublicKey } = full;
const view = (buffer) => new Uint8Array(buffer);

/** A key pair of each side's making, with the public key as the other side holds it. */
async function exchangeKeys(kem) {
  const ours = PrivateKey.generate("X-Wing");
  const theirs = await kem.generateKeyPair();
  const raw = view(await kem.serializePublicKey(theirs.publicKey));
  const toUs = await kem.deserializePublicKey(ours.publicKey().publicBytesRaw());
  return { ours, theirs, toUs, toThem: PublicKey.fromPublicBytes("X-Wing", raw) };
}

test("X-Wing agrees with @hpke/hybridkem-x-wing", async () => {
  const kem = new XWing();
  const { ours, theirs, toUs, toThem } = await exchangeKeys(kem);
  const { enc, sharedSecret } = await kem.encap({ recipientPublicKey: toUs });
  assert.deepEqual(ours.decapsulate(view(enc)), view(sharedSecret));
  const sent = toThem.encapsulate();
  const received = await kem.decap({ recipientKey: theirs, enc: sent.ciphertext });
  assert.deepEqual(view(received), sent.sharedSecret);
});

const [info, aad, message] = ["info", "aad", "message"].map(utf8);

test("the default suite's single messages agree with @hpke/core", async () => {
  const peer = new CipherSuite({ kem: new XWing(), kdf: new HkdfSha256(), aead: new Aes256Gcm() });
  const { ours, theirs, toUs, toThem } = await exchangeKeys(peer.kem);
  const { enc, ct } = await peer.seal({ recipientPublicKey: toUs, info }, message, aad);
  assert.deepEqual(hpke.open(ours, Buffer.concat([enc, ct].map(view)), { info, aad }), message);

  const sealed = hpke.seal(toThem, message, { info, aad });
  const recipient = { recipientKey: theirs, enc: sealed.slice(0, 1120), info };
  assert.deepEqual(view(await peer.open(recipient, sealed.slice(1120), aad)), message);
});

test("contexts with a pre-shared key agree with @hpke/core", async () => {
  const peer = new CipherSuite({ kem: new XWing(), kdf: new HkdfSha512(), aead: new Aes128Gcm() });
  const { ours, theirs, toUs, toThem } = await exchangeKeys(peer.kem);
  const psk = { id: utf8("id"), key: random(32) };
  const options = { suite: "sha512-aes128gcm", info, psk: psk.key, pskId: psk.id };

  const theirSender = await peer.createSenderContext({ recipientPublicKey: toUs, info, psk });
  const receiver = new hpke.Receiver(ours, view(theirSender.enc), options);
  const sender = new hpke.Sender(toThem, options);
  const recipient = { recipientKey: theirs, enc: sender.enc, info, psk };
  const theirReceiver = await peer.createRecipientContext(recipient);
  for (let count = 0; count < 3; count++) {
    assert.deepEqual(receiver.open(view(await theirSender.seal(message, aad)), { aad }), message);
    assert.deepEqual(view(await theirReceiver.open(sender.seal(message, { aad }), aad)), message);
  }
  assert.deepEqual(sender.export(info, 40), view(await theirReceiver.export(info, 40)));
});
