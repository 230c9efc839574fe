import base64
import json
from pathlib import Path

import pytest

import kemkit
from kemkit import InputError, PasswordError, PrivateKey, load_private_key, load_public_key
from support import MCELIECE, SINGLE_USE, altered, fixture_file, key_of


@pytest.mark.parametrize("encoding", ["pem", "der"])
def test_keys_come_back_from_their_files(long_term, encoding):
    key = key_of(long_term)
    private = key.private_bytes(encoding=encoding)
    public = key.public_key().public_bytes(encoding=encoding)
    start = {"pem": b"-----BEGIN ", "der": b"\x30"}[encoding]
    assert private.startswith(start)
    assert public.startswith(start)
    assert load_private_key(private).private_bytes_raw() == key.private_bytes_raw()
    assert load_public_key(public) == load_public_key(private) == key.public_key()


@pytest.mark.parametrize("form", ["seed", "expanded", "both"])
def test_each_form_is_written_as_the_library_writes_it(form):
    key = load_private_key(fixture_file("ml-kem-512-seed.pem"))
    assert key.private_bytes(form=form) == fixture_file(f"ml-kem-512-{form}.pem")


def test_a_mceliece_key_is_written_with_its_public_key():
    key = key_of(MCELIECE)
    assert key.private_bytes() == key.private_bytes(form="both")


def test_an_expanded_key_has_no_seed():
    file = fixture_file("ml-kem-512-expanded.pem")
    key = load_private_key(file)
    assert key.private_bytes() == file
    with pytest.raises(InputError, match="seed cannot be recovered"):
        key.private_bytes_raw()


def test_a_password_protects_a_key():
    key = key_of("mKEM-768")
    file = key.private_bytes(password=b"right", encoding="der")
    assert key.private_bytes_raw() not in file
    assert load_private_key(file, b"right").public_key() == key.public_key()
    with pytest.raises(PasswordError, match="protected by a password"):
        load_private_key(file)
    with pytest.raises(PasswordError, match="wrong password"):
        load_private_key(file, b"wrong")


def test_a_raw_key_needs_its_algorithm():
    key = key_of("X-Wing")
    seed, public = key.private_bytes_raw(), key.public_key().public_bytes_raw()
    assert load_private_key(seed, algorithm="xwing").public_key() == key.public_key()
    assert load_public_key(public.hex().encode(), algorithm="xwing") == key.public_key()
    with pytest.raises(InputError, match="needs its algorithm named"):
        load_private_key(bytes(range(32)))


def test_text_may_be_a_str():
    key = key_of("X-Wing")
    public, pem = key.public_key(), key.private_bytes().decode()
    for text in [pem, "\ufeff" + pem.replace("\n", "\r\n"), f"Zoë's key\n{pem}"]:
        assert load_private_key(text).public_key() == public
    assert load_public_key(public.public_bytes(encoding="jwk").decode()) == public
    assert (
        load_private_key(key.private_bytes_raw().hex(), algorithm="X-Wing").public_key() == public
    )


@pytest.mark.parametrize("algorithm", [None, "X-Wing"])
def test_a_file_name_is_not_taken_for_a_key(algorithm):
    # It has the length of a seed.
    name = "/home/alice/keys/private-key.pem"
    with pytest.raises(InputError, match="contents, not its name"):
        load_private_key(name, algorithm=algorithm)
    with pytest.raises(TypeError, match="a file's contents"):
        load_private_key(Path(name), algorithm=algorithm)


def test_a_jwk_holds_the_seed():
    key = key_of("ML-KEM-768")
    jwk = json.loads(key.private_bytes(encoding="jwk"))
    assert (jwk["kty"], jwk["alg"]) == ("AKP", "ML-KEM-768")
    assert base64.urlsafe_b64decode(jwk["priv"] + "==") == key.private_bytes_raw()
    assert "priv" not in json.loads(key.public_key().public_bytes(encoding="jwk"))


