"""Calls each probe with the client that its module connects."""

import asyncio
import importlib
import inspect
import json
from pathlib import Path
from typing import Any


async def settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


async def main() -> None:
    probes = importlib.import_module("probes")
    client = await settled(probes.connect())
    errors: list[str | None] = []
    for name in json.loads(Path("plan.json").read_text())["probes"]:
        try:
            await settled(getattr(probes, name)(client))
            errors.append(None)
        except Exception as error:  # noqa: BLE001 (each client has errors of its own)
            errors.append(f"{type(error).__name__}: {error}")
    Path("errors.json").write_text(json.dumps(errors))


asyncio.run(main())
