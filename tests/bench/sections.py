"""The measurements, and the target of each."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path
from statistics import median

from editor import type_into
from inputs import GROWTHS, more_findings, write_keys, write_project
from tools import (
    BenchError,
    Command,
    Cost,
    ast_grep,
    cluster_key_slot,
    count_lines,
    duration,
    execute,
    measure,
    redis_py,
    ripgrep,
    semgrep,
)

CHECK_FORMATS = ["human", "concise", "json", "sarif", "github", "gitlab"]
TABLE_FORMATS = ["human", "json", "csv"]


@dataclass
class Row:
    measure: str
    ours: object
    beside: str = ""
    result: str = ""
    target: str = ""
    is_met: bool | None = None

    def __str__(self) -> str:
        verdict = {None: "", True: "met", False: "**missed**"}[self.is_met]
        cells = [self.measure, str(self.ours), self.beside, self.result, self.target, verdict]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def within(title: str, ours: Cost, peer: str, theirs: Cost, limit: float | None) -> Row:
    ratio = ours.seconds / theirs.seconds
    row = Row(title, ours, f"{peer}: {theirs}", f"{ratio:.1f}x the time")
    if limit:
        row.target, row.is_met = f"at most {limit}x", ratio <= limit
    return row


def faster(title: str, ours: Cost, peer: str, theirs: Cost, least: float | None) -> Row:
    ratio = theirs.seconds / ours.seconds
    row = Row(title, ours, f"{peer}: {theirs}", f"{ratio:,.1f}x as fast")
    if least:
        row.target, row.is_met = f"at least {least}x", ratio >= least
    return row


@dataclass
class Bench:
    slotlint: Path
    folders: list[Path]
    chosen_repository: Path | None
    scratch: Path
    runs: int
    edits: int
    with_semgrep: bool

    def time(self, arguments: Command, cwd: Path, most_runs: int | None = None) -> Cost:
        return measure([self.slotlint, *arguments], cwd, self.runs_up_to(most_runs))

    def time_peer(self, command: Command, most_runs: int | None = None) -> Cost:
        return measure(command, self.scratch, self.runs_up_to(most_runs))

    def runs_up_to(self, most: int | None) -> int:
        return min(self.runs, most or self.runs)

    @cached_property
    def busiest(self) -> tuple[Path, Path]:
        """The largest repository that has keys, and its file that uses the most."""
        choices = [self.chosen_repository] if self.chosen_repository else self.folders
        for folder in sorted(choices, key=count_lines, reverse=True):
            inventory = json.loads(execute([self.slotlint, "keys", "--format=json"], folder))
            uses = Counter(use["path"] for key in inventory["keys"] for use in key["used_at"])
            if uses:
                return folder, folder / uses.most_common(1)[0][0]
        raise BenchError("this section needs a folder whose code uses Redis keys")


def describe(folder: Path) -> str:
    return f"{folder.name} ({count_lines(folder):,} lines)"


def corpus(bench: Bench) -> Iterator[Row]:
    folders = bench.folders
    title = f"All {len(folders)} folders ({sum(map(count_lines, folders)):,} lines)"
    ours = bench.time(["check", *folders], bench.scratch)
    yield within(title, ours, "ripgrep", bench.time_peer(ripgrep(folders)), 4)
    yield faster("", ours, "ast-grep", bench.time_peer(ast_grep(folders), 3), 20)
    if bench.with_semgrep:
        yield faster("", ours, "Semgrep", bench.time_peer(semgrep(folders), 1), 150)
    yield Row("", ours, "", f"{ours.megabytes:.0f} MB", "under 200 MB", ours.megabytes < 200)


def each_folder(bench: Bench) -> Iterator[Row]:
    for folder in bench.folders:
        ours = bench.time(["check"], folder)
        yield within(describe(folder), ours, "ripgrep", bench.time_peer(ripgrep([folder])), None)
        yield faster("", ours, "ast-grep", bench.time_peer(ast_grep([folder]), 3), 1)
        if bench.with_semgrep:
            yield faster("", ours, "Semgrep", bench.time_peer(semgrep([folder]), 1), None)


def scaling(bench: Bench) -> Iterator[Row]:
    for name, grow in GROWTHS.items():
        small, large = (
            bench.time(["check", "--format=json"], write_project(bench.scratch, grow, count))
            for count in (1000, 10_000)
        )
        yield within(f"10,000 {name}", large, "1,000", small, 12)


def one_file(bench: Bench) -> Iterator[Row]:
    folder, file = bench.busiest
    title = f"`check {file.relative_to(folder)}` in {describe(folder)}"
    ours = bench.time(["check", file], folder)
    yield within(title, ours, "ripgrep", bench.time_peer(ripgrep([folder])), 3)


def start_up(bench: Bench) -> Iterator[Row]:
    ours = bench.time(["check"], write_project(bench.scratch, more_findings, 1))
    title = "Start-up: one file with one finding"
    yield Row(title, ours, "", duration(ours.seconds), "under 10 ms", ours.seconds < 0.01)


def server(bench: Bench) -> Iterator[Row]:
    folder, file = bench.busiest
    typing = type_into(bench.slotlint, file, folder, bench.edits)
    edits = len(typing.seconds)
    slow = sorted(typing.seconds)[ceil(0.95 * edits) - 1]
    yield Row(
        f"Server: {edits:,} edits of `{file.relative_to(folder)}` in {describe(folder)}",
        f"median {duration(median(typing.seconds))}",
        result=f"95th percentile {duration(slow)}",
        target="under 50 ms",
        is_met=slow < 0.05,
    )
    # The allocator takes a while to settle, and then goes up and down.
    fifth = ceil(edits / 5)
    early, late = max(typing.megabytes[:fifth]), max(typing.megabytes[-fifth:])
    yield Row(
        "Server: peak memory in the last fifth of the edits",
        f"{late:.0f} MB",
        f"first fifth: {early:.0f} MB",
        f"{late / early:.2f}x",
        "flat: at most 1.1x",
        late <= 1.1 * early,
    )
    yield Row("Server: first hover after an edit", duration(typing.hover_seconds))


def without_outliers(bench: Bench, title: str, commands: list[str], cwd: Path) -> Iterator[Row]:
    costs = {command: bench.time(command.split(), cwd, most_runs=3) for command in commands}
    usual = sorted(costs.values(), key=lambda cost: cost.seconds)[len(costs) // 2]
    for command, cost in costs.items():
        yield within(f"`{command}`, {title}", cost, "the median", usual, 3)


def formats(bench: Bench) -> Iterator[Row]:
    commands = [f"check --format {name}" for name in CHECK_FORMATS]
    commands += [f"keys --format {name}" for name in TABLE_FORMATS]
    for count, title in (1, "1 finding"), (5000, "5,000 findings"):
        project = write_project(bench.scratch, more_findings, count)
        yield from without_outliers(bench, title, commands, project)
    folder, _ = bench.busiest
    yield from without_outliers(bench, folder.name, commands, folder)

    for count, title in (1, "1 key"), (1_000_000, "1,000,000 keys"):
        keys = write_keys(bench.scratch, count).name
        commands = [f"slot --nodes 3 --file {keys} --format {name}" for name in TABLE_FORMATS]
        yield from without_outliers(bench, title, commands, bench.scratch)


def slot(bench: Bench) -> Iterator[Row]:
    """Each peer does the least that compares: it counts by slot, or prints each key and slot."""
    count = 10_000_000
    keys = write_keys(bench.scratch, count)
    for mode, options in (
        ("summary", ["--summary"]),
        ("rows", ["--format=human", "--format=csv"]),
        ("json", ["--format=json"]),
    ):
        peers = {
            "cluster-key-slot": bench.time_peer(cluster_key_slot(mode, keys), 3),
            "redis-py": bench.time_peer(redis_py(mode, keys), 1),
        }
        best, other = sorted(peers, key=lambda name: peers[name].seconds)
        for option in options:
            ours = bench.time(["slot", "--file", keys, option], bench.scratch)
            yield faster(f"`slot {option}`, {count:,} keys", ours, best, peers[best], 5)
            yield faster("", ours, other, peers[other], None)


#: These make their own input.
WITHOUT_FOLDERS = {"scaling", "start-up", "slot"}

SECTIONS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "corpus": corpus,
    "folders": each_folder,
    "scaling": scaling,
    "file": one_file,
    "start-up": start_up,
    "server": server,
    "formats": formats,
    "slot": slot,
}
