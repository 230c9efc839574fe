"""One member's view of a group."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, final

from .. import _native
from ._guard import Guard, Unique, unsigned
from ._inspect import Identity, identities
from ._storage import Opened, Storage, Store, check_store

if TYPE_CHECKING:
    from typing_extensions import Buffer

_Outgoing = TypeVar("_Outgoing")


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


def _received(opened: Opened) -> Received:
    sender, has_replaced_key, epoch, associated_data, text = opened
    return Received(Identity(*sender), has_replaced_key, epoch, associated_data, text)


@final
class Group(Unique):
    """One member's state. Get one from Candidate.create(), Candidate.join() or load().

    Each takes store, a function that writes the state's bytes durably over the last copy. A call
    that makes a commit or a message runs it first, and returns nothing to send if it raises.
    After any other change, call save(). With store=None the group lives in memory. store and
    open()'s keep may look at the group, but get RuntimeError if they change or save it.

    A commit is pending until it is applied, by its author too. Apply only the commits that the
    delivery service has accepted, in their order.

    Threads may share a group, but a forked child cannot use it. It cannot be copied or pickled,
    and is wiped when it is freed.
    """

    __slots__ = ("__weakref__", "_guard", "_state", "_storage")
    _guard: Guard
    _state: _native.GroupState
    _storage: Storage

    @staticmethod
    def _wrap(state: _native.GroupState, store: Store | None) -> Group:
        group = Group.__new__(Group)
        group._guard, group._state, group._storage = Guard(), state, Storage(state, store)
        return group

    @staticmethod
    def load(state: Buffer, *, store: Store | None, password: Buffer | None = None) -> Group:
        """Load the last saved state. Later copies are saved under the same password."""
        check_store(store)
        return Group._wrap(_native.GroupState.load(state, password), store)

    def save(self) -> bytes:
        """Pass the state to store, if there is one, and return it. It is secret."""
        # The lock is held throughout, so that an older state cannot be written over a newer one.
        with self._guard.lock():
            return self._storage.save()

    def _send(self, make: Callable[[_native.GroupState], _Outgoing]) -> _Outgoing:
        with self._guard.lock():
            return self._storage.send(make)

    def set_password(self, password: Buffer | None) -> None:
        """Set, change or remove the password of the copies that are saved from now on."""
        with self._guard.lock():
            self._storage.refuse_callback()
            self._state.set_password(password)

    def close(self) -> None:
        """Wipe the secrets now, without saving."""
        with self._guard.lock():
            self._storage.refuse_callback()
            self._state.close()

    @property
    def id(self) -> bytes:
        """The group's identifier, which is public and never changes."""
        with self._guard.lock():
            return self._state.id()

    @property
    def algorithm(self) -> str:
        """The name of the group's KEM."""
        with self._guard.lock():
            return self._state.algorithm()

    @property
    def arity(self) -> int:
        """The most children of a node in the tree."""
        with self._guard.lock():
            return self._state.arity()

    @property
    def epoch(self) -> int:
        """The number of commits so far."""
        with self._guard.lock():
            return self._state.epoch()

    @property
    def identity(self) -> Identity:
        """This member."""
        with self._guard.lock():
            return Identity(*self._state.identity())

    @property
    def pending_commits(self) -> int:
        """How many of its commits for the next epoch this member can apply: the last 64."""
        with self._guard.lock():
            return self._state.pending_commits()

    @property
    def pending_removals(self) -> tuple[str, ...]:
        """The names that were passed to remove(), and that no commit has removed yet."""
        with self._guard.lock():
            return tuple(self._state.pending_removals())

    @property
    def late_epochs(self) -> int:
        """For how many epochs after its own a message still opens. It is 2 at first."""
        with self._guard.lock():
            return self._state.late_epochs()

    def set_late_epochs(self, epochs: int) -> None:
        """Set late_epochs, from 0 to 16. A thief of the state can open the same messages."""
        with self._guard.lock():
            self._storage.refuse_callback()
            self._state.set_late_epochs(unsigned("epochs", epochs))

    def members(self) -> tuple[Identity, ...]:
        """Return all members, this one too, in the order of their leaves."""
        with self._guard.lock():
            return identities(self._state.members())

    def leaf_of(self, name: str) -> int | None:
        """Return the leaf for which a member's parts are cut, or None if it is no member."""
        with self._guard.lock():
            return self._state.leaf_of(name)

    def public_state(self) -> bytes:
        """Return the public tree, from which a DeliveryService starts."""
        with self._guard.lock():
            return self._state.public_state()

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
        with self._guard.lock():
            self._storage.refuse_callback()
            return identities(self._state.withdraw_removals())

    def check(self, commit: Buffer) -> Change:
        """Verify a commit or this member's part of one, and return what it would do."""
        with self._guard.lock():
            author, added, removed, new_fingerprint = self._state.check(commit)
        return Change(Identity(*author), identities(added), identities(removed), new_fingerprint)

    def apply(self, commit: Buffer) -> Applied:
        """Verify a commit or this member's part of one, and enter the epoch that it starts."""
        with self._guard.lock():
            self._storage.refuse_callback()
            (author, added, removed, new), (kept, readmitted, unknown) = self._state.apply(commit)
        change = Identity(*author), identities(added), identities(removed), new
        return Applied(*change, identities(kept), identities(readmitted), unknown)

    def seal(self, text: Buffer, *, associated_data: Buffer = b"") -> bytes:
        """Sign and encrypt up to 64 MiB for the other members.

        The associated data, of up to 65,535 bytes, is signed but travels in the clear.
        """
        return self._send(lambda state: state.seal(text, associated_data))

    def open(self, message: Buffer, keep: Callable[[Received], object] | None = None) -> Received:
        """Decrypt and verify another member's message, and pass it to keep, which writes it.

        A message opens once, so no state is stored until keep has succeeded. If it raises, the
        next open() or store tries it again. Only a group without a store may leave it out.
        """
        with self._guard.lock():
            if keep is None and self._storage.is_in_memory:
                return _received(self._storage.receive(message, lambda _: None))
            if not callable(keep):
                raise TypeError(
                    "keep must be a function that writes the text before the state is stored, "
                    f"not '{type(keep).__name__}'"
                )
            return _received(self._storage.receive(message, lambda it: keep(_received(it))))

    def export(self, label: Buffer, *, context: Buffer = b"", length: int = 32) -> bytes:
        """Return a secret that every member of this epoch gets, and nobody else.

        Each label, context and length gives an unrelated one, of up to 1 MiB.
        """
        with self._guard.lock():
            return self._state.export(label, context, unsigned("length", length))

    def ask_to_leave(self) -> bytes:
        """Make a signed request that another member remove this one."""
        with self._guard.lock():
            return self._state.ask_to_leave()

    def check_leave_request(self, request: Buffer) -> Identity:
        """Verify a request to leave, and return the member to remove."""
        with self._guard.lock():
            return Identity(*self._state.check_leave_request(request))
