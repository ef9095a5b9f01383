"""Made-up keys, most of them one small step from sharing a slot or from not sharing it."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Hole:
    variable: str
    # A key of `Dialect.renderings`.
    rendering: str = "plain"


@dataclass(frozen=True)
class Either:
    flag: str
    yes: "Key"
    no: "Key"


@dataclass(frozen=True)
class Fresh:
    """A random value, new at each evaluation."""


# Literal text is held one character to a part, so that a key can be cut anywhere.
Part = str | Hole | Either | Fresh
Key = tuple[Part, ...]

FLAGS = ["fast", "wide"]
# Variables of any other name hold text.
KINDS = {"count": "number", "ids": "list", "keys": "list", "redis": "client", "meta": "map"}
KINDS |= dict.fromkeys(FLAGS, "flag")
WORDS = ["app", "cart", "user", "lock", "v2", "Queue", "rate-limit", "a.b", "0", "seen"]
ODD_WORDS = ["é", "ключ", "🔑", "50%", "%s", "a b", "it's", '"q"', "a\\b", "$x", "\t", "`", "\n"]


def kind_of(variable: str) -> str:
    return KINDS.get(variable, "text")


def variables(key: Key) -> list[str]:
    found: list[str] = []
    for part in key:
        if isinstance(part, Hole):
            found.append(part.variable)
        elif isinstance(part, Either):
            found += [part.flag, *variables(part.yes + part.no)]
    return list(dict.fromkeys(found))


def word(random: Random) -> Key:
    return tuple(random.choice(ODD_WORDS if random.random() < 0.15 else WORDS))


def hole(random: Random) -> Hole:
    if random.random() < 0.12:
        return random.choice([Hole("meta", "id"), Hole("meta", "team"), Hole("ids", "first")])
    variable = random.choice(["user", "user", "order", "count"])
    if random.random() < 0.75:
        return Hole(variable)
    if variable == "count":
        return Hole(variable, random.choice(["padded", "hex", "next", "bucket"]))
    return Hole(variable, random.choice(["lower", "upper", "trimmed", "digest", "start"]))


def segment(random: Random) -> Key:
    roll = random.random()
    if roll < 0.1:
        return (Either(random.choice(FLAGS), segment(random), segment(random)),)
    if roll < 0.13:
        return (Fresh(),)
    return (hole(random),) if roll < 0.45 else word(random)


def tag_text(random: Random) -> Key:
    return random.choice(
        [
            (hole(random),),
            (hole(random),),
            (*word(random), ":", hole(random)),
            (hole(random), ":", *segment(random)),
            segment(random),
        ]
    )


def plainly(part: Part) -> Part:
    if isinstance(part, Hole) and kind_of(part.variable) in ("text", "number"):
        return Hole(part.variable)
    return part


def near_miss(random: Random, tag: Key) -> Key:
    """What stands in place of `{tag}`. Some of these keep the slot, and some only seem to."""
    flag = random.choice(FLAGS)
    other = tag_text(random)
    rerendered = tuple(map(plainly, tag))
    return random.choice(
        [
            tag,
            ("{", *other, "}"),
            ("{", *rerendered, "}"),
            ("{", *tag, *word(random), "}"),
            ("{", *tag, "}", "{", *other, "}"),
            ("{", *other, "}", "{", *tag, "}"),
            ("{", "{", *tag, "}", "}"),
            ("{", "}", "{", *tag, "}"),
            ("}", "{", *tag, "}"),
            ("{", *tag),
            ("{", *tag, "}", "}"),
            ("{", Either(flag, tag, other), "}"),
            ("{", Either(flag, tag, (Either(flag, other, tag),)), "}"),
            (Either(flag, ("{", *tag, "}"), tag),),
        ]
    )


def group(random: Random, size: int) -> list[Key]:
    tag = tag_text(random)
    middle = ("{", *tag, "}") if random.random() < 0.85 else tag
    start = random.choice([(), (*word(random), ":"), (*word(random), ":"), (*segment(random), ":")])
    if random.random() < 0.06:
        start = ("{", *word(random), "}", *start)
    keys = []
    for _ in range(size):
        own_start = start if random.random() < 0.8 else (*word(random), ":")
        own_middle = middle if random.random() < 0.8 else near_miss(random, tag)
        keys.append((*own_start, *own_middle, ":", *segment(random)))
    if random.random() < 0.05:
        keys[0] = tag
    return keys


def per_item(random: Random, key: Key) -> Key:
    """The key with a loop's variable in it, more often at its end than anywhere else."""
    position = len(key) if random.random() < 0.65 else random.randint(0, len(key))
    return (*key[:position], Hole("item"), *key[position:])
