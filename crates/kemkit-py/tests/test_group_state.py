"""Storing a group's state, and keeping it to one copy."""

import copy
import json
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from groups import fixture, group_of, names, refused
from kemkit import PasswordError, SingleUseError
from kemkit.group import Candidate, DeliveryService, Group, inspect_package
from test_fork import in_child
from test_gil import another_thread_runs_during

PASSWORD = b"correct horse"
OUTGOING = {
    "seal": lambda member: member.seal(b""),
    "update": Group.update,
    "replace_signing_key": Group.replace_signing_key,
    "add": lambda member: member.add(Candidate.generate("carol").package()).commit,
    "remove": lambda member: member.remove("bob"),
}


@pytest.mark.parametrize("call", OUTGOING)
def test_the_state_is_stored_before_anything_can_be_sent(call):
    stored = []
    alice, bob = group_of("alice", "bob", store=stored.append)
    sent = OUTGOING[call](alice)
    restarted = Group.load(stored[-1], store=None)
    if call == "seal":
        assert [bob.open(it).text for it in (sent, restarted.seal(b"next"))] == [b"", b"next"]
    else:
        assert restarted.apply(sent).author.name == "alice"


@pytest.mark.parametrize("call", OUTGOING)
def test_nothing_can_be_sent_if_the_store_fails(call, tmp_path):
    path = tmp_path / "missing/state"
    alice = Group.load(group_of("alice", "bob")[0].save(), store=path.write_bytes)
    with pytest.raises(FileNotFoundError):
        OUTGOING[call](alice)
    path.parent.mkdir()
    assert OUTGOING[call](alice)
    assert path.read_bytes() == alice.save()


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_an_async_store_is_refused():
    async def store(state):
        pass

    with pytest.raises(TypeError, match="async"):
        Candidate.generate("alice").create(store=store).update()


def test_a_password_passes_from_a_candidate_to_its_group():
    with pytest.raises(PasswordError):
        Candidate.load(fixture("encrypted.state"))
    with pytest.raises(PasswordError):
        Candidate.load(fixture("encrypted.state"), password=b"wrong")
    with refused("wrong_kind"):
        Candidate.load(fixture("dave.state"), password=PASSWORD)
    stored = []
    dave = Candidate.load(fixture("encrypted.state"), password=PASSWORD).create(store=stored.append)
    dave.update()
    with pytest.raises(PasswordError):
        Group.load(stored[0], store=None)
    again = Group.load(stored[0], store=None, password=PASSWORD)
    with pytest.raises(PasswordError):
        again.set_password(b"")
    assert b"dave" not in again.save()
    again.set_password(None)
    assert b"dave" in again.save()


def test_a_new_password_encrypts():
    saved = Candidate.generate("alice", password=PASSWORD).save()
    assert b"alice" not in saved
    assert Candidate.load(saved, password=PASSWORD).identity.name == "alice"


def test_version_1_still_opens():
    dave, alice = Candidate.load(fixture("dave.state")), load("alice.state")
    assert (dave.package(), dave.save()) == (fixture("dave.package"), fixture("dave.state"))
    assert inspect_package(dave.package()).expires is None
    alice.apply(fixture("add.commit"))
    dave = dave.join(fixture("add.welcome"), inviter=alice.identity.fingerprint, store=None)
    assert alice.export(b"") == dave.export(b"") == secret("secret.txt")

    applied = load("removing.state").apply(fixture("rival.commit"))
    assert (names(applied.still_members), applied.has_unknown_removal) == (["b", "d"], False)
    unknown = load("large-removing-two.state")
    assert unknown.apply(unknown.update()).has_unknown_removal


def test_version_2_still_opens():
    member = load("messaging/2.state")
    assert member.save() == fixture("messaging/2.state")
    late = member.open(fixture("messaging/late.message"))
    assert (late.text, late.has_replaced_key) == (b"late, and out of order", True)
    assert member.check_leave_request(fixture("messaging/3.leave")).name == "3"
    service = DeliveryService.load(fixture("messaging/service.public"))
    service.accept(fixture("messaging/add.commit"), welcome=fixture("messaging/add.welcome"))
    assert service.part(3, 2) == fixture("messaging/add.part")
    member.apply(fixture("messaging/add.part"))
    assert member.export(b"") == secret("messaging/secret.txt")


def load(name):
    return Group.load(fixture(name), store=None)


def secret(name):
    return bytes.fromhex(fixture(name).decode())


def test_a_state_has_no_copy_and_can_be_closed():
    candidate, member = Candidate.generate("alice"), load("messaging/2.state")
    for state in candidate, member, DeliveryService.load(member.public_state()):
        for call in pickle.dumps, copy.copy, copy.deepcopy, json.dumps, vars, lambda it: type(it)():
            with pytest.raises(TypeError):
                call(state)
    for state in candidate, member:
        state.close()
        state.close()
        with refused("closed"):
            state.save()


def test_threads_use_each_key_once_and_store_in_order():
    stored, inside = [], threading.Lock()

    def store(state):
        assert inside.acquire(blocking=False)
        threading.Event().wait(0.001)  # Any other thread may run here.
        stored.append((alice.epoch, state))
        inside.release()

    alice, bob = group_of("alice", "bob")
    alice, texts = Group.load(alice.save(), store=store), [bytes([n]) for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        messages = list(pool.map(alice.seal, texts))
        assert [received.text for received in pool.map(bob.open, messages)] == texts
    assert bob.open(Group.load(stored[-1][1], store=None).seal(b"next")).text == b"next"


def test_long_calls_release_the_gil():
    alice, _ = group_of("alice", "bob")
    assert another_thread_runs_during(alice.update)
    assert another_thread_runs_during(alice.seal, b"")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_must_load_a_state_for_itself():
    candidate, (alice, bob) = Candidate.generate("carol"), group_of("alice", "bob")
    service, saved = DeliveryService.load(alice.public_state()), alice.save()
    for call in lambda: alice.seal(b""), alice.save, candidate.save, service.save:
        assert isinstance(in_child(call), SingleUseError)
    assert bob.open(in_child(lambda: Group.load(saved, store=None).seal(b"hi"))).text == b"hi"


SMALL_THREAD = """
import threading
from kemkit.group import Candidate, DeliveryService, Group, inspect_package

def run():
    alice, bob = Candidate.generate("alice").create(store=len), Candidate.generate("bob")
    service = DeliveryService.load(alice.public_state())
    addition = alice.add(bob.package())
    alice.apply(service.part(service.accept(addition.commit, welcome=addition.welcome), 0))
    inspect_package(bob.package())
    bob = bob.join(addition.welcome, inviter=alice.identity.fingerprint, store=None)
    assert bob.export(b"") == Group.load(alice.save(), store=None).export(b"")
    print(bob.open(alice.seal(b"done")).text.decode())

threading.stack_size(64 << 10)
threading.Thread(target=run).start()
"""


def test_a_thread_of_64_kib_is_enough():
    # In a process of its own, because an overflow ends it.
    command = [sys.executable, "-c", SMALL_THREAD]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"done\n"
