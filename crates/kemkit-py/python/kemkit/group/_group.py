"""One member's view of a group."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias, TypeVar, final

from .. import _native
from ._guard import Guard, Unique, unsigned
from ._inspect import Identity, identities

if TYPE_CHECKING:
    from typing_extensions import Buffer

Store: TypeAlias = Callable[[bytes], object]
_Outgoing = TypeVar("_Outgoing")


def check_store(store: Store | None) -> None:
    if store is not None and not callable(store):
        raise TypeError(f"store must be a function or None, not '{type(store).__name__}'")


@dataclass(frozen=True)
class Addition:
    """A commit for the delivery service, and the welcome to deliver once that is accepted."""

    commit: bytes = field(repr=False)
    welcome: bytes = field(repr=False)


@dataclass(frozen=True)
class Change:
    """What a commit does. If its author replaces its signing key, new_fingerprint has that."""

    author: Identity
    added: tuple[Identity, ...]
    removed: tuple[Identity, ...]
    new_fingerprint: bytes | None


@dataclass(frozen=True)
class Applied(Change):
    """What a commit has done, and whom this member may not want in the group.

    still_members are those whom this member is removing, and whom the commit has kept. Remove
    them again. readmitted are those who got a signing key that had been removed or replaced.
    has_unknown_removal means that a commit from a version 1 state was lost, and may have been a
    removal. Check the members, and then call withdraw_removals().
    """

    still_members: tuple[Identity, ...]
    readmitted: tuple[Identity, ...]
    has_unknown_removal: bool


@dataclass(frozen=True)
class Received:
    """A message that has been opened and verified.

    has_replaced_key means that the sender has changed its signing key since. If it did so because
    its state was stolen, this message may be the thief's.
    """

    sender: Identity
    has_replaced_key: bool
    epoch: int
    associated_data: bytes
    text: bytes = field(repr=False)


@final
class Group(Unique):
    """One member's state. Get one from Candidate.create(), Candidate.join() or load().

    Each takes store, a function that writes the state's bytes durably over the last copy. A call
    that makes a commit or a message runs it first, and returns nothing to send if it raises.
    After any other change, keep what the call returned, and then call save(). With store=None
    the group lives in memory.

    A commit is pending until it is applied, by its author too. Apply only the commits that the
    delivery service has accepted, in their order.

    Threads may share a group, but a forked child cannot use it. It cannot be copied or pickled,
    and is wiped when it is freed.
    """

    __slots__ = ("__weakref__", "_guard", "_store")
    _guard: Guard[_native.GroupState]
    _store: Store | None

    @staticmethod
    def _wrap(state: _native.GroupState, store: Store | None) -> Group:
        group = Group.__new__(Group)
        group._guard, group._store = Guard(state), store
        return group

    @staticmethod
    def load(state: Buffer, *, store: Store | None, password: Buffer | None = None) -> Group:
        """Load the last saved state. Later copies are saved under the same password."""
        check_store(store)
        return Group._wrap(_native.GroupState.load(state, password), store)

    def save(self) -> bytes:
        """Pass the state to store, if there is one, and return it. It is secret."""
        # The lock is held throughout, so that an older state cannot be written over a newer one.
        with self._guard as state:
            saved = state.save()
            if self._store is not None and inspect.isawaitable(self._store(saved)):
                raise TypeError("store must have written the state when it returns; it is async")
            return saved

    def _send(self, make: Callable[[_native.GroupState], _Outgoing]) -> _Outgoing:
        with self._guard as state:
            outgoing = make(state)
            if self._store is not None:
                self.save()
            return outgoing

    def set_password(self, password: Buffer | None) -> None:
        """Set, change or remove the password of the copies that are saved from now on."""
        with self._guard as state:
            state.set_password(password)

    def close(self) -> None:
        """Wipe the secrets now, without saving."""
        with self._guard as state:
            state.close()

    @property
    def id(self) -> bytes:
        """The group's identifier, which is public and never changes."""
        with self._guard as state:
            return state.id()

    @property
    def algorithm(self) -> str:
        """The name of the group's KEM."""
        with self._guard as state:
            return state.algorithm()

    @property
    def arity(self) -> int:
        """The most children of a node in the tree."""
        with self._guard as state:
            return state.arity()

    @property
    def epoch(self) -> int:
        """The number of commits so far."""
        with self._guard as state:
            return state.epoch()

    @property
    def identity(self) -> Identity:
        """This member."""
        with self._guard as state:
            return Identity(*state.identity())

    @property
    def pending_commits(self) -> int:
        """How many of its commits for the next epoch this member can apply: the last 64."""
        with self._guard as state:
            return state.pending_commits()

    @property
    def pending_removals(self) -> tuple[str, ...]:
        """The names that were passed to remove(), and that no commit has removed yet."""
        with self._guard as state:
            return tuple(state.pending_removals())

    @property
    def late_epochs(self) -> int:
        """For how many epochs after its own a message still opens. It is 2 at first."""
        with self._guard as state:
            return state.late_epochs()

    def set_late_epochs(self, epochs: int) -> None:
        """Set late_epochs, from 0 to 16. A thief of the state can open the same messages."""
        with self._guard as state:
            state.set_late_epochs(unsigned("epochs", epochs))

    def members(self) -> tuple[Identity, ...]:
        """Return all members, this one too, in the order of their leaves."""
        with self._guard as state:
            return identities(state.members())

    def leaf_of(self, name: str) -> int | None:
        """Return the leaf for which a member's parts are cut, or None if it is no member."""
        with self._guard as state:
            return state.leaf_of(name)

    def public_state(self) -> bytes:
        """Return the public tree, from which a DeliveryService starts."""
        with self._guard as state:
            return state.public_state()

    def add(self, *packages: Buffer) -> Addition:
        """Make a commit that adds the packages' owners, and one welcome for them all.

        Anyone can claim any name, so check each fingerprint with inspect_package() first.
        """
        return Addition(*self._send(lambda state: state.add(packages)))

    def remove(self, *names: str) -> bytes:
        """Make a commit that removes other members.

        seal() and export() raise RemovalPendingError until some commit has removed them.
        """
        return self._send(lambda state: state.remove(names))

    def update(self) -> bytes:
        """Make a commit that replaces this member's keys, except its signing key."""
        return self._send(lambda state: state.update())

    def replace_signing_key(self) -> bytes:
        """Make a commit that replaces all of this member's keys, and so its fingerprint."""
        return self._send(lambda state: state.replace_signing_key())

    def withdraw_removals(self) -> tuple[Identity, ...]:
        """Give up all pending removals, and return whom they were for.

        A commit that has been sent can still be applied.
        """
        with self._guard as state:
            return identities(state.withdraw_removals())

    def check(self, commit: Buffer) -> Change:
        """Verify a commit or this member's part of one, and return what it would do."""
        with self._guard as state:
            author, added, removed, new_fingerprint = state.check(commit)
        return Change(Identity(*author), identities(added), identities(removed), new_fingerprint)

    def apply(self, commit: Buffer) -> Applied:
        """Verify a commit or this member's part of one, and enter the epoch that it starts."""
        with self._guard as state:
            (author, added, removed, new), (kept, readmitted, unknown) = state.apply(commit)
        change = Identity(*author), identities(added), identities(removed), new
        return Applied(*change, identities(kept), identities(readmitted), unknown)

    def seal(self, text: Buffer, *, associated_data: Buffer = b"") -> bytes:
        """Sign and encrypt up to 64 MiB for the other members.

        The associated data, of up to 65,535 bytes, is signed but travels in the clear.
        """
        return self._send(lambda state: state.seal(text, associated_data))

    def open(self, message: Buffer) -> Received:
        """Decrypt and verify another member's message. It opens once, so keep the text."""
        with self._guard as state:
            sender, has_replaced_key, epoch, associated_data, text = state.open(message)
        return Received(Identity(*sender), has_replaced_key, epoch, associated_data, text)

    def export(self, label: Buffer, *, context: Buffer = b"", length: int = 32) -> bytes:
        """Return a secret that every member of this epoch gets, and nobody else.

        Each label, context and length gives an unrelated one, of up to 1 MiB.
        """
        with self._guard as state:
            return state.export(label, context, unsigned("length", length))

    def ask_to_leave(self) -> bytes:
        """Make a signed request that another member remove this one."""
        with self._guard as state:
            return state.ask_to_leave()

    def check_leave_request(self, request: Buffer) -> Identity:
        """Verify a request to leave, and return the member to remove."""
        with self._guard as state:
            return Identity(*state.check_leave_request(request))
