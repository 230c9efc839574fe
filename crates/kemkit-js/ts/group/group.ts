import * as check from "../arguments.js";
import { type Bytes, bytes, bytesOrText, EMPTY, optional } from "../arguments.js";
import { wasm } from "../core/wasm.js";
import { Kind, Resource } from "../resource.js";
import { newPassword, storeOf } from "./arguments.js";
import { Storage } from "./storage.js";
import type {
  Addition,
  Applied,
  Change,
  Identity,
  Keep,
  PasswordOptions,
  Received,
  Store,
  StoreOptions,
} from "./types.js";

const GROUP = new Kind("Group", wasm.GroupState);

/**
 * One member's state. Get one from a `Candidate`, or from `load()`.
 *
 * A call that makes a commit or a message awaits `store` first, and gives nothing to send if that fails.
 * After any other change, await `save()`. Neither `store` nor `keep` may await a call of the group.
 *
 * A commit is pending until it is applied, by its author too. Apply only the commits that the delivery
 * service has accepted, in their order.
 */
export class Group extends Resource {
  readonly #storage: Storage;

  /** @internal */
  constructor(native: wasm.GroupState, store: Store | null) {
    super(GROUP, native);
    this.#storage = new Storage(() => GROUP.of(this), store);
  }

  /** Loads the last saved state. Later copies are saved under the same password. */
  static load(state: Uint8Array, options: StoreOptions & PasswordOptions): Group {
    const store = storeOf(check.options(options, ["store", "password"]).store);
    const password = optional(bytesOrText, options.password, "password");
    return new Group(wasm.GroupState.load(bytes(state, "state"), password), store);
  }

  /** Passes the state to `store`, if there is one, and returns another copy. It is secret. */
  async save(): Promise<Bytes> {
    return this.#storage.save();
  }

  /**
   * Frees the group without saving, and waits for a `store` or `keep` that is under way. After that the
   * state can be loaded again. As with `free()`, calls that have not finished reject with `FreedError`.
   */
  async close(): Promise<void> {
    const idle = this.#storage.inTurn(() => undefined);
    this.free();
    await idle;
  }

  /** Sets, changes or removes the password of the copies that are saved from now on. */
  setPassword(password: string | Uint8Array | null): void {
    GROUP.of(this).setPassword(newPassword(password));
  }

  /** The group's identifier, which is public and never changes. */
  get id(): Bytes {
    return GROUP.of(this).summary().id;
  }

  /** The name of the group's KEM. */
  get algorithm(): string {
    return GROUP.of(this).summary().algorithm;
  }

  /** The most children of a node in the tree. */
  get arity(): number {
    return GROUP.of(this).summary().arity;
  }

  /** The number of commits so far. */
  get epoch(): number {
    return GROUP.of(this).summary().epoch;
  }

  /** This member. */
  get identity(): Identity {
    return GROUP.of(this).summary().identity;
  }

  /** How many of its commits for the next epoch this member can apply: the last 64. */
  get pendingCommits(): number {
    return GROUP.of(this).summary().pendingCommits;
  }

  /** The names that were passed to `remove()`, and that no commit has removed yet. */
  get pendingRemovals(): string[] {
    return GROUP.of(this).pendingRemovals();
  }

  /** For how many epochs after its own a message still opens. It is 2 at first. */
  get lateEpochs(): number {
    return GROUP.of(this).summary().lateEpochs;
  }

  /** Sets `lateEpochs`, from 0 to 16. A thief of the state can open the same messages. */
  setLateEpochs(epochs: number): void {
    GROUP.of(this).setLateEpochs(check.integer(epochs, "epochs"));
  }

  /** All members, this one too, in the order of their leaves. */
  members(): Identity[] {
    return GROUP.of(this).members();
  }

  /** The leaf for which a member's parts are cut. */
  leafOf(name: string): number | undefined {
    return GROUP.of(this).leafOf(check.name(name, "name"));
  }

  /** The public tree, from which a `DeliveryService` starts. */
  publicState(): Bytes {
    return GROUP.of(this).publicState();
  }

