"""Calls each probe with the client that its module connects."""

import asyncio
import importlib
import inspect
import json
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any


async def settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


async def attempt(probe: Callable[[Any], Any], client: Any) -> str | None:
    try:
        await settled(probe(client))
    except Exception as error:  # noqa: BLE001 (each client has errors of its own)
        return f"{type(error).__name__}: {error}"
    return None


async def main() -> None:
    probes = importlib.import_module("probes")
    names = json.loads(Path("plan.json").read_text())["probes"]
    client = await settled(probes.connect())
    # coredis connects only inside an `async with`.
    async with client if hasattr(client, "__asynccontextmanager__") else nullcontext():
        errors = [await attempt(getattr(probes, name), client) for name in names]
    Path("errors.json").write_text(json.dumps(errors))


asyncio.run(main())
