import multiprocessing
import os

import pytest

import kemkit
from kemkit import PrivateKey
from support import SINGLE_USE, key_of

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def in_child(call):
    """What `call` returns or raises in a forked child."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def report():
        try:
            sender.send(call())
        except kemkit.Error as error:
            sender.send(error)

    child = multiprocessing.get_context("fork").Process(target=report)
    child.start()
    sender.close()
    result = receiver.recv()
    child.join()
    return result


@pytest.mark.parametrize(
    "draw",
    [
        lambda: key_of("ML-KEM-768").public_key().encapsulate().ciphertext,
        lambda: kemkit.mkem.encapsulate([key_of("mKEM-768").public_key()]).ciphertext,
        lambda: kemkit.seal(key_of("X-Wing").public_key(), b""),
        lambda: PrivateKey.generate("ML-KEM-768").private_bytes_raw(),
    ],
    ids=["encapsulate", "mkem", "seal", "generate"],
)
def test_parent_and_children_draw_different_randomness(draw):
    # The first two calls make any state that the children could inherit.
    results = [draw(), draw(), *(in_child(draw) for _ in range(4)), draw()]
    assert all(isinstance(result, bytes) for result in results)
    assert len(set(results)) == 7


@pytest.mark.parametrize("is_batched", [False, True])
def test_a_single_use_key_stays_with_the_parent(is_batched):
    key = (
        PrivateKey.generate_batch(SINGLE_USE, 2)[1]
        if is_batched
        else PrivateKey.generate(SINGLE_USE)
    )
    sent = key.public_key().encapsulate()
    error = in_child(lambda: key.decapsulate(sent.ciphertext))
    assert isinstance(error, kemkit.SingleUseError)
    assert "fork" in str(error)
    assert key.decapsulate(sent.ciphertext) == sent.shared_secret


def test_a_child_uses_a_single_use_key_of_its_own():
    def exchange():
        key = PrivateKey.generate(SINGLE_USE)
        sent = key.public_key().encapsulate()
        return key.decapsulate(sent.ciphertext) == sent.shared_secret

    assert in_child(exchange) is True


def test_hpke_contexts_stay_with_the_parent():
    key = key_of("ML-KEM-768")
    sender = kemkit.hpke.Sender(key.public_key())
    receiver = kemkit.hpke.Receiver(key, sender.enc)
    first = sender.seal(b"first")
    for call in [
        lambda: sender.seal(b"second"),
        lambda: sender.export(b"", 32),
        lambda: receiver.open(first),
        lambda: receiver.export(b"", 32),
    ]:
        assert isinstance(in_child(call), kemkit.SingleUseError)
    assert in_child(lambda: kemkit.hpke.Receiver(key, sender.enc).open(first)) == b"first"
    assert [receiver.open(first), receiver.open(sender.seal(b"second"))] == [b"first", b"second"]
