// Passing a file through an encryptor or a decryptor, a piece at a time.

import { type Bytes, bytes } from "../arguments.js";

/** Small enough that the module's memory stays small, whatever the caller passes at once. */
const PIECE_SIZE = 256 << 10;

interface Cipher {
  update(piece: Bytes): Bytes;
  /** This frees it too, even if it throws. */
  finish(): Bytes;
  free(): void;
}

/** Gives `emit` the output for `input`. If anything throws, the cipher is freed. */
function feed(cipher: Cipher, input: unknown, emit: (part: Bytes) => void): void {
  try {
    const all = bytes(input, "a chunk of the stream");
    for (let start = 0; start < all.length; start += PIECE_SIZE) {
      emit(cipher.update(all.subarray(start, start + PIECE_SIZE)));
    }
  } catch (error) {
    cipher.free();
    throw error;
  }
}

/** @internal */
export function atOnce(cipher: Cipher, input: Bytes): Bytes {
  const parts: Bytes[] = [];
  try {
    feed(cipher, input, (part) => parts.push(part));
    parts.push(cipher.finish());
    const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
    let start = 0;
    for (const part of parts) {
      whole.set(part, start);
      start += part.length;
    }
    return whole;
  } finally {
    // They may be plaintext, and the caller can wipe only what it is given.
    for (const part of parts) part.fill(0);
  }
}

/** @internal */
export function asStream(cipher: Cipher): TransformStream<Uint8Array, Bytes> {
  // A step frees the cipher if it fails, and so does the last. `cancel` may still come after either.
  let isFreed = false;
  const transformer: Transformer<Uint8Array, Bytes> & { cancel(): void } = {
    transform(chunk, output) {
      isFreed = true;
      feed(cipher, chunk, (part) => enqueue(output, part));
      isFreed = false;
    },
    flush(output) {
      isFreed = true;
      enqueue(output, cipher.finish());
    },
    // Where the platform never calls this, the cipher is wiped when it is collected.
    cancel() {
      if (!isFreed) cipher.free();
    },
  };
  return new TransformStream(transformer);
}

function enqueue(output: TransformStreamDefaultController<Bytes>, part: Bytes): void {
  if (part.length > 0) output.enqueue(part);
}
