"""Someone who is in no group yet."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, final

from .. import _native
from ._group import Group
from ._guard import Guard, Unique, unsigned
from ._inspect import Identity
from ._storage import Store, check_store

if TYPE_CHECKING:
    from typing_extensions import Buffer


@final
class Candidate(Unique):
    """The private half of a package. Get one from generate() or load().

    Creating or joining a group uses it up, and any later call raises SingleUseError. If that
    fails, it can try again. It cannot be copied or pickled, and is wiped when it is freed.
    """

    __slots__ = ("_guard", "_state")
    _guard: Guard
    _state: _native.CandidateState

    @staticmethod
    def _wrap(state: _native.CandidateState) -> Candidate:
        candidate = Candidate.__new__(Candidate)
        candidate._guard, candidate._state = Guard(), state
        return candidate

    @staticmethod
    def generate(
        name: str, *, algorithm: str = "mKEM-768-X25519", password: Buffer | None = None
    ) -> Candidate:
        """Make fresh keys, for one group over a multi-recipient KEM.

        With a password, each saved copy is encrypted, and so are those of the group it enters.
        """
        return Candidate._wrap(_native.CandidateState.generate(algorithm, name, password))

    @staticmethod
    def load(state: Buffer, *, password: Buffer | None = None) -> Candidate:
        """Load what save() returned. Later copies are saved under the same password."""
        return Candidate._wrap(_native.CandidateState.load(state, password))

    def save(self) -> bytes:
        """Return the state, which is secret. Erase this copy once the group's is stored."""
        with self._guard.lock():
            return self._state.save()

    def set_password(self, password: Buffer | None) -> None:
        """Set, change or remove the password of the copies that are saved from now on."""
        with self._guard.lock():
            self._state.set_password(password)

    def close(self) -> None:
        """Wipe the secrets now."""
        with self._guard.lock():
            self._state.close()

    @property
    def identity(self) -> Identity:
        """The name and the fingerprint in its package."""
        with self._guard.lock():
            return Identity(*self._state.identity())

    def package(self) -> bytes:
        """Return what a member needs to add this candidate. It is public."""
        with self._guard.lock():
            return self._state.package()

    def set_expiry(self, expires: datetime) -> None:
        """Sign the package again, with the same keys. At first it expires after 90 days."""
        with self._guard.lock():
            self._state.set_expiry(max(0, int(expires.timestamp())))

    def create(self, *, store: Store | None, arity: int | None = None) -> Group:
        """Start a group of one. help(Group) describes store.

        The default arity makes updates smallest at 32,768 members.
        """
        check_store(store)
        with self._guard.lock():
            arity = None if arity is None else unsigned("arity", arity)
            return Group._wrap(self._state.create(arity), store)

    def join(self, welcome: Buffer, *, inviter: Buffer, store: Store | None) -> Group:
        """Enter a group, if the member whose fingerprint is inviter has signed the welcome.

        Anyone with the package can make a welcome, so get the fingerprint from a source that
        you trust. help(Group) describes store.
        """
        check_store(store)
        with self._guard.lock():
            return Group._wrap(self._state.join(welcome, inviter), store)
