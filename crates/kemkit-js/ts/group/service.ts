// A server's part, which needs no secret.

import * as check from "../arguments.js";
import { type Bytes, bytes, integer, optional } from "../arguments.js";
import { wasm } from "../core/wasm.js";
import { Kind, Resource } from "../resource.js";
import type { Identity } from "./types.js";

const SERVICE = new Kind("DeliveryService", wasm.ServiceState);

/** Returns the part of a commit for the member at each leaf. It needs no state. */
export function cut(commit: Uint8Array, leaves: Iterable<number>): Bytes[] {
  const checked = Uint32Array.from([...leaves], (leaf) => integer(leaf, "a leaf"));
  return wasm.groupCut(bytes(commit, "commit"), checked);
}

/**
 * A group's public tree, and the commits that some member still needs.
 *
 * It accepts one commit for each epoch, and cuts each member's part of it. You add the transport, the
 * storage, and who may connect.
 */
export class DeliveryService extends Resource {
  private constructor(native: wasm.ServiceState) {
    super(SERVICE, native);
  }

  /**
   * Loads a member's `publicState()`, or what `save()` returned. Anyone can make a group, so take a public
   * state only from someone who may set one up.
   */
  static load(state: Uint8Array): DeliveryService {
    return new DeliveryService(wasm.ServiceState.load(bytes(state, "state")));
  }

  /** Returns the tree and the commits. Store this before anyone hears of a new commit. */
  save(): Bytes {
    return SERVICE.of(this).save();
  }

  /** The group's identifier. */
  get id(): Bytes {
    return SERVICE.of(this).id();
  }

  /** The epoch that the last accepted commit started. */
  get epoch(): number {
    return SERVICE.of(this).epoch();
  }

  /** All members, in the order of their leaves. */
  members(): Identity[] {
    return SERVICE.of(this).members();
  }

  /** A member's leaf. Note it, because a removed member still needs its last parts. */
  leafOf(name: string): number | undefined {
    return SERVICE.of(this).leafOf(check.name(name, "name"));
  }

  /**
   * Accepts a commit, and returns the epoch that it starts. A later rival throws `TooLateError`. With a
   * welcome it accepts both or neither, so deliver the welcome exactly if this returns.
   */
  accept(commit: Uint8Array, options: { welcome?: Uint8Array | undefined } = {}): number {
    const welcome = optional(bytes, check.options(options, ["welcome"]).welcome, "welcome");
    return SERVICE.of(this).accept(bytes(commit, "commit"), welcome);
  }

  /** The part of the commit that started `epoch`, for the member who had `leaf` before it. */
  part(epoch: number, leaf: number): Bytes {
    return SERVICE.of(this).part(integer(epoch, "epoch"), integer(leaf, "leaf"));
  }

  /** Drops the commits up to the one that started `epoch`, once every member has them. */
  forgetThrough(epoch: number): void {
    SERVICE.of(this).forgetThrough(integer(epoch, "epoch"));
  }

  /**
   * Goes back to a member's public state, after the members have refused an accepted commit. Any member
   * who did apply a later commit is left behind, so do not act on the word of one.
   */
  rewind(publicState: Uint8Array): void {
    SERVICE.of(this).rewind(bytes(publicState, "publicState"));
  }

  /** Verifies a request to leave, and returns the member to remove. */
  checkLeaveRequest(request: Uint8Array): Identity {
    return SERVICE.of(this).checkLeaveRequest(bytes(request, "request"));
  }
}
