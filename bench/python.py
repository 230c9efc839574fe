"""Times ML-KEM-768 from Python in kemkit and in `cryptography`, and prints a Markdown table.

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
        our_time, their_time = map(statistics.median, zip(*turns, strict=True))
        ratio = statistics.median(their_turn / our_turn for our_turn, their_turn in turns)
        print(f"| {name} | {our_time:.1f} | {their_time:.1f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
