"""NTRU-HPS-2048-509 (round 3) with kemkit's seed, written to be read. Not secure."""

from hashlib import sha3_256, shake_256

from polynomials import Poly, decode, encode, multiply

N, LOG_Q, Q = 509, 11, 2048
HALF_WEIGHT = Q // 16 - 1
COINS_LEN, TRITS_LEN = 2413, 102


def times(a: Poly, b: Poly) -> Poly:
    return multiply(a, b, wrap=1)


def centred(a: Poly, modulus: int) -> Poly:
    return [(c + modulus // 2) % modulus - modulus // 2 for c in a]


def reduced(a: Poly, modulus: int) -> Poly:
    """The representative modulo `modulus` and Phi_n."""
    return centred([c - a[-1] for c in a], modulus)


def invert(a: Poly, prime: int) -> Poly:
    """Euclid's algorithm modulo Phi_n. In each pair (r, t), r = t * a."""

    def trimmed(r: Poly) -> Poly:
        r = [c % prime for c in r]
        while r and r[-1] == 0:
            r.pop()
        return r

    r0, t0, r1, t1 = [1] * N, [0] * N, trimmed(reduced(a, prime)), [1] + [0] * (N - 1)
    while len(r1) > 1:
        while (shift := len(r0) - len(r1)) >= 0:
            factor = r0[-1] * pow(r1[-1], -1, prime)
            r0 = trimmed([c - factor * d for c, d in zip(r0, [0] * shift + r1, strict=True)])
            t0 = [(t0[i] - factor * t1[i - shift]) % prime for i in range(N)]
        r0, t0, r1, t1 = r1, t1, r0, t0
    return reduced([c * pow(r1[0], -1, prime) for c in t1], prime)


def invert_mod_q(a: Poly) -> Poly:
    v = invert(a, 2)
    for _ in range(4):
        v = reduced([2 * c - d for c, d in zip(v, times(v, times(v, a)), strict=True)], Q)
    return v


def sample(coins: bytes) -> tuple[Poly, Poly]:
    """Ternary, and then Fixed_Type, which sorts its words as signed numbers."""
    trits = [1] * HALF_WEIGHT + [2] * HALF_WEIGHT + [0] * (N - 1 - 2 * HALF_WEIGHT)
    words = [4 * key + t for key, t in zip(decode(coins[N - 1 :], 30, N - 1), trits, strict=True)]
    fixed = [word % 4 for word in sorted(centred(words, 2**32))]
    return centred([*coins[: N - 1], 0], 3), centred([*fixed, 0], 3)


def pack_trits(a: Poly) -> bytes:
    groups = [a[i : i + 5] for i in range(0, N - 1, 5)]
    return bytes(sum(c % 3 * 3**j for j, c in enumerate(group)) for group in groups)


def unpack_trits(data: bytes) -> Poly:
    return centred([byte // 3**j for byte in data for j in range(5)][:N], 3)


def unpack_zero_sum(data: bytes) -> Poly:
    a = decode(data, LOG_Q, N - 1)
    return [*a, -sum(a)]


def keygen(seed: bytes) -> tuple[bytes, bytes]:
    random = shake_256(seed).digest(COINS_LEN + 32)
    return key_of(*sample(random[:COINS_LEN]), random[COINS_LEN:])


def key_of(f: Poly, g: Poly, rejection_key: bytes) -> tuple[bytes, bytes]:
    h = times([3 * c for c in g], invert_mod_q(f))
    private = pack_trits(f) + pack_trits(invert(f, 3)) + encode(invert_mod_q(h)[:-1], LOG_Q)
    return encode(h[:-1], LOG_Q), private + rejection_key


def encrypt(pk: bytes, r: Poly, m: Poly) -> bytes:
    c = [a + b for a, b in zip(times(r, unpack_zero_sum(pk)), m, strict=True)]
    return encode(c[:-1], LOG_Q)


def encaps(pk: bytes, coins: bytes) -> tuple[bytes, bytes]:
    r, m = sample(coins)
    return encrypt(pk, r, m), sha3_256(pack_trits(r) + pack_trits(m)).digest()


def decaps(sk: bytes, ct: bytes) -> bytes:
    f, f_p = unpack_trits(sk[:TRITS_LEN]), unpack_trits(sk[TRITS_LEN : 2 * TRITS_LEN])
    h_q, c = [*decode(sk[2 * TRITS_LEN : -32], LOG_Q, N - 1), 0], unpack_zero_sum(ct)
    m = reduced(times(centred(times(c, f), Q), f_p), 3)
    r = reduced(times([a - b for a, b in zip(c, m, strict=True)], h_q), Q)
    is_padded = encode(c[:-1], LOG_Q) == ct
    if is_padded and set(r) <= {-1, 0, 1} and m.count(1) == m.count(-1) == HALF_WEIGHT:
        return sha3_256(pack_trits(r) + pack_trits(m)).digest()
    return sha3_256(sk[-32:] + ct).digest()