  /**
   * Makes a commit that adds the packages' owners, and one welcome for them all. Anyone can claim any
   * name, so check each fingerprint with `inspectPackage()` first.
   */
  async add(...packages: Uint8Array[]): Promise<Addition> {
    const copies = packages.map((it) => new Uint8Array(bytes(it, "a package")));
    return this.#storage.send((state) => state.add(copies));
  }

  /**
   * Makes a commit that removes other members. `seal()` and `export()` throw `RemovalPendingError` until
   * some commit has removed them.
   */
  async remove(...names: string[]): Promise<Bytes> {
    const checked = names.map((it) => check.name(it, "a name"));
    return this.#storage.send((state) => state.remove(checked));
  }

  /** Makes a commit that replaces this member's keys, except its signing key. */
  async update(): Promise<Bytes> {
    return this.#storage.send((state) => state.update());
  }

  /** Makes a commit that replaces all of this member's keys, and so its fingerprint. */
  async replaceSigningKey(): Promise<Bytes> {
    return this.#storage.send((state) => state.replaceSigningKey());
  }

  /** Gives up all pending removals, and returns whom they were for. A sent commit can still be applied. */
  withdrawRemovals(): Identity[] {
    return GROUP.of(this).withdrawRemovals();
  }

  /** Verifies a commit or this member's part of one, and returns what it would do. */
  check(commit: Uint8Array): Change {
    return GROUP.of(this).check(bytes(commit, "commit"));
  }

  /** Verifies a commit or this member's part of one, and enters the epoch that it starts. */
  apply(commit: Uint8Array): Applied {
    const { change, ...warnings } = GROUP.of(this).apply(bytes(commit, "commit"));
    return { ...change, ...warnings };
  }

  /**
   * Signs and encrypts up to 64 MiB for the other members. The associated data, of up to 65,535 bytes, is
   * signed but travels in the clear.
   */
  async seal(
    text: Uint8Array,
    options: { associatedData?: Uint8Array | undefined } = {},
  ): Promise<Bytes> {
    const { associatedData = EMPTY } = check.options(options, ["associatedData"]);
    // The caller may change or wipe its arrays while this call waits for its turn.
    const data = new Uint8Array(bytes(associatedData, "associatedData"));
    const copy = new Uint8Array(bytes(text, "text"));
    try {
      return await this.#storage.send((state) => state.seal(copy, data));
    } finally {
      copy.fill(0);
    }
  }

  /**
   * Decrypts and verifies another member's message, and awaits `keep`. A message opens once, so no state
   * is stored until `keep` has succeeded. If it fails, the next `open` or store tries it again.
   */
  open(message: Uint8Array, keep: Keep): Promise<Received>;
  /** Decrypts and verifies another member's message, in a group that has no `store`. It opens once. */
  open(message: Uint8Array): Received;
  open(message: Uint8Array, keep?: Keep): Received | Promise<Received> {
    const open = (state: wasm.GroupState) => state.open(bytes(message, "message"));
    if (typeof keep === "function") return this.#storage.receive(open, keep);
    if (keep === undefined && this.#storage.isInMemory) return open(GROUP.of(this));
    throw check.wrongType(
      "keep",
      "a function that writes the text before the state is stored",
      keep,
    );
  }

  /**
   * A secret that every member of this epoch gets, and nobody else. Each label, context and length gives
   * an unrelated one, of 32 bytes by default and up to 1 MiB.
   */
  export(
    label: string | Uint8Array,
    options: { context?: Uint8Array | undefined; length?: number | undefined } = {},
  ): Bytes {
    const { context = EMPTY, length = 32 } = check.options(options, ["context", "length"]);
    const inputs = [bytesOrText(label, "label"), bytes(context, "context")] as const;
    return GROUP.of(this).exportSecret(...inputs, check.integer(length, "length"));
  }

  /** Makes a signed request that another member remove this one. */
  askToLeave(): Bytes {
    return GROUP.of(this).askToLeave();
  }

  /** Verifies a request to leave, and returns the member to remove. */
  checkLeaveRequest(request: Uint8Array): Identity {
    return GROUP.of(this).checkLeaveRequest(bytes(request, "request"));
  }
}
