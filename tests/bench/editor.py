"""Types into `slotlint server`, and times its answers."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tools import BenchError

Message = dict[str, Any]

#: Twice what 1,000 edits take at the target. A slower server gets fewer, and the table says so.
PATIENCE_SECONDS = 100


@dataclass
class Typing:
    #: For each edit, the time until its diagnostics, and the server's resident memory after it.
    seconds: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    hover_seconds: float = 0


def exchange(
    server: subprocess.Popen[bytes], message: Message, is_answer: Callable[[Message], bool] | None
) -> float:
    """Sends a message, and gives the time until its answer, if it has one."""
    assert server.stdin and server.stdout
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    started = time.perf_counter()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    while is_answer:
        header = server.stdout.readline()
        if not header:
            raise BenchError("the server ended early")
        server.stdout.readline()
        heard = json.loads(server.stdout.read(int(header.split(b":")[1])))
        if "error" in heard or heard.get("method") == "window/showMessage":
            raise BenchError(f"the server said {heard}")
        if is_answer(heard):
            break
    return time.perf_counter() - started


def resident_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6


def type_into(slotlint: Path, file: Path, root: Path, edits: int) -> Typing:
    """Each edit rewrites a comment above the code, and so moves every finding in the file."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    opener = {".py": "#", ".lua": "--"}.get(file.suffix, "//")
    uri = file.as_uri()
    typing = Typing()
    pipe = subprocess.PIPE
    with subprocess.Popen([slotlint, "server"], cwd=root, stdin=pipe, stdout=pipe) as server:

        def request(method: str, params: Message | None) -> float:
            message = {"id": method, "method": method, "params": params}
            return exchange(server, message, lambda heard: heard.get("id") == method)

        def edit(method: str, params: Message) -> float:
            def is_answer(heard: Message) -> bool:
                published = heard.get("params", {})
                return bool(published.get("version") == params["textDocument"]["version"])

            return exchange(server, {"method": method, "params": params}, is_answer)

        request("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        exchange(server, {"method": "initialized", "params": {}}, None)
        opened = {"uri": uri, "languageId": "", "version": 0, "text": text}
        edit("textDocument/didOpen", {"textDocument": opened})
        for version in range(1, edits + 1):
            comment = f"{opener} edit {version}\n" * (1 + version % 2)
            change = {
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"text": comment + text}],
            }
            typing.seconds.append(edit("textDocument/didChange", change))
            typing.megabytes.append(resident_megabytes(server.pid))
            if sum(typing.seconds) > PATIENCE_SECONDS:
                break
        cursor = {"textDocument": {"uri": uri}, "position": {"line": 0, "character": 0}}
        typing.hover_seconds = request("textDocument/hover", cursor)
        request("shutdown", None)
        exchange(server, {"method": "exit"}, None)
    return typing
