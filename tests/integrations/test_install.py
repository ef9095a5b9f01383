"""Each way of installing gives a binary that checks a project."""

import json
import os
import sys
import tarfile
from pathlib import Path

from support import run


def assert_finds_the_fault(binary: Path, shop: Path) -> None:
    output = run(binary, "check", "--format=concise", cwd=shop, status=1)
    assert "cart.py:7:16: error[cross-slot]" in output


def test_cargo_install_from_git(slotlint: Path, shop: Path) -> None:
    assert_finds_the_fault(slotlint, shop)


def test_packaged_crates(repository: Path, shop: Path, tmp_path: Path) -> None:
    # Building from the unpacked crates below is the verification.
    run("cargo", "package", "--workspace", "--no-verify", "--target-dir", tmp_path, cwd=repository)
    crates = tmp_path / "crates"
    for archive in (tmp_path / "package").glob("*.crate"):
        with tarfile.open(archive) as tar:
            tar.extractall(crates, filter="data")
    folders = {folder.name.rpartition("-")[0]: folder for folder in crates.iterdir()}
    # Archives carry one fixed date, so cargo would take an earlier build for current.
    for file in crates.rglob("*"):
        os.utime(file)

    binary_crate = folders.pop("slotlint")
    patches = [
        f"--config=patch.crates-io.{name}.path={json.dumps(str(folder))}"
        for name, folder in folders.items()
    ]
    run("cargo", "install", *patches, "--path", binary_crate, "--root", tmp_path, cwd=tmp_path)
    assert_finds_the_fault(tmp_path / "bin" / "slotlint", shop)


def test_wheel(repository: Path, shop: Path, tmp_path: Path) -> None:
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    pip = tmp_path / "venv" / "bin" / "pip"
    run(pip, "wheel", repository, cwd=tmp_path)
    (wheel,) = tmp_path.glob("slotlint-*-py3-none-*.whl")
    run(pip, "install", "--no-index", wheel, cwd=tmp_path)
    assert_finds_the_fault(pip.with_name("slotlint"), shop)
