import functools
from pathlib import Path

from kemkit import PrivateKey

ROOT = Path(__file__).parents[3]
SINGLE_USE = "ML-KEM-EtM-768-Poly1305"
MCELIECE = "mceliece348864f"


def fixture_file(name):
    return (ROOT / "crates/kemkit/tests/fixtures" / name).read_bytes()


@functools.cache
def key_of(algorithm):
    """A long-term key that tests share, because some are slow to make."""
    return PrivateKey.generate(algorithm)


def altered(data):
    return bytes([data[0] ^ 1]) + data[1:]
