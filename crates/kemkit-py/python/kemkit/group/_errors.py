"""The groups' exceptions. Each type says what to do, and its code says why."""

from .. import InputError


class GroupError(InputError):
    """A call was refused, and has changed nothing. Anyone can cause one, so keep the state.

    Its code is a stable name of the cause, such as "bad_signature".
    """

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])


class TooEarlyError(GroupError):
    """Earlier commits or messages are missing. Keep this one, and try again after them."""


class TooLateError(GroupError):
    """A rival commit has won, or the commit or the message was seen, or its key is gone."""


class RemovalPendingError(GroupError):
    """Someone whom this member is removing still has the key. Remove it, or withdraw."""


class RemovedError(GroupError):
    """The commit removes this member. That counts only if the delivery service accepted it."""


class DivergedError(GroupError):
    """The sender has another history than this state. If the group has too, rejoin it."""
