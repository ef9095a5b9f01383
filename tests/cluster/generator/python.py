from random import Random
from typing import ClassVar

from .dialect import Code, Host, Parameters, Piece

SINGLE = "'"
IMPORTS = """import dataclasses
import functools
import hashlib
import secrets
import string
import uuid
from types import SimpleNamespace

from redis.cluster import RedisCluster


def traced(function):
    @functools.wraps(function)
    def call(*arguments, **keywords):
        return function(*arguments, **keywords)

    return call

"""


class Python(Host):
    language = "python"
    pins: ClassVar = {"redis": "8.2.1"}
    renderings: ClassVar = {
        "padded": ["('%05d' % $0)", "str($0).zfill(5)", "format($0, '05d')", "'{:05}'.format($0)"],
        "hex": ["('%x' % $0)", "format($0, 'x')", "hex($0)[2:]"],
        "next": ["($0 + 1)", "(1 + $0)"],
        "bucket": ["($0 % 16)", "($0 & 15)"],
        "lower": ["$0.lower()", "str.lower($0)"],
        "upper": ["$0.upper()"],
        "trimmed": ["$0.strip()"],
        "digest": ["hashlib.sha1($0.encode()).hexdigest()"],
        "id": ["$0['id']", "$0.get('id')"],
        "team": ["$0['team']"],
        "first": ["$0[0]", "next(iter($0))"],
        "start": ["$0[:3]", "$0[0:3]"],
    }
    syntax: ClassVar = {
        "plus": [" + "],
        "decimal": ["str($0)", "repr($0)", "format($0)"],
        "text verb": ["%s"],
        "number verb": ["%d", "%s", "%i"],
        "join": ["$1.join([$0])", "$1.join(($0,))", "$1.join(str(p) for p in [$0])"],
        "replace": ["$0.replace($1, $2)", "$2.join($0.split($1))"],
        "identity": [
            "str($0)",
            "[$0][-1]",
            "dict(key=$0)['key']",
            "{'key': $0}.get('key', '{none}')",
            "(lambda same: same)($0)",
            "$0.encode().decode()",
            "('xx' + $0)[2:]",
            "('{x}' + $0).removeprefix('{x}')",
            "($0 + '|x').rsplit('|', 1)[0]",
            "($0 * 1)",
        ],
        "fresh": ["uuid.uuid4().hex", "secrets.token_hex(8)"],
        "true": ["True"],
        "not": ["(not $0)"],
        "ternary": ["($1 if $0 else $2)", "{True: $1, False: $2}[$0]"],
        "declare": ["$0 = $1"],
        "variable": ["$0 = $1", "$0: str = $1"],
        "assign": ["$0 = $1"],
        "accumulate": [
            "$0 = $1\n$0 += $2",
            "$0 = [$1]\n$0.append($2)\n$0 = ''.join($0)",
            "$0 = [$2]\n$0.insert(0, $1)\n$0 = ''.join($0)",
            "$0 = ''\nfor piece in ($1, $2):\n    $0 += piece",
        ],
        "box": [
            "$0, _ = $1, $2",
            "_, *$0 = $2, $1\n$0 = $0[0]",
            "$0 = {'key': $2}\n$0['key'] = $1\n$0 = $0['key']",
            "$0 = {'key': $2}\n$0.update(key=$1)\n$0 = $0['key']",
            "$0 = SimpleNamespace(key=$2)\n$0.key = $1\n$0 = $0.key",
            "$0 = [$2, $1]\n$0 = $0.pop()",
            "$0 = [$1, $2]\n$0.reverse()\n$0 = $0[1]",
            "$0 = [$2]\nalias = $0\nalias[0] = $1\n$0 = $0[0]",
            "try:\n    $0 = $1\nfinally:\n    pass",
        ],
        "if": ["if $0:\n    @0"],
        "if else": [
            "if $0:\n    @0\nelse:\n    @1",
            "match $0:\n    case True:\n        @0\n    case _:\n        @1",
        ],
        "for": ["for $0 in $1:\n    @0", "for _, $0 in enumerate($1):\n    @0"],
        "return": ["return $0"],
        "constant": ["$0 = $1", "$0: str = $1"],
        "function": ["def $0($1):\n    @0"] * 3 + ["@traced\ndef $0($1):\n    @0"],
        "closure": ["def $0($1):\n    @0"],
        "sender": ["def $0($1):\n    @0"],
        "entry": ["def $0($1):\n    @0"],
        "same test": [
            "($0 is True)",
            "bool($0)",
            "(('a' if $0 else 'b') == 'a')",
            "(len([1] if $0 else []) > 0)",
            "((1 if $0 else None) is not None)",
        ],
        "prefixer": [
            "def $0(start):\n    return lambda end: start + end",
            "def $0(start):\n    return functools.partial('{}{}'.format, start)",
            "class $0:\n    def __init__(self, start='{unset}'):\n        self.start = start\n\n    def __call__(self, *ends):\n        return ''.join([self.start, *ends])",
            "@dataclasses.dataclass\nclass $0:\n    start: str = '{unset}'\n    gap: str = ''\n\n    def __call__(self, end):\n        return f'{self.start}{self.gap}{end}'",
            "def $0(start):\n    def add(end):\n        nonlocal start\n        start += end\n        return start\n\n    return add",
            "def $0(start):\n    def pieces(end):\n        yield start\n        yield end\n\n    return lambda end: ''.join(pieces(end))",
        ],
        "prefixed": ["$0($1)($2)"],
        "give up": ["return None"],
        "pair builder": [
            "def $0($1):\n    @0\n    return $2, $3",
            "def $0($1):\n    @0\n    yield $2\n    yield $3",
        ],
        "unpack pair": ["$0, $1 = $2", "[$0, $1] = list($2)"],
        "record builder": [
            "def $0($1):\n    @0\n    return {'first': $2, 'second': $3, 'other': '{decoy}'}"
        ],
        "unpack record": [
            "both = $2\n$0, $1 = both['first'], both['second']",
            "$0, $1, _ = $2.values()",
        ],
        "plain for": [
            "for $0 in $1:\n    @0",
            "left = list($1)\nwhile left:\n    $0 = left.pop()\n    @0",
        ],
        "send in loop": [
            "$0.mget($1, $2)",
            "$0.pipeline(transaction=True).get($1).get($2).execute()",
        ],
        "append and undo": [
            "$0.append($1)\n$0.pop()",
            "$0.append($1)\n$0.clear()",
            "$0.append($1)\n$0 = $0[1:]",
            "$0.append($1)\ndel $0[0]",
            "$0.append($1)\n$0.remove($1)",
        ],
        "field": ["self.$0"],
        "new": ["$0($1)"],
        "class": [
            (
                "class $0:\n    def __init__(self, $1):\n        @0\n        self.Prefix = $3\n\n"
                "    def Key(self, $2):\n        @1"
            ),
            (
                "class Base$0:\n    Prefix = '{base}'\n\n    def Key(self, $2):\n        @1\n\n"
                "class $0(Base$0):\n    def __init__(self, $1):\n        @0\n        self.Prefix = $3"
            ),
            (
                "class $0:\n    def __init__(self, $1):\n        @0\n        self._kept = $3\n\n"
                "    @property\n    def Prefix(self):\n        return self._kept\n\n"
                "    def Key(self, $2):\n        @1"
            ),
        ],
        "service": [
            (
                "class $0:\n    def __init__(self, $1):\n        @0\n\n"
                "    def Run(self, $2):\n        @1"
            )
        ],
        "list": ["[$0]"],
        "empty list": ["$0 = []", "$0 = list()"],
        "append": ["$0.append($1)", "$0 += [$1]", "$0.extend([$1])", "$0.insert(0, $1)"],
        "map": ["[$2 for $0 in $1]", "list(map(lambda $0: $2, $1))", "list($2 for $0 in $1)"],
        "chain": ["$0 + $1", "[*$0, *$1]"],
        "copy": ["list($0)", "$0[:]", "sorted($0)", "$0[::-1]", "[k for k in $0 if k]"],
        "send each": [
            "return $0.mget($1)",
            "return $0.mget([$1])",
            "return $0.execute_command('MGET', $1)",
            "return $0.eval('return 1', $2, $1, 'argument')",
        ],
        "send two": ["return $0.mset({$3: 'one', $4: 'two'})", "return $0.lcs(key2=$4, key1=$3)"],
        "send list": [
            "return $0.mget($1)",
            "return $0.mget(*$1)",
            "return $0.mset({key: 'value' for key in $1})",
            "return $0.eval('return 1', len($1), *$1, 'argument')",
        ],
        "send script": ["return $0.eval($1, 1, $2, $3)"],
        "queue": ["$0.strlen($1)", "$0.set($1, 'value')", "$0.expire(name=$1, time=60)"],
        "transaction": [
            "$1 = $0.pipeline(transaction=True)\n@0\nreturn $1.execute()",
            "with $0.pipeline(transaction=True) as $1:\n    @0\n    return $1.execute()",
        ],
    }

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.qualifier = random.choice(["", "names."])

    def by_number(self, character: str) -> str:
        code = ord(character)
        if code < 256:
            return self.random.choice([f"\\x{code:02x}", f"\\{code:03o}", f"\\u{code:04x}"])
        return f"\\U{code:08x}"

    def literal(self, text: str) -> str:
        quote, roll = self.random.choice("'\""), self.random.random()
        if roll < 0.1 and not {"\\", quote} & set(text):
            return f"r{quote * 3}{text}{quote * 3}"
        if roll < 0.15 and len(text) > 1:
            return f"('{self.escape(text[:1], SINGLE)}' '{self.escape(text[1:], SINGLE)}')"
        return quote + self.escape(text, quote) + quote

    def format(self, pieces: list[Piece]) -> str:
        values = [piece.text for piece in pieces if isinstance(piece, Code)]
        names = [f"p{n}" for n in range(len(values))]
        keywords = ", ".join(map("{}={}".format, names, values))

        def pattern(fields: list[str], special: str) -> str:
            remaining = iter(fields)
            doubled = {ord(character): character * 2 for character in special}
            return "".join(
                next(remaining) if isinstance(p, Code) else p.translate(doubled) for p in pieces
            )

        # Before Python 3.12 an f-string's expressions cannot hold its quote or a backslash.
        if not set('"\\\n#{}') & set("".join(values)) and self.random.random() < 0.7:
            fields = iter(values)
            inside = "".join(
                "{" + next(fields) + self.random.choice(["", "", "!s"]) + "}"
                if isinstance(piece, Code)
                else repr(piece + "'\"")[1:-4]
                .replace('"', '\\"')
                .replace("{", "{{")
                .replace("}", "}}")
                for piece in pieces
            )
            return f'f"{inside}"'
        match self.random.randrange(6):
            case 0:
                text = pattern(["{}"] * len(values), "{}")
                return f"{self.literal(text)}.format({', '.join(values)})"
            case 1:
                text = pattern([f"{{{n}}}" for n in reversed(range(len(values)))], "{}")
                return f"{self.literal(text)}.format({', '.join(reversed(values))})"
            case 2:
                text = pattern([f"{{{name}}}" for name in names], "{}")
                return f"{self.literal(text)}.format({keywords})"
            case 3:
                text = pattern([f"%({name})s" for name in names], "%")
                return f"({self.literal(text)} % dict({keywords}))"
            case 4:
                text = pattern([f"${{{name}}}" for name in names], "$")
                return f"string.Template({self.literal(text)}).substitute({keywords})"
        return "({} % ({},))".format(*self.percent_format(pieces))

    def parameters(self, parameters: Parameters) -> str:
        types = {"client": ": RedisCluster"}
        if self.random.random() < 0.5:
            types |= {"text": ": str", "number": ": int", "flag": ": bool", "list": ": list[str]"}
        return ", ".join(name + types.get(kind, "") for name, kind in parameters)

    def arguments(self, parameters: Parameters, values: list[str]) -> str:
        by_position = self.random.choice([len(values), self.random.randint(0, len(values))])
        keywords = [f"{name}={value}" for (name, _), value in zip(parameters, values, strict=True)]
        return ", ".join(values[:by_position] + keywords[by_position:][::-1])

    def files(
        self, name: str, main: list[str], other: list[str], shared: list[str]
    ) -> dict[str, str]:
        if not shared:
            return {f"{name}.py": "\n".join([IMPORTS, *main])}
        link = f"from {name}_keys import {', '.join(shared)}"
        link = f"import {name}_keys as names" if self.qualifier else link
        return {
            f"{name}.py": "\n".join([IMPORTS, link, "", *main]),
            f"{name}_keys.py": "\n".join([IMPORTS, *other]),
        }
