"""Print commands.tsv from a server's key specifications.

Usage: redis-cli --json COMMAND | python3 rules/derive_commands.py > rules/commands.tsv
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

FIRST = "index 1 range 0 1 0"
TRIPLES = "index 1 range -1 3 0"
TWO = f"{FIRST}; index 2 range 0 1 0"
COUNTED = "index 1 count 0 1 1"
MERGE = f"{FIRST}; index 2 count 0 1 1"
SORT_PATTERNS = "pattern BY; pattern GET"

# What the server calls "unknown", and what Redis 8.8 lacks: later commands, and those of modules.
STATED = {
    "SORT": f"{FIRST}; keyword STORE 2 range 0 1 0; {SORT_PATTERNS}",
    "SORT_RO": f"{FIRST}; {SORT_PATTERNS}",
    "BLMOVEM": TWO,
    "LMOVEM": TWO,
    "SDIFFCARD": COUNTED,
    "SUNIONCARD": COUNTED,
    "CMS.MERGE": MERGE,
    "JSON.MGET": "index 1 range -2 1 0",
    "JSON.MSET": TRIPLES,
    "TDIGEST.MERGE": MERGE,
    "TS.CREATERULE": TWO,
    "TS.DELETERULE": TWO,
    "TS.MADD": TRIPLES,
    "TS.NRANGE": COUNTED,
    "TS.NREVRANGE": COUNTED,
} | dict.fromkeys(
    """BF.ADD BF.EXISTS BF.MADD BF.MEXISTS BF.RESERVE CMS.INCRBY CMS.QUERY JSON.ARRAPPEND JSON.DEL
    JSON.GET JSON.MERGE JSON.NUMINCRBY JSON.SET TDIGEST.ADD TS.ADD TS.CREATE TS.GET TS.RANGE""".split(),
    FIRST,
)


def describe(spec: dict[str, Any]) -> str:
    begin, find = spec["begin_search"]["spec"], spec["find_keys"]["spec"]
    if "index" in begin:
        start = f"index {begin['index']}"
    else:
        # A search from the end finds the same keyword as one from the start.
        start = f"keyword {begin['keyword']} {max(begin['startfrom'], 1)}"
    if "lastkey" in find:
        return f"{start} range {find['lastkey']} {find['keystep']} {find['limit']}"
    return f"{start} count {find['keynumidx']} {find['firstkey']} {find['keystep']}"


def rows(commands: list[Any]) -> Iterator[tuple[str, str]]:
    for command in commands:
        name, flags, specs, subcommands = command[0].upper(), command[2], command[8], command[9]
        if specs and name not in STATED and "admin" not in flags:
            yield name.replace("|", " "), "; ".join(map(describe, specs))
        yield from rows(subcommands)


if __name__ == "__main__":
    for row in sorted([*rows(json.load(sys.stdin)), *STATED.items()]):
        print(*row, sep="\t")
