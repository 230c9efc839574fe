"""A server's part, which needs no secret."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, final

from .. import _native
from ._guard import Guard, Unique, unsigned
from ._inspect import Identity, identities

if TYPE_CHECKING:
    from typing_extensions import Buffer


def cut(commit: Buffer, leaves: Iterable[int]) -> list[bytes]:
    """Return the part of a commit for the member at each leaf. It needs no state."""
    return _native.cut(commit, [unsigned("a leaf", leaf) for leaf in leaves])


@final
class DeliveryService(Unique):
    """A group's public tree, and the commits that some member still needs. Get one from load().

    It accepts one commit for each epoch, and cuts each member's part of it. You add the
    transport, the storage, and who may connect. Threads may share it, but a forked child cannot
    use it, because each copy would accept a commit of its own.
    """

    __slots__ = ("_guard", "_state")
    _guard: Guard
    _state: _native.ServiceState

    @staticmethod
    def load(state: Buffer) -> DeliveryService:
        """Load a member's public_state(), or what save() returned.

        Anyone can make a group, so take a public state only from someone who may set one up.
        """
        service = DeliveryService.__new__(DeliveryService)
        service._guard, service._state = Guard(), _native.ServiceState.load(state)
        return service

    def save(self) -> bytes:
        """Return the tree and the commits. Store this before anyone hears of a new commit."""
        with self._guard.lock():
            return self._state.save()

    @property
    def id(self) -> bytes:
        """The group's identifier."""
        with self._guard.lock():
            return self._state.id()

    @property
    def epoch(self) -> int:
        """The epoch that the last accepted commit started."""
        with self._guard.lock():
            return self._state.epoch()

    def members(self) -> tuple[Identity, ...]:
        """Return all members, in the order of their leaves."""
        with self._guard.lock():
            return identities(self._state.members())

    def leaf_of(self, name: str) -> int | None:
        """Return a member's leaf. Note it, because a removed member still needs its last parts."""
        with self._guard.lock():
            return self._state.leaf_of(name)

    def accept(self, commit: Buffer, *, welcome: Buffer | None = None) -> int:
        """Accept a commit, and return the epoch that it starts. A later rival raises TooLateError.

        With a welcome it accepts both or neither, so deliver the welcome exactly if this returns.
        """
        with self._guard.lock():
            return self._state.accept(commit, welcome)

    def part(self, epoch: int, leaf: int) -> bytes:
        """Return the part of the commit that started an epoch, for the member who had leaf."""
        with self._guard.lock():
            return self._state.part(unsigned("epoch", epoch, 64), unsigned("leaf", leaf))

    def forget_through(self, epoch: int) -> None:
        """Drop the commits up to the one that started an epoch, once every member has them."""
        with self._guard.lock():
            self._state.forget_through(unsigned("epoch", epoch, 64))

    def rewind(self, public_state: Buffer) -> None:
        """Go back to a member's public state, after the members have refused an accepted commit.

        Any member who did apply a later commit is left behind, so do not act on the word of one.
        """
        with self._guard.lock():
            self._state.rewind(public_state)

    def check_leave_request(self, request: Buffer) -> Identity:
        """Verify a request to leave, and return the member to remove."""
        with self._guard.lock():
            return Identity(*self._state.check_leave_request(request))
