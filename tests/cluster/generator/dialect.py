"""What the generator needs to know of a language's syntax."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from typing import ClassVar


@dataclass(frozen=True)
class Code:
    """An expression among the literal pieces of a format."""

    text: str
    is_number: bool = False


Piece = str | Code
# Each one's name and kind.
Parameters = list[tuple[str, str]]


def fill(template: str, *values: str) -> str:
    return re.sub(r"\$(\d)", lambda match: values[int(match[1])], template)


def indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class Dialect(ABC):
    # Alternative spellings of each construct. `$0`, `$1` and so on stand for its operands. In a
    # statement, a line of `@0` or `@1` stands for a block.
    syntax: ClassVar[dict[str, list[str]]]
    renderings: ClassVar[dict[str, list[str]]]
    # Text before the name of whatever is defined in the other file.
    qualifier = ""

    def __init__(self, random: Random) -> None:
        self.random = random

    def spell(self, construct: str, *operands: str) -> str:
        return fill(self.random.choice(self.syntax[construct]), *operands)

    def statement(self, construct: str, operands: list[str], *blocks: list[str]) -> list[str]:
        lines = []
        for line in self.random.choice(self.syntax[construct]).split("\n"):
            if block := re.fullmatch(r"( *)@(\d)", line):
                lines += [block[1] + inner for inner in blocks[int(block[2])]]
            else:
                lines.append(fill(line, *operands))
        return lines

    def escape(self, text: str, quote: str) -> str:
        """The inside of a string literal, with some characters needlessly given by number."""
        named = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", quote: f"\\{quote}"}

        def spelled(character: str) -> str:
            if self.random.random() < (0.01 if character.isascii() else 0.3):
                return self.by_number(character)
            return named.get(character, character)

        return "".join(map(spelled, text))

    def operand(self, piece: Piece) -> str:
        if isinstance(piece, str):
            return self.literal(piece)
        return self.spell("decimal", piece.text) if piece.is_number else piece.text

    def percent_format(self, pieces: list[Piece]) -> tuple[str, str]:
        """A printf format, as a literal, and its arguments."""
        text = "".join(
            piece.replace("%", "%%")
            if isinstance(piece, str)
            else self.spell("number verb" if piece.is_number else "text verb")
            for piece in pieces
        )
        return self.literal(text), ", ".join(p.text for p in pieces if isinstance(p, Code))

    def combine(self, pieces: list[Piece]) -> str:
        """An expression for the pieces one after another."""
        roll = self.random.random()
        if roll < 0.55 and any(isinstance(piece, Code) for piece in pieces):
            return self.format(pieces)
        if roll > 0.8:
            return self.join(pieces)
        return "(" + self.spell("plus").join(map(self.operand, pieces)) + ")"

    def join(self, pieces: list[Piece]) -> str:
        fields: list[list[Piece]] = [[]]
        for piece in pieces:
            first, *rest = piece.split(":") if isinstance(piece, str) else [piece]
            fields[-1].append(first)
            fields += [[text] for text in rest]
        plus = self.spell("plus")
        items = [plus.join(self.operand(p) for p in field if p) or '""' for field in fields]
        return self.spell("join", ", ".join(items), self.literal(":"))

    def parameters(self, parameters: Parameters) -> str:
        return ", ".join(name for name, _ in parameters)

    def arguments(self, parameters: Parameters, values: list[str]) -> str:
        return ", ".join(values)

    @abstractmethod
    def by_number(self, character: str) -> str: ...

    @abstractmethod
    def literal(self, text: str) -> str: ...

    @abstractmethod
    def format(self, pieces: list[Piece]) -> str: ...


class Host(Dialect):
    """A language with a Redis client."""

    language: ClassVar[str]
    pins: ClassVar[dict[str, str]]

    @abstractmethod
    def files(
        self, name: str, main: list[str], other: list[str], shared: list[str]
    ) -> dict[str, str]:
        """A case's two files. `shared` names what the other one defines."""

    def fields(self, fields: Parameters) -> str:
        """The declarations that a class needs for its fields."""
        return ""
