"""The order in which a group's texts and states reach the application's storage."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from .. import _native

if TYPE_CHECKING:
    from typing_extensions import Buffer

Store: TypeAlias = Callable[[bytes], object]
Opened: TypeAlias = tuple[tuple[str, bytes], bool, int, bytes, bytes]
_T = TypeVar("_T")


def check_store(store: Store | None) -> None:
    if store is not None and not callable(store):
        raise TypeError(f"store must be a function or None, not '{type(store).__name__}'")


class Storage:
    """A group's calls of store and keep. The caller holds the group's lock."""

    def __init__(self, state: _native.GroupState, store: Store | None) -> None:
        self._state, self._store = state, store
        self.is_in_memory = store is None
        # No state is stored while this has a message, which is waiting for _keep.
        self._unkept: list[Opened] = []
        self._keep: Callable[[Opened], object] | None = None
        self._has_failed = False
        self._is_in_callback = False

    def refuse_callback(self) -> None:
        """Refuse a change from inside store, whose older state would be written last, or keep."""
        if self._is_in_callback:
            raise RuntimeError("store and keep cannot change or save their group")

    def save(self) -> bytes:
        self.refuse_callback()
        self._keep_text()
        self._has_failed = True
        saved = self._state.save()
        if self._store is not None:
            self._call("store", self._store, saved)
        self._has_failed = False
        return saved

    def send(self, make: Callable[[_native.GroupState], _T]) -> _T:
        """Make a commit or a message, and return it once the state is stored."""
        self.refuse_callback()
        if self.is_in_memory:
            return make(self._state)
        # Otherwise each failed try would use up a message key, or the place of a pending commit.
        if self._has_failed or self._unkept:
            self.save()
        outgoing = make(self._state)
        self.save()
        return outgoing

    def receive(self, message: Buffer, keep: Callable[[Opened], object]) -> Opened:
        """Open a message, and return it once it is kept."""
        self.refuse_callback()
        self._keep_text()
        self._keep = keep
        # This is one call into C, so KeyboardInterrupt cannot come between opening and noting it.
        self._unkept.extend(map(self._state.open, [message]))
        (opened,) = self._unkept
        self._keep_text()
        return opened

    def _keep_text(self) -> None:
        if self._unkept and self._keep is not None:
            self._call("keep", self._keep, self._unkept[0])
            self._unkept.clear()
        self._keep = None

    def _call(self, name: str, callback: Callable[[_T], object], argument: _T) -> None:
        try:
            self._is_in_callback = True
            result = callback(argument)
        finally:
            self._is_in_callback = False
        if inspect.isawaitable(result):
            raise TypeError(f"{name} must have finished writing when it returns; it is async")
