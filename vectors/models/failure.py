"""Prints the probability that one recipient of Saber or mKEM-Saber fails to decrypt.

As in Saber's own analysis, the rounding errors are taken to be uniform and independent.
"""

from collections import defaultdict
from collections.abc import Callable
from math import comb, log2
from operator import add, mul

from saber import EP, EQ, SETS, N

Law = dict[int, float]


def combine(a: Law, b: Law, operation: Callable[[int, int], int]) -> Law:
    law: Law = defaultdict(float)
    for x, p in a.items():
        for y, q in b.items():
            law[operation(x, y)] += p * q
    return {value: p for value, p in law.items() if p > 2**-250}


def sum_of(law: Law, count: int) -> Law:
    if count == 1:
        return law
    half = sum_of(law, count // 2)
    whole = combine(half, half, add)
    return combine(whole, law, add) if count % 2 else whole


for s in SETS:
    scale, dropped = 2 ** (EQ - EP), 2 ** (EP - s.et)
    secret = {k - s.mu // 2: comb(s.mu, k) / 2**s.mu for k in range(s.mu + 1)}
    rounding = {e: 1 / scale for e in range(1 - scale // 2, 1 + scale // 2)}
    # The two ends' inner products differ by (e'·s - e·s') / scale, and the slot drops t.
    difference = sum_of(combine(secret, rounding, mul), 2 * s.rank * N)
    failure = sum(
        p / dropped
        for d, p in difference.items()
        for t in range(-dropped // 2, dropped // 2)
        if not -(2 ** (EP - 2)) <= round(d / scale) + t < 2 ** (EP - 2)
    )
    print(f"{s.name}: 2^{log2(N * failure):.1f}")
