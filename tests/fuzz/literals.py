"""Programs whose keys are random string literals, or are made by random format strings.

In a form, `§` stands for random text and `¤` for a random argument.
"""

import re
from dataclasses import dataclass
from random import Random

from mutation import EDGES

PLAIN = ["a", "user:", "{", "}", "{{", "}}", "{a}", "é", "😀", "0", "7", "f", " "]

SPELLED_ESCAPES = r"""
    \\ \' \" \` \n \0 \7 \8 \123 \173 \255 \256 \377 \400 \777 \a \z \q \é \$ \{ \ {x} ${x}
    \x \x7 \x7b \x7d \xff \xZZ \xé \u \u12 \u007b \ud83d \ude00 \uffff \u00é
    \u{ \u{} \u{7b} \u{d800} \u{110000} \u{7fffffff} \u{fffffffffffffffff}
    \U \U0001F600 \U00110000 \UFFFFFFFF \N \N{ \N{} \N{é}
"""
ESCAPES = [*SPELLED_ESCAPES.split(), r"\N{LEFT CURLY BRACKET}", "\\\n", "\\\r\n", "\\\u2028", "\r"]


@dataclass(frozen=True)
class Language:
    file: str
    header: str
    #: One function, given its number and an expression for a key.
    function: str
    literals: list[str]
    formats: list[str]
    arguments: list[str]


PYTHON = Language(
    "app.py",
    "import redis\nfrom string import Template\nr = redis.Redis()\n",
    "def f%d(x, y):\n    r.mget(%s, 'b')\n",
    ['"§"', "'§'", 'b"§"', 'r"§"', 'rb"§"', 'f"§"', 'rf"§"', '"""§"""', '"§" f"§"', 'u"§"'],
    [
        *['"§" % ¤', '"§" % (¤, ¤)', '"§" % {"x": ¤}', 'b"§" % (¤,)', 'f"§"', 'f"§{¤:§}"'],
        *['"§".format(¤, ¤, x=¤)', '"§".format(*y, **x)', '"§".format_map({"x": ¤})'],
        *['Template("§").substitute(x=¤)', 'Template("§").safe_substitute(x=¤)', 'format(¤, "§")'],
    ],
    ["None", "[x, y]", "'é{'", "1.5", "b'a'"],
)
TYPESCRIPT = Language(
    "app.ts",
    'import Redis from "ioredis";\nimport util from "util";\nconst r = new Redis();\n',
    'export function f%d(x, y) { r.mget(%s, "b"); }\n',
    ['"§"', "'§'", "`§`", "`§${x}§`", "String.raw`§`"],
    ['util.format("§", ¤, ¤)', 'util.format("§", ...y)', "`§${¤}§`", '"§".replace("§", "§")'],
    ["null", "[x, y]", "'é{'", "1.5", "{ x }"],
)
GO = Language(
    "app.go",
    'package app\nimport (\n"fmt"\n"github.com/redis/go-redis/v9"\n)\n',
    'func F%d(r *redis.Client, x string, y []any) { r.MGet(nil, %s, "b") }\n',
    ['"§"', "`§`", "string('§')", 'string([]byte("§"))'],
    ['fmt.Sprintf("§", ¤, ¤)', 'fmt.Sprintf("§", y...)', 'fmt.Sprintf("§")', 'fmt.Sprint("§", ¤)'],
    ["nil", "'{'", '"é{"', "1.5"],
)
LUA = Language(
    "app.py",
    PYTHON.header,
    "def f%d(x):\n    r.eval(r'''redis.call('mget', KEYS[1], %s)''', 1, '{a}', x)\n",
    ['"§"', "'§'", "[[§]]", "[==[§]==]", 'KEYS[1] .. "§"'],
    ['string.format("§", ¤, ¤)', '("§"):format(¤)', 'string.format("§")'],
    ["nil", "KEYS[1]", "ARGV[1]", '"é{"', "1.5"],
)
LANGUAGES = [PYTHON, TYPESCRIPT, GO, LUA]


def escape(random: Random) -> str:
    return random.choice(ESCAPES)


def directive(random: Random) -> str:
    """Each part may be absent, so that many directives are cut short."""
    number = str(random.choice([2, 5, *EDGES]))
    percent = [["(x)", "(", "[1]", f"[{number}]", "["], list("-+#0"), [number, "*"]]
    percent += [[".", ".*", f".{number}"], list("sdvqxXrcfjoTé%")]
    braces = [["x", "0", number, "é"], [".a", "[0]", f"[{number}]", "[", "="], ["!r", "!"]]
    braces += [[":", ":é>", ":0", ":{", ":{}", ":{x}", ":."], [number], ["d", "x", "s"]]
    opener, parts, closer = random.choice(
        [("%", percent, "s"), ("{", braces, "}"), ("$", [["x", "$", "{x}", "{", "1", "é"]], "")]
    )
    middle = "".join(random.choice(part) for part in parts if random.random() < 0.3)
    return opener + middle + (closer if random.random() < 0.9 else "")


def program(random: Random, language: Language, *, with_formats: bool) -> bytes:
    special = directive if with_formats else escape

    def fill(placeholder: re.Match[str]) -> str:
        if placeholder[0] == "¤":
            return random.choice(["x", "y", str(random.choice(EDGES)), *language.arguments])
        return "".join(
            special(random) if random.random() < 0.5 else random.choice(PLAIN)
            for _ in range(random.randrange(6))
        )

    forms = random.choices(language.formats if with_formats else language.literals, k=8)
    keys = (re.sub("[§¤]", fill, form) for form in forms)
    return (language.header + "".join(language.function % key for key in enumerate(keys))).encode()
