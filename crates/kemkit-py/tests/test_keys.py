import copy
import hashlib
import json
import pickle

import pytest

import kemkit
from kemkit import PrivateKey, PublicKey
from support import ROOT, altered, key_of


def test_both_ends_agree_before_and_after_the_key_is_prepared(long_term):
    key, info = key_of(long_term), kemkit.algorithms()[long_term]
    raw = key.public_key().public_bytes_raw()
    public = PublicKey.from_public_bytes(long_term, raw)
    assert (key.algorithm, public.algorithm) == (long_term, long_term)
    assert len(raw) == info.public_key_size
    results = [public.encapsulate() for _ in range(3)]
    for sent in results:
        assert len(sent.ciphertext) == info.ciphertext_size
        assert len(sent.shared_secret) == info.shared_secret_size
        assert key.decapsulate(sent.ciphertext) == sent.shared_secret
    assert len({sent.shared_secret for sent in results}) == 3


def test_an_altered_ciphertext_gives_another_secret(long_term):
    key = key_of(long_term)
    sent = key.public_key().encapsulate()
    assert key.decapsulate(altered(sent.ciphertext)) != sent.shared_secret


def test_a_seed_restores_its_key(long_term):
    key = key_of(long_term)
    restored = PrivateKey.from_seed_bytes(long_term, key.private_bytes_raw())
    assert restored.public_key() == key.public_key()


@pytest.mark.parametrize("file", ["mlkem", "xwing", "mkem"])
def test_known_answers(file):
    checked = 0
    for line in (ROOT / f"vectors/{file}.jsonl").read_text().splitlines():
        case = json.loads(line)
        request, expect = case["request"], case["expect"]
        if "seed" not in request:
            continue
        seed = bytes.fromhex(request["seed"] + request.get("rho", ""))
        key = PrivateKey.from_seed_bytes(request["alg"], seed)
        if request["op"] == "keygen":
            assert key.public_key().public_bytes_raw().hex() == expect["ek"]
        else:
            assert key.decapsulate(bytes.fromhex(request["ct"])).hex() == expect["ss"]
        checked += 1
    assert checked >= 5


def test_an_encapsulation_is_not_a_tuple():
    sent = key_of("ML-KEM-768").public_key().encapsulate()
    advice = r"use \.ciphertext and \.shared_secret"
    with pytest.raises(TypeError, match=advice):
        _first, _second = sent
    with pytest.raises(TypeError, match=advice):
        sent[0]
    with pytest.raises(AttributeError):
        sent.ciphertext = sent.shared_secret


def test_no_repr_shows_a_secret():
    key = key_of("ML-KEM-768")
    public = key.public_key()
    assert repr(key) == "<kemkit.PrivateKey ML-KEM-768>"
    assert repr(public) == f"<kemkit.PublicKey ML-KEM-768 {public.fingerprint().hex()[:16]}>"
    assert repr(public.encapsulate()) == (
        "<kemkit.Encapsulation: ciphertext of 1088 bytes, shared_secret hidden>"
    )


def test_public_keys_are_values():
    public = key_of("ML-KEM-768").public_key()
    raw = public.public_bytes_raw()
    same = [PublicKey.from_public_bytes("ML-KEM-768", raw), copy.deepcopy(public)]
    assert {public, *same, pickle.loads(pickle.dumps(public))} == {public}
    assert public != PublicKey.from_public_bytes("mKEM-768", raw)
    assert public != PrivateKey.generate("ML-KEM-768").public_key()
    assert public != raw
    assert public.fingerprint() == hashlib.sha256(raw).digest()


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, pickle.dumps, lambda key: pickle.dumps(key, 0)]
)
def test_private_keys_are_not_duplicated(duplicate):
    with pytest.raises(TypeError, match="cannot be pickled or copied; private_bytes"):
        duplicate(key_of("X-Wing"))
