// What the tests of groups share.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { group } from "kemkit";
import { repository } from "./support.js";

/** The options of a group in memory. */
export const IN_MEMORY = { store: null };

export function fixture(name) {
  const path = join(repository, "crates/kemkit-group/tests/fixtures", name);
  return Uint8Array.from(readFileSync(path));
}

/** The members of a new group, in epoch 1. The first has the store. */
export async function groupOf(names, { store = null, ...options } = {}) {
  const [first, ...others] = names.map((name) => group.Candidate.generate(name, options));
  const founder = first.create({ store });
  const { commit, welcome } = await founder.add(...others.map((it) => it.package()));
  founder.apply(commit);
  const inviter = founder.identity.fingerprint;
  return [founder, ...others.map((it) => it.join(welcome, { inviter, store: null }))];
}

/** What `assert.throws` must find in a refusal. */
export const refusal = (code, type = group.GroupError) => ({ code, constructor: type });

export const names = (identities) => identities.map((identity) => identity.name);
