import os
from collections.abc import Callable, Iterator

import pytest

import servers
import stand_ins

NOTES: list[str] = []


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--groups", type=int, default=400, help="generated groups for each language")
    parser.addoption("--seed", type=int, default=1, help="the generator's seed")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for line in NOTES:
        terminalreporter.write_line(line)


@pytest.fixture
def note() -> Callable[[str], None]:
    """Adds a line to the summary: what was run, and what could not be."""
    return NOTES.append


@pytest.fixture(scope="session")
def program(tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    """The command that starts the server in use."""
    server = os.environ["REDIS_SERVER"]
    return [server, *stand_ins.server_options(server, tmp_path_factory.mktemp("module"))]


@pytest.fixture(scope="session")
def cluster(
    tmp_path_factory: pytest.TempPathFactory, program: list[str]
) -> Iterator[servers.Cluster]:
    with servers.cluster(tmp_path_factory.mktemp("cluster"), program) as started:
        yield started


@pytest.fixture(scope="session")
def plain(tmp_path_factory: pytest.TempPathFactory, program: list[str]) -> Iterator[servers.Server]:
    """A server that is no cluster, and so accepts and shows any keys."""
    with servers.server(tmp_path_factory.mktemp("plain"), program) as started:
        yield started
