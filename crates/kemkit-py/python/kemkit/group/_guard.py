"""What keeps a state in one process, and in one thread at a time."""

import threading
from typing import Generic, NoReturn, TypeVar

from .. import InputError, SingleUseError, _native

_State = TypeVar("_State")


class Guard(Generic[_State]):
    """A native state, which a `with` statement locks and yields."""

    def __init__(self, state: _State) -> None:
        self._state = state
        # A group's store runs under the lock, and may look at the group.
        self._lock = threading.RLock()
        self._owner = _native.Process()

    def __enter__(self) -> _State:
        # This comes first, because a thread that the child lacks may have held the lock.
        if not self._owner.is_current():
            raise SingleUseError(
                "this state was made before a fork, and two copies of it would go separate ways; "
                "load it in the one process that uses it"
            )
        self._lock.acquire()
        return self._state

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class Unique:
    """Something that must not have a second copy in use."""

    __slots__ = ()

    def __init__(self) -> None:
        name = type(self).__name__
        raise TypeError(f"a {name} has no constructor; help(kemkit.group.{name}) says what has")

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied; save() exports it")


def unsigned(name: str, number: int, bits: int = 32) -> int:
    """The number, if the native half can take it."""
    if not 0 <= number < 1 << bits:
        raise InputError(f"{name} is {'negative' if number < 0 else 'too large'}")
    return number
