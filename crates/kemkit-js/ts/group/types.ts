import type { Bytes } from "../arguments.js";

/** Writes a group's state durably, over the last copy. A promise that it returns is awaited. */
export type Store = (state: Bytes) => unknown;

/** Writes an opened message durably. After a failure or a crash it gets the same message again. */
export type Keep = (received: Received) => unknown;

export interface StoreOptions {
  /** It runs before a commit or a message is returned, and in `save()`. `null` is for a group in memory. */
  store: Store | null;
}

export interface PasswordOptions {
  /** Each saved copy of the state is encrypted under it. */
  password?: string | Uint8Array | undefined;
}

/** A member. Anyone can claim any name, so decide whom to trust by the fingerprint. */
export interface Identity {
  readonly name: string;
  /** SHA-256 of its signing key. */
  readonly fingerprint: Bytes;
}

export interface Addition {
  /** For the delivery service. */
  readonly commit: Bytes;
  /** For all the new members, once the commit has been accepted. */
  readonly welcome: Bytes;
}

/** What a commit does. */
export interface Change {
  /** Its author, with the signing key that it had before. */
  readonly author: Identity;
  readonly added: Identity[];
  readonly removed: Identity[];
  /** The author's fingerprint from now on, if it replaces its signing key. */
  readonly newFingerprint: Bytes | undefined;
}

/** What a commit has done, and whom this member may not want in the group. */
export interface Applied extends Change {
  /** Those whom this member is removing, and whom the commit has kept. Remove them again. */
  readonly stillMembers: Identity[];
  /** Those who got a signing key that had been removed or replaced. */
  readonly readmitted: Identity[];
  /**
   * A commit from a version 1 state was lost, and may have been a removal. Check the members, and then
   * call `withdrawRemovals()`.
   */
  readonly hasUnknownRemoval: boolean;
}

/** A message that has been opened and verified. */
export interface Received {
  readonly sender: Identity;
  /** The sender has changed its signing key since. If its state was stolen, this may be the thief's. */
  readonly hasReplacedKey: boolean;
  readonly epoch: number;
  readonly associatedData: Bytes;
  readonly text: Bytes;
}

export interface PackageInfo {
  readonly identity: Identity;
  readonly algorithm: string;
  /** A package of version 1 has no expiry. */
  readonly expires: Date | undefined;
}

export interface WelcomeInfo {
  readonly groupId: Bytes;
  readonly epoch: number;
  readonly inviter: Identity;
  /** This is only the inviter's word. */
  readonly members: Identity[];
}

export interface CommitInfo {
  readonly groupId: Bytes;
  /** The epoch that it starts. */
  readonly epoch: number;
  readonly authorLeaf: number;
  readonly added: Identity[];
  readonly removedLeaves: number[];
}

export interface MessageInfo {
  readonly groupId: Bytes;
  readonly epoch: number;
  readonly associatedData: Bytes;
}
