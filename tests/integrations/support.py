"""A two-file project with one fault, and ways to run programs on it."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent

TAGGED_KEYS = 'def key(user_id, part):\n    return f"user:{{{user_id}}}:{part}"\n'
UNTAGGED_KEYS = 'def key(user_id, part):\n    return f"user:{user_id}:{part}"\n'
CART = """\
from redis import Redis

from keys import key


def save(redis: Redis, user_id, sku):
    print("🛒", redis.smove(key(user_id, "cart"), key(user_id, "saved"), sku))
"""

GIT_SETTINGS = {
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
    "GIT_CONFIG_GLOBAL": os.devnull,
}


def run(*command: str | Path, cwd: Path, status: int = 0, env: dict[str, str] | None = None) -> str:
    """Returns both output streams, once the exit status is the expected one."""
    result = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def git(*arguments: str, cwd: Path, status: int = 0) -> str:
    return run("git", *arguments, cwd=cwd, status=status, env=GIT_SETTINGS)


def write_shop(folder: Path, keys: str) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "keys.py").write_text(keys, encoding="utf-8")
    (folder / "cart.py").write_text(CART, encoding="utf-8")
