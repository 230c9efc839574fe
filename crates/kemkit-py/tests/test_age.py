import base64

import pytest

import kemkit
from kemkit import InputError, PasswordError, PrivateKey, RejectedError, age
from support import ROOT, SINGLE_USE, key_of

HYBRID = "mKEM-768-X25519"
CHUNK = 64 << 10


def stored(name):
    return (ROOT / "crates/kemkit-age/tests/fixtures" / name).read_bytes()


def of_the_command(name):
    return (ROOT / "crates/kemkit-cli/tests/inputs" / name).read_bytes()


IDENTITIES = stored("v1-identities.txt").decode().splitlines()
RECIPIENTS = stored("v1-recipients.txt").decode().splitlines()
HELLO = of_the_command("hello.txt")
PASSPHRASE = of_the_command("password").decode().strip()


def test_each_of_many_recipients_opens_the_file():
    keys = [PrivateKey.generate(HYBRID) for _ in range(40)]
    keys += [key_of("X-Wing"), key_of("MLKEM768-P256"), key_of("mKEM-768")]
    file = age.encrypt((key.public_key() for key in keys), b"plans")
    assert [age.decrypt(key, file) for key in keys] == [b"plans"] * 43
    stranger = PrivateKey.generate(HYBRID)
    assert age.decrypt([stranger, keys[7]], file) == b"plans"
    with pytest.raises(RejectedError, match="not addressed"):
        age.decrypt(stranger, file)


def test_a_key_that_is_given_twice_counts_once():
    public = key_of("X-Wing").public_key()
    file = age.encrypt([public, age.encode_recipient(public), public], b"")
    assert file.count(b"-> mlkem768x25519 ") == 1


def test_armor_is_written_on_request_and_read_from_a_mail():
    key = key_of("X-Wing")
    assert age.encrypt(key.public_key(), b"plans").startswith(b"age-encryption.org/v1\n")
    text = age.encrypt(key.public_key(), b"plans", armor=True).decode("ascii")
    begin, *lines, end = text.splitlines()
    assert (begin, end) == tuple(f"-----{it} AGE ENCRYPTED FILE-----" for it in ("BEGIN", "END"))
    mail = "Chère Alice,\r\n" + text.replace("\n", "\r\n") + "Bob"
    for file in [text, base64.b64decode("".join(lines)), mail, mail.encode("utf-16")]:
        assert age.decrypt(key, file) == b"plans"


def test_a_truncated_or_altered_file_is_rejected():
    key = key_of("X-Wing")
    file = age.encrypt(key.public_key(), bytes(2 * CHUNK))
    payload = len(file) - 2 * (CHUNK + 16)
    for at in [30, payload - 20, payload - 1, payload, payload + CHUNK + 16, len(file) - 1]:
        for bad in [file[:at], file[:at] + bytes([file[at] ^ 1]) + file[at + 1 :]]:
            with pytest.raises(RejectedError):
                age.decrypt(key, bad)
    with pytest.raises(RejectedError):
        age.decrypt(key, file + b"\0")
    with pytest.raises(RejectedError, match="line ends"):
        age.decrypt(of_the_command("age-identity.txt"), of_the_command("hello-crlf.age"))
    for other in [b"", b"hello"]:
        with pytest.raises(InputError, match="not an age file"):
            age.decrypt(key, other)


@pytest.mark.parametrize("index", range(len(IDENTITIES)))
def test_stored_strings_and_files_are_read_as_before(index):
    key = age.decode_identity(IDENTITIES[index])
    assert age.encode_identity(key) == IDENTITIES[index]
    assert age.encode_recipient(key.public_key()) == RECIPIENTS[index]
    assert age.decode_recipient(RECIPIENTS[index]) == key.public_key()
    assert age.decrypt(key, stored("v1.age")) == b"stored\n"


@pytest.mark.parametrize("name", ["v1-armored.age", "v1-three-slots.age"])
def test_a_file_of_identities_opens_a_stored_file(name):
    assert age.decrypt(stored("v1-identities.txt"), stored(name)) == b"stored\n"


@pytest.mark.parametrize("name", ["v1.team", "v1-recipients.txt"])
def test_a_team_or_a_file_of_recipients_stands_for_all_its_keys(name):
    file = age.encrypt(stored(name), b"plans")
    assert {age.decrypt(identity, file) for identity in IDENTITIES} == {b"plans"}


def test_files_of_age_and_rage_open():
    classical, post_quantum = map(of_the_command, ["age-classical.txt", "age-identity.txt"])
    hardware = kemkit.load_private_key(of_the_command("age/p256.pem"))
    for identity, name in [
        (post_quantum, "hello.age"),
        (classical, "hello-classical.age"),
        (classical, "age/mixed-classical.age"),
        (hardware, "age/tagged.age"),
        (hardware, "age/tagged-v2.age"),
    ]:
        assert age.decrypt(identity, of_the_command(name)) == HELLO


