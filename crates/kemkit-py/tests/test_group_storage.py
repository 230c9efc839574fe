"""A store or a keep that fails, is interrupted, or calls its group."""

import contextlib
import itertools
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from groups import group_of, refused
from kemkit.group import Group, RemovalPendingError, TooLateError
from support import ROOT


class Disk:
    """A store that runs `before`, and then keeps what it is given."""

    def __init__(self):
        self.before, self.items = lambda: None, []

    def __call__(self, item):
        self.before()
        self.items.append(item)

    def load(self):
        return Group.load(self.items[-1], store=None)

    @contextlib.contextmanager
    def full(self):
        def fail():
            raise OSError("the disk is full")

        self.before = fail
        yield
        self.before = lambda: None


def pair():
    disk = Disk()
    alice, bob = group_of("alice", "bob", store=disk)
    alice.save()
    return alice, bob, disk


def test_failed_stores_use_up_neither_message_keys_nor_pending_commits():
    alice, bob, disk = pair()
    commit = alice.update()
    with disk.full():
        for call in [lambda: alice.seal(b"")] * 1100 + [alice.update] * 64:
            with pytest.raises(OSError, match="full"):
                call()
    assert bob.open(alice.seal(b"hello")).text == b"hello"
    assert alice.apply(commit).author.name == "alice"


def test_a_removal_whose_store_failed_blocks_seal():
    alice, _, disk = pair()
    with disk.full(), pytest.raises(OSError, match="full"):
        alice.remove("bob")
    with pytest.raises(RemovalPendingError):
        alice.seal(b"")


def test_a_message_is_not_stored_as_read_until_it_is_kept():
    (alice, bob, disk), inbox = pair(), Disk()
    message = bob.seal(b"hello")
    with pytest.raises(TypeError, match="keep must be a function"):
        alice.open(message)
    with inbox.full():
        for call in [lambda: alice.open(message, inbox)] * 2 + [alice.save, alice.update]:
            with pytest.raises(OSError, match="full"):
                call()
    assert disk.load().open(message).text == b"hello"
    alice.save()
    assert [received.text for received in inbox.items] == [b"hello"]
    with refused("replayed", TooLateError):
        disk.load().open(message)


def test_another_thread_cannot_store_while_a_text_is_being_kept():
    alice, bob, disk = pair()
    message, saver = bob.seal(b"hello"), threading.Thread(target=alice.save)

    def keep(received):
        saver.start()
        saver.join(0.05)
        assert disk.load().open(message) == received

    assert alice.open(message, keep).text == b"hello"
    saver.join()
    with refused("replayed", TooLateError):
        disk.load().open(message)


def test_a_store_or_a_keep_cannot_change_its_group():
    alice, bob, disk = pair()
    message, commit, saved = bob.seal(b""), bob.update(), alice.save()
    for disk.before in (
        lambda: alice.seal(b""),
        lambda: alice.apply(commit),
        lambda: alice.open(message, print),
        alice.save,
        alice.close,
    ):
        with pytest.raises(RuntimeError, match="cannot change"):
            alice.save()
    disk.before = alice.members
    assert alice.save() == saved
    with pytest.raises(RuntimeError, match="cannot change"):
        alice.open(message, lambda _: alice.seal(b""))


def test_an_interrupt_does_not_leave_the_lock_held():
    alice, _, _ = pair()
    # Python looks for a signal at the start of each function, so each gets one in turn.
    for target in itertools.count():
        calls = itertools.count()

        def interrupt(_frame, event, _argument, calls=calls, target=target):
            if event == "call" and next(calls) == target:
                raise KeyboardInterrupt

        try:
            sys.setprofile(interrupt)
            alice.seal(b"")
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.setprofile(None)
        other = threading.Thread(target=alice.members, daemon=True)
        other.start()
        other.join(30)
        assert not other.is_alive()
    assert target > 3


def test_the_manuals_store_works_from_another_thread(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, example = (ROOT / "docs/python.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"## Groups\n.*?```python\n(.*?)```", page, re.DOTALL)[1], example)
    with contextlib.closing(example["database"]), ThreadPoolExecutor(1) as pool:
        message = pool.submit(example["bob"].seal, b"hello").result()
    assert example["alice"].open(message).text == b"hello"
