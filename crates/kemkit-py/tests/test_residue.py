"""No call leaves a secret on its thread's stack, and the small KEMs fit a small one."""

import ctypes
import mmap
import os
import subprocess
import sys
import threading

import pytest

import kemkit
from kemkit import PrivateKey, PublicKey, hpke, mkem
from support import SINGLE_USE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc/self/mem")

STACK_LEN = 512 << 10


def own_stack():
    """The address and the length of the calling thread's stack."""
    libc = ctypes.CDLL(None)
    attributes = ctypes.create_string_buffer(256)
    start, length = ctypes.c_void_p(), ctypes.c_size_t()
    assert libc.pthread_getattr_np(ctypes.c_ulong(threading.get_ident()), attributes) == 0
    assert libc.pthread_attr_getstack(attributes, ctypes.byref(start), ctypes.byref(length)) == 0
    return start.value + mmap.PAGESIZE, length.value - mmap.PAGESIZE


def with_stack(call):
    """Runs a call on a new thread, and returns its result with that thread's stack afterwards."""
    outcome = []

    def run():
        start, length = own_stack()
        memory = os.open("/proc/self/mem", os.O_RDONLY)
        outcome.append(call())
        outcome.append(os.pread(memory, length, start))
        os.close(memory)

    previous = threading.stack_size(STACK_LEN)
    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    threading.stack_size(previous)
    return outcome


def has(stack, secret):
    return any(secret[i : i + 16] in stack for i in range(0, len(secret) - 15, 16))


def test_the_search_finds_a_secret_that_is_left():
    class Large(ctypes.Structure):
        _fields_ = [("bytes", ctypes.c_ubyte * 8192)]

    secret = os.urandom(32)
    argument = Large.from_buffer_copy(secret + bytes(8192 - 32))
    # A structure that is passed by value is copied to the stack.
    _, stack = with_stack(lambda: ctypes.CDLL(None).getpid(argument))
    assert has(stack, secret)


@pytest.mark.parametrize("name", ["ML-KEM-768", "X-Wing", "MLKEM768-P256", "mKEM-768-X25519"])
def test_a_long_term_key_leaves_nothing(name):
    key, generated = with_stack(lambda: PrivateKey.generate(name))
    seed, exported = with_stack(key.private_bytes_raw)
    sent, encapsulated = with_stack(key.public_key().encapsulate)
    file, written = with_stack(key.private_bytes)
    stacks = [generated, exported, encapsulated, written]
    for call in [
        lambda: key.decapsulate(sent.ciphertext),
        lambda: PrivateKey.from_seed_bytes(name, bytearray(seed)),
        lambda: kemkit.load_private_key(file),
        lambda: kemkit.load_private_key(key.private_bytes(password=b"p"), b"p"),
    ]:
        stacks.append(with_stack(call)[1])
    assert [has(stack, seed) or has(stack, sent.shared_secret) for stack in stacks] == [False] * 8


def test_a_single_use_key_leaves_nothing():
    key = PrivateKey.generate(SINGLE_USE)
    sent, encapsulated = with_stack(key.public_key().encapsulate)
    secret, decapsulated = with_stack(lambda: key.decapsulate(sent.ciphertext))
    assert not has(encapsulated, secret)
    assert not has(decapsulated, secret)


def test_many_recipients_leave_nothing():
    key = PrivateKey.generate("mKEM-768")
    sent, encapsulated = with_stack(lambda: mkem.encapsulate([key.public_key()] * 40))
    secret, found = with_stack(lambda: mkem.decapsulate(key, sent.ciphertext))
    assert not has(encapsulated, secret)
    assert not has(found, secret)


@pytest.mark.parametrize("name", ["ML-KEM-1024", "X-Wing", "MLKEM768-P256", SINGLE_USE])
def test_batches_leave_nothing(name):
    keys, generated = with_stack(lambda: PrivateKey.generate_batch(name, 9))
    # The first key is there twice, so that one encapsulation is to a prepared key.
    public_keys = [key.public_key() for key in [*keys, keys[0]]]
    sent, encapsulated = with_stack(lambda: PublicKey.encapsulate_batch(public_keys))
    assert not any(has(encapsulated, each.shared_secret) for each in sent)
    if name == SINGLE_USE:
        return
    assert not any(has(generated, key.private_bytes_raw()) for key in keys)
    secrets, stack = with_stack(lambda: keys[0].decapsulate_batch(each.ciphertext for each in sent))
    assert not any(has(stack, secret) for secret in [*secrets, keys[0].private_bytes_raw()])


def test_an_expanded_key_leaves_nothing():
    [key], generated = with_stack(lambda: PrivateKey.generate_batch("ML-KEM-768", 1))
    expanded, exported = with_stack(lambda: key.private_bytes_raw(form="expanded"))
    _, imported = with_stack(lambda: PrivateKey.from_expanded_bytes("ML-KEM-768", expanded))
    # The public key and its hash lie between these two parts.
    secret = expanded[:1152] + expanded[-32:]
    assert [has(stack, secret) for stack in [generated, exported, imported]] == [False] * 3


def test_hpke_contexts_leave_nothing():
    key, psk, message = PrivateKey.generate("X-Wing"), os.urandom(32), os.urandom(64)
    sender, set_up = with_stack(lambda: hpke.Sender(key.public_key(), psk=psk, psk_id=b"id"))
    receiver, received = with_stack(lambda: hpke.Receiver(key, sender.enc, psk=psk, psk_id=b"id"))
    ciphertext, sealed = with_stack(lambda: sender.seal(message))
    _, opened = with_stack(lambda: receiver.open(ciphertext))
    secret, exported = with_stack(lambda: sender.export(b"", 32))
    secrets = key.decapsulate(sender.enc) + psk + message + secret
    stacks = [set_up, received, sealed, opened, exported]
    assert [has(stack, secrets) for stack in stacks] == [False] * 5


SMALL_THREAD = """
import sys, threading, kemkit

def run():
    key = kemkit.PrivateKey.generate(sys.argv[1])
    key = kemkit.load_private_key(key.private_bytes(form=sys.argv[2]))
    for _ in range(3):
        sent = key.public_key().encapsulate()
        assert key.decapsulate(sent.ciphertext) == sent.shared_secret
    sender = kemkit.hpke.Sender(key.public_key())
    assert kemkit.hpke.Receiver(key, sender.enc).open(sender.seal(b"next")) == b"next"
    print(kemkit.open(key, kemkit.seal(key.public_key(), b"done")).decode())

def run_batches():
    keys = kemkit.PrivateKey.generate_batch(sys.argv[1], 9)
    sent = kemkit.PublicKey.encapsulate_batch(key.public_key() for key in keys)
    assert keys[0].decapsulate_batch([sent[0].ciphertext] * 9) == [sent[0].shared_secret] * 9
    print("batches")

for kib, target in [(64, run), (128, run_batches)]:
    threading.stack_size(kib << 10)
    thread = threading.Thread(target=target)
    thread.start()
    thread.join()
"""


@pytest.mark.parametrize(
    ("name", "form"), [("ML-KEM-768", "seed"), ("ML-KEM-1024", "both"), ("X-Wing", "seed")]
)
def test_a_thread_of_64_kib_is_enough_and_128_for_batches(name, form):
    # In a process of its own, because an overflow ends it.
    command = [sys.executable, "-c", SMALL_THREAD, name, form]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"done\nbatches\n"
