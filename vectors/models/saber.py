"""Saber (round 3) and mKEM-Saber, written to be read beside their definitions. Not secure."""

from dataclasses import dataclass
from hashlib import sha3_256, sha3_512, shake_128, shake_256

from polynomials import Poly, decode, encode, multiply

N, EQ, EP = 256, 13, 10
H1 = 2 ** (EQ - EP - 1)
DEFAULT_RHO = shake_256(b"kemkit mKEM default matrix").digest(32)


def inner_product(a: list[Poly], b: list[Poly]) -> Poly:
    products = [multiply(x, y, wrap=-1) for x, y in zip(a, b, strict=True)]
    return [sum(terms) for terms in zip(*products, strict=True)]


def encode_vector(vector: list[Poly], bits: int) -> bytes:
    return b"".join(encode(poly, bits) for poly in vector)


def decode_vector(data: bytes, bits: int) -> list[Poly]:
    return [decode(data[i : i + 32 * bits], bits, N) for i in range(0, len(data), 32 * bits)]


def rounded_product(matrix: list[list[Poly]], s: list[Poly]) -> bytes:
    rows = [[(c + H1) % 2**EQ >> (EQ - EP) for c in inner_product(row, s)] for row in matrix]
    return encode_vector(rows, EP)


@dataclass(frozen=True)
class Saber:
    name: str
    rank: int
    mu: int
    et: int
    mkem_id: int

    # Saber.PKE, with the shared part b' and the slot c_m apart.

    def gen_matrix(self, seed: bytes) -> list[list[Poly]]:
        entries = decode_vector(shake_128(seed).digest(self.rank**2 * 32 * EQ), EQ)
        return [entries[i * self.rank : (i + 1) * self.rank] for i in range(self.rank)]

    def gen_secret(self, seed: bytes) -> list[Poly]:
        halves = decode(
            shake_128(seed).digest(self.rank * 32 * self.mu), self.mu // 2, 2 * self.rank * N
        )
        s = [a.bit_count() - b.bit_count() for a, b in zip(halves[::2], halves[1::2], strict=True)]
        return [s[i * N : (i + 1) * N] for i in range(self.rank)]

    def public_key(self, seed_a: bytes, s: list[Poly]) -> bytes:
        transposed = [list(column) for column in zip(*self.gen_matrix(seed_a), strict=True)]
        return rounded_product(transposed, s) + seed_a

    def encrypt(self, keys: list[bytes], m: bytes, r: bytes) -> tuple[bytes, list[bytes]]:
        s = self.gen_secret(r)
        slots = []
        for key in keys:
            v = inner_product(decode_vector(key[:-32], EP), s)
            pairs = zip(v, decode(m, 1, N), strict=True)
            c_m = [(c + H1 - 2 ** (EP - 1) * bit) % 2**EP >> (EP - self.et) for c, bit in pairs]
            slots.append(encode(c_m, self.et))
        return rounded_product(self.gen_matrix(keys[0][-32:]), s), slots

    def decrypt(self, s: list[Poly], ct: bytes) -> bytes:
        h2 = 2 ** (EP - 2) - 2 ** (EP - self.et - 1) + H1
        v = inner_product(decode_vector(ct[: -32 * self.et], EP), s)
        pairs = zip(v, decode(ct[-32 * self.et :], self.et, N), strict=True)
        return encode([(c + h2 - 2 ** (EP - self.et) * t) % 2**EP >> (EP - 1) for c, t in pairs], 1)

    # Saber.KEM.

    def keygen(self, seed: bytes) -> tuple[bytes, bytes]:
        seed_a = shake_128(seed[:32]).digest(32)
        return self.key_pair(seed_a, self.gen_secret(seed[32:64]), seed[64:])

    def key_pair(self, seed_a: bytes, s: list[Poly], z: bytes) -> tuple[bytes, bytes]:
        pk = self.public_key(seed_a, s)
        return pk, encode_vector(s, EQ) + pk + sha3_256(pk).digest() + z

    def encrypt_with_hash(self, pk: bytes, m: bytes) -> tuple[bytes, bytes]:
        k_r = sha3_512(m + sha3_256(pk).digest()).digest()
        shared, [slot] = self.encrypt([pk], m, k_r[32:])
        return shared + slot, k_r[:32]

    def encaps(self, pk: bytes, coins: bytes) -> tuple[bytes, bytes]:
        ct, k = self.encrypt_with_hash(pk, sha3_256(coins).digest())
        return ct, sha3_256(k + sha3_256(ct).digest()).digest()

    def decaps(self, sk: bytes, ct: bytes) -> bytes:
        s, pk, z = sk[: self.rank * 32 * EQ], sk[self.rank * 32 * EQ : -64], sk[-32:]
        again, k = self.encrypt_with_hash(pk, self.decrypt(decode_vector(s, EQ), ct))
        return sha3_256((k if again == ct else z) + sha3_256(ct).digest()).digest()

    # mKEM-Saber, as docs/saber-ntru.md defines it.

    def x(self, tag: int, data: bytes, length: int) -> bytes:
        return shake_256(b"mKEM" + bytes([self.mkem_id, tag]) + data).digest(length)

    def mkem_keygen(self, seed: bytes, rho: bytes) -> tuple[bytes, list[Poly], bytes]:
        sigma_z = self.x(0, seed + rho, 64)
        s = self.gen_secret(sigma_z[:32])
        return self.public_key(rho, s), s, sigma_z[32:]

    def mkem_encaps(self, keys: list[bytes], m: bytes) -> tuple[bytes, list[bytes], bytes]:
        k_r = self.x(2, m + keys[0][-32:], 64)
        return *self.encrypt(keys, m, k_r[32:]), k_r[:32]

    def mkem_decaps(self, seed: bytes, rho: bytes, ct: bytes) -> bytes:
        ek, s, z = self.mkem_keygen(seed, rho)
        shared, [slot], k = self.mkem_encaps([ek], self.decrypt(s, ct))
        return k if shared + slot == ct else self.x(5, z + ct, 32)


SETS = [
    Saber("LightSaber", rank=2, mu=10, et=3, mkem_id=9),
    Saber("Saber", rank=3, mu=8, et=4, mkem_id=10),
    Saber("FireSaber", rank=4, mu=6, et=6, mkem_id=11),
]
