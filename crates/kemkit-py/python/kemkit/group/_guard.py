"""What keeps a state in one process, and in one thread at a time."""

import threading
from contextlib import AbstractContextManager
from typing import NoReturn

from .. import InputError, SingleUseError, _native


class Guard:
    """A state's lock, and the process that may take it."""

    def __init__(self) -> None:
        # A group's store runs under the lock, and may look at the group.
        self._lock = threading.RLock()
        self._owner = _native.Process()

    def lock(self) -> AbstractContextManager[object]:
        """The lock itself. KeyboardInterrupt could leave it held inside a wrapper in Python."""
        # This comes first, because a thread that the child lacks may have held the lock.
        if not self._owner.is_current():
            raise SingleUseError(
                "this state was made before a fork, and two copies of it would go separate ways; "
                "load it in the one process that uses it"
            )
        return self._lock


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
