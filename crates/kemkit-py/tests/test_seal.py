import pytest

import kemkit
from support import SINGLE_USE, altered, key_of


@pytest.mark.parametrize("algorithm", ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "X-Wing"])
@pytest.mark.parametrize("message", [b"", b"hello"])
def test_open_undoes_seal(algorithm, message):
    key = key_of(algorithm)
    sealed = kemkit.seal(key.public_key(), message)
    assert len(sealed) == kemkit.algorithms()[algorithm].ciphertext_size + len(message) + 16
    assert kemkit.open(key, sealed, info=b"", aad=b"", suite="sha256-aes256gcm") == message


def test_any_difference_is_rejected():
    key = key_of("X-Wing")
    sealed = kemkit.seal(key.public_key(), b"hello", info=b"info", aad=b"aad")
    arguments = {"private_key": key, "sealed": sealed, "info": b"info", "aad": b"aad"}
    assert kemkit.open(**arguments) == b"hello"
    for difference in [
        {"private_key": kemkit.PrivateKey.generate("X-Wing")},
        {"sealed": altered(sealed)},
        {"sealed": sealed[:100]},
        {"info": None},
        {"aad": None},
        {"suite": "sha256-aes128gcm"},
    ]:
        with pytest.raises(kemkit.RejectedError):
            kemkit.open(**arguments | difference)


@pytest.mark.parametrize("algorithm", [SINGLE_USE, "mKEM-768"])
def test_other_algorithms_are_refused(algorithm):
    key, cause = kemkit.PrivateKey.generate(algorithm), f"HPKE is not defined for {algorithm}"
    with pytest.raises(kemkit.InputError, match=cause):
        kemkit.seal(key.public_key(), b"")
    with pytest.raises(kemkit.InputError, match=cause):
        kemkit.open(key, bytes(2000))
