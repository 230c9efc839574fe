"""Joining, commits, messages and the delivery service."""

import doctest
import pickle
from datetime import UTC, datetime, timedelta

import pytest

import kemkit
from groups import group_of, names, refused
from kemkit import InputError, SingleUseError, group
from kemkit.group import (
    Candidate,
    DeliveryService,
    DivergedError,
    Group,
    GroupError,
    RemovalPendingError,
    RemovedError,
    TooEarlyError,
    TooLateError,
)


def test_the_example_in_help_runs_and_everything_has_a_docstring():
    result = doctest.testmod(group)
    assert (result.failed, result.attempted) == (0, 6)
    items = [getattr(kemkit.group, name) for name in group.__all__]
    for kind in Candidate, DeliveryService, Group:
        items += [getattr(kind, name) for name in vars(kind) if not name.startswith("_")]
    assert [item for item in items if not item.__doc__] == []


def test_members_share_secrets_and_messages(multi_recipient):
    alice, bob = group_of("alice", "bob", algorithm=multi_recipient)
    assert (bob.id, bob.epoch, bob.algorithm) == (alice.id, 1, multi_recipient)
    assert bob.members() == (alice.identity, bob.identity)
    assert alice.export(b"label", context=b"a") == bob.export(b"label", context=b"a")
    assert len({bob.export(b"a"), bob.export(b"b"), bob.export(b"a", context=b"b")}) == 3

    message = alice.seal(bytearray(b"hello"), associated_data=memoryview(b"room 1"))
    assert group.inspect_message(message) == group.MessageInfo(alice.id, 1, b"room 1")
    received = bob.open(message)
    assert received == group.Received(alice.identity, False, 1, b"room 1", b"hello")
    assert "hello" not in repr(received)


def test_a_candidate_joins_once_and_only_with_its_inviter():
    alice, bob = Candidate.generate("alice").create(store=None, arity=2), Candidate.generate("bob")
    identity, inviter = bob.identity, alice.identity.fingerprint
    welcome = alice.add(bob.package()).welcome
    info = group.WelcomeInfo(alice.id, 1, alice.identity, (alice.identity, identity))
    assert group.inspect_welcome(welcome) == info
    with refused("wrong_inviter"):
        bob.join(welcome, inviter=identity.fingerprint, store=None)
    with refused("invalid_fingerprint"):
        bob.join(welcome, inviter=inviter.hex().encode(), store=None)
    with refused("not_welcomed"):
        Candidate.generate("bob").join(welcome, inviter=inviter, store=None)
    with refused("invalid_arity"):
        bob.create(store=None, arity=1)
    with pytest.raises(TypeError, match="store"):
        bob.join(welcome, inviter=inviter, store="bob.state")

    joined = bob.join(welcome, inviter=inviter, store=None)
    assert (joined.identity, joined.arity) == (identity, 2)
    for call in bob.save, bob.package, lambda: bob.create(store=None):
        with pytest.raises(SingleUseError):
            call()


def test_a_package_expires():
    alice, bob = Candidate.generate("alice").create(store=None), Candidate.generate("bob")
    info = group.inspect_package(bob.package())
    assert (info.identity, info.algorithm) == (bob.identity, "mKEM-768-X25519")
    assert round((info.expires - datetime.now(UTC)) / timedelta(days=1)) == 90
    for year, expected in (9999, 9999), (1900, 1970):
        bob.set_expiry(datetime(year, 1, 1, tzinfo=UTC))
        assert group.inspect_package(bob.package()).expires == datetime(expected, 1, 1, tzinfo=UTC)
    with refused("package_expired"):
        alice.add(bob.package())


def test_the_service_picks_one_of_two_rivals_and_cuts_its_parts():
    members = alice, bob, carol = group_of("alice", "bob", "carol")
    service, before = DeliveryService.load(alice.public_state()), alice.public_state()
    assert (service.id, service.epoch, service.members()) == (alice.id, 1, alice.members())
    dave = Candidate.generate("dave")
    won, lost = bob.add(dave.package()), alice.add(dave.package())
    with refused("future_epoch", TooEarlyError):
        DeliveryService.load(before).accept(next_but_one(carol))
    with refused("wrong_welcome"):
        service.accept(won.commit, welcome=lost.welcome)
    with refused("epoch_not_kept", TooEarlyError):
        service.part(2, 0)
    assert service.accept(won.commit, welcome=won.welcome) == 2
    with refused("past_epoch", TooLateError):
        service.accept(lost.commit)

    service = DeliveryService.load(service.save())
    parts = [service.part(2, service.leaf_of(member.identity.name)) for member in members]
    assert parts == group.cut(won.commit, range(3))
    assert group.inspect_commit(parts[0]) == group.CommitInfo(alice.id, 2, 1, (dave.identity,), ())
    with refused("wrong_part"):
        alice.apply(parts[2])
    assert alice.check(parts[0]) == group.Change(bob.identity, (dave.identity,), (), None)
    assert (alice.epoch, alice.pending_commits) == (1, 1)
    for member, part in zip(members, parts, strict=True):
        assert member.apply(part).added == (dave.identity,)
    assert (alice.epoch, alice.pending_commits, alice.leaf_of("dave")) == (2, 0, 3)
    assert len({member.export(b"") for member in members}) == 1

    rewound = DeliveryService.load(service.save())
    rewound.rewind(before)
    assert (rewound.epoch, rewound.leaf_of("dave")) == (1, None)
    service.forget_through(2)
    with refused("epoch_not_kept", TooLateError):
        service.part(2, 0)


