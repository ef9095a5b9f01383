"""The language server in headless Neovim, and the VS Code extension's package."""

import os
import re
import zipfile
from pathlib import Path

from support import CHECKOUT, HERE, run


def test_neovim_with_the_documented_settings(slotlint: Path, shop: Path, tmp_path: Path) -> None:
    (settings,) = re.findall(
        r"```lua\n(.*?)```", (CHECKOUT / "docs/editors.md").read_text(), re.DOTALL
    )
    (tmp_path / "init.lua").write_text(settings)
    output = run(
        *["nvim", "--headless", "-n", "-i", "NONE", "-u", tmp_path / "init.lua"],
        *["-l", HERE / "neovim.lua"],
        cwd=shop,
        env={
            "PATH": f"{slotlint.parent}{os.pathsep}{os.environ['PATH']}",
            "XDG_STATE_HOME": str(tmp_path),
        },
    )
    assert "every step passed" in output


def test_vscode_extension_is_checked_and_packaged(repository: Path) -> None:
    extension = repository / "editors" / "vscode"
    run("npm", "ci", cwd=extension)
    run("npm", "run", "check", cwd=extension)
    run("npm", "run", "package", cwd=extension)
    with zipfile.ZipFile(extension / "slotlint.vsix") as package:
        assert "extension/dist/extension.js" in package.namelist()
