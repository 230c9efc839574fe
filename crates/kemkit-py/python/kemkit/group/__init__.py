"""Groups whose members come and go: a shared key, and signed, encrypted messages.

    >>> from kemkit.group import Candidate
    >>> alice, bob = Candidate.generate("alice").create(store=None), Candidate.generate("bob")
    >>> addition = alice.add(bob.package())
    >>> alice.apply(addition.commit).added[0].name
    'bob'
    >>> bob = bob.join(addition.welcome, inviter=alice.identity.fingerprint, store=None)
    >>> bob.open(alice.seal(b"hello")).text
    b'hello'

You carry the bytes between the members. The protocol is research. It borrows from MLS, but is
not MLS on the wire, and has had no outside audit.
"""

from ._candidate import Candidate
from ._errors import (
    DivergedError,
    GroupError,
    RemovalPendingError,
    RemovedError,
    TooEarlyError,
    TooLateError,
)
from ._group import Addition, Applied, Change, Group, Received
from ._inspect import (
    CommitInfo,
    Identity,
    MessageInfo,
    PackageInfo,
    WelcomeInfo,
    inspect_commit,
    inspect_message,
    inspect_package,
    inspect_welcome,
)
from ._service import DeliveryService, cut

__all__ = [
    "Addition",
    "Applied",
    "Candidate",
    "Change",
    "CommitInfo",
    "DeliveryService",
    "DivergedError",
    "Group",
    "GroupError",
    "Identity",
    "MessageInfo",
    "PackageInfo",
    "Received",
    "RemovalPendingError",
    "RemovedError",
    "TooEarlyError",
    "TooLateError",
    "WelcomeInfo",
    "cut",
    "inspect_commit",
    "inspect_message",
    "inspect_package",
    "inspect_welcome",
]
