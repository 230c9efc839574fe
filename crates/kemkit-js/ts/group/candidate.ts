import * as check from "../arguments.js";
import { type Bytes, bytes, bytesOrText, optional } from "../arguments.js";
import { codeOf } from "../core/algorithms.js";
import { wasm } from "../core/wasm.js";
import { InputError } from "../errors.js";
import { Kind, Resource } from "../resource.js";
import { newPassword, storeOf } from "./arguments.js";
import { Group } from "./group.js";
import type { Identity, PasswordOptions, StoreOptions } from "./types.js";

const CANDIDATE = new Kind("Candidate", wasm.CandidateState);

/**
 * The private half of a package. Creating or joining a group uses it up, and any later call throws
 * `SingleUseError`. If that fails, it can try again.
 */
export class Candidate extends Resource {
  private constructor(native: wasm.CandidateState) {
    super(CANDIDATE, native);
  }

  /**
   * Makes fresh keys, for one group over a multi-recipient KEM: by default `"mKEM-768-X25519"`. A password
   * passes on to the group that it enters.
   */
  static generate(
    name: string,
    options: PasswordOptions & { algorithm?: string | undefined } = {},
  ): Candidate {
    const { algorithm = "mKEM-768-X25519" } = check.options(options, ["algorithm", "password"]);
    const password = optional(bytesOrText, options.password, "password");
    return new Candidate(
      wasm.CandidateState.generate(codeOf(algorithm), check.name(name, "name"), password),
    );
  }

  /** Loads what `save()` returned. Later copies are saved under the same password. */
  static load(state: Uint8Array, options: PasswordOptions = {}): Candidate {
    const { password } = check.options(options, ["password"]);
    return new Candidate(
      wasm.CandidateState.load(bytes(state, "state"), optional(bytesOrText, password, "password")),
    );
  }

  /** Returns the state, which is secret. Erase this copy once the group's is stored. */
  save(): Bytes {
    return CANDIDATE.of(this).save();
  }

  /** Sets, changes or removes the password of the copies that are saved from now on. */
  setPassword(password: string | Uint8Array | null): void {
    CANDIDATE.of(this).setPassword(newPassword(password));
  }

  /** The name and the fingerprint in its package. */
  get identity(): Identity {
    return CANDIDATE.of(this).identity();
  }

  /** Returns what a member needs to add this candidate. It is public. */
  package(): Bytes {
    return CANDIDATE.of(this).packageBytes();
  }

  /** Signs the package again, with the same keys. At first it expires after 90 days. */
  setExpiry(expires: Date): void {
    const milliseconds = Date.prototype.getTime.call(expires);
    if (Number.isNaN(milliseconds)) throw new InputError("expires is an invalid Date");
    CANDIDATE.of(this).setExpiry(milliseconds / 1000);
  }

  /** Starts a group of one. The default `arity` makes updates smallest at 32,768 members. */
  create(options: StoreOptions & { arity?: number | undefined }): Group {
    const store = storeOf(check.options(options, ["store", "arity"]).store);
    const arity = optional(check.integer, options.arity, "arity");
    return new Group(CANDIDATE.of(this).create(arity), store);
  }

  /**
   * Enters a group, if the member whose fingerprint is `inviter` has signed the welcome. Anyone with the
   * package can make a welcome, so get the fingerprint from a source that you trust.
   */
  join(welcome: Uint8Array, options: StoreOptions & { inviter: Uint8Array }): Group {
    const store = storeOf(check.options(options, ["inviter", "store"]).store);
    const inviter = bytes(options.inviter, "inviter");
    return new Group(CANDIDATE.of(this).join(bytes(welcome, "welcome"), inviter), store);
  }
}
