/** Any failure of kemkit's but an argument of the wrong type, which is a `TypeError`. */
export class KemkitError extends Error {
  override name = "KemkitError";
}

/** A name, key, file, ciphertext or option cannot be used. */
export class InputError extends KemkitError {
  override name = "InputError";
}

/** A password is missing or wrong. */
export class PasswordError extends InputError {
  override name = "PasswordError";
}

/** A ciphertext was altered, or is for another key. */
export class RejectedError extends InputError {
  override name = "RejectedError";
}

/** An ML-KEM-EtM key would be used twice, or stored. */
export class SingleUseError extends KemkitError {
  override name = "SingleUseError";
}

/** An object was used after its `free()`. */
export class FreedError extends KemkitError {
  override name = "FreedError";
}

/** A call does not fit in the module's memory. Later calls are not affected. */
export class MemoryError extends KemkitError {
  override name = "MemoryError";

  constructor(message?: string) {
    super(message || "out of memory: the module has at most 2 GiB, for all its keys and one call");
  }
}
