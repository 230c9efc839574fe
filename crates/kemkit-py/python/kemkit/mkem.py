"""Multi-recipient KEMs: one secret for many keys, at 120 to 160 bytes each. They are research.

The keys are ordinary PrivateKey and PublicKey objects, of an algorithm such as mKEM-768-X25519.
The secret binds neither the sender nor the list of recipients.
"""

from ._native import decapsulate, encapsulate, extract

__all__ = ["decapsulate", "encapsulate", "extract"]
