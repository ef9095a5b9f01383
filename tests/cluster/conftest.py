from collections.abc import Callable, Iterator

import pytest

import servers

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
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[servers.Cluster]:
    with servers.cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(scope="session")
def plain(tmp_path_factory: pytest.TempPathFactory) -> Iterator[servers.Server]:
    """A server that is no cluster, and so accepts and shows any keys."""
    with servers.server(tmp_path_factory.mktemp("plain"), next(servers.free_ports())) as started:
        yield started
