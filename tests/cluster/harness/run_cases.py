"""Calls each generated case with each trial's values, on the plain server and on the cluster."""

import importlib
import json
from pathlib import Path

import redis

plan = json.loads(Path("plan.json").read_text())
plain = redis.Redis(plan["host"], plan["plain"])
cluster = redis.RedisCluster(plan["host"], plan["cluster"])
errors: list[str | None] = []
for name in plan["cases"]:
    case = getattr(importlib.import_module(name), name)
    for trial in plan["trials"]:
        plain.echo("trial")
        case(plain, *trial.values())
        try:
            case(cluster, *trial.values())
            errors.append(None)
        except (redis.RedisError, redis.exceptions.RedisClusterException) as error:
            errors.append(f"{type(error).__name__}: {error}")
Path("errors.json").write_text(json.dumps(errors))
