import shutil
from pathlib import Path

import pytest

from support import CHECKOUT, UNTAGGED_KEYS, git, run, write_shop


@pytest.fixture(scope="session")
def repository(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """What a user would clone if the checkout were committed as it stands."""
    copy = tmp_path_factory.mktemp("repository")
    listing = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    git("init", cwd=copy)
    git("add", "--all", "--force", cwd=copy)
    git("commit", "--message=Snapshot", cwd=copy)
    return copy


@pytest.fixture(scope="session")
def slotlint(repository: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The binary, installed from a git URL."""
    root = tmp_path_factory.mktemp("cargo")
    url = repository.as_uri()
    run("cargo", "install", "--locked", "--git", url, "slotlint", "--root", root, cwd=root)
    return root / "bin" / "slotlint"


@pytest.fixture
def shop(tmp_path: Path) -> Path:
    """A git repository whose key builder breaks a call in another file."""
    folder = tmp_path / "my shop"
    write_shop(folder, UNTAGGED_KEYS)
    git("init", cwd=folder)
    return folder
