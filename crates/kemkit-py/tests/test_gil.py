import sys
import threading
import time

import pytest

import kemkit
from kemkit import PrivateKey, PublicKey, mkem
from support import MCELIECE, fixture_file, key_of


def another_thread_runs_during(call, *arguments, patience=30, meanwhile=lambda: None, **options):
    """Whether the call gives up the GIL. Nothing else can: threads are not switched by the clock.

    It is repeated until `patience` runs out, in case the system is slow to wake the other thread.
    """
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: (go.wait(), meanwhile(), ran.append(True)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread.start()
    try:
        go.set()
        deadline = time.monotonic() + patience
        while not ran and time.monotonic() < deadline:
            call(*arguments, **options)
        return bool(ran)
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_mceliece_key_generation_releases_it():
    assert another_thread_runs_during(PrivateKey.generate, MCELIECE)


@pytest.mark.parametrize("algorithm", [MCELIECE, "FrodoKEM-640-AES"])
def test_slow_algorithms_release_it(algorithm):
    key = key_of(algorithm)
    assert another_thread_runs_during(key.public_key().encapsulate)
    assert another_thread_runs_during(key.decapsulate, key.public_key().encapsulate().ciphertext)


def test_expanding_a_slow_seed_releases_it():
    assert another_thread_runs_during(PrivateKey.from_seed_bytes, "FrodoKEM-640-AES", bytes(64))


def test_large_keys_release_it():
    key = key_of(MCELIECE)
    raw = key.public_key().public_bytes_raw()
    assert another_thread_runs_during(PublicKey.from_public_bytes, MCELIECE, raw)
    assert another_thread_runs_during(key.public_key().public_bytes)
    assert another_thread_runs_during(key.private_bytes)


def test_many_recipients_release_it():
    key = key_of("mKEM-768")
    recipients = [key.public_key()] * 100
    whole = mkem.encapsulate(recipients).ciphertext
    assert another_thread_runs_during(mkem.encapsulate, recipients)
    assert another_thread_runs_during(mkem.decapsulate, key, whole)


def test_large_messages_release_it():
    key, message = key_of("ML-KEM-768"), bytes(100_000)
    assert another_thread_runs_during(kemkit.seal, key.public_key(), message)
    assert another_thread_runs_during(kemkit.open, key, kemkit.seal(key.public_key(), message))


def test_large_messages_of_a_context_release_it():
    sender = kemkit.hpke.Sender(key_of("ML-KEM-768").public_key())
    assert another_thread_runs_during(sender.seal, bytes(100_000))


def test_large_batches_release_it():
    key = key_of("ML-KEM-768")
    ciphertext = key.public_key().encapsulate().ciphertext
    assert another_thread_runs_during(PrivateKey.generate_batch, "ML-KEM-768", 32)
    assert another_thread_runs_during(PublicKey.encapsulate_batch, [key.public_key()] * 32)
    assert another_thread_runs_during(key.decapsulate_batch, [ciphertext] * 32)


def test_passwords_release_it():
    assert another_thread_runs_during(key_of("X-Wing").private_bytes, password=b"password")


def test_reading_a_file_releases_it():
    assert another_thread_runs_during(kemkit.load_private_key, fixture_file("x-wing-seed.pem"))


def test_short_calls_keep_it():
    def exchange():
        key = PrivateKey.generate("ML-KEM-768")
        key.decapsulate(key.public_key().encapsulate().ciphertext)
        kemkit.open(key, kemkit.seal(key.public_key(), b"short"))

    assert not another_thread_runs_during(exchange, patience=0.2)


def test_a_buffer_may_change_while_it_is_released():
    key, original = key_of("ML-KEM-768"), bytes(100_000)
    message, sealed = bytearray(original), []
    assert another_thread_runs_during(
        lambda: sealed.append(kemkit.seal(key.public_key(), message)), meanwhile=message.clear
    )
    assert not message
    assert kemkit.open(key, sealed[-1]) == original
