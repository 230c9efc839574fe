"""Prints saber-ntru.jsonl: requests for `kemkit kat`, with the models' replies."""

import json
from hashlib import shake_128

import ntru
from polynomials import encode
from saber import DEFAULT_RHO, SETS, Saber


def random(label: str, length: int) -> bytes:
    return shake_128(label.encode()).digest(length)


def flipped(data: bytes, position: int, bits: int = 1) -> bytes:
    changed = bytearray(data)
    changed[position] ^= bits
    return bytes(changed)


def case(note: str, op: str, alg: str, expect: dict[str, object], **fields: object) -> None:
    request = {"op": op, "alg": alg, **fields}
    print(json.dumps({"note": note, "request": request, "expect": expect}, default=bytes.hex))


def refused(note: str, op: str, alg: str, **fields: object) -> None:
    case(note, op, alg, {"error": True}, **fields)


def saber_cases(s: Saber) -> None:
    seed, coins = random(s.name + " seed", 96), random(s.name + " coins", 32)
    ek, dk = s.keygen(seed)
    ct, ss = s.encaps(ek, coins)
    case("key from seed", "keygen", s.name, {"ek": ek, "dk": dk}, seed=seed)
    case("encapsulation", "encaps", s.name, {"ct": ct, "ss": ss}, ek=ek, coins=coins)
    case("valid, with an expanded key", "decaps", s.name, {"ss": s.decaps(dk, ct)}, dk=dk, ct=ct)
    for note, bad in [("b' flipped", flipped(ct, 0)), ("c_m flipped", flipped(ct, -32 * s.et))]:
        case(note, "decaps", s.name, {"ss": s.decaps(dk, bad)}, seed=seed, ct=bad)


def saber_key_cases(s: Saber) -> None:
    ek, dk = s.keygen(random("bad keys", 96))
    ct, _ = s.encaps(ek, bytes(32))
    refused("a wrong hash", "decaps", s.name, dk=flipped(dk, -33), ct=ct)
    other = s.keygen(bytes(96))[1]
    refused("another key's s", "decaps", s.name, dk=other[:416] + dk[416:], ct=ct)
    # All else in these keys is consistent.
    for c in [-s.mu // 2 - 1, s.mu // 2 + 1]:
        secret = s.gen_secret(bytes(32))
        secret[-1][-1] = c
        wide = s.key_pair(ek[-32:], secret, dk[-32:])[1]
        refused(f"an s with a {c}", "decaps", s.name, dk=wide, ct=ct)


def mkem_cases(s: Saber) -> None:
    name = "mKEM-" + s.name
    seeds = [random(f"{name} seed {i}", 32) for i in range(3)]
    seed, coins, rho = seeds[1], random(name + " coins", 32), random(name + " rho", 32)
    eks = [s.mkem_keygen(each, DEFAULT_RHO)[0] for each in seeds]
    shared, slots, ss = s.mkem_encaps(eks, coins)
    case("key from seed", "keygen", name, {"ek": eks[1]}, seed=seed)
    expect = {"shared": shared, "slots": slots, "ss": ss}
    case("3 recipients", "encaps", name, {**expect}, eks=eks, coins=coins)
    assert s.mkem_decaps(seed, DEFAULT_RHO, shared + slots[1]) == ss
    for note, ct in [
        ("valid", shared + slots[1]),
        ("slot flipped", shared + flipped(slots[1], 0)),
        ("shared part flipped", flipped(shared, 0) + slots[1]),
        ("another recipient's slot", shared + slots[0]),
    ]:
        case(note, "decaps", name, {"ss": s.mkem_decaps(seed, DEFAULT_RHO, ct)}, seed=seed, ct=ct)

    ek = s.mkem_keygen(seed, rho)[0]
    shared, [slot], ss = s.mkem_encaps([ek], coins)
    case("key under another matrix", "keygen", name, {"ek": ek}, seed=seed, rho=rho)
    case("valid under it", "decaps", name, {"ss": ss}, seed=seed, rho=rho, ct=shared + slot)
    refused("two matrices", "encaps", name, eks=[eks[0], ek], coins=coins)


def ntru_cases() -> None:
    name = "NTRU-HPS-2048-509"
    seed, coins = random(name + " seed", 32), random(name + " coins", ntru.COINS_LEN)
    ek, dk = ntru.keygen(seed)
    ct, ss = ntru.encaps(ek, coins)
    assert ntru.decaps(dk, ct) == ss
    case("key from seed", "keygen", name, {"ek": ek, "dk": dk}, seed=seed)
    case("encapsulation", "encaps", name, {"ct": ct, "ss": ss}, ek=ek, coins=coins)
    case("valid, with an expanded key", "decaps", name, {"ss": ss}, dk=dk, ct=ct)
    # These give the largest sorting key, which the low bits alone keep apart from any padding.
    extreme = bytes(508) + encode([2**29 - 1] * 508, 30)
    expect = dict(zip(["ct", "ss"], ntru.encaps(ek, extreme), strict=True))
    case("equal sorting keys", "encaps", name, {**expect}, ek=ek, coins=extreme)

    # After the first two, each of these decrypts correctly, and fails exactly one check.
    r, m = ntru.sample(coins)
    light = m.copy()
    light[m.index(1)] = light[m.index(-1)] = 0
    for note, bad in [
        ("flipped", flipped(ct, 0)),
        ("zeros", bytes(len(ct))),
        ("a padding bit", flipped(ct, -1, 0x10)),
        ("an m of too little weight", ntru.encrypt(ek, r, light)),
        ("an r with a 2", ntru.encrypt(ek, [2, *r[1:]], m)),
        ("an r with a -2", ntru.encrypt(ek, [*r[:-2], -2, 0], m)),
    ]:
        case(note, "decaps", name, {"ss": ntru.decaps(dk, bad)}, seed=seed, ct=bad)

    refused("a padding bit in the key", "encaps", name, ek=flipped(ek, -1, 0x80), coins=coins)
    for note, position in [("f", 0), ("f_p", ntru.TRITS_LEN), ("h_q", 2 * ntru.TRITS_LEN)]:
        refused(f"a wrong {note}", "decaps", name, dk=flipped(dk, position), ct=ct)
    refused("a padding bit in h_q", "decaps", name, dk=flipped(dk, -33, 0x80), ct=ct)
    refused("a g of too little weight", "decaps", name, dk=ntru.key_of(r, light, seed)[1], ct=ct)
    refused("a key of zeros", "decaps", name, dk=bytes(len(dk)), ct=ct)


for each in SETS:
    saber_cases(each)
    mkem_cases(each)
saber_key_cases(SETS[0])
ntru_cases()
