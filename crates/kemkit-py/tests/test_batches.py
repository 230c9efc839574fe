import signal

import pytest

import kemkit
from kemkit import InputError, PrivateKey, PublicKey, SingleUseError
from support import SINGLE_USE, altered, key_of


def count_for(algorithm):
    """More than a group of eight, or as few as show the order where operations are slow."""
    is_slow = kemkit.algorithms()[algorithm].public_key_size > 4096 or "CSIDH" in algorithm
    return 2 if is_slow else 11


def unprepared(public):
    return PublicKey.from_public_bytes(public.algorithm, public.public_bytes_raw())


def test_long_term_keys_are_those_of_their_seeds(long_term):
    keys = PrivateKey.generate_batch(long_term, count_for(long_term))
    assert len({key.public_key() for key in keys}) == count_for(long_term)
    for key, sent in zip(
        keys, PublicKey.encapsulate_batch(k.public_key() for k in keys), strict=True
    ):
        assert key.algorithm == long_term
        assert key.decapsulate(sent.ciphertext) == sent.shared_secret
    # The last key's rejection of a ciphertext depends on the rest of its seed.
    again = PrivateKey.from_seed_bytes(long_term, key.private_bytes_raw())
    assert again.public_key() == key.public_key()
    assert again.decapsulate(altered(sent.ciphertext)) == key.decapsulate(altered(sent.ciphertext))


def test_decapsulation_is_that_of_single_calls(long_term):
    key = key_of(long_term)
    sent = [key.public_key().encapsulate() for _ in range(count_for(long_term))]
    ciphertexts = [altered(sent[0].ciphertext), *(each.ciphertext for each in sent[1:])]
    expected = [key.decapsulate(ciphertexts[0]), *(each.shared_secret for each in sent[1:])]
    assert key.decapsulate_batch(map(bytearray, ciphertexts)) == expected


def test_each_single_use_key_decapsulates_once(single_use):
    keys = PrivateKey.generate_batch(single_use, 11)
    results = PublicKey.encapsulate_batch(key.public_key() for key in keys)
    assert len({sent.shared_secret for sent in results}) == 11
    for key, sent in zip(keys, results, strict=True):
        assert key.algorithm == single_use
        assert key.decapsulate(sent.ciphertext) == sent.shared_secret
        with pytest.raises(SingleUseError, match="already used"):
            key.decapsulate(sent.ciphertext)


def test_a_single_use_key_refuses_a_batch_and_is_not_spent():
    key = PrivateKey.generate(SINGLE_USE)
    sent = key.public_key().encapsulate()
    with pytest.raises(SingleUseError, match="decapsulates once"):
        key.decapsulate_batch([sent.ciphertext] * 2)
    assert key.decapsulate(sent.ciphertext) == sent.shared_secret


@pytest.mark.parametrize("count", [0, 1, 8, 256, 257])
def test_a_batch_may_have_any_size(count):
    key, keys = key_of("ML-KEM-512"), PrivateKey.generate_batch("ML-KEM-512", count)
    assert len({each.public_key() for each in keys}) == len(keys) == count
    results = PublicKey.encapsulate_batch(unprepared(key.public_key()) for _ in range(count))
    secrets = key.decapsulate_batch(sent.ciphertext for sent in results)
    assert secrets == [sent.shared_secret for sent in results]
    assert len(set(secrets)) == count


def test_keys_may_be_mixed_repeated_and_prepared():
    names = ["ML-KEM-512"] * 3 + ["X-Wing"] * 2 + ["Saber", "ML-KEM-768", "ML-KEM-512"]
    keys = [PrivateKey.generate(name) for name in names]
    keys += keys[1:4] * 4
    for _ in range(3):
        results = PublicKey.encapsulate_batch([key.public_key() for key in keys])
        secrets = [
            key.decapsulate(sent.ciphertext) for key, sent in zip(keys, results, strict=True)
        ]
        assert secrets == [sent.shared_secret for sent in results]
        assert len(set(secrets)) == len(keys)


def test_a_malformed_ciphertext_is_named_by_its_index():
    key = key_of("MLKEM768-P256")
    good = key.public_key().encapsulate().ciphertext
    with pytest.raises(InputError, match="at index 2: wrong ciphertext size"):
        key.decapsulate_batch([good, good, good[1:]])
    with pytest.raises(InputError, match=r"at index 1: .* not a point of its curve"):
        key.decapsulate_batch([good, good[:-1] + altered(good[-1:]), good])


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda key: PrivateKey.generate_batch(key.algorithm, -1), InputError, "count must be"),
        (lambda _: PrivateKey.generate_batch("mceliece8192128", 1 << 31), MemoryError, "so many"),
        (lambda key: PublicKey.encapsulate_batch([key]), TypeError, "index 0 must be a PublicKey"),
        (lambda key: key.decapsulate_batch(bytes(768)), TypeError, "iterable of ciphertexts"),
        (lambda key: key.decapsulate_batch(["text"]), TypeError, "bytes-like"),
    ],
)
def test_errors_name_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call(key_of("ML-KEM-512"))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_a_signal_interrupts_a_long_batch():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            # It would take hours.
            PrivateKey.generate_batch("mKEM-CSIDH-512", 1_000_000)
    finally:
        signal.signal(signal.SIGALRM, previous)
