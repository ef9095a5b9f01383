"""Generated projects, each of which grows in one way. Each gives its files by path."""

from collections.abc import Callable
from pathlib import Path

Files = dict[str, str]

HEADER = "import redis\nr = redis.Redis()\n"


def safe_function(number: int) -> str:
    return (
        f"def f{number}(id):\n    return r.mget(f'{{{{{{id}}}}}}:a{number}', f'{{{{{{id}}}}}}:b')\n"
    )


def more_files(count: int) -> Files:
    return {f"p{n // 100}/m{n}.py": HEADER + safe_function(n) for n in range(count)}


def longer_file(count: int) -> Files:
    return {"app.py": HEADER + "".join(map(safe_function, range(count)))}


def more_callers(count: int) -> Files:
    callers = "".join(safe_function(n).replace("r.mget", "both") for n in range(count))
    return {
        "store.py": HEADER + "def both(a, b):\n    return r.mget(a, b)\n",
        "app.py": "from store import both\n" + callers,
    }


def more_findings(count: int) -> Files:
    faults = (f"def f{n}(id):\n    r.mget(f'a{n}:{{id}}', f'b:{{id}}')\n" for n in range(count))
    return {"app.py": HEADER + "".join(faults)}


GROWTHS: dict[str, Callable[[int], Files]] = {
    "files": more_files,
    "functions in a file": longer_file,
    "callers of a wrapper": more_callers,
    "findings": more_findings,
}


def write_project(scratch: Path, grow: Callable[[int], Files], count: int) -> Path:
    folder = scratch / f"{grow.__name__}-{count}"
    for name, text in {"slotlint.toml": "", **grow(count)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
