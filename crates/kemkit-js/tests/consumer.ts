// A program that tsc checks against the installed package's types. It is never run.

import * as kemkit from "kemkit";
import { group, hpke, mkem, PrivateKey, PublicKey } from "kemkit";
import * as small from "kemkit/kem";

using key = PrivateKey.generate("X-Wing");
const publicKey = PublicKey.fromPublicBytes(key.algorithm, key.publicKey().publicBytesRaw());
const { ciphertext, sharedSecret }: kemkit.Encapsulation = mkem.encapsulate([publicKey]);

// WebCrypto takes only an array whose buffer is known not to be shared.
await crypto.subtle.importKey("raw", sharedSecret, "HKDF", false, ["deriveKey"]);
await crypto.subtle.digest("SHA-256", key.decapsulate(ciphertext));

kemkit.exportPrivateKey(key, { password: "secret" }) satisfies string;
kemkit.exportPublicKey(publicKey, { encoding: "der" }) satisfies Uint8Array;
kemkit.algorithms().get("X-Wing")?.publicKeySize satisfies number | undefined;
new hpke.Sender(publicKey, { suite: "shake256-chacha20poly1305" }).enc satisfies Uint8Array;
new small.RejectedError() satisfies kemkit.InputError;

using member: group.Group = group.Candidate.generate("alice").create({ store: async () => {} });
member.apply(await member.update()).stillMembers satisfies group.Identity[];

// @ts-expect-error: A string is not bytes.
hpke.seal(publicKey, "text");
// @ts-expect-error: There is no such suite.
hpke.seal(publicKey, ciphertext, { suite: "sha256-aes" });
// @ts-expect-error: A private key is not a public one.
hpke.seal(key, ciphertext);
// @ts-expect-error: The modules do not share keys.
hpke.open(small.PrivateKey.generate("X-Wing"), ciphertext);
// @ts-expect-error: A group must be told how to store its state, or not to.
group.Group.load(ciphertext, {});
// @ts-expect-error: A key has no public constructor.
new PrivateKey("X-Wing");
