"""Reading what members send, with no state and no secret."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from .. import _native

if TYPE_CHECKING:
    from typing_extensions import Buffer


@dataclass(frozen=True)
class Identity:
    """A member's name, and SHA-256 of its signing key.

    Anyone can claim any name, so decide whom to trust by the fingerprint.
    """

    name: str
    fingerprint: bytes


def identities(members: Iterable[tuple[str, bytes]]) -> tuple[Identity, ...]:
    return tuple(Identity(*member) for member in members)


@dataclass(frozen=True)
class PackageInfo:
    """What a package says. One from the first release has no expiry."""

    identity: Identity
    algorithm: str
    expires: datetime | None


@dataclass(frozen=True)
class WelcomeInfo:
    """What a welcome says. Its list of members is the inviter's word."""

    group_id: bytes
    epoch: int
    inviter: Identity
    members: tuple[Identity, ...]


@dataclass(frozen=True)
class CommitInfo:
    """What a commit or a part claims. The epoch is the one that it starts."""

    group_id: bytes
    epoch: int
    author_leaf: int
    added: tuple[Identity, ...]
    removed_leaves: tuple[int, ...]


@dataclass(frozen=True)
class MessageInfo:
    """What a message claims."""

    group_id: bytes
    epoch: int
    associated_data: bytes


def inspect_package(package: Buffer) -> PackageInfo:
    """Check a package's keys and signature, and return whose it is."""
    member, algorithm, seconds = _native.inspect_package(package)
    start = datetime(1970, 1, 1, tzinfo=UTC)
    expires = None if seconds is None else start + timedelta(seconds=seconds)
    return PackageInfo(Identity(*member), algorithm, expires)


def inspect_welcome(welcome: Buffer) -> WelcomeInfo:
    """Check a welcome's signatures, and return who is in it.

    Anyone can make a welcome, so do not pass its inviter to join() unless you know that key.
    """
    group_id, epoch, inviter, members = _native.inspect_welcome(welcome)
    return WelcomeInfo(group_id, epoch, Identity(*inviter), identities(members))


def inspect_commit(commit: Buffer) -> CommitInfo:
    """Read a commit or a part, without checking its signature. Group.check() does that."""
    group_id, epoch, author, added, removed = _native.inspect_commit(commit)
    return CommitInfo(group_id, epoch, author, identities(added), tuple(removed))


def inspect_message(message: Buffer) -> MessageInfo:
    """Read what a message has in the clear. Nothing is verified until a member opens it."""
    return MessageInfo(*_native.inspect_message(message))