def next_but_one(member):
    copy = Group.load(member.save(), store=None)
    copy.apply(copy.update())
    return copy.update()


def test_a_lost_removal_holds_back_every_secret_until_it_is_made_again():
    alice, bob, carol = group_of("alice", "bob", "carol")
    request = carol.ask_to_leave()
    assert DeliveryService.load(bob.public_state()).check_leave_request(request) == carol.identity
    alice.remove(alice.check_leave_request(request).name)
    rival = bob.update()
    assert [names(it.apply(rival).still_members) for it in (alice, bob, carol)] == [
        ["carol"],
        [],
        [],
    ]
    alice = Group.load(alice.save(), store=None)
    assert alice.pending_removals == ("carol",)
    for call in alice.seal, alice.export:
        with refused("removal_pending", RemovalPendingError):
            call(b"")

    late, removal = carol.seal(b""), alice.remove("carol")
    assert group.inspect_commit(removal).removed_leaves == (2,)
    assert alice.apply(removal).removed == bob.apply(removal).removed == (carol.identity,)
    with refused("removed", RemovedError):
        carol.apply(removal)
    with refused("sender_removed", TooLateError):
        bob.open(late)
    with refused("future_message", TooEarlyError):
        carol.open(alice.seal(b""))

    alice.remove("bob")
    assert (alice.withdraw_removals(), alice.pending_removals) == ((bob.identity,), ())
    assert alice.export(b"") == bob.export(b"")


def test_a_removed_key_that_comes_back_is_reported():
    alice = Candidate.generate("alice").create(store=None)
    bob, carol = Candidate.generate("bob"), Candidate.generate("carol")
    alice.apply(alice.add(bob.package()).commit)
    alice.apply(alice.remove("bob"))
    with refused("was_removed"):
        alice.add(bob.package())
    addition = alice.add(carol.package())
    alice.apply(addition.commit)
    carol = carol.join(addition.welcome, inviter=alice.identity.fingerprint, store=None)
    applied = alice.apply(carol.add(bob.package()).commit)
    assert (applied.readmitted, applied.still_members) == ((bob.identity,), ())


def test_a_late_message_under_a_replaced_key_is_flagged():
    alice, bob = group_of("alice", "bob")
    old, first, second = alice.identity, alice.seal(b"1"), alice.seal(b"2")
    commit = alice.replace_signing_key()
    alice.apply(commit)
    applied = bob.apply(commit)
    assert (applied.author, applied.new_fingerprint) == (old, alice.identity.fingerprint)
    assert bob.open(second) == group.Received(old, True, 1, b"", b"2")
    with refused("replayed", TooLateError):
        bob.open(second)
    bob.set_late_epochs(0)
    assert (alice.late_epochs, bob.late_epochs) == (2, 0)
    with refused("epoch_not_kept", TooLateError):
        bob.open(first)


def test_members_of_two_histories_notice():
    alice, bob = group_of("alice", "bob")
    for member in alice, bob:
        member.apply(member.update())
    with refused("forked", DivergedError):
        bob.open(alice.seal(b""))


def test_bad_input_is_named_and_changes_nothing():
    alice, bob = group_of("alice", "bob")
    commit, message, before = bob.update(), bob.seal(b""), alice.save()
    for code, call in [
        ("wrong_kind", lambda: alice.apply(message)),
        ("wrong_kind", lambda: alice.open(b"")),
        ("damaged", lambda: alice.apply(commit[:-1])),
        ("empty_list", alice.add),
        ("no_such_member", lambda: alice.remove("bob", "carol")),
        ("removes_author", lambda: alice.remove("alice")),
        ("too_many_members", lambda: alice.add(*[b""] * 65536)),
        ("message_too_long", lambda: alice.seal(b"", associated_data=bytes(65536))),
        ("export_too_long", lambda: alice.export(b"", length=2**32 - 1)),
        ("too_many_late_epochs", lambda: alice.set_late_epochs(17)),
        ("no_such_leaf", lambda: group.cut(commit, [2**32 - 1])),
        ("invalid_name", lambda: Candidate.generate("two\nlines")),
        ("kem", lambda: Candidate.generate("carol", algorithm="X-Wing")),
    ]:
        with refused(code):
            call()
    with pytest.raises(GroupError, match="index 1: it is a commit, not a package") as caught:
        alice.add(Candidate.generate("carol").package(), commit)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (str(again), again.code) == (str(caught.value), "wrong_kind")
    for length in -1, 2**64:
        with pytest.raises(InputError, match="length"):
            alice.export(b"", length=length)
    for call in lambda: alice.seal("text"), lambda: alice.remove(["bob"]):
        with pytest.raises(TypeError):
            call()
    assert alice.save() == before
