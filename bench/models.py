"""Times a dbt build beside dbt-duckdb and dbt-polars. See README.md."""

import argparse
import json
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from writes import best, report

from server import BINARY, Server

DBT = BINARY.parents[1] / ".tools/dbt-peers/bin/dbt"
SUITE = Path(__file__).with_name("suites") / "dbt.sql"
MODELS = dict(re.findall(r"-- name: (\w+)\n(.*?);", SUITE.read_text(), re.DOTALL))


class Project:
    """The models, with a lake of their own whose schema `tpch` has the sources."""

    def __init__(self, folder: Path, tables: Path) -> None:
        self.folder, self.lake = folder, folder / "lake"
        (self.lake / "tpch").mkdir(parents=True)
        for table in tables.glob("*.parquet"):
            (self.lake / "tpch" / table.name).hardlink_to(table)
        (folder / "models").mkdir()
        for name, sql in MODELS.items():
            (folder / f"models/{name}.sql").write_text(sql)
        self.seconds_in_models = float("inf")

    def configure(self, target: dict[str, Any], source: dict[str, Any]) -> None:
        tables = [{"name": table.stem} for table in (self.lake / "tpch").iterdir()]
        target = {"schema": "main", "threads": 4} | target
        files = {
            "dbt_project.yml": {"name": "p", "profile": "p", "models": {"+materialized": "table"}},
            "profiles.yml": {"p": {"target": "t", "outputs": {"t": target}}},
            "models/sources.yml": {"sources": [{"name": "tpch", "tables": tables} | source]},
        }
        for name, content in files.items():
            (self.folder / name).write_text(json.dumps(content))

    def build(self) -> None:
        command: list[str | Path] = [DBT, "build", "--quiet"]
        subprocess.run(command, cwd=self.folder, env={"DO_NOT_TRACK": "1"}, check=True, timeout=300)
        results = json.loads((self.folder / "target/run_results.json").read_text())
        self.seconds_in_models = min(self.seconds_in_models, results["elapsed_time"])

    def read(self, model: str) -> pl.DataFrame:
        if (self.folder / "db.duckdb").exists():
            with duckdb.connect(self.folder / "db.duckdb") as database:
                return pl.DataFrame(database.table(model))
        return pl.read_delta(str(self.lake / "main" / model))


def same(model: str, ours: Project, theirs: Project) -> bool:
    left, right = ours.read(model), theirs.read(model)
    return left.sort(left.columns).equals(right.cast(left.schema).sort(left.columns))


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("tables", type=Path, help="the folder of TPC-H's tables")
    flags.add_argument("--runs", type=int, default=3)
    args = flags.parse_args()
    with tempfile.TemporaryDirectory(dir=args.tables.parent) as scratch:
        names = "ursusd", "dbt-duckdb", "dbt-polars"
        ours, duck, polars = all_three = [Project(Path(scratch, n), args.tables) for n in names]
        files = {"config": {"meta": {"external_location": "lake/tpch/{name}.parquet"}}}
        duck.configure({"type": "duckdb", "path": "db.duckdb"}, files)
        # On 4 threads dbt-polars 0.5 can hang. Polars uses every core for one model.
        target = {"type": "polars", "catalog_type": "local", "root": "lake", "threads": 1}
        polars.configure(target, {"config": {"file_format": "parquet"}})
        with Server(ours.lake, Path(scratch, "state")) as server:
            info = server.connect().info
            login = {
                key: getattr(info, key) for key in ("host", "port", "user", "password", "dbname")
            }
            ours.configure({"type": "postgres"} | login, {})
            times = best(args.runs, *((partial(int), each.build) for each in all_three))
        for name, peer, seconds in zip(names[1:], all_three[1:], times[1:], strict=True):
            agree = all(same(model, ours, peer) for model in MODELS)
            report("dbt build", name, [times[0], seconds], agree)
            report(
                "  without dbt's start",
                name,
                [ours.seconds_in_models, peer.seconds_in_models],
                agree,
            )


if __name__ == "__main__":
    main()
