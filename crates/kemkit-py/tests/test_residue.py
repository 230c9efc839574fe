"""No call leaves a secret on its thread's stack, and the small KEMs fit a small one."""

import ctypes
import mmap
import os
import subprocess
import sys
import threading

import pytest

import kemkit
from kemkit import PrivateKey, mkem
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


SMALL_THREAD = """
import sys, threading, kemkit

def run():
    key = kemkit.PrivateKey.generate(sys.argv[1])
    key = kemkit.load_private_key(key.private_bytes(form=sys.argv[2]))
    for _ in range(3):
        sent = key.public_key().encapsulate()
        assert key.decapsulate(sent.ciphertext) == sent.shared_secret
    print(kemkit.open(key, kemkit.seal(key.public_key(), b"done")).decode())

threading.stack_size(64 << 10)
threading.Thread(target=run).start()
"""


@pytest.mark.parametrize(
    ("name", "form"), [("ML-KEM-768", "seed"), ("ML-KEM-1024", "both"), ("X-Wing", "seed")]
)
def test_a_thread_of_64_kib_is_enough(name, form):
    # In a process of its own, because an overflow ends it.
    command = [sys.executable, "-c", SMALL_THREAD, name, form]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"done\n"
