"""Every suite of dbt-tests-adapter, for the server that libpq's variables name.

test_dbt_adapter.py runs this file in a pytest of its own.
"""

import importlib
import inspect
import os
from pathlib import Path

import dbt.tests.adapter
import pytest

pytest_plugins = ["dbt.tests.fixtures.project"]
PACKAGE = Path(dbt.tests.adapter.__path__[0])


class Connected:
    @pytest.fixture(scope="class")
    def dbt_profile_target(self):
        names = {"host": "PGHOST", "user": "PGUSER", "pass": "PGPASSWORD", "dbname": "PGDATABASE"}
        target = {key: os.environ[name] for key, name in names.items()}
        return target | {"type": "postgres", "threads": 4, "port": int(os.environ["PGPORT"])}

    @pytest.fixture(scope="class")
    def logs_dir(self, tmp_path_factory):
        """dbt's own fixture would write into the checkout."""
        folder = str(tmp_path_factory.mktemp("logs"))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DBT_LOG_PATH", folder)
            yield folder

    @pytest.fixture(scope="class")
    def test_data_dir(self):
        return Path(inspect.getfile(type(self).__bases__[1])).parent / "data"


def suites():
    for file in sorted(PACKAGE.rglob("*.py")):
        parts = file.relative_to(PACKAGE).with_suffix("").parts
        if "def test_" in (text := file.read_text()) or "class Base" in text:
            module = importlib.import_module(".".join(("dbt.tests.adapter", *parts)))
            for name, base in vars(module).items():
                if inspect.isclass(base) and base.__module__ == module.__name__:
                    # A class named Test... only makes a Base... one runnable.
                    repeats = name.startswith("Test") and not any(n[0] != "_" for n in vars(base))
                    if not repeats and any(n.startswith("test_") for n in dir(base)):
                        yield f"Test_{parts[0]}_{name}", base


globals().update({name: type(name, (Connected, base), {}) for name, base in suites()})
