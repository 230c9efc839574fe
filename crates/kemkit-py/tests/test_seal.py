import os
import subprocess
import sys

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


def test_each_suite_name_is_another_suite():
    kdfs = ["sha256", "sha384", "sha512", "shake128", "shake256", "turboshake128", "turboshake256"]
    aeads = ["aes128gcm", "aes256gcm", "chacha20poly1305"]
    key, suites = key_of("ML-KEM-512"), [f"{kdf}-{aead}" for kdf in kdfs for aead in aeads]
    for index, suite in enumerate(suites):
        sealed = kemkit.seal(key.public_key(), b"hello", suite=suite)
        assert kemkit.open(key, sealed, suite=suite) == b"hello"
        for other in suites[:index]:
            with pytest.raises(kemkit.RejectedError):
                kemkit.open(key, sealed, suite=other)


def test_a_shake_suite_refuses_a_long_info():
    public_key = key_of("ML-KEM-512").public_key()
    with pytest.raises(kemkit.InputError, match="the info is too long"):
        kemkit.seal(public_key, b"", info=bytes(65536), suite="shake256-aes256gcm")


SHORT_OF_MEMORY = """
import resource, sys
import kemkit

size = 8 << 20
key = kemkit.PrivateKey.generate("ML-KEM-512")
message = bytes(size)
sealed = kemkit.seal(key.public_key(), message)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
limit = used + int(float(sys.argv[1]) * size)
resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
for call in [lambda: kemkit.seal(key.public_key(), message), lambda: kemkit.open(key, sealed)]:
    try:
        call()
    except MemoryError:
        print("MemoryError")
print(kemkit.open(key, kemkit.seal(key.public_key(), b"alive")).decode())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("spare", ["0.5", "1.5"], ids=["for no copy", "for one copy of two"])
def test_a_message_that_does_not_fit_raises_memory_error(spare):
    # A fixed threshold makes glibc return each large block to the system when it is freed.
    environment = os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536"}
    command = [sys.executable, "-c", SHORT_OF_MEMORY, spare]
    output = subprocess.check_output(command, env=environment, text=True)
    assert output.split() == ["MemoryError", "MemoryError", "alive"]
