"""Times ML-KEM-768 from Python in kemkit and in `cryptography`, and prints a Markdown table.
A second table times kemkit's batches against its single calls.

The two take turns, so that both meet the same noise. Each call in a turn has a key of its own, and
the times include the interpreter's cost of making the call.
"""

import platform
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

import cryptography
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey, MLKEM768PublicKey

import kemkit

ALGORITHM = "ML-KEM-768"
KEYS = 32
TURNS = 501
BATCH = 64
BATCHED = ["ML-KEM-768", "ML-KEM-EtM-768-Poly1305", "X-Wing"]

Calls = Sequence[Callable[[], object]]


def operations(
    generate: Callable[[], kemkit.PrivateKey | MLKEM768PrivateKey],
    parse: Callable[[bytes], kemkit.PublicKey | MLKEM768PublicKey],
) -> dict[str, Calls]:
    def generate_with_bytes() -> bytes:
        return generate().public_key().public_bytes_raw()

    def encapsulate_from_bytes(public: bytes) -> object:
        return parse(public).encapsulate()

    def ciphertext_for(public: bytes) -> bytes:
        return kemkit.PublicKey.from_public_bytes(ALGORITHM, public).encapsulate().ciphertext

    keys = [generate() for _ in range(KEYS)]
    raw = [key.public_key().public_bytes_raw() for key in keys]
    return {
        "Key generation, with the public key's bytes": [generate_with_bytes] * KEYS,
        "Encapsulation, to a key that is kept": [parse(public).encapsulate for public in raw],
        "Encapsulation, from the key's bytes": [
            partial(encapsulate_from_bytes, public) for public in raw
        ],
        "Decapsulation": [
            partial(key.decapsulate, ciphertext_for(public))
            for key, public in zip(keys, raw, strict=True)
        ],
    }


def microseconds_each(calls: Calls) -> float:
    start = time.perf_counter()
    for call in calls:
        call()
    return (time.perf_counter() - start) * 1e6 / len(calls)


def batch_turn(algorithm: str) -> dict[str, tuple[float, float]]:
    """The microseconds of each operation, in a batch and in single calls. No key is prepared."""

    def times(single: Callable[[], object], batch: Callable[[], object]) -> tuple[float, float]:
        return microseconds_each([batch]) / BATCH, microseconds_each([single]) / BATCH

    keys = kemkit.PrivateKey.generate_batch(algorithm, 2 * BATCH)
    public = [key.public_key() for key in keys]
    turn = {
        "Key generation": times(
            lambda: [kemkit.PrivateKey.generate(algorithm) for _ in range(BATCH)],
            lambda: kemkit.PrivateKey.generate_batch(algorithm, BATCH),
        ),
        "Encapsulation": times(
            lambda: [key.encapsulate() for key in public[:BATCH]],
            lambda: kemkit.PublicKey.encapsulate_batch(public[BATCH:]),
        ),
    }
    if not kemkit.algorithms()[algorithm].single_use:
        ciphertexts = [public[0].encapsulate().ciphertext for _ in range(BATCH)]
        turn["Decapsulation"] = times(
            lambda: [keys[0].decapsulate(ciphertext) for ciphertext in ciphertexts],
            lambda: keys[0].decapsulate_batch(ciphertexts),
        )
    return turn


def print_row(name: str, turns: Sequence[tuple[float, float]]) -> None:
    """Prints two median times, and how many times as fast the first is."""
    first, second = map(statistics.median, zip(*turns, strict=True))
    ratio = statistics.median(second / first for first, second in turns)
    print(f"| {name} | {first:.1f} | {second:.1f} | {ratio:.1f} |")


def main() -> None:
    ours = operations(
        partial(kemkit.PrivateKey.generate, ALGORITHM),
        partial(kemkit.PublicKey.from_public_bytes, ALGORITHM),
    )
    theirs = operations(MLKEM768PrivateKey.generate, MLKEM768PublicKey.from_public_bytes)
    print(
        f"Python {platform.python_version()}, kemkit {kemkit.__version__} ({kemkit.backend()}),",
        f"cryptography {cryptography.__version__}; medians of {TURNS} turns\n",
    )
    print("| Operation | kemkit µs | `cryptography` µs | Times as fast |\n|---|--:|--:|--:|")
    for name in ours:
        turns = [
            (microseconds_each(ours[name]), microseconds_each(theirs[name])) for _ in range(TURNS)
        ]
        print_row(name, turns)

    print(f"\n| Operation | In a batch of {BATCH}, µs | Single calls, µs | Times as fast |")
    print("|---|--:|--:|--:|")
    # Once glibc has freed a block this large, it keeps freed memory. Otherwise whichever call
    # comes first in a turn would pay for the page faults of both.
    bytearray(16 << 20)
    for algorithm in BATCHED:
        batch_turns = [batch_turn(algorithm) for _ in range(TURNS)]
        for name in batch_turns[0]:
            print_row(f"{algorithm}, {name.lower()}", [turn[name] for turn in batch_turns])


if __name__ == "__main__":
    main()
