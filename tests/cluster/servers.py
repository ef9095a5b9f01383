"""Redis servers on loopback, and a record of the commands that they run."""

import ast
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import redis

HOST = "127.0.0.1"
PORTS = range(7500, 7600)
# A cluster node also listens this far above its port.
BUS_OFFSET = 10000
SLOTS = 16384
PRIMARIES = 3

Words = tuple[bytes, ...]


def free_ports() -> Iterator[int]:
    for port in PORTS:
        with socket.socket() as listener, socket.socket() as bus:
            try:
                listener.bind((HOST, port))
                bus.bind((HOST, port + BUS_OFFSET))
            except OSError:
                continue
        yield port
    raise RuntimeError(f"too few free ports from {PORTS.start} to {PORTS[-1]}")


def wait_until(is_ready: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not is_ready():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)


class Server:
    def __init__(self, port: int) -> None:
        self.port = port
        self.client = redis.Redis(HOST, port, protocol=2)
        self.client.response_callbacks.clear()

    def ask(self, *words: str | bytes | int) -> Any:
        return self.ask_all([words])[0]

    def ask_all(self, commands: Iterable[Sequence[str | bytes | int]]) -> list[Any]:
        pipeline: Any = self.client.pipeline(transaction=False)
        for words in commands:
            pipeline.execute_command(*words)
        return list(pipeline.execute())

    def has(self, command: str) -> bool:
        return self.ask("COMMAND", "INFO", command.replace(" ", "|"))[0] is not None

    def stand_ins(self) -> set[str]:
        names = self.ask("COMMAND", "LIST", "FILTERBY", "MODULE", "stand-ins")
        return {name.decode().upper() for name in names}

    def version(self) -> tuple[int, ...]:
        text = self.ask("INFO", "server").split(b"redis_version:")[1].split()[0]
        return tuple(map(int, text.split(b".")))

    @contextmanager
    def monitor(self) -> Iterator[list[Words]]:
        """Gives a list that, after the block, holds every command run in it, Lua's included."""
        commands: list[Words] = []
        with socket.create_connection((HOST, self.port)) as link, link.makefile("rb") as lines:
            link.sendall(b"MONITOR\r\n")
            lines.readline()
            yield commands
            self.ask("ECHO", "end of record")
            for line in lines:
                if line.endswith(b'"end of record"\r\n'):
                    break
                words = re.findall(r'"(?:[^"\\]|\\.)*"', line.decode())
                commands.append(tuple(map(unquote, words)))


def unquote(word: str) -> bytes:
    return bytes(ast.literal_eval(f"b{word}")) if "\\" in word else word[1:-1].encode()


@contextmanager
def server(folder: Path, program: list[str], *options: str) -> Iterator[Server]:
    port = next(free_ports())
    log = folder / f"{port}.log"
    command = [*program, "--bind", HOST, "--port", str(port), "--save", ""]
    with log.open("w") as output:
        process = subprocess.Popen([*command, *options], cwd=folder, stdout=output)

    def is_ready() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"redis-server stopped:\n{log.read_text()}")
        return "Ready to accept connections" in log.read_text()

    try:
        wait_until(is_ready, "redis-server")
        yield Server(port)
    finally:
        process.kill()
        process.wait()


class Cluster:
    def __init__(self, nodes: list[Server]) -> None:
        self.nodes = nodes
        self.first = nodes[0]

    def slots(self, keys: Iterable[bytes]) -> dict[bytes, int]:
        distinct = list(set(keys))
        slots = self.first.ask_all(("CLUSTER", "KEYSLOT", key) for key in distinct)
        return dict(zip(distinct, slots, strict=True))


def owner(slot: int) -> int:
    """The position of the node that has a slot."""
    return slot * PRIMARIES // SLOTS


@contextmanager
def cluster(folder: Path, program: list[str]) -> Iterator[Cluster]:
    with ExitStack() as stack:
        nodes: list[Server] = []
        for position in range(PRIMARIES):
            options = ["--cluster-enabled", "yes", "--cluster-config-file", f"{position}.conf"]
            node = stack.enter_context(server(folder, program, *options))
            slots = [slot for slot in range(SLOTS) if owner(slot) == position]
            node.ask("CLUSTER", "ADDSLOTS", *slots)
            for earlier in nodes:
                earlier.ask("CLUSTER", "MEET", HOST, node.port)
            nodes.append(node)
        wait_until(
            lambda: all(b"cluster_state:ok" in node.ask("CLUSTER", "INFO") for node in nodes),
            "the cluster to form",
        )
        yield Cluster(nodes)
