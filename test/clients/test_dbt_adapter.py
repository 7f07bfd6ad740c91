"""Every test of dbt-tests-adapter that passes on PostgreSQL passes on ursusd."""

import subprocess
import sys
from xml.etree import ElementTree

from endpoint import HERE

QUICK = "BaseSimpleMaterializations or BaseModelGrants or BaseTableConstraintsColumnsEqual"
USERS = {f"DBT_TEST_USER_{n}": f"dbt_user_{n}" for n in (1, 2, 3)}


def outcomes(server, folder, *selection):
    """Returns whether each test that ran passed."""
    server.sql("; ".join(f"create role {user}" for user in USERS.values()))
    report = folder / f"{server.port}.xml"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--noconftest",
        f"--junitxml={report}",
        *selection,
    ]
    subprocess.run(command, cwd=HERE, env=server.environment() | USERS, stdout=subprocess.DEVNULL)
    return {
        f"adapter_suites.py::{case.get('classname').split('.')[-1]}::{case.get('name')}": len(case)
        == 0
        for case in ElementTree.parse(report).iter("testcase")
    }


def test_adapter_suites(ursus, postgres, tmp_path, request):
    chosen = [] if request.config.getoption("--whole") else ["-k", QUICK]
    ours = outcomes(ursus, tmp_path, "adapter_suites.py", *chosen)
    failed = [test for test, passed in ours.items() if not passed]
    assert len(failed) < len(ours) / 2, ours
    # Some suites are for other adapters, or are only a base. Whole classes run again, since their tests share state.
    classes = sorted({test.rsplit("::", 1)[0] for test in failed})
    theirs = outcomes(postgres, tmp_path, *classes) if failed else {}
    print(f"{len(ours) - len(failed)} of {len(ours)} tests pass")
    assert [test for test in failed if theirs[test]] == []
