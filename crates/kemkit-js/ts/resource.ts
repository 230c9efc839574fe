/// <reference lib="esnext.disposable" preserve="true" />

import { wrongType } from "./arguments.js";
import { FreedError } from "./errors.js";

/** wasm-bindgen's object for a Rust value. It frees the value when it is collected. */
interface Native {
  free(): void;
}

let contentsOf: (value: object) => [Kind<Native>, Native | undefined] | undefined;

/** One class of resource in one of the two modules. Each has its own memory, so they never mix. */
export class Kind<T extends Native> {
  constructor(
    readonly name: string,
    readonly type: { prototype: T },
  ) {}

  /** The Rust value in the argument `what`. */
  of(value: unknown, what = "this"): T {
    const [kind, native] = contentsOf(Object(value)) ?? [];
    if (kind === this) {
      if (native === undefined) throw new FreedError(`the ${this.name} has been freed`);
      return native as T;
    }
    if (kind?.name === this.name) {
      throw new TypeError(
        `${what} is a ${this.name} of the other module: "kemkit" and "kemkit/kem" do not share keys`,
      );
    }
    throw wrongType(what, `a ${this.name}`, value);
  }
}

function refuseToSerialize(this: Resource): never {
  throw new TypeError(`a ${this[Symbol.toStringTag]} cannot be serialized, and would be lost`);
}

/** An object that lives in the module's memory, where logging and serializing cannot reach it. */
export abstract class Resource {
  readonly #kind: Kind<Native>;
  #native: Native | undefined;
  /**
   * It throws, because whoever stored the result would have stored nothing. As an own property that is a
   * function, it makes `structuredClone` and IndexedDB refuse the object too.
   */
  readonly toJSON: () => never = refuseToSerialize;

  static {
    contentsOf = (value) => (#kind in value ? [value.#kind, value.#native] : undefined);
  }

  protected constructor(kind: Kind<Native>, native: Native) {
    if (!Object.prototype.isPrototypeOf.call(kind.type.prototype, native)) {
      throw new TypeError(`a ${kind.name} is not made with new`);
    }
    this.#kind = kind;
    this.#native = native;
  }

  /** Wipes and frees it now, and not when it is collected. Any later use throws `FreedError`. */
  free(): void {
    this.#native?.free();
    this.#native = undefined;
  }

  /** The same as `free()`, for `using`. */
  [Symbol.dispose](): void {
    this.free();
  }

  get [Symbol.toStringTag](): string {
    return this.#kind.name;
  }
}
