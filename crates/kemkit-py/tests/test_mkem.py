import subprocess
import sys

import pytest

import kemkit
from kemkit import InputError, PrivateKey, RejectedError, mkem
from support import SINGLE_USE, altered, key_of


def test_every_recipient_gets_the_secret(multi_recipient):
    keys = [PrivateKey.generate(multi_recipient) for _ in range(3)]
    # The second round has a mixture of prepared keys and others.
    for recipients in (keys[:2], keys):
        sent = mkem.encapsulate(key.public_key() for key in recipients)
        for index, key in enumerate(recipients):
            assert mkem.decapsulate(key, sent.ciphertext) == sent.shared_secret
            part = mkem.extract(multi_recipient, sent.ciphertext, index)
            assert key.decapsulate(part) == sent.shared_secret


def test_a_stranger_or_an_altered_ciphertext_is_rejected():
    key = key_of("mKEM-768")
    whole = mkem.encapsulate([key.public_key()] * 2).ciphertext
    assert len(whole) == 960 + 2 * 128
    with pytest.raises(RejectedError, match="not addressed"):
        mkem.decapsulate(PrivateKey.generate("mKEM-768"), whole)
    with pytest.raises(RejectedError, match="not addressed"):
        mkem.decapsulate(key, altered(whole))


def test_keys_under_another_matrix():
    keys = [PrivateKey.generate("mKEM-768", matrix_seed=bytes(32)) for _ in range(2)]
    public = [kemkit.load_public_key(key.public_key().public_bytes()) for key in keys]
    sent = mkem.encapsulate(public)
    from_file = kemkit.load_private_key(keys[0].private_bytes())
    from_seed = PrivateKey.from_seed_bytes("mKEM-768", keys[1].private_bytes_raw())
    for key in (from_file, from_seed):
        assert mkem.decapsulate(key, sent.ciphertext) == sent.shared_secret
    with pytest.raises(InputError, match="index 2 was made under another matrix"):
        mkem.encapsulate([*public, key_of("mKEM-768").public_key()])


@pytest.mark.parametrize("index", [-1, 2, 2**64 - 1, 2**100])
def test_an_index_outside_the_ciphertext(index):
    with pytest.raises(InputError, match="from 0 to 1"):
        mkem.extract("mKEM-768", bytes(960 + 2 * 128), index)


@pytest.mark.parametrize("size", [0, 959, 960, 1087, 1089])
def test_a_ciphertext_that_is_not_whole_slots(size):
    cause = f"960 bytes and 128 for each recipient, got {size}"
    with pytest.raises(InputError, match=cause):
        mkem.extract("mKEM-768", bytes(size), 0)
    with pytest.raises(InputError, match=cause):
        mkem.decapsulate(key_of("mKEM-768"), bytes(size))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mkem.encapsulate([]), "no recipient"),
        (lambda: mkem.encapsulate([key_of("X-Wing").public_key()]), "X-Wing is not a multi"),
        (lambda: mkem.decapsulate(PrivateKey.generate(SINGLE_USE), b""), "is not a multi"),
        (lambda: mkem.extract("X-Wing", b"", 0), "X-Wing is not a multi"),
        (lambda: PrivateKey.generate(SINGLE_USE, matrix_seed=bytes(32)), "is not a multi"),
        (lambda: PrivateKey.generate("mKEM-768", matrix_seed=b""), "expected 32 bytes, got 0"),
        (lambda: key_of("mKEM-768").decapsulate(bytes(1216)), r"kemkit\.mkem\.decapsulate"),
        (
            lambda: mkem.encapsulate(key_of(name).public_key() for name in ["mKEM-768", "X-Wing"]),
            "index 1 is of another algorithm",
        ),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_recipient_must_be_a_public_key():
    key = key_of("mKEM-768")
    with pytest.raises(TypeError, match="index 1 must be a PublicKey, not 'PrivateKey'"):
        mkem.encapsulate([key.public_key(), key])


SHORT_OF_MEMORY = """
import itertools, resource, sys
from kemkit import PrivateKey, mkem

key = PrivateKey.generate("mKEM-512").public_key()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (64 << 20),) * 2)
try:
    mkem.encapsulate(itertools.repeat(key, int(sys.argv[1])))
except MemoryError:
    print(len(mkem.encapsulate([key]).ciphertext))
"""


# What does not fit is, in turn: the list, the library's own list, the ciphertext, and its copy.
@pytest.mark.parametrize("count", [10**9, 3_000_000, 1_000_000, 300_000])
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_too_many_recipients_raise_memory_error(count):
    command = [sys.executable, "-c", SHORT_OF_MEMORY, str(count)]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"768\n"
