from typing import ClassVar

from .dialect import Dialect, Piece


class Lua(Dialect):
    syntax: ClassVar = {
        "plus": [" .. "],
        "text verb": ["%s"],
        "join": ["table.concat({$0}, $1)"],
        "replace": ["(string.gsub($0, $1, function() return $2 end))"],
        "identity": ["tostring($0)", "({$0})[1]", "($0 or 'none')", "string.sub('xx' .. $0, 3)"],
        "declare": ["local $0 = $1"],
        "variable": ["local $0 = $1"],
        "assign": ["$0 = $1"],
        "accumulate": [
            "local $0 = $1\n$0 = $0 .. $2",
            "local $0 = {$1}\ntable.insert($0, $2)\n$0 = table.concat($0)",
            "local $0 = {$1}\n$0[#$0 + 1] = $2\n$0 = table.concat($0, '')",
        ],
        "box": [
            "local $0 = {key = $1, other = $2}\n$0 = $0.key",
            "local _, $0 = $2, $1",
            "local $0 = $1\ndo local $0 = $2 end",
        ],
        "return": ["return $0"],
        "function": ["local function $0($1)\n  @0\nend", "local $0 = function($1)\n  @0\nend"],
        "use": [
            "redis.call('STRLEN', $0)\nreturn 1",
            'return redis.call("exists", $0)',
            "for _, key in ipairs({$0}) do redis.call('get', key) end\nreturn 1",
            "local call = redis.call\nreturn call('TTL', $0)",
            "return #redis.call('MGET', unpack({$0}))",
        ],
    }

    def by_number(self, character: str) -> str:
        return "".join(f"\\{byte:03}" for byte in character.encode())

    def literal(self, text: str) -> str:
        if "\n" not in text and self.random.random() < 0.1:
            return f"([=[{text}]=])"
        quote = self.random.choice("'\"")
        return quote + self.escape(text, quote) + quote

    def format(self, pieces: list[Piece]) -> str:
        pattern, arguments = self.percent_format(pieces)
        return self.random.choice(
            [f"string.format({pattern}, {arguments})", f"({pattern}):format({arguments})"]
        )
