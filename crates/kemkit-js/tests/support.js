// What the tests share.

export const hex = (bytes) => Buffer.from(bytes).toString("hex");
export const unhex = (text) => Uint8Array.from(Buffer.from(text, "hex"));
export const utf8 = (text) => new TextEncoder().encode(text);
export const random = (length) => crypto.getRandomValues(new Uint8Array(length));

/** A copy with one bit changed. */
export function altered(bytes, index = 0) {
  const copy = bytes.slice();
  copy[index] ^= 1;
  return copy;
}
