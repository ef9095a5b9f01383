"""The action's shell steps under a runner's variables, and GitHub's formats under their linters."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from support import CHECKOUT, TAGGED_KEYS, UNTAGGED_KEYS, run, write_shop


@dataclass
class Runner:
    """Stands in for GitHub. Its temporary folder outlives a job, and so acts as the cache."""

    action: Path
    temp: Path

    def job(self, workspace: Path, inputs: dict[str, str], status: int) -> str:
        action = yaml.safe_load((self.action / "action.yml").read_text())
        values = {name: spec["default"] for name, spec in action["inputs"].items()} | inputs

        def expand(text: str) -> str:
            return re.sub(r"\$\{\{ inputs\.(\S+) \}\}", lambda name: values[name[1]], text)

        variables = {
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_STEP_SUMMARY": str(workspace.parent / "summary.md"),
            "RUNNER_TEMP": str(self.temp),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
        }
        is_cached = (self.temp / "slotlint").exists()
        steps = [step for step in action["runs"]["steps"] if "run" in step]
        steps = [step for step in steps if not (is_cached and "cache-hit" in step.get("if", ""))]
        log = ""
        for step in steps:
            log += run(
                *["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=workspace / expand(step.get("working-directory", ".")),
                status=status if step is steps[-1] else 0,
                env=variables | {name: expand(text) for name, text in step.get("env", {}).items()},
            )
        return log


@pytest.fixture(scope="module")
def runner(repository: Path, tmp_path_factory: pytest.TempPathFactory) -> Runner:
    return Runner(repository, tmp_path_factory.mktemp("runner"))


def test_a_fault_fails_the_job(runner: Runner, shop: Path) -> None:
    assert "::error file=cart.py,line=7," in runner.job(shop, {}, status=1)
    assert "| error | cross-slot | <code>cart.py:7" in (shop.parent / "summary.md").read_text()
    output = (runner.temp / "output").read_text()
    assert re.search(r"^key=slotlint-Linux-X64-\w*-[0-9a-f]{40}$", output, re.MULTILINE)


def test_paths_choose_what_is_reported(runner: Runner, shop: Path) -> None:
    folders = ["a b", "$(c)"]
    for folder in folders:
        write_shop(shop / folder, TAGGED_KEYS)
    log = runner.job(shop, {"paths": "\n".join(folders) + "\n"}, status=0)
    assert "No findings in 4 files" in log


def test_paths_start_at_the_repository(runner: Runner, shop: Path) -> None:
    write_shop(shop / "api", UNTAGGED_KEYS)
    inputs = {"working-directory": "api", "sarif-file": "out/a b.sarif", "fail-on": "never"}
    assert "::error file=api/cart.py," in runner.job(shop, inputs, status=0)
    (result,) = json.loads((shop / "api/out/a b.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "api/cart.py"


def test_a_baseline_lets_known_faults_pass(runner: Runner, shop: Path, slotlint: Path) -> None:
    run(slotlint, "check", "--write-baseline", "known faults.json", cwd=shop)
    assert "::error" not in runner.job(shop, {"baseline": "known faults.json"}, status=0)


def test_actionlint_and_zizmor_pass(tmp_path: Path) -> None:
    # actionlint reads only workflows, so the action's steps are given to it as one.
    action = yaml.safe_load((CHECKOUT / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (tmp_path / "action.yml").write_text(yaml.dump(workflow))

    release = ".github/workflows/release.yml"
    run("actionlint", tmp_path / "action.yml", release, cwd=CHECKOUT)
    run("zizmor", "--offline", "--pedantic", "action.yml", release, cwd=CHECKOUT)


def test_the_sarif_multitool_accepts_the_demo(slotlint: Path, tmp_path: Path) -> None:
    log = tmp_path / "demo.sarif"
    script = '"$0" check fixtures/demo --format=sarif > "$1"'
    run("bash", "-c", script, slotlint, log, cwd=CHECKOUT, status=1)
    # This one rule would use the network.
    settings = {"SARIF2006.UrisShouldBeReachable.Options": {"RuleEnabled": "Disabled"}}
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    output = run(
        *["sarif-multitool", "validate", log.name, "--config", "settings.json"],
        *["--output", "verdict.sarif"],
        cwd=tmp_path,
        env={"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"},
    )
    verdict = json.loads((tmp_path / "verdict.sarif").read_text(encoding="utf-8-sig"))["runs"][0]
    assert verdict["invocations"][0]["executionSuccessful"], output
    assert not [result for result in verdict["results"] if result.get("level") == "error"], output
