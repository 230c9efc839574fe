import array
import ctypes

import pytest

import kemkit
from kemkit import InputError, PrivateKey, PublicKey
from support import key_of

SEED = bytes(range(64))


@pytest.mark.parametrize(
    "seed",
    [
        bytearray(SEED),
        memoryview(SEED),
        memoryview(b"?" + SEED)[1:],
        memoryview(SEED[::-1])[::-1],
        memoryview(SEED).cast("B", (8, 8)),
        array.array("b", SEED),
        array.array("I", SEED),
        ctypes.create_string_buffer(SEED, 64),
    ],
    ids=["bytearray", "view", "slice", "strided", "matrix", "signed", "words", "ctypes"],
)
def test_any_buffer_serves_as_bytes(seed):
    assert PrivateKey.from_seed_bytes("ML-KEM-768", seed).private_bytes_raw() == SEED


@pytest.mark.parametrize("seed", ["0" * 64, 64, list(SEED), None])
def test_nothing_else_does(seed):
    with pytest.raises(
        TypeError, match=f"bytes-like object is required, not '{type(seed).__name__}"
    ):
        PrivateKey.from_seed_bytes("ML-KEM-768", seed)


def test_names_ignore_case_and_separators():
    assert PrivateKey.generate("ml_kem768").algorithm == "ML-KEM-768"


@pytest.mark.parametrize("name", ["kyber768", "", "ML-KEM-769", "é" * 10_000], ids=len)
def test_an_unknown_name_is_told_where_the_names_are(name):
    with pytest.raises(InputError, match=rf"got '{name[:40]}'; kemkit\.algorithms\(\)"):
        PrivateKey.generate(name)


@pytest.mark.parametrize(
    ("name", "hint"), [("kyber768", "Kyber is not ML-KEM"), ("X-Wnig", "did you mean X-Wing")]
)
def test_a_near_miss_gets_a_hint(name, hint):
    with pytest.raises(InputError, match=hint):
        PrivateKey.generate(name)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: PrivateKey.from_seed_bytes("X-Wing", SEED), "expected 32 bytes, got 64"),
        (lambda: PublicKey.from_public_bytes("ML-KEM-768", bytearray()), "1184 bytes, got 0"),
        (lambda: PublicKey.from_public_bytes("ML-KEM-768", b"\xff" * 1184), "modulus check"),
        (lambda: key_of("ML-KEM-768").decapsulate(SEED), "expected 1088 bytes, got 64"),
    ],
)
def test_bad_input_is_a_value_error_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        call()
    assert isinstance(caught.value, kemkit.Error)
