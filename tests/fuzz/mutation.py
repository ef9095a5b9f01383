"""Mangles a file, at the grain of lines, tokens or bytes."""

import re
from random import Random

GRAINS = [re.compile(pattern, re.DOTALL) for pattern in (rb"[^\n]+|\n", rb"\w+|\s+|.", rb".")]

#: At the edges of a slot, and of the integer types.
EDGES = [0, 1, -1, 16383, 16384, 65535, 65536, 2**31, 2**32, 2**63 - 1, -(2**63), 2**64, 10**30]

INTRUDERS = [
    *(bytes([byte]) for byte in b"{}[]()<>\"'`\\:,.-@$%*#= \t\r\n\0\xff"),
    *(text.encode() for text in ("é", "😀", "\ufeff", "\u2028", "->-", "-<-", "...", "null")),
]


def mutate(random: Random, text: bytes, donor: bytes) -> bytes:
    """Some of the pieces that it puts in come from `donor`."""
    for _ in range(random.choice([1, 1, 2, 4, 12])):
        grain = random.choice(GRAINS)
        pieces: list[bytes] = grain.findall(text) or [b""]
        here, there = random.randrange(len(pieces)), random.randrange(len(pieces))
        match random.randrange(8):
            case 0:
                del pieces[here : here + random.choice([1, 1, 3, len(pieces)])]
            case 1:
                pieces[here], pieces[there] = pieces[there], pieces[here]
            case 2:
                pieces[here] = pieces[there]
            case 3:
                pieces[here] *= random.choice([2, 3, 50]) if len(text) < 100_000 else 1
            case 4:
                pieces.insert(here, random.choice(INTRUDERS))
            case 5:
                numbers = [index for index, piece in enumerate(pieces) if piece.isdigit()]
                pieces[random.choice(numbers or [here])] = b"%d" % random.choice(EDGES)
            case _:
                others = grain.findall(donor) or [b""]
                start = random.randrange(len(others))
                pieces[here:here] = others[start : start + random.randint(1, 6)]
        text = b"".join(pieces)
    return text
