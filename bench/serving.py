"""Times how the server behaves under load. See README.md."""

import argparse
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from writes import Connection

from server import BINARY, Server

ROOT = BINARY.parents[1]
SHORT = b"select count(*), max(n_name) from nation where n_regionkey = 2"
BOTH = "lineitem, generate_series(1, 1000) g"
# Each takes minutes, most of them in the operator that it is named for.
HEAVY = {
    "scan": f"select count(*) from {BOTH} where md5(l_comment || g) = ''",
    "sort": f"select l_comment, g from {BOTH} order by l_extendedprice * g offset 1e15",
    "aggregation": f"select count(*) from (select from {BOTH} group by l_comment, g) s",
    "hash join": f"with b as materialized (select l_orderkey * g k from {BOTH})"
    " select count(*) from b full join b c using (k)",
    "loop join": "select count(*) from lineitem a, orders where a.l_partkey + o_custkey = 0",
    "window": f"select max(r) from (select rank() over (order by l_partkey * g) r from {BOTH}) s",
    "recursion": "with recursive r (n) as (select 1::int8 union select n + 1 from r)"
    " select count(*) from r",
    "function": "select count(*) from lineitem where l_quantity ^ 500.5 < 0",
    "write": f"create temp table t as select * from {BOTH}",
}


@contextmanager
def running(conn: Connection, sql: str) -> Iterator[Callable[[], float]]:
    """Runs a statement, and gives a function that cancels it and says how long that took."""

    def run() -> None:
        with suppress(psycopg.errors.QueryCanceled):
            conn.execute(sql.encode())

    def cancel() -> float:
        assert thread.is_alive(), sql
        start = time.perf_counter()
        conn.cancel()
        thread.join()
        return time.perf_counter() - start

    conn.execute("set statement_timeout = '10s'")
    thread = threading.Thread(target=run)
    thread.start()
    yield cancel


def cancels(server: Server) -> None:
    for name, sql in HEAVY.items():
        waits = []
        for delay in 0.2, 0.7, 1.3:
            with running(server.connect(), sql) as cancel:
                time.sleep(delay)
                waits.append(cancel())
        print(f"Cancelling {name:17} {1000 * max(waits):7.1f} ms at worst")


def latency(server: Server) -> None:
    conn = server.connect()
    for name in "scan", "sort", "aggregation":
        with running(server.connect(), HEAVY[name]) as cancel:
            times = []
            for _ in range(300):
                time.sleep(0.003)
                start = time.perf_counter()
                conn.execute(SHORT)
                times.append(1000 * (time.perf_counter() - start))
            cancel()
        cuts = statistics.quantiles(times, n=100)
        print(f"Beside {name:21} {cuts[49]:7.1f} ms median, {cuts[98]:.1f} ms 99th percentile")


def dbt(lineitem: Path, scratch: Path, models: int = 8) -> None:
    """Builds tables that each need much memory, in a catalog whose commits take a second."""
    binary = BINARY.with_name("slowcommit")
    subprocess.run(["go", "build", "-o", binary, "./test/slowcommit"], cwd=ROOT, check=True)
    (scratch / "models").mkdir()
    (scratch / "dbt_project.yml").write_text("{name: slow, profile: bakery}")
    for n in range(models):
        (scratch / f"models/m{n}.sql").write_text(
            "{{ config(materialized='table') }} select r, count(*) from (select rank() over"
            f" (partition by l_partkey order by l_comment) + {n} r from public.lineitem) s"
            " group by r"
        )
    for threads in 1, 4:
        root = Path(tempfile.mkdtemp(dir=scratch))
        (root / lineitem.name).hardlink_to(lineitem)
        config = root.with_suffix(".yaml")
        config.write_text(
            f"{{compute_threads: 1, catalogs: [{{name: ursus, type: slow, root: {root}}}]}}"
        )
        with Server(config, scratch / "state", binary=binary) as server:
            info = server.connect().info
            command: list[str | Path] = [ROOT / ".tools/clients/bin/dbt", "run", "--quiet"]
            command += ["--profiles-dir", ROOT / "examples/dbt", "--threads", str(threads)]
            variables = {"PGPORT": str(info.port), "PGPASSWORD": info.password, "DO_NOT_TRACK": "1"}
            start = time.perf_counter()
            subprocess.run(command, cwd=scratch, env=variables, check=True)
            seconds, peak = time.perf_counter() - start, server.peak_megabytes()
        print(f"dbt on {threads} threads {seconds:18.1f} s, peaking at {peak} MB")


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("tables", type=Path, help="the folder of TPC-H's tables")
    flags.add_argument("--tasks", default="cancel,latency,dbt")
    args = flags.parse_args()
    with tempfile.TemporaryDirectory(dir=args.tables.parent) as scratch:
        with Server(args.tables, Path(scratch), "--memory-limit", "4GB") as server:
            if "cancel" in args.tasks:
                cancels(server)
            if "latency" in args.tasks:
                latency(server)
        if "dbt" in args.tasks:
            dbt(args.tables / "lineitem.parquet", Path(scratch))


if __name__ == "__main__":
    main()
