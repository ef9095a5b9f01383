"""The hook, built and run by pre-commit."""

from pathlib import Path

import pytest
import yaml

from support import TAGGED_KEYS, UNTAGGED_KEYS, git, run


@pytest.fixture(autouse=True)
def private_cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))


def test_try_repo_fails_on_a_fault(repository: Path, shop: Path) -> None:
    git("add", ".", cwd=shop)
    assert "error[cross-slot]" in run("pre-commit", "try-repo", repository, cwd=shop, status=1)


def test_only_clean_commits_pass(repository: Path, shop: Path) -> None:
    revision = git("rev-parse", "HEAD", cwd=repository).strip()
    hook = {"repo": str(repository), "rev": revision, "hooks": [{"id": "slotlint"}]}
    (shop / ".pre-commit-config.yaml").write_text(yaml.dump({"repos": [hook]}))
    run("pre-commit", "install", cwd=shop)

    def commit(keys: str, status: int) -> str:
        (shop / "keys.py").write_text(keys)
        git("add", ".", cwd=shop)
        return git("commit", "--message=Change the keys", cwd=shop, status=status)

    assert "error[cross-slot]" in commit(UNTAGGED_KEYS, status=1)
    assert "Passed" in commit(TAGGED_KEYS, status=0)
    # Only the builder changes now, and the call that it breaks is in another file.
    assert "cart.py:7:16" in commit(UNTAGGED_KEYS, status=1)
    assert git("diff", "--cached", "--name-only", cwd=shop) == "keys.py\n"