def test_a_passphrase_opens_only_its_own_file():
    file, key = of_the_command("age/passphrase.age"), key_of("X-Wing")
    assert age.decrypt([], file, passphrase=PASSPHRASE) == HELLO
    with pytest.raises(PasswordError, match="wrong passphrase"):
        age.decrypt([], file, passphrase=b"wrong")
    with pytest.raises(PasswordError, match="with a passphrase"):
        age.decrypt(key, file)
    with pytest.raises(RejectedError, match="encrypted to keys"):
        age.decrypt([], stored("v1.age"), passphrase=PASSPHRASE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_of_keys_read_as_people_save_them(encoding, line_end):
    def saved(text):
        return text.replace("\n", line_end).encode(encoding)

    identity = saved(of_the_command("age-identity.txt").decode())
    recipient = age.encode_recipient(age.decode_identity(identity).public_key())
    file = age.encrypt(saved(f"# Zoë\n\n  {recipient} \n"), b"plans")
    assert age.decrypt(identity, file) == b"plans"


def test_a_recipient_that_cannot_be_used_is_refused_with_its_place():
    good, key = RECIPIENTS[0], key_of("X-Wing")
    classical, hardware, plugin, ssh, _ = of_the_command("age/refused-recipients.txt").splitlines()
    matrices = [PrivateKey.generate(HYBRID, matrix_seed=bytes([n] * 32)) for n in (1, 2)]
    for bad, cause in [
        (classical, "line 1: it is a classical age key"),
        (hardware, "classical hardware key"),
        (plugin, "another age plugin"),
        (ssh, "SSH key"),
        (f"# a comment\n{good}\n{good[:-1]}", "line 3: .* mistyped"),
        ("alice.pub", "not an age recipient"),
        ("# nobody\n", "holds no key"),
        (key.public_key().public_bytes(), "PEM"),
        (stored("v1-team-recipient.txt"), "the team's file"),
        (stored("v1.team").replace(b"sha256:", b"sha256:0"), "line 2: the fingerprint"),
        (key_of("ML-KEM-768").public_key(), "ML-KEM-768 keys cannot be used"),
        (matrices[1].public_key(), "another matrix"),
    ]:
        with pytest.raises(InputError, match=rf"^recipients\[1\]: .*{cause}"):
            age.encrypt([matrices[0].public_key(), bad], b"")
    with pytest.raises(InputError, match="no recipient"):
        age.encrypt([], b"")


def test_a_bad_line_does_not_spoil_the_other_identities():
    text = f"{IDENTITIES[0][:-1]}\n{IDENTITIES[1]}\n"
    assert age.decrypt(text, stored("v1.age")) == b"stored\n"
    with pytest.raises(RejectedError, match=r"not addressed.*identities\[0\]: line 1: .*mistyped"):
        age.decrypt(text, stored("v1-armored.age"))


def test_identities_of_which_none_can_be_used_are_refused():
    for bad, cause in [
        ([], "no identity"),
        (RECIPIENTS[0], "a private key is needed"),
        (key_of("ML-KEM-768"), "cannot be used"),
        (key_of("X-Wing").private_bytes(), "PEM"),
        (of_the_command("age/identities.asc"), "an encrypted file"),
        (f"{IDENTITIES[0]}\n" * 1001, "over 1000 keys"),
        (b"#" * (17 << 20), "over 16 MiB"),
    ]:
        with pytest.raises(InputError, match=cause):
            age.decrypt(bad, stored("v1.age"))


def test_one_key_is_decoded_only_from_a_text_that_has_one():
    classical = of_the_command("age-classical.txt").decode()
    assert age.encode_identity(age.decode_identity(classical + IDENTITIES[0])) == IDENTITIES[0]
    with pytest.raises(InputError, match="classical"):
        age.decode_identity(classical)
    with pytest.raises(InputError, match="several lines"):
        age.decode_identity("\n".join(IDENTITIES))
    with pytest.raises(InputError, match="several lines"):
        age.decode_recipient("\n".join(RECIPIENTS))


def test_a_single_use_key_is_refused_and_not_spent():
    key = PrivateKey.generate(SINGLE_USE)
    with pytest.raises(InputError, match="cannot be used"):
        age.encrypt(key.public_key(), b"")
    with pytest.raises(kemkit.SingleUseError):
        age.decrypt(key, stored("v1.age"))
    with pytest.raises(kemkit.SingleUseError):
        age.encode_identity(key)
    sent = key.public_key().encapsulate()
    assert key.decapsulate(sent.ciphertext) == sent.shared_secret


def test_no_error_quotes_a_secret():
    secret = IDENTITIES[0]
    for call in [
        lambda: age.encrypt(secret, b""),
        lambda: age.decode_recipient(secret),
        lambda: age.decode_identity(secret[:-1]),
        lambda: age.decode_identity(secret.lower()),
        lambda: age.decrypt(secret[4:], stored("v1.age")),
        lambda: age.decrypt(secret, secret),
        lambda: age.decrypt([[secret]], stored("v1.age")),
    ]:
        with pytest.raises((InputError, TypeError)) as caught:
            call()
        assert secret[25:35] not in repr(caught.value).upper()


def test_arguments_of_the_wrong_type_are_refused():
    key = key_of("X-Wing")
    for recipients, plaintext, message in [
        (key, b"", r"recipients\[0\] must be a PublicKey, str or bytes, not 'PrivateKey'"),
        (ROOT, b"", r"recipients\[0\] must be"),
        (key.public_key(), None, "bytes-like"),
        (key.public_key(), "text", "bytes-like"),
    ]:
        with pytest.raises(TypeError, match=message):
            age.encrypt(recipients, plaintext)
    assert age.decrypt(key, age.encrypt(key.public_key(), memoryview(b"plans")[::2])) == b"pas"
