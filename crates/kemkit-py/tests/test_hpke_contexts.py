import copy
import hmac
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import kemkit
from kemkit import InputError, PrivateKey, RejectedError
from kemkit.hpke import Receiver, Sender
from support import SINGLE_USE, altered, fixture_file, key_of

PSK = {"psk": bytes(range(32)), "psk_id": b"the first"}


def pair(algorithm="ML-KEM-768", **options):
    key = key_of(algorithm)
    sender = Sender(key.public_key(), **options)
    return sender, Receiver(key, sender.enc, **options)


class Rfc9180:
    """Sections 5.1 to 5.3 as written, for ML-KEM-768, HKDF-SHA256 and AES-256-GCM."""

    PREFIX = b"HPKE-v1" + b"HPKE" + bytes.fromhex("0041 0001 0002")

    def __init__(self, shared_secret, info, psk=b"", psk_id=b""):
        context = bytes([bool(psk)])
        context += self.extract(b"", b"psk_id_hash", psk_id) + self.extract(b"", b"info_hash", info)
        secret = self.extract(shared_secret, b"secret", psk)
        self.key = self.expand(secret, b"key", context, 32)
        self.base_nonce = self.expand(secret, b"base_nonce", context, 12)
        self.exporter_secret = self.expand(secret, b"exp", context, 32)

    def extract(self, salt, label, material):
        return hmac.digest(salt, self.PREFIX + label + material, "sha256")

    def expand(self, key, label, info, length):
        first_block = length.to_bytes(2) + self.PREFIX + label + info + b"\x01"
        return hmac.digest(key, first_block, "sha256")[:length]

    def seal(self, sequence, plaintext, aad):
        nonce = (int.from_bytes(self.base_nonce) ^ sequence).to_bytes(12)
        return AESGCM(self.key).encrypt(nonce, plaintext, aad)


@pytest.mark.parametrize("mode", [{}, PSK], ids=["base", "psk"])
def test_contexts_follow_the_rfc(mode):
    sender, receiver = pair(info=b"info", **mode)
    model = Rfc9180(key_of("ML-KEM-768").decapsulate(sender.enc), b"info", **mode)
    for sequence, message in enumerate([b"one", b"", bytes(100_000)]):
        ciphertext = model.seal(sequence, message, b"aad")
        assert sender.seal(message, aad=b"aad") == ciphertext
        assert receiver.open(ciphertext, aad=b"aad") == message
    secret = model.expand(model.exporter_secret, b"sec", b"context", 20)
    assert sender.export(b"context", 20) == receiver.export(b"context", 20) == secret


def test_a_stored_message_opens():
    key = PrivateKey.from_seed_bytes("X-Wing", bytes(range(32)))
    sealed = fixture_file("x-wing.sealed")
    assert Receiver(key, sealed[:1120], info=b"info").open(sealed[1120:], aad=b"aad") == b"hello"


@pytest.mark.parametrize("algorithm", ["ML-KEM-512", "X-Wing", "MLKEM768-P256", "MLKEM1024-P384"])
def test_messages_open_once_and_in_order_and_an_error_changes_nothing(algorithm):
    sender, receiver = pair(algorithm, suite="shake256-chacha20poly1305")
    first, second = sender.seal(b"same"), sender.seal(bytearray(b"same"))
    for wrong in [second, altered(first), first[:15], b""]:
        with pytest.raises(RejectedError):
            receiver.open(wrong)
    with pytest.raises(RejectedError):
        receiver.open(first, aad=b"other")
    assert receiver.open(first) == b"same"
    with pytest.raises(RejectedError):
        receiver.open(first)
    assert receiver.open(second) == b"same"


def test_an_export_only_suite_only_exports():
    sender, receiver = pair(suite="shake128-exportonly")
    assert sender.export(b"", 65_535) == receiver.export(b"", 65_535) != bytes(65_535)
    with pytest.raises(InputError, match="only exports"):
        sender.seal(b"")
    with pytest.raises(InputError, match="only exports"):
        receiver.open(bytes(16))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: pair(psk=PSK["psk"]), "both psk and psk_id"),
        (lambda: pair(psk_id=b"id"), "both psk and psk_id"),
        (lambda: pair(psk=b"password", psk_id=b"id"), "pre-shared key is too short"),
        (lambda: pair(psk=PSK["psk"], psk_id=b""), "identifier is too short"),
        (lambda: pair(suite="sha256"), r"KDFs sha256, .* AEADs aes128gcm, .*; not 'sha256'"),
        (lambda: pair("mKEM-768"), "HPKE is not defined for mKEM-768"),
        (lambda: Receiver(PrivateKey.generate(SINGLE_USE), bytes(1104)), "HPKE is not defined"),
        (lambda: Receiver(key_of("X-Wing"), b"short"), "expected 1120 bytes, got 5"),
        (lambda: pair()[0].export(b"", 8161), "KDF allows 8160"),
        (lambda: pair()[0].export(b"", -1), "length must be from 0 to"),
        (lambda: pair()[1].export(b"", 1 << 70), "length must be from 0 to"),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_context_cannot_be_duplicated(duplicate):
    for context in pair():
        with pytest.raises(TypeError, match="cannot be pickled or copied"):
            duplicate(context)


def test_threads_never_share_a_nonce():
    # Messages this long release the GIL, so the calls overlap.
    (sender, _), message = pair(), bytes(64 << 10)
    with ThreadPoolExecutor(8) as pool:
        tags = set(pool.map(lambda _: sender.seal(message)[-16:], range(64)))
    model = Rfc9180(key_of("ML-KEM-768").decapsulate(sender.enc), b"")
    assert tags == {model.seal(sequence, message, b"")[-16:] for sequence in range(64)}


def test_one_of_many_threads_opens_a_message():
    sender, receiver = pair()
    ciphertext = sender.seal(bytes(64 << 10))
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(receiver.open, ciphertext) for _ in range(8)]
    assert sum(isinstance(each.exception(), kemkit.RejectedError) for each in attempts) == 7


SHORT_OF_MEMORY = """
import resource
import kemkit

key, message = kemkit.PrivateKey.generate("ML-KEM-512"), bytes(8 << 20)
sender = kemkit.hpke.Sender(key.public_key())
receiver = kemkit.hpke.Receiver(key, sender.enc)

def after_a_failure(call):
    limits = resource.getrlimit(resource.RLIMIT_AS)
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    # That is room for one of the call's two copies.
    resource.setrlimit(resource.RLIMIT_AS, (used + (12 << 20), limits[1]))
    try:
        call()
    except MemoryError:
        resource.setrlimit(resource.RLIMIT_AS, limits)
        return call()

ciphertext = after_a_failure(lambda: sender.seal(message))
print(after_a_failure(lambda: receiver.open(ciphertext)) == message)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_message_that_does_not_fit_is_still_the_next_one():
    environment = os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536"}
    command = [sys.executable, "-c", SHORT_OF_MEMORY]
    assert subprocess.check_output(command, env=environment, text=True) == "True\n"
