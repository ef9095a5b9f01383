"""Each row of a client table has a probe, or stands here with the reason why it cannot."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from projects import RULES, Json
from scenarios import Scenario, Setup, command_rows, is_multi_key, read_toml, setups

SETUPS = list(setups())
TABLES = sorted((RULES / "clients").glob("*.toml"))
# These hand on a client, and send nothing.
WITHOUT_KEYS = {"@same", "@module"}

NOT_RUN = {
    ("ioredis", "discard"): "it follows multi({ pipeline: false }), whose outcome is random",
    ("node-redis", "batch"): "it is from node-redis 3, which has no cluster class",
    ("node-redis", "discard"): "it is from node-redis 3, which has no cluster class",
    ("redlock", "using"): "it is from a pre-release",
}


def normalised(name: str) -> str:
    return re.sub(r"^(Batch|Script)\.|[._()]", "", name).lower()


def lineage(table: str) -> list[Json]:
    own = read_toml(RULES / "clients" / f"{table}.toml")
    return [own, *lineage(own["extends"])] if "extends" in own else [own]


def deciding_row(rows: list[Json], setup: Setup, scenario: Scenario) -> Json | None:
    """The first row that matches, as in rules/src/behaviour.rs."""
    is_command = scenario.operation not in ("PIPELINE", "TRANSACTION", "KEYS", "SCAN")
    # Go's Watch hands its function a connection to one node.
    is_standalone = setup.kind == "standalone" or "tx.TxPipelined" in scenario.body
    for row in rows:
        if (
            row.get("standalone", False) == is_standalone
            and (scenario.operation in row["operations"] if "operations" in row else is_command)
            and scenario.route in row.get("routes", [scenario.route])
            and row.get("since", [0]) <= setup.version < row.get("before", [1000])
        ):
            return row
    return None


def method_rows(table: str) -> Iterator[tuple[str, bool]]:
    """Each row that can involve several keys: its name, and whether it is tried."""
    own = [setup for setup in SETUPS if setup.table == table]
    source = " ".join(
        [it.family["header"] for it in own] + [s.body for it in own for s in it.scenarios]
    )
    # A module's method is known with its module, as in `json().mget` or `json.mGet`.
    names = re.findall(r"\.(\w+)\(", source) + re.findall(r"\.(\w+(?:\(\))?\.\w+)\(", source)
    called = set(map(normalised, names))
    # Python's script objects are called themselves.
    called |= {"call"} if ")(keys=" in source else set()
    commands = command_rows()
    for name, signature in lineage(table)[0].get("methods", {}).items():
        action = signature.split()[0]
        if is_multi_key(commands[action]) if action in commands else action not in WITHOUT_KEYS:
            is_one_key = signature.split()[1:] == ["key=key"]
            yield name, is_one_key or normalised(name) in called


def behaviour_rows(table: str) -> Iterator[tuple[str, bool]]:
    """Each operation and route that a row names, and whether that row decides a probe of it."""
    tables = lineage(table)
    rows = [row for each in tables for row in each.get("behaviour", [])]
    decided = [
        (deciding_row(rows, setup, scenario), scenario)
        for setup in SETUPS
        if setup.table == table
        for scenario in setup.scenarios
    ]
    for number, row in enumerate(tables[0].get("behaviour", []), 1):
        tried = {word for by, it in decided if by is row for word in (it.operation, it.route)}
        yield f"behaviour {number}", bool(tried)
        for word in row.get("operations", []) + row.get("routes", []):
            yield f"behaviour {number}: {word}", word in tried


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.stem)
def test_rows_have_probes(path: Path, note: Callable[[str], None]) -> None:
    table = path.stem
    assert any(setup.table == table for setup in SETUPS)
    untried: dict[str | None, list[str]] = {}
    for name, is_tried in [*method_rows(table), *behaviour_rows(table)]:
        if not is_tried:
            untried.setdefault(NOT_RUN.get((table, name)), []).append(name)
    assert untried.pop(None, []) == []
    for reason, names in untried.items():
        note(f"{table}: not run, since {reason}: {', '.join(names)}")
