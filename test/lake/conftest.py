import pytest

from server import Server


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=20, help="rounds of kill -9")
    parser.addoption("--spark", action="store_true", help="check with Spark too")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def server(root, tmp_path):
    with Server(root, tmp_path / "state") as running:
        yield running
