"""The installed Python package's main jobs."""

import kemkit

for name in ("ML-KEM-768", "X-Wing"):
    key = kemkit.PrivateKey.generate(name)
    public = kemkit.PublicKey.from_public_bytes(name, key.public_key().public_bytes_raw())
    sent = public.encapsulate()
    assert key.decapsulate(sent.ciphertext) == sent.shared_secret
    assert kemkit.PrivateKey.generate(name).decapsulate(sent.ciphertext) != sent.shared_secret

# A build that has lost its vector code would still give the right answers.
assert kemkit.backend() != "portable"
print("kemkit works in Python, on", kemkit.backend())
