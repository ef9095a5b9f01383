"""What is fuzzed. Each target makes one case from a source of randomness."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from random import Random

from literals import LANGUAGES, program
from mutation import mutate

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
SOURCE_SUFFIXES = {".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".lua"}

Files = dict[str, bytes]


@dataclass
class Case:
    files: Files
    arguments: list[str]

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def read_folder(folder: Path) -> Files:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def sources(files: Files) -> list[str]:
    return [name for name in files if Path(name).suffix in SOURCE_SUFFIXES]


@cache
def projects() -> list[Files]:
    folders = sorted(marker.parent for marker in FIXTURES.rglob("slotlint.toml"))
    return [files for files in map(read_folder, folders) if sources(files)]


@cache
def donors(suffix: str) -> list[bytes]:
    return [files[name] for files in projects() for name in files if name.endswith(suffix)]


@cache
def topologies() -> list[bytes]:
    files = read_folder(FIXTURES / "cluster/topology")
    return [content for name, content in files.items() if name != "owners.tsv"]


def analysed(random: Random, files: Files) -> Case:
    command = random.choice(["check", "check --format=sarif", "keys", "keys --format=csv"])
    return Case({"slotlint.toml": b"", **files}, [*command.split(), "--no-prefilter"])


def literals(random: Random, *, with_formats: bool) -> Case:
    language = random.choice(LANGUAGES)
    return analysed(random, {language.file: program(random, language, with_formats=with_formats)})


def lowering(random: Random) -> Case:
    files = dict(random.choice(projects()))
    name = random.choice(sources(files))
    files[name] = mutate(random, files[name], random.choice(donors(Path(name).suffix)))
    return analysed(random, files)


def topology(random: Random) -> Case:
    saved = mutate(random, random.choice(topologies()), random.choice(topologies()))
    table = random.choice(["human", "json", "csv"])
    extra = random.choice([[], ["--summary"], ["--add-nodes=2"]])
    return Case(
        {"saved": saved}, ["slot", "--topology=saved", f"--format={table}", *extra, "a", "b"]
    )


TARGETS: dict[str, Callable[[Random], Case]] = {
    "escapes": partial(literals, with_formats=False),
    "formats": partial(literals, with_formats=True),
    "lowering": lowering,
    "topology": topology,
}
