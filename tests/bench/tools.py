"""Finds or installs the programs that are compared, and times them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEER_VERSIONS = {
    "ast-grep-cli": "0.51.3",
    "cluster-key-slot": "1.1.2",
    "redis": "8.2.1",
    "semgrep": "1.190.0",
}
SOURCE_GLOB = "*.{py,js,jsx,mjs,cjs,ts,tsx,mts,cts,go,lua}"

Command = Sequence[str | Path]


class BenchError(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def execute(command: Command, cwd: Path, *, worst: int = 0, keep: bool = True) -> str:
    """Gives a command's output. An exit code above `worst` is a failure, which must not be timed."""
    done = subprocess.run(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if keep else subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        check=False,
    )
    if not 0 <= done.returncode <= worst:
        raise BenchError(f"`{quoted(command)}` exited with {done.returncode}:\n{done.stderr}")
    return done.stdout or ""


def quoted(command: Command) -> str:
    return shlex.join(map(str, command))


def measure(command: Command, cwd: Path, runs: int) -> Cost:
    """A first run gives the peak memory and warms the cache. If one run is asked for, that is it."""
    with tempfile.TemporaryDirectory() as scratch:
        record = Path(scratch, "record")
        started = time.perf_counter()
        # Exit code 1 means findings, or from ripgrep no match.
        execute(["time", "-q", "-f", "%M", "-o", record, *command], cwd, worst=1, keep=False)
        seconds = time.perf_counter() - started
        megabytes = int(record.read_text()) * 1024 / 1e6
        if runs > 1:
            # A pipe, since a program may do less when it sees that its output is thrown away.
            options = ["--shell=none", "--ignore-failure", "--output=pipe", f"--runs={runs}"]
            execute(["hyperfine", *options, "--export-json", record, quoted(command)], cwd)
            seconds = json.loads(record.read_text())["results"][0]["median"]
    return Cost(seconds, megabytes)


def require_programs(*others: str) -> None:
    missing = [name for name in ("rg", "hyperfine", "time", *others) if not shutil.which(name)]
    if missing:
        advice = "on Debian: apt-get install ripgrep hyperfine time nodejs npm"
        raise BenchError(f"not on PATH: {', '.join(missing)}; {advice}")


def find_slotlint() -> Path:
    if name := os.environ.get("SLOTLINT"):
        if found := shutil.which(name):
            return Path(found).resolve()
        raise BenchError(f"SLOTLINT is {name}, which is not a program")
    root = HERE.parents[1]
    print("Making a release build", file=sys.stderr)
    execute(["cargo", "build", "--release", "--locked"], root)
    return root / os.environ.get("CARGO_TARGET_DIR", "target") / "release/slotlint"


def installed(package: str, install: Callable[[Path, str, str], None]) -> Path:
    """Gives the folder of a peer, which is installed on first use."""
    version = PEER_VERSIONS[package]
    home = HERE / ".tools" / f"{package}-{version}"
    if not (home / "installed").exists():
        print(f"Installing {home.name}", file=sys.stderr)
        install(home, package, version)
        (home / "installed").touch()
    return home


def with_pip(home: Path, package: str, version: str) -> None:
    execute([sys.executable, "-m", "venv", home], HERE)
    execute([home / "bin/pip", "install", f"{package}=={version}"], HERE)


def with_npm(home: Path, package: str, version: str) -> None:
    execute(["npm", "install", "--no-audit", "--prefix", home, f"{package}@{version}"], HERE)


def ripgrep(folders: Sequence[Path]) -> Command:
    return ["rg", "--no-config", "-i", "-c", "redis|valkey", *folders]


def ast_grep(folders: Sequence[Path]) -> Command:
    rules = HERE / "peers/ast-grep.yml"
    return [installed("ast-grep-cli", with_pip) / "bin/ast-grep", "scan", "-r", rules, *folders]


def semgrep(folders: Sequence[Path]) -> Command:
    options = ["--metrics=off", "--disable-version-check", f"--config={HERE}/peers/semgrep.yml"]
    return [installed("semgrep", with_pip) / "bin/semgrep", "scan", *options, *folders]


def redis_py(mode: str, keys: Path) -> Command:
    return [installed("redis", with_pip) / "bin/python", HERE / "peers/key_slot.py", mode, keys]


def cluster_key_slot(mode: str, keys: Path) -> Command:
    package = installed("cluster-key-slot", with_npm) / "node_modules/cluster-key-slot"
    return ["node", HERE / "peers/key-slot.mjs", package, mode, keys]


def count_lines(folder: Path) -> int:
    """Of source that is not ignored, tests included."""
    command = ["rg", "--no-config", "-c", "--no-filename", "--type-add", f"source:{SOURCE_GLOB}"]
    return sum(map(int, execute([*command, "-t", "source", "", "."], folder, worst=1).split()))
