"""Polynomials as lists of integers, lowest coefficient first."""

Poly = list[int]


def multiply(a: Poly, b: Poly, wrap: int) -> Poly:
    """The product over the integers, where x to the power of the length equals `wrap`."""
    n = len(a)
    product = [0] * (2 * n)
    for i, factor in enumerate(a):
        for j, c in enumerate(b, i):
            product[j] += factor * c
    return [product[i] + wrap * product[n + i] for i in range(n)]


def encode(a: Poly, bits: int) -> bytes:
    number = sum(c % 2**bits << bits * i for i, c in enumerate(a))
    return number.to_bytes((bits * len(a) + 7) // 8, "little")


def decode(data: bytes, bits: int, count: int) -> Poly:
    number = int.from_bytes(data, "little")
    return [(number >> bits * i) % (1 << bits) for i in range(count)]
