"""Fast post-quantum key establishment: ML-KEM, X-Wing, FrodoKEM and more.

    >>> import kemkit
    >>> key = kemkit.PrivateKey.generate("ML-KEM-768")
    >>> sent = key.public_key().encapsulate()
    >>> key.decapsulate(sent.ciphertext) == sent.shared_secret
    True

kemkit has had no outside audit. Python bytes that hold secrets cannot be wiped.
"""

from . import _native, age, hpke, mkem
from ._native import (
    AlgorithmInfo,
    Encapsulation,
    PrivateKey,
    PublicKey,
    algorithms,
    backend,
    load_private_key,
    load_public_key,
    open,
    seal,
)

__all__ = [
    "AlgorithmInfo",
    "Encapsulation",
    "Error",
    "InputError",
    "PasswordError",
    "PrivateKey",
    "PublicKey",
    "RejectedError",
    "SingleUseError",
    "age",
    "algorithms",
    "backend",
    "group",
    "hpke",
    "load_private_key",
    "load_public_key",
    "mkem",
    "open",
    "seal",
]

__version__: str = _native.VERSION


class Error(Exception):
    """The base of kemkit's exceptions."""


class InputError(Error, ValueError):
    """A name, key, file, ciphertext or option cannot be used."""


class PasswordError(InputError):
    """A key file's password is missing or wrong."""


class RejectedError(InputError):
    """A ciphertext or a sealed message was altered, or is not for this key."""


class SingleUseError(Error):
    """An ML-KEM-EtM key would be used twice: again, after a fork, or by way of storage.

    An HPKE context or a group's state raises it in a forked child, whose copy would be a second.
    """


# Its exceptions extend those above.
from . import group  # noqa: E402
