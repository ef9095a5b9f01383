"""Generated programs: slotlint's verdict on each must hold when it is run."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from random import Random

import pytest

from generator.case import Case, write_case
from generator.dialect import Host
from generator.go import Go
from generator.javascript import JavaScript
from generator.python import Python
from projects import Json, Project
from servers import HOST, Cluster, Server, Words

CASES_IN_A_PROJECT = 500
VALUE_SETS = 3
VERDICTS = ["same", "unknown", "doubtful", "split"]
# Below this share of `same` or of `split`, agreement would say little.
LEAST_SHARE = 0.15
KEYLESS = {b"ECHO", b"MULTI", b"EXEC", b"HELLO", b"CLIENT", b"INFO", b"PING", b"UNWATCH"}
TAG_FAULTS = {"empty-tag": rb"[^{]*\{\}.*", "unclosed-tag": rb"[^{]*\{[^}]*"}

Keys = list[bytes]


@dataclass
class Claims:
    """What slotlint says of one case."""

    verdicts: set[str] = field(default_factory=set)
    templates: list[str] = field(default_factory=list)
    findings: list[Json] = field(default_factory=list)
    sees_script: bool = False

    def verdict(self, case: Case) -> str:
        if not case.is_script:
            return max(self.verdicts, key=VERDICTS.index, default="unseen")
        levels = {f["severity"] for f in self.findings if f["rule"] == "undeclared-script-key"}
        if levels:
            return "split" if "error" in levels else "doubtful"
        # The inventory has no verdict for a key that only the script names.
        return "silent script" if self.sees_script else "unseen"


@dataclass
class Run:
    flags: tuple[bool, bool]
    groups: list[Keys]
    is_split: bool
    error: str | None


def make_trials(random: Random) -> list[Json]:
    """Every setting of the flags, each with several sets of distinct, brace-free values."""

    def value() -> str:
        middle = random.choice(["", "-", ":", " ", "é", "日本", "%d", "@x.", "/"])
        letters = "".join(random.sample("abcdefgh", 2) + random.sample("KLMNPQRS", 1))
        return f"{letters}{middle}{random.randrange(10**6)}"

    return [
        {
            "user": value(),
            "order": value(),
            "count": random.randrange(100, 9000),
            "fast": fast,
            "wide": wide,
            "ids": [value() for _ in range(random.randint(2, 3))],
            "meta": {"id": value(), "team": value()},
        }
        for fast, wide, _ in product([False, True], [False, True], range(VALUE_SETS))
    ]


def read_claims(project: Project) -> dict[str, Claims]:
    claims: dict[str, Claims] = defaultdict(Claims)

    def about(place: Json) -> Claims:
        return claims[re.findall(r"case\d+", place["path"])[0]]

    inventory = project.slotlint("keys")
    for group in inventory["groups"]:
        about(group).verdicts.add(group["verdict"])
        about(group).templates += [key["template"] for key in group["keys"]]
    for key in inventory["keys"]:
        for place in key["used_at"]:
            about(place).sees_script |= "EVAL" in key["commands"]
    for finding in project.findings():
        about(finding).findings.append(finding)
    return claims


def groups_by_trial(plain: Server, record: list[Words]) -> list[list[Keys]]:
    """A group is the keys of one command, or of a transaction or script with its commands."""
    keyed = list({words for words in record if words[0].upper() not in KEYLESS})
    found = plain.ask_all(("COMMAND", "GETKEYS", *words) for words in keyed)
    keys = dict(zip(keyed, found, strict=True))
    trials: list[list[Keys]] = []
    is_inside = False
    for words in record:
        name = words[0].upper()
        if name == b"ECHO":
            trials.append([])
        elif name == b"MULTI" or (words in keys and not is_inside):
            trials[-1].append([])
        if words in keys:
            trials[-1][-1] += keys[words]
        # A script is the last thing that its trial runs.
        is_inside = name in (b"MULTI", b"EVAL") or (is_inside and name not in (b"EXEC", b"ECHO"))
    return trials


def run_cases(
    project: Project, language: str, plan: Json, cluster: Cluster, plain: Server
) -> Iterator[list[Run]]:
    with plain.monitor() as record:
        errors = project.execute(language, "cases", plan)
    sent = groups_by_trial(plain, record)
    slots = cluster.slots(key for groups in sent for keys in groups for key in keys)
    runs = []
    for trial, groups, error in zip(plan["trials"] * len(plan["cases"]), sent, errors, strict=True):
        is_split = any(slots[key] != slots[keys[0]] for keys in groups for key in keys)
        runs.append(Run((trial["fast"], trial["wide"]), groups, is_split, error))
    for start in range(0, len(runs), len(plan["trials"])):
        yield runs[start : start + len(plan["trials"])]


def is_split(runs: list[Run]) -> bool:
    """Whether some path gives different slots for all values, but for one chance collision."""
    splits = Counter(run.flags for run in runs if run.is_split)
    return max(splits.values(), default=0) >= VALUE_SETS - 1


def disagreements(verdict: str, claims: Claims, runs: list[Run]) -> Iterator[str]:
    failed = next((run for run in runs if run.error or run.is_split), None)
    messages = {it["rule"]: it["message"] for it in claims.findings}
    if verdict == "unseen":
        yield "slotlint does not see the group"
    if verdict == "same" and failed:
        yield f"{claims.templates} are said to share a slot, but {failed.groups}: {failed.error}"
    if verdict == "split" and not is_split(runs):
        message = messages.get("cross-slot") or messages.get("undeclared-script-key")
        yield f"{max(run.groups for run in runs if not run.is_split)} share a slot, but: {message}"
    keys = {key for run in runs for group in run.groups for key in group}
    for rule in messages.keys() & TAG_FAULTS.keys():
        if not any(re.fullmatch(TAG_FAULTS[rule], key, re.DOTALL) for key in keys):
            yield f"no key is faulty, but: {messages[rule]}"


@pytest.mark.parametrize("host", [Python, JavaScript, Go], ids=lambda host: host.language)
def test_generated(
    host: type[Host],
    cluster: Cluster,
    plain: Server,
    pytestconfig: pytest.Config,
    note: Callable[[str], None],
) -> None:
    seed, total = pytestconfig.getoption("seed"), pytestconfig.getoption("groups")
    tally: Counter[str] = Counter()
    really_split: Counter[str] = Counter()
    faults = []
    for start in range(0, total, CASES_IN_A_PROJECT):
        cases = [write_case(host, seed, n) for n in range(total)[start:][:CASES_IN_A_PROJECT]]
        project = Project(f"generated-{host.language}-{start}")
        project.require(host.language, host.pins)
        for case in cases:
            for path, text in case.files.items():
                project.write(path, text)
        claims = read_claims(project)
        plan = {"host": HOST, "plain": plain.port, "cluster": cluster.first.port}
        plan |= {
            "cases": [case.name for case in cases],
            "trials": make_trials(Random(seed + start)),
        }
        all_runs = run_cases(project, host.language, plan, cluster, plain)
        for case, runs in zip(cases, all_runs, strict=True):
            verdict = claims[case.name].verdict(case)
            tally[verdict] += 1
            really_split[verdict] += is_split(runs)
            file = project.folder / next(iter(case.files))
            faults += [f"{file}: {it}" for it in disagreements(verdict, claims[case.name], runs)]
    note(f"{host.language}: {total} generated groups, seed {seed}, {len(faults)} disagreements")
    for verdict, count in tally.most_common():
        note(f"  {verdict}: {count} ({count / total:.1%}), {really_split[verdict]} split when run")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
    assert min(tally["same"], tally["split"]) >= LEAST_SHARE * total
