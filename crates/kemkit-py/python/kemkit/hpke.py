"""HPKE contexts: many messages under one encapsulation, exported secrets, and PSK mode.

HPKE is RFC 9180, and its post-quantum KEMs are a draft. kemkit.seal() and kemkit.open() carry a
single message.
"""

from ._native import Receiver, Sender

__all__ = ["Receiver", "Sender"]
