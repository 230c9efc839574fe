"""One group, with members in Rust, Python and JavaScript. Each language takes each role in turn."""

import itertools
import sys

import pytest

from members import Command, Process

LANGUAGES = ["rust", "python", "javascript"]
NAMES = ["alice", "bob", "zoë"]


class Group:
    """The delivery service. Members keep the order of their leaves."""

    def __init__(self, name, founder):
        founder.init(name)
        founder.create()
        self.members, self.secrets = {name: founder}, set()

    def deliver(self, author, commit, *, in_parts):
        """Has every member apply a commit, and returns their answers."""
        answers = {}
        for leaf, (name, member) in enumerate(self.members.items()):
            # Each language cuts the same part.
            cutters = self.members.values()
            (part,) = {it.cut(commit, leaf) for it in cutters} if in_parts else [commit]
            assert (part != commit) == in_parts
            answers[name] = member.apply(part)
        assert answers[author] == author
        return answers

    def commit(self, author, commit, *, in_parts):
        assert set(self.deliver(author, commit, in_parts=in_parts).values()) == {author}

    def add(self, author, name, newcomer, *, in_parts):
        inviter = self.members[author]
        commit, welcome = inviter.add(newcomer.init(name))
        self.commit(author, commit, in_parts=in_parts)
        assert newcomer.join(welcome, inviter.members()[author]) is None
        self.members[name] = newcomer
        self.assert_new_epoch()

    def assert_new_epoch(self):
        """All have one new secret and the same members, and each reads what the others send."""
        (secret,) = {member.export("label") for member in self.members.values()}
        assert len(bytes.fromhex(secret)) == 32
        assert secret not in self.secrets
        self.secrets.add(secret)
        first, *others = (member.members() for member in self.members.values())
        assert list(first) == list(self.members)
        assert others == [first] * len(others)
        self.assert_all_read()

    def assert_all_read(self):
        for name, sender in self.members.items():
            message = sender.seal(f"¡hola! from {name}", "room 1")
            for reader in self.members.values():
                opened = [name, f"¡hola! from {name}", "room 1", False]
                assert reader.open(message) == (
                    error("own_message") if reader is sender else opened
                )


def error(code):
    return {"error": code}


@pytest.fixture(params=LANGUAGES)
def group(request, tmp_path):
    """The first language adds the second, which adds the third."""
    python = Process(tmp_path / "python.state", sys.executable, "member.py")
    javascript = Process(tmp_path / "javascript.state", "node", "member.mjs")
    members, first = [Command(tmp_path / "rust.state"), python, javascript], request.param
    members = (members * 2)[LANGUAGES.index(first) :][:3]
    with python.process, javascript.process:
        group = Group(NAMES[0], members[0])
        group.add(NAMES[0], NAMES[1], members[1], in_parts=False)
        group.add(NAMES[1], NAMES[2], members[2], in_parts=True)
        yield group


def test_all_follow_updates_and_new_signing_keys(group):
    alice, bob, zoe = group.members.values()
    for in_parts in False, True:
        lost = zoe.update()
        group.commit("alice", alice.update(), in_parts=in_parts)
        assert [it.apply(lost) for it in (alice, bob, zoe)] == [error("past_epoch")] * 3
        group.assert_new_epoch()

    late, before = alice.seal("late", ""), bob.members()
    group.commit("alice", alice.rekey(), in_parts=True)
    group.assert_new_epoch()
    assert [name for name, now in bob.members().items() if now != before[name]] == ["alice"]
    for reader in bob, zoe:
        assert reader.open(late) == ["alice", "late", "", True]
        assert reader.open(late) == error("replayed")


def test_a_removed_member_can_neither_read_nor_send(group):
    alice, bob, zoe = group.members.values()
    for in_parts in False, True:
        answers = group.deliver("alice", alice.remove("zoë"), in_parts=in_parts)
        assert answers == {"alice": "alice", "bob": "alice", "zoë": error("removed")}
        del group.members["zoë"]
        group.assert_new_epoch()
        assert zoe.export("label") != alice.export("label")
        for member in alice, bob:
            assert zoe.open(member.seal("secret", "")) == error("future_message")
            assert member.open(zoe.seal("let me in", "")) == error("sender_removed")
        # Nor does it help to reach the next epoch by another commit.
        assert zoe.apply(zoe.update()) == "zoë"
        assert zoe.open(alice.seal("secret", "")) == error("forked")
        group.add("bob", "zoë", zoe, in_parts=in_parts)


def test_a_state_moves_to_the_next_language(group):
    # Each state passes through both other languages, and the second move is under a password.
    for password in None, "pässword":
        members = list(group.members.values())
        pending = group.members["alice"].update()
        if password:
            members[0].lock(password)
        states = [member.path.read_bytes() for member in members]
        assert (b"alice" in states[0]) == (password is None)
        heirs = members[1:] + members[:1]
        for heir, state, key in itertools.zip_longest(heirs, states, [password]):
            heir.path.write_bytes(state)
            assert heir.load(key) is None
        group.members = dict(zip(NAMES, heirs, strict=True))
        group.assert_all_read()
        group.commit("alice", pending, in_parts=True)
        group.assert_new_epoch()
