"""The command table against the server's own view of where keys stand."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from string import Template
from typing import Any

from projects import Project
from scenarios import command_rows, is_multi_key, listed, wire_samples
from servers import Server


def test_each_multi_key_command_has_a_sample() -> None:
    wanted = {name for name, specs in command_rows().items() if is_multi_key(specs)}
    assert {words[0] for words in wire_samples()} == wanted


def keyed_commands(commands: list[Any]) -> Iterator[str]:
    for name, _, flags, *_, specs, subcommands in commands:
        if specs and b"admin" not in flags:
            yield name.decode().upper().replace("|", " ")
        yield from keyed_commands(subcommands)


def test_the_table_has_each_command_with_keys(plain: Server) -> None:
    assert set(keyed_commands(plain.ask("COMMAND"))) <= command_rows().keys()


def single_key_call(plain: Server, name: str) -> list[str]:
    """A call with as few arguments as the server allows, or one more where it allows more."""
    arity = plain.ask("COMMAND", "INFO", name.replace(" ", "|"))[0][1]
    words = name.split()
    return words + [f"word{n}" for n in range(len(words), max(arity, 1 - arity))]


def test_key_positions(plain: Server, note: Callable[[str], None]) -> None:
    rows = command_rows()
    present = {name for name in rows if plain.has(name)}
    values: dict[str, str] = defaultdict(lambda: "1", a="first", b="second", c="third")
    calls = [
        [Template(word).substitute(values) for word in words]
        for words in wire_samples()
        if words[0] in present
    ]
    calls += [single_key_call(plain, name) for name in present if not is_multi_key(rows[name])]

    project = Project("commands")
    lines = ["import redis", "r = redis.Redis()"]
    first_line = len(lines) + 1
    lines += [f"r.execute_command({listed(words)})" for words in calls]
    project.write("calls.py", "\n".join(lines))
    seen: dict[int, set[bytes]] = defaultdict(set)
    for key in project.slotlint("keys")["keys"]:
        for place in key["used_at"]:
            seen[place["start"]["line"]].add(key["template"].encode())

    def server_keys(words: list[str]) -> set[bytes]:
        # Shard channels are placed like keys, but GETKEYS leaves them out.
        if words[0] in ("SPUBLISH", "SSUBSCRIBE", "SUNSUBSCRIBE"):
            first, last = plain.ask("COMMAND", "INFO", words[0])[0][3:5]
            return {word.encode() for word in words[first : last + 1 or None]}
        return set(plain.ask("COMMAND", "GETKEYS", *words))

    note(f"commands: {len(present)} of {len(rows)} rows compared with the server")
    if stand_ins := plain.stand_ins():
        note(f"  through stand-ins: {' '.join(sorted(stand_ins))}")
    if absent := rows.keys() - present:
        note(f"  not run, since the server lacks them: {' '.join(sorted(absent))}")
    said = {listed(words): seen[line] for line, words in enumerate(calls, first_line)}
    assert said == {listed(words): server_keys(words) for words in calls}
