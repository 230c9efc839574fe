// The order in which a group's texts and states reach the application's storage.

import type { Bytes } from "../arguments.js";
import type { wasm } from "../core/wasm.js";
import type { Store } from "./types.js";

/**
 * Calls take turns here, so that an older state cannot replace a newer one.
 * @internal
 */
export class Storage {
  /** It throws once the group is freed, which ends every call that is waiting or under way. */
  readonly #state: () => wasm.GroupState;
  readonly #store: Store | null;
  /** A call of `keep` for each text that is not yet kept. Until it is, no state is stored. */
  readonly #unkept: (() => unknown)[] = [];
  #lastTurn: Promise<unknown> = Promise.resolve();
  #hasFailed = false;
  #isInCallback = false;

  constructor(state: () => wasm.GroupState, store: Store | null) {
    this.#state = state;
    this.#store = store;
  }

  get isInMemory(): boolean {
    return this.#store === null;
  }

  /** Runs `task` after all earlier ones have ended. */
  inTurn<T>(task: () => T | Promise<T>): Promise<T> {
    this.#refuseCallback();
    const result = this.#lastTurn.then(task);
    this.#lastTurn = Promise.allSettled([result]).then(() => undefined);
    return result;
  }

  save(): Promise<Bytes> {
    return this.inTurn(() => this.#write());
  }

  /** Makes a commit or a message, and returns it once the state is stored. */
  send<T>(make: (state: wasm.GroupState) => T): Promise<T> {
    return this.inTurn(async () => {
      // Otherwise each failed try would use up a message key, or the place of a pending commit.
      if (this.#hasFailed && !this.isInMemory) (await this.#write()).fill(0);
      const outgoing = make(this.#state());
      if (!this.isInMemory) (await this.#write()).fill(0);
      return outgoing;
    });
  }

  /** Opens a message at once, before a commit can end its epoch, and returns it once it is kept. */
  async receive<T>(open: (state: wasm.GroupState) => T, keep: (opened: T) => unknown): Promise<T> {
    this.#refuseCallback();
    try {
      const opened = open(this.#state());
      this.#unkept.push(() => keep(opened));
      return opened;
    } finally {
      // A refusal waits too. It may say that the message was seen, and then the caller drops it.
      await this.inTurn(async () => {
        while (this.#unkept.length > 0) await this.#keepNext();
      });
    }
  }

  async #write(): Promise<Bytes> {
    this.#hasFailed = true;
    // Nothing may be awaited between this loop and `save`, because a message could be opened there.
    while (this.#unkept.length > 0) await this.#keepNext();
    const state = this.#state().save();
    try {
      await this.#call(() => this.#store?.call(undefined, state.slice()));
    } catch (error) {
      state.fill(0);
      throw error;
    }
    this.#hasFailed = false;
    return state;
  }

  async #keepNext(): Promise<void> {
    await this.#call(() => this.#unkept[0]?.());
    this.#unkept.shift();
  }

  /** Awaits the application's code. It throws if the group is freed before or meanwhile. */
  async #call(callback: () => unknown): Promise<void> {
    this.#state();
    let result: unknown;
    try {
      this.#isInCallback = true;
      result = callback();
    } finally {
      this.#isInCallback = false;
    }
    await result;
    this.#state();
  }

  /** After a callback's first `await`, nothing tells its calls from anyone else's. */
  #refuseCallback(): void {
    if (this.#isInCallback) {
      throw new TypeError("store and keep cannot make this call, because it waits for them");
    }
  }
}
