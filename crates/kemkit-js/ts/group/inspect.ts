// Reading what members send, with no state and no secret.

import { bytes } from "../arguments.js";
import { wasm } from "../core/wasm.js";
import type { CommitInfo, MessageInfo, PackageInfo, WelcomeInfo } from "./types.js";

/** Checks a package's keys and signature, and returns whose it is. */
export function inspectPackage(packageBytes: Uint8Array): PackageInfo {
  const { seconds, ...info } = wasm.groupInspectPackage(bytes(packageBytes, "the package"));
  return { ...info, expires: seconds === undefined ? undefined : new Date(seconds * 1000) };
}

/**
 * Checks a welcome's signatures, and returns who is in it. Anyone can make a welcome, so do not pass its
 * inviter to `join()` unless you know that key.
 */
export function inspectWelcome(welcome: Uint8Array): WelcomeInfo {
  return wasm.groupInspectWelcome(bytes(welcome, "welcome"));
}

/** Reads a commit or a part, without checking its signature. `Group.check()` does that. */
export function inspectCommit(commit: Uint8Array): CommitInfo {
  return wasm.groupInspectCommit(bytes(commit, "commit"));
}

/** Reads what a message has in the clear. Nothing is verified until a member opens it. */
export function inspectMessage(message: Uint8Array): MessageInfo {
  return wasm.groupInspectMessage(bytes(message, "message"));
}
