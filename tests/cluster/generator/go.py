import re
from random import Random
from typing import ClassVar

from .dialect import Code, Host, Parameters, Piece

TYPES = {
    "client": "goredis.UniversalClient",
    "text": "string",
    "number": "int",
    "flag": "bool",
    "list": "[]string",
    "map": "map[string]string",
}
PACKAGES = {
    "goredis": "github.com/redis/go-redis/v9",
    "names": "example.com/app/names",
    "rand": "crypto/rand",
    "sha1": "crypto/sha1",
} | {name: name for name in ["bytes", "context", "fmt", "slices", "strconv", "strings"]}


class Go(Host):
    language = "go"
    pins: ClassVar = {"github.com/redis/go-redis/v9": "9.24.1"}
    renderings: ClassVar = {
        "padded": ['fmt.Sprintf("%05d", $0)', 'fmt.Sprintf("%.5d", $0)'],
        "hex": ['fmt.Sprintf("%x", $0)', "strconv.FormatInt(int64($0), 16)"],
        "next": ["($0 + 1)", "(1 + $0)"],
        "bucket": ["($0 % 16)", "($0 & 15)"],
        "lower": ["strings.ToLower($0)"],
        "upper": ["strings.ToUpper($0)"],
        "trimmed": ["strings.TrimSpace($0)"],
        "digest": ['fmt.Sprintf("%x", sha1.Sum([]byte($0)))'],
        "id": ['$0["id"]'],
        "team": ['$0["team"]'],
        "first": ["$0[0]", "$0[:1][0]"],
        "start": ["$0[:3]", "$0[0:3]"],
    }
    syntax: ClassVar = {
        "plus": [" + "],
        "decimal": ["strconv.Itoa($0)", "fmt.Sprint($0)", "strconv.FormatInt(int64($0), 10)"],
        "text verb": ["%s", "%v"],
        "number verb": ["%d", "%v"],
        "join": ["strings.Join([]string{$0}, $1)"],
        "replace": [
            "strings.ReplaceAll($0, $1, $2)",
            "strings.Replace($0, $1, $2, 1)",
            "strings.NewReplacer($1, $2).Replace($0)",
        ],
        "identity": [
            "string([]byte($0))",
            "fmt.Sprint($0)",
            "[]string{$0}[0]",
            'map[string]string{"key": $0}["key"]',
            "struct{ key string }{$0}.key",
            "func(same string) string { return same }($0)",
            '("xx" + $0)[2:]',
            'strings.TrimPrefix("{x}"+$0, "{x}")',
            "strings.Repeat($0, 1)",
            "any($0).(string)",
        ],
        "fresh": ["rand.Text()"],
        "true": ["true"],
        "not": ["(!$0)"],
        "declare": ["$0 := $1", "var $0 = $1"],
        "variable": ["$0 := $1", "var $0 string = $1"],
        "assign": ["$0 = $1"],
        "accumulate": [
            "$0 := $1\n$0 += $2",
            "var b$0 strings.Builder\nb$0.WriteString($1)\nb$0.WriteString($2)\n$0 := b$0.String()",
            'b$0 := bytes.NewBufferString($1)\nfmt.Fprintf(b$0, "%s", $2)\n$0 := b$0.String()',
            "b$0 := []byte($1)\nb$0 = append(b$0, $2...)\n$0 := string(b$0)",
        ],
        "box": [
            "_, $0 := $2, $1",
            "$0 := $2\np$0 := &$0\n*p$0 = $1",
            'm$0 := map[string]string{"key": $2}\nm$0["key"] = $1\n$0 := m$0["key"]',
            "s$0 := struct{ key string }{$1}\nc$0 := s$0\nc$0.key = $2\n$0 := s$0.key",
            "s$0 := &struct{ key string }{$2}\nc$0 := s$0\nc$0.key = $1\n$0 := s$0.key",
            '$0 := $1\nif $0 := $2; $0 != "" {\n\t_ = $0\n}',
            "$0 := $2\nfunc() { $0 = $1 }()",
        ],
        "if": ["if $0 {\n    @0\n}"],
        "if else": [
            "if $0 {\n    @0\n} else {\n    @1\n}",
            "switch {\ncase $0:\n    @0\ndefault:\n    @1\n}",
        ],
        "for": [
            "for _, $0 := range $1 {\n    @0\n}",
            "for i := 0; i < len($1); i++ {\n    $0 := $1[i]\n    @0\n}",
        ],
        "return": ["return $0"],
        "constant": ["const $0 = $1", "var $0 = $1"],
        "function": ["func $0($1) string {\n    @0\n}", "var $0 = func($1) string {\n    @0\n}"],
        "closure": ["$0 := func($1) string {\n    @0\n}"],
        "sender": ["func $0($1) error {\n    @0\n}"],
        "entry": ["func $0($1) error {\n    @0\n}"],
        "same test": [
            "($0 == true)",
            '(strconv.FormatBool($0) == "true")',
            "($0 && $0)",
            "func() bool { return $0 }()",
        ],
        "prefixer": [
            "func $0(start string) func(string) string {\n    return func(end string) string { return start + end }\n}",
            "type T$0 string\n\nfunc (t T$0) add(end string) string { return string(t) + end }\n\nfunc $0(start string) func(string) string { return T$0(start).add }",
            "func $0(start string) func(...string) string {\n    return func(ends ...string) (key string) {\n        key = start\n        for _, end := range ends {\n            key += end\n        }\n        return\n    }\n}",
            "type T$0 struct{ start string }\n\nfunc (t T$0) String() string { return t.start }\n\nfunc $0(start string) func(string) string {\n    return func(end string) string { return fmt.Sprintf(`%s%s`, T$0{start}, end) }\n}",
            "func $0(start string) func(string) string {\n    return func(end string) (key string) {\n        defer func() { key += end }()\n        return start\n    }\n}",
        ],
        "prefixed": ["$0($1)($2)"],
        "give up": ["return nil"],
        "pair builder": [
            "func $0($1) (string, string) {\n    @0\n    return $2, $3\n}",
            "func $0($1) (first, second string) {\n    @0\n    first, second = $2, $3\n    return\n}",
        ],
        "unpack pair": ["$0, $1 := $2"],
        "record builder": [
            "func $0($1) (both struct{ First, Second string }) {\n    @0\n    both.First = $2\n    both.Second = $3\n    return both\n}"
        ],
        "unpack record": ["both := $2\n$0, $1 := both.First, both.Second"],
        "plain for": ["for _, $0 := range $1 {\n    _ = $0\n    @0\n}"],
        "send in loop": [
            "if err := $0.MGet(context.TODO(), $1, $2).Err(); err != nil {\n    return err\n}"
        ],
        "append and undo": [
            "$0 = append($0, $1)\n$0 = $0[:0]",
            "$0 = append($0, $1)\n$0 = $0[1:]",
            "$0 = append($0, $1)\n$0 = nil",
        ],
        "field": ["s.$0"],
        "new": ["$0($1)"],
        "class": [
            (
                "type T$0 struct{ Prefix string }\n\n"
                "func $0($1) *T$0 {\n    @0\n    return &T$0{Prefix: $3}\n}\n\n"
                "func (s *T$0) Key($2) string {\n    @1\n}"
            ),
            (
                "type Base$0 struct{ Prefix string }\n\ntype T$0 struct{ Base$0 }\n\n"
                "func $0($1) T$0 {\n    @0\n    return T$0{Base$0{$3}}\n}\n\n"
                "func (s Base$0) Key($2) string {\n    @1\n}"
            ),
        ],
        "service": [
            (
                "type T$0 struct{ $3 }\n\nfunc $0($1) *T$0 {\n    s := &T$0{}\n    @0\n    return s\n}\n\n"
                "func (s *T$0) Run($2) error {\n    @1\n}"
            )
        ],
        "list": ["([]string{$0})"],
        "empty list": ["var $0 []string", "$0 := make([]string, 0, 4)", "$0 := []string{}"],
        "append": ["$0 = append($0, $1)", "$0 = append([]string{$1}, $0...)"],
        "copy": ["$0[:]", "slices.Clone($0)", "append([]string(nil), $0...)"],
        "send each": [
            "return $0.MGet(context.TODO(), $1).Err()",
            'return $0.Do(context.TODO(), "exists", $1).Err()',
            'return $0.Eval(context.TODO(), "return 1", []string{$1}, "argument").Err()',
        ],
        "send two": [
            'return $0.MSet(context.TODO(), $3, "one", $4, "two").Err()',
            'return $0.MSet(context.TODO(), []string{$3, "one", $4, "two"}).Err()',
        ],
        "send list": [
            "return $0.MGet(context.TODO(), $1...).Err()",
            "return $0.Del(context.TODO(), $1...).Err()",
            'return goredis.NewScript("return 1").Eval(context.TODO(), $0, $1).Err()',
        ],
        "send script": ["return $0.Eval(context.TODO(), $1, []string{$2}, $3).Err()"],
        "queue": ["$0.StrLen(context.TODO(), $1)", '$0.Set(context.TODO(), $1, "value", 0)'],
        "transaction": [
            "$1 := $0.TxPipeline()\n@0\n_, err := $1.Exec(context.TODO())\nreturn err",
            (
                "_, err := $0.TxPipelined(context.TODO(), func($1 goredis.Pipeliner) error {\n"
                "    @0\n    return nil\n})\nreturn err"
            ),
        ],
    }

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        # The other file is in the same package, or in another.
        self.qualifier = random.choice(["", "names."])

    def by_number(self, character: str) -> str:
        spellings = [
            "".join(map(form.format, character.encode())) for form in [r"\x{:02x}", r"\{:03o}"]
        ]
        return self.random.choice([*spellings, f"\\U{ord(character):08x}"])

    def literal(self, text: str) -> str:
        if "`" not in text and self.random.random() < 0.2:
            return f"`{text}`"
        return '"' + self.escape(text, '"') + '"'

    def format(self, pieces: list[Piece]) -> str:
        values = [piece.text for piece in pieces if isinstance(piece, Code)]
        if self.random.random() < 0.8:
            return "fmt.Sprintf({}, {})".format(*self.percent_format(pieces))
        verbs = (f"%[{n}]v" for n in range(len(values), 0, -1))
        text = "".join(next(verbs) if isinstance(p, Code) else p.replace("%", "%%") for p in pieces)
        return f"fmt.Sprintf({self.literal(text)}, {', '.join(reversed(values))})"

    def parameters(self, parameters: Parameters) -> str:
        return ", ".join(f"{name} {TYPES[kind]}" for name, kind in parameters)

    def fields(self, fields: Parameters) -> str:
        return self.parameters(fields).replace(",", ";")

    def files(
        self, name: str, main: list[str], other: list[str], shared: list[str]
    ) -> dict[str, str]:
        def file(package: str, lines: list[str]) -> str:
            text = "\n".join(lines)
            used = [alias for alias in PACKAGES if re.search(rf"\b{alias}\.[A-Z]", text)]
            imports = "".join(f'import {alias} "{PACKAGES[alias]}"\n' for alias in used)
            return f"package {package}\n\n{imports}\n{text}"

        files = {f"{name}.go": file("main", main)}
        if shared and self.qualifier:
            files[f"names/{name}_keys.go"] = file("names", other)
        elif shared:
            files[f"{name}_keys.go"] = file("main", other)
        return files