def test_the_raw_encoding_is_the_raw_key():
    key = key_of("X-Wing")
    assert key.private_bytes(encoding="raw") == key.private_bytes_raw()
    assert key.public_key().public_bytes(encoding="raw") == key.public_key().public_bytes_raw()


def test_an_identifier_takes_the_place_of_the_container():
    key = key_of("FrodoKEM-976-AES")
    private, public = key.private_bytes(use_oid=True), key.public_key().public_bytes(use_oid=True)
    assert key.private_bytes().startswith(b"-----BEGIN KEMKIT PRIVATE KEY")
    assert private.startswith(b"-----BEGIN PRIVATE KEY")
    assert public.startswith(b"-----BEGIN PUBLIC KEY")
    assert load_private_key(private).public_key() == load_public_key(public) == key.public_key()


def test_the_raw_expanded_key_is_the_one_in_a_file():
    key = load_private_key(fixture_file("ml-kem-512-seed.pem"))
    der = base64.b64decode(b"".join(fixture_file("ml-kem-512-expanded.pem").splitlines()[1:-1]))
    assert key.private_bytes_raw(form="expanded") == der[-1632:]


def test_a_key_comes_back_from_its_expanded_form_if_it_has_one(long_term):
    key = key_of(long_term)
    if long_term.startswith(("X-Wing", "MLKEM", "mKEM")):
        with pytest.raises(InputError, match="only as seeds"):
            key.private_bytes_raw(form="expanded")
        with pytest.raises(InputError, match="only as seeds"):
            PrivateKey.from_expanded_bytes(long_term, bytes(2400))
        return
    again = PrivateKey.from_expanded_bytes(long_term, key.private_bytes_raw(form="expanded"))
    sent = key.public_key().encapsulate()
    assert again.public_key() == key.public_key()
    assert again.decapsulate(sent.ciphertext) == sent.shared_secret


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda key: key[:-1], "expected 2400 bytes, got 2399"),
        (lambda key: key[:-64] + altered(key[-64:]), "hash check"),
        (lambda key: bytes(1152) + key[1152:], "pairwise check"),
    ],
)
def test_an_expanded_key_is_checked(damage, cause):
    expanded = key_of("ML-KEM-768").private_bytes_raw(form="expanded")
    with pytest.raises(InputError, match=cause):
        PrivateKey.from_expanded_bytes("ML-KEM-768", damage(expanded))


def test_a_single_use_key_has_no_expanded_form():
    with pytest.raises(kemkit.SingleUseError):
        PrivateKey.generate(SINGLE_USE).private_bytes_raw(form="expanded")
    with pytest.raises(kemkit.SingleUseError):
        PrivateKey.from_expanded_bytes(SINGLE_USE, bytes(2400))


def test_a_file_saved_on_windows_is_read():
    key = key_of("ML-KEM-768")
    text = "My key\r\n" + key.private_bytes().decode().replace("\n", "\r\n")
    assert load_private_key(text.encode("utf-16")).public_key() == key.public_key()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda key: load_private_key(key.public_key().public_bytes()), "holds a public key"),
        (lambda key: load_public_key(key.private_bytes(), algorithm="ML-KEM-768"), "for X-Wing"),
        (lambda key: load_private_key(key.private_bytes(encoding="der")[:-1]), "damaged"),
        (lambda _: load_public_key(b""), "empty"),
        (lambda key: key.private_bytes(password=b""), "password is empty"),
        (lambda key: key.private_bytes(form="expanded"), "only as seeds"),
        (lambda key: key.private_bytes(form="raw"), "one of 'seed', 'expanded', 'both', not 'raw'"),
        (lambda key: key.public_key().public_bytes(encoding="hex"), "one of 'pem', 'der'"),
        (lambda key: key.private_bytes(encoding="jwk", password=b"p"), "only PEM and DER"),
        (lambda _: key_of("Saber").private_bytes(use_oid=True), "no object identifier"),
        (lambda _: key_of("Saber").private_bytes_raw(form="both"), "either the seed or"),
        (lambda _: load_private_key("\udc80"), "surrogates"),
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call(key_of("X-Wing"))
