"""Stand-ins for the commands that no packaged server has: those of modules, and the newest.

Their keys come from go-redis's record of a real server's COMMAND reply, not from slotlint's table.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from projects import HARNESS
from scenarios import command_rows

NUMBERS = {
    "range": ["LastKey", "KeyStep", "Limit"],
    "keynum": ["KeyNumIdx", "FirstKey", "KeyStep"],
}


def recorded_commands() -> list[str]:
    where = ["go", "list", "-m", "-f", "{{.Dir}}", "github.com/redis/go-redis/v9"]
    folder = subprocess.check_output(where, cwd=HARNESS / "go", text=True).strip()
    return (Path(folder) / "command_info_snapshot.go").read_text(encoding="utf-8").splitlines()


def fields(literal: str) -> dict[str, str]:
    """Those of a Go struct, which leaves out its zeros."""
    return defaultdict(lambda: "0", re.findall(r'(\w+): "?([-\w.|]+)', literal))


def declarations() -> Iterator[str]:
    """The arguments of harness/stand_ins.c."""
    wanted = command_rows()
    for line in recorded_commands():
        command, *specs = map(fields, re.split("(?=BeginSearch)", line))
        if command["Name"].upper() in wanted and all(it["BeginSearch"] == "index" for it in specs):
            flags = "readonly" if command["ReadOnly"] == "true" else "write"
            yield from (command["Name"], command["Arity"], flags, str(len(specs)))
            for spec in specs:
                yield from (spec["Index"], spec["FindKeys"])
                yield from (spec[name] for name in NUMBERS[spec["FindKeys"]])


def server_options(server: str, folder: Path) -> list[str]:
    """Builds the module, and gives the options that load it, if this server can use it."""
    banner = subprocess.check_output([server, "--version"], text=True)
    release = re.match(r"Redis server v=(\d+)\.(\d+)", banner)
    # The slot check of Redis 7 overlooks a module's counted keys.
    if not release or tuple(map(int, release.groups())) < (8, 6):
        return []
    module = folder / "stand_ins.so"
    flags = ["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-o", module, HARNESS / "stand_ins.c"], check=True)
    return ["--loadmodule", str(module), *declarations()]
