"""Generated lists of keys, and projects that each grow in one way."""

from collections.abc import Callable
from pathlib import Path
from random import Random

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


def write_keys(scratch: Path, count: int) -> Path:
    """Half of them are tagged. They come in no order, as from `redis-cli --scan`."""
    shapes = ["user:{%d}:profile\n", "{order:%d}:items\n", "session:%032x\n", "cache:page:%d\n"]
    random = Random(0)
    path = scratch / f"keys-{count}.txt"
    with path.open("w") as file:
        file.writelines(random.choice(shapes) % random.randrange(count) for _ in range(count))
    return path
