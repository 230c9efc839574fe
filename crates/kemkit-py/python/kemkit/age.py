"""Files in the age format, for one post-quantum recipient or for thousands.

Keys are X-Wing, MLKEM768-P256 or of a multi-recipient KEM, whose stanza is research. Give them as
key objects, as age's strings, or as the contents of a file of those strings. An age file does not
say who made it.
"""

import errno
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from ._native import (
    AgeDecryptor,
    AgeEncryptor,
    PrivateKey,
    PublicKey,
    decode_identity,
    decode_recipient,
    encode_identity,
    encode_recipient,
)

if TYPE_CHECKING:
    from typing_extensions import Buffer

__all__ = [
    "decode_identity",
    "decode_recipient",
    "decrypt",
    "decrypt_stream",
    "encode_identity",
    "encode_recipient",
    "encrypt",
    "encrypt_stream",
]

_Recipients: TypeAlias = PublicKey | str | bytes | Iterable[PublicKey | str | bytes]
_Identities: TypeAlias = PrivateKey | str | bytes | Iterable[PrivateKey | str | bytes]

# Large enough that the GIL is seldom taken back, and small enough to stay in the cache.
_PIECE_SIZE = 256 << 10


class _Source(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class _Destination(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


def encrypt(recipients: _Recipients, plaintext: "Buffer", *, armor: bool = False) -> bytes:
    """Return a file that each of the recipients can open. With armor, it is ASCII text.

    recipients is one item or an iterable of them. An item is a PublicKey, an age recipient, or
    the contents of a file of recipients or of a team's file. A key that is given twice counts
    once. Any that cannot be used, such as a classical one, raises InputError.
    """
    file = io.BytesIO()
    encrypt_stream(recipients, _reader(plaintext), file, armor=armor)
    return file.getvalue()


def decrypt(
    identities: _Identities, file: "Buffer | str", *, passphrase: str | bytes | None = None
) -> bytes:
    """Return the plaintext of a binary or an armored file.

    identities is one item or an iterable of them. An item is a PrivateKey, an age identity, or
    the contents of a file of identities. Classical identities open old files, and so does a
    passphrase, with which identities may be empty.

    A file that was altered or truncated, or is for other keys, raises RejectedError, or plain
    InputError if it does not even begin like an age file.
    """
    plaintext = io.BytesIO()
    source = _reader(file.encode(errors="replace") if isinstance(file, str) else file)
    decrypt_stream(identities, source, plaintext, passphrase=passphrase)
    return plaintext.getvalue()


def encrypt_stream(
    recipients: _Recipients, source: _Source, destination: _Destination, *, armor: bool = False
) -> None:
    """Do as encrypt() from one binary file object to another, in bounded memory.

    Neither is closed or flushed.
    """
    _pump(source, AgeEncryptor(_listed(recipients), armor), destination)


def decrypt_stream(
    identities: _Identities,
    source: _Source,
    destination: _Destination,
    *,
    passphrase: str | bytes | None = None,
) -> None:
    """Do as decrypt() from one binary file object to another, in bounded memory.

    Only chunks that pass their tags are written, but an exception may come after some: the
    destination is whole only if this returns. Neither file is closed or flushed.
    """
    _pump(source, AgeDecryptor(_listed(identities), passphrase), destination)


def _listed(keys: object) -> Iterable[object]:
    is_text = isinstance(keys, str | bytes | bytearray | memoryview)
    return keys if isinstance(keys, Iterable) and not is_text else [keys]


def _reader(data: "Buffer") -> io.BytesIO:
    # BytesIO alone would take None for no bytes.
    return io.BytesIO(data if isinstance(data, bytes) else memoryview(data).tobytes())


def _pump(source: _Source, cipher: AgeEncryptor | AgeDecryptor, destination: _Destination) -> None:
    # Python handles signals between the pieces, so Ctrl-C needs no code here.
    while piece := source.read(_PIECE_SIZE):
        _write_all(destination, cipher.update(piece))
    if piece is None:
        raise BlockingIOError(errno.EAGAIN, "the source is non-blocking, and has no bytes ready")
    _write_all(destination, cipher.finish())


def _write_all(destination: _Destination, data: bytes) -> None:
    while data:
        written = destination.write(data)
        # Only from a raw file does None mean that nothing was written. Others just return no count.
        if written is None and not isinstance(destination, io.RawIOBase):
            return
        if not written:
            raise BlockingIOError(errno.EAGAIN, "the destination takes no more bytes")
        data = data[written:]
