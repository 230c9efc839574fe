// usage: node member.mjs STATE
//
// A member in JavaScript, which answers the same calls as member.py.

import { readFile, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { group as groups } from "../../crates/kemkit-js/lib/index.js";

const path = process.argv[2];
const store = (state) => writeFile(path, state);
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const unhex = (text) => Buffer.from(text, "hex");
const decode = (bytes) => Buffer.from(bytes).toString();

let candidate;
let group;

const member = {
  init(name) {
    candidate = groups.Candidate.generate(name);
    return hex(candidate.package());
  },
  create() {
    group = candidate.create({ store });
  },
  async join(welcome, inviter) {
    group = candidate.join(unhex(welcome), { inviter: unhex(inviter), store });
    await group.save();
  },
  async load(password) {
    group = groups.Group.load(await readFile(path), { store, password: password ?? undefined });
    await member.lock(null);
  },
  async lock(password) {
    group.setPassword(password);
    await group.save();
  },
  members: () => Object.fromEntries(group.members().map((it) => [it.name, hex(it.fingerprint)])),
  async add(packageBytes) {
    const { commit, welcome } = await group.add(unhex(packageBytes));
    return [hex(commit), hex(welcome)];
  },
  remove: async (name) => hex(await group.remove(name)),
  update: async () => hex(await group.update()),
  rekey: async () => hex(await group.replaceSigningKey()),
  cut: (commit, leaf) => hex(groups.cut(unhex(commit), [leaf])[0]),
  async apply(commit) {
    const { author } = group.apply(unhex(commit));
    await group.save();
    return author.name;
  },
  async seal(text, data) {
    return hex(await group.seal(Buffer.from(text), { associatedData: Buffer.from(data) }));
  },
  async open(message) {
    const { sender, text, associatedData, hasReplacedKey } = await group.open(
      unhex(message),
      () => {},
    );
    await group.save();
    return [sender.name, decode(text), decode(associatedData), hasReplacedKey];
  },
  export: (label) => hex(group.export(label)),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [call, ...args] = JSON.parse(line);
  try {
    console.log(JSON.stringify((await member[call](...args)) ?? null));
  } catch (error) {
    if (!(error instanceof groups.GroupError)) throw error;
    console.log(JSON.stringify({ error: error.code }));
  }
}
