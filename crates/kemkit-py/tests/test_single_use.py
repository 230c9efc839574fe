import copy
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import kemkit
from kemkit import PrivateKey, SingleUseError
from support import SINGLE_USE, altered


def test_a_second_decapsulation_raises(single_use):
    key = PrivateKey.generate(single_use)
    public = key.public_key()
    sent = public.encapsulate()
    assert key.decapsulate(sent.ciphertext) == sent.shared_secret
    with pytest.raises(SingleUseError, match="already used"):
        key.decapsulate(sent.ciphertext)
    assert key.public_key() == public


def test_a_rejection_spends_the_key_and_a_wrong_size_does_not():
    key = PrivateKey.generate(SINGLE_USE)
    ciphertext = key.public_key().encapsulate().ciphertext
    with pytest.raises(kemkit.InputError, match="wrong ciphertext size"):
        key.decapsulate(ciphertext[1:])
    with pytest.raises(kemkit.RejectedError):
        key.decapsulate(altered(ciphertext))
    with pytest.raises(SingleUseError):
        key.decapsulate(ciphertext)


def test_one_of_many_threads_gets_the_secret():
    key = PrivateKey.generate(SINGLE_USE)
    sent, barrier = key.public_key().encapsulate(), threading.Barrier(8)

    def decapsulate():
        barrier.wait()
        return key.decapsulate(sent.ciphertext)

    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(decapsulate) for _ in range(8)]
    assert [each.result() for each in attempts if not each.exception()] == [sent.shared_secret]
    assert sum(isinstance(each.exception(), SingleUseError) for each in attempts) == 7


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (PrivateKey.private_bytes_raw, SingleUseError),
        (PrivateKey.private_bytes, SingleUseError),
        (copy.copy, TypeError),
        (lambda key: PrivateKey.from_seed_bytes(key.algorithm, bytes(64)), SingleUseError),
    ],
)
def test_storage_is_refused_with_the_reason_and_spends_nothing(call, error):
    key = PrivateKey.generate(SINGLE_USE)
    with pytest.raises(error, match="chosen ciphertexts recover"):
        call(key)
    sent = key.public_key().encapsulate()
    assert key.decapsulate(sent.ciphertext) == sent.shared_secret
