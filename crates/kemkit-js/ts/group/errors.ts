import { InputError } from "../errors.js";

/** A call was refused, and has changed nothing. Anyone can cause one, so keep the state. */
export class GroupError extends InputError {
  override name = "GroupError";

  /** A stable name of the cause, such as `"bad_signature"`. */
  readonly code: string;

  constructor(message: string, code: string) {
    super(message);
    this.code = code;
  }
}

/** Earlier commits or messages are missing. Keep this one, and try again after them. */
export class TooEarlyError extends GroupError {
  override name = "TooEarlyError";
}

/** A rival commit has won, or the commit or the message was seen, or its key is gone. */
export class TooLateError extends GroupError {
  override name = "TooLateError";
}

/** Someone whom this member is removing still has the key. Remove it, or withdraw. */
export class RemovalPendingError extends GroupError {
  override name = "RemovalPendingError";
}

/** The commit removes this member. That counts only if the delivery service accepted it. */
export class RemovedError extends GroupError {
  override name = "RemovedError";
}

/** The sender has another history than this state. If the group has too, rejoin it. */
export class DivergedError extends GroupError {
  override name = "DivergedError";
}
