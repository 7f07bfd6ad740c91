"""Every test of dbt-tests-adapter that passes on PostgreSQL passes on ursusd."""

import dataclasses
import subprocess
import sys
from xml.etree import ElementTree

from endpoint import HERE, Endpoint

from server import Server

QUICK = "BaseSimpleMaterializations or BaseModelGrants or BaseTableConstraintsColumnsEqual"
USERS = {f"DBT_TEST_USER_{n}": f"dbt_user_{n}" for n in (1, 2, 3)}


def outcomes(admin, folder, *selection):
    """Returns whether each test that ran passed. Some expect the user root and the database dbt."""
    admin.sql(f"create user root superuser password '{admin.password}'")
    admin.sql("; ".join(f"create role {user}" for user in USERS.values()))
    server = dataclasses.replace(admin, host="localhost", user="root", database="dbt")
    report = folder / f"{server.port}.xml"
    options = ["--noconftest", f"--junitxml={report}", f"--basetemp={folder}/{server.port}"]
    command = [sys.executable, "-m", "pytest", *options, *selection]
    subprocess.run(command, cwd=HERE, env=server.environment() | USERS, stdout=subprocess.DEVNULL)
    return {
        f"adapter_suites.py::{case.get('classname').split('.')[-1]}::{case.get('name')}": not len(
            case
        )
        for case in ElementTree.parse(report).iter("testcase")
    }


def test_adapter_suites(postgres, tmp_path, request):
    chosen = [] if request.config.getoption("--whole") else ["-k", QUICK]
    config = tmp_path / "ursusd.yaml"
    config.write_text("catalogs: [{name: dbt, type: local, root: data}]")
    (tmp_path / "data").mkdir()
    with Server(config, tmp_path / "state") as server:
        admin = dataclasses.replace(Endpoint.parse(server.url), database="dbt")
        ours = outcomes(admin, tmp_path, "adapter_suites.py", *chosen)
    failed = [test for test, passed in ours.items() if not passed]
    print(f"{len(ours) - len(failed)} of {len(ours)} tests pass")
    assert len(failed) < len(ours) / 2
    if failed:
        # Some suites are for other adapters, or are only a base. The tests of a class share state.
        postgres.sql("create database dbt")
        theirs = outcomes(postgres, tmp_path, *sorted({test.rsplit("::", 1)[0] for test in failed}))
        assert [test for test in failed if theirs[test]] == []
