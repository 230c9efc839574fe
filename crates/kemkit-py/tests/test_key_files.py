import pytest

from kemkit import InputError, PasswordError, load_private_key, load_public_key
from support import MCELIECE, fixture_file, key_of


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
    ],
)
def test_errors_name_the_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call(key_of("X-Wing"))
