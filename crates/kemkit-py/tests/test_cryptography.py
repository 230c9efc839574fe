"""Keys, ciphertexts and sealed messages pass to and from the `cryptography` package."""

import hashlib

import pytest
from cryptography.hazmat.primitives import hpke, serialization
from cryptography.hazmat.primitives.asymmetric import mlkem, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

import kemkit
from support import key_of

THEIR_TYPES = {
    "ML-KEM-768": (mlkem.MLKEM768PrivateKey, mlkem.MLKEM768PublicKey),
    "ML-KEM-1024": (mlkem.MLKEM1024PrivateKey, mlkem.MLKEM1024PublicKey),
}
THEIR_FILES = {
    "pem": (Encoding.PEM, serialization.load_pem_private_key, serialization.load_pem_public_key),
    "der": (Encoding.DER, serialization.load_der_private_key, serialization.load_der_public_key),
}
THEIR_KDFS = {
    "sha256": hpke.KDF.HKDF_SHA256,
    "sha384": hpke.KDF.HKDF_SHA384,
    "sha512": hpke.KDF.HKDF_SHA512,
    "shake128": hpke.KDF.SHAKE128,
    "shake256": hpke.KDF.SHAKE256,
}
THEIR_AEADS = {
    "aes128gcm": hpke.AEAD.AES_128_GCM,
    "aes256gcm": hpke.AEAD.AES_256_GCM,
    "chacha20poly1305": hpke.AEAD.CHACHA20_POLY1305,
}
THEIR_SUITES = {
    f"{kdf}-{aead}": (THEIR_KDFS[kdf], THEIR_AEADS[aead])
    for kdf in THEIR_KDFS
    for aead in THEIR_AEADS
}


def assert_agree(our_private, our_public, their_private, their_public):
    sent = our_public.encapsulate()
    assert their_private.decapsulate(sent.ciphertext) == sent.shared_secret
    secret, ciphertext = their_public.encapsulate()
    assert our_private.decapsulate(ciphertext) == secret


@pytest.mark.parametrize("encoding", ["raw", *THEIR_FILES])
@pytest.mark.parametrize("algorithm", THEIR_TYPES)
def test_they_take_our_keys(algorithm, encoding):
    key = key_of(algorithm)
    if encoding == "raw":
        private_type, public_type = THEIR_TYPES[algorithm]
        private = private_type.from_seed_bytes(key.private_bytes_raw())
        public = public_type.from_public_bytes(key.public_key().public_bytes_raw())
    else:
        _, load_private, load_public = THEIR_FILES[encoding]
        private = load_private(key.private_bytes(encoding=encoding), None)
        public = load_public(key.public_key().public_bytes(encoding=encoding))
    assert_agree(key, key.public_key(), private, public)


@pytest.mark.parametrize("encoding", ["raw", *THEIR_FILES])
@pytest.mark.parametrize("algorithm", THEIR_TYPES)
def test_we_take_their_keys(algorithm, encoding):
    key = THEIR_TYPES[algorithm][0].generate()
    if encoding == "raw":
        private = kemkit.PrivateKey.from_seed_bytes(algorithm, key.private_bytes_raw())
        public = kemkit.PublicKey.from_public_bytes(algorithm, key.public_key().public_bytes_raw())
    else:
        encoding, plain = THEIR_FILES[encoding][0], serialization.NoEncryption()
        private = kemkit.load_private_key(key.private_bytes(encoding, PrivateFormat.PKCS8, plain))
        public = kemkit.load_public_key(
            key.public_key().public_bytes(encoding, PublicFormat.SubjectPublicKeyInfo)
        )
    assert_agree(private, public, key, key.public_key())


def test_encrypted_keys_pass_both_ways():
    key, password = key_of("ML-KEM-768"), "pässword".encode()
    theirs = serialization.load_pem_private_key(key.private_bytes(password=password), password)
    encryption = serialization.BestAvailableEncryption(password)
    file = theirs.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, encryption)
    assert kemkit.load_private_key(file, password).private_bytes_raw() == key.private_bytes_raw()


def their_hpke_key(key):
    seed = key.private_bytes_raw()
    if key.algorithm == "X-Wing":
        seeds = hashlib.shake_256(seed).digest(96)
        lattice = mlkem.MLKEM768PrivateKey.from_seed_bytes(seeds[:64])
        curve = x25519.X25519PrivateKey.from_private_bytes(seeds[64:])
        return hpke.KEM.MLKEM768_X25519, hpke.MLKEM768X25519PrivateKey(lattice, curve)
    kem = getattr(hpke.KEM, key.algorithm.replace("-", ""))
    return kem, THEIR_TYPES[key.algorithm][0].from_seed_bytes(seed)


@pytest.mark.parametrize("suite", THEIR_SUITES)
@pytest.mark.parametrize("algorithm", [*THEIR_TYPES, "X-Wing"])
def test_sealed_messages_pass_both_ways(algorithm, suite):
    key = key_of(algorithm)
    kem, their_key = their_hpke_key(key)
    theirs = hpke.Suite(kem, *THEIR_SUITES[suite])
    sealed = kemkit.seal(key.public_key(), b"to them", info=b"info", suite=suite)
    assert theirs.decrypt(sealed, their_key, info=b"info") == b"to them"
    sealed = theirs.encrypt(b"to us", their_key.public_key(), info=b"info")
    assert kemkit.open(key, sealed, info=b"info", suite=suite) == b"to us"
