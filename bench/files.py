"""Times reading and writing plain files beside Polars and DuckDB. See README.md."""

import argparse
import os
import re
import time
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import psycopg

from server import Server

Connection = psycopg.Connection[tuple[Any, ...]]
Work = Callable[[], Any]
Rows = Iterable[tuple[Any, ...]]

# One figure of every column, so that each must be parsed.
SUMMED = "orderkey partkey suppkey linenumber quantity extendedprice discount tax".split()
LATEST = "shipdate commitdate receiptdate".split()
MEASURED = "returnflag linestatus shipinstruct shipmode comment".split()
EVERY_COLUMN = "select " + ", ".join(
    [f"sum(l_{name})" for name in SUMMED]
    + [f"max(l_{name})" for name in LATEST]
    + [f"sum(bit_length(l_{name})) / 8" for name in MEASURED]
)
TAXI = """
select z.borough, count(*) as trips, round(avg(t.tip / t.fare)::numeric, 6) as tip_share
from trips t join zones z on t.pickup_zone = z.zone_id
where t.fare > 0 and t.distance > 8
group by z.borough
order by trips desc, z.borough"""


def generate(root: Path, lineitem: Path) -> None:
    (root / "shop").mkdir(parents=True, exist_ok=True)
    source = f"(from '{lineitem}')"
    run = duckdb.connect().sql
    run(f"copy {source} to '{root}/stored.parquet'")
    run(f"copy {source} to '{root}/comma.csv'")
    run(f"copy {source} to '{root}/lines.ndjson' (format json)")
    keys = "l_partkey % 50 as store, hash(l_orderkey) % 100 as day"
    run("set partitioned_write_max_open_files = 5000")
    run(f"""copy (select l_orderkey, l_quantity, l_extendedprice, l_shipmode, {keys} from {source}
        order by store, day) to '{root}/shop/sales' (format parquet, partition_by (store, day))""")
    extras = ", ".join(f"hash(n, {i}) % 2000 / 100 as charge{i}" for i in range(10))
    run(f"""copy (select timestamp '2024-01-01' + to_seconds(n * 3) as pickup_at,
        (hash(n, 'z') % 265)::int as pickup_zone, (hash(n, 'd') % 265)::int as dropoff_zone,
        hash(n, 'm') % 1000 / 100 as distance, hash(n, 'f') % 6000 / 100 as fare,
        hash(n, 't') % 900 / 100 as tip, {extras} from range(10000000) r(n))
        to '{root}/trips.parquet'""")
    run(f"""copy (select n as zone_id, 'Borough ' || n % 7 as borough, 'Zone ' || n as zone
        from range(265) r(n)) to '{root}/zones.csv'""")


def alike(rows: Rows) -> list[list[str]]:
    """Rows in one spelling: peers add decimals as floats, and Polars leaves JSON's dates text."""
    numbers = (int, float, Decimal)
    return [[f"{float(v):.9g}" if isinstance(v, numbers) else str(v) for v in r] for r in rows]


def race(task: str, runs: int, check: Callable[[str, Any], Rows], **contenders: Work) -> None:
    """Prints the best times. The first contender is ours, and its first run is shown apart."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    answers = {}
    for _ in range(runs):
        for name, work in contenders.items():
            os.sync()  # so that nobody waits for another's writes
            start = time.perf_counter()
            result = work()
            times[name].append(time.perf_counter() - start)
            answers[name] = result
    ours, *theirs = (min(each) for each in times.values())
    shown = "  ".join(f"{name} {min(each):.3f} s" for name, each in times.items())
    first = next(iter(times.values()))[0]
    print(f"{task:24} {shown}  ratio {ours / min(theirs):.2f}  (first run {first:.3f} s)")
    checked = [alike(check(name, result)) for name, result in answers.items()]
    if any(answer != checked[0] for answer in checked):
        raise SystemExit(f"the results differ: {checked}")


def as_given(_: str, rows: Rows) -> Rows:
    return rows


def fetch(conn: Connection, query: str) -> Rows:
    return conn.execute(query.encode(), prepare=False).fetchall()


def duck(query: str) -> Rows:
    return duckdb.execute(query).fetchall()


def every_column(scan: Callable[[], pl.LazyFrame]) -> Rows:
    figures = (
        [pl.col(f"l_{name}").sum() for name in SUMMED]
        + [pl.col(f"l_{name}").max() for name in LATEST]
        + [pl.col(f"l_{name}").str.len_bytes().sum() for name in MEASURED]
    )
    return scan().select(figures).collect(engine="streaming").rows()


def parse(conn: Connection, file: Path, runs: int) -> None:
    scan = partial(pl.scan_csv if file.suffix == ".csv" else pl.scan_ndjson, file)
    race(
        f"Parsing {file.suffix}",
        runs,
        as_given,
        ursusd=partial(fetch, conn, f"{EVERY_COLUMN} from {file.stem}"),
        Polars=partial(every_column, scan),
        DuckDB=partial(duck, f"{EVERY_COLUMN} from '{file}'"),
    )


def write(conn: Connection, root: Path, kind: str, runs: int) -> None:
    """Our time includes syncing the file to disk, and the peers' do not."""
    source, target = root / "stored.parquet", str(root / "out" / "{}.") + kind
    (root / "out").mkdir(exist_ok=True)

    def polars() -> None:
        if kind == "csv":
            pl.scan_parquet(source).sink_csv(target.format("Polars"))
        else:
            pl.scan_parquet(source).sink_parquet(target.format("Polars"), compression="snappy")

    race(
        f"Writing .{kind}",
        runs,
        lambda name, _: duck(f"{EVERY_COLUMN} from '{target.format(name)}'"),
        ursusd=partial(conn.execute, f"copy stored to 'out/ursusd.{kind}'".encode()),
        Polars=polars,
        DuckDB=partial(duckdb.sql, f"copy (from '{source}') to '{target.format('DuckDB')}'"),
    )


def small_files(conn: Connection, root: Path, runs: int) -> None:
    pattern = str(root / "shop/sales/**/*.parquet")
    for task, where in ("5,000 files", "l_quantity > 5"), ("100 of 5,000 files", "store = 7"):
        query = f"""select l_shipmode, count(*), sum(l_extendedprice) from {{}}
            where {where} group by l_shipmode order by l_shipmode"""

        def polars(query: str = query) -> Rows:
            sales = pl.scan_parquet(pattern, hive_partitioning=True)
            return pl.SQLContext(sales=sales).execute(query.format("sales")).collect().rows()

        race(
            task,
            runs,
            as_given,
            ursusd=partial(fetch, conn, query.format("shop.sales")),
            Polars=polars,
            DuckDB=partial(duck, query.format(f"'{pattern}'")),
        )


def taxi(conn: Connection, runs: int) -> None:
    def unoptimized() -> Rows:
        with conn.transaction():
            conn.execute("set local ursus.disabled_rules = 'all'")
            return fetch(conn, TAXI)

    plan = "\n".join(line for (line,) in fetch(conn, "explain" + TAXI))
    print(plan)
    if not re.search(r"Scan trips.*\s+.*columns \(4/16\)(?s:.*)filter: ", plan):
        raise SystemExit("the scan of trips should read four columns, and filter them")
    race("Taxi trips", runs, as_given, optimized=partial(fetch, conn, TAXI), as_written=unoptimized)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("lineitem", type=Path, help="TPC-H's lineitem.parquet")
    flags.add_argument("--tasks", default="csv,ndjson,write,small,taxi")
    flags.add_argument("--runs", type=int, default=3)
    args = flags.parse_args()
    root = args.lineitem.resolve().parent.parent / "files"
    if not (root / "zones.csv").exists():
        generate(root, args.lineitem)
    print(f"Polars {pl.__version__}, DuckDB {duckdb.__version__}")
    duckdb.sql("set enable_external_file_cache = false")
    with Server(root, root / "_state") as server:
        conn = server.connect()
        conn.execute("set ursus.cache = off")
        tasks: dict[str, list[Work]] = {
            "csv": [partial(parse, conn, root / "comma.csv", args.runs)],
            "ndjson": [partial(parse, conn, root / "lines.ndjson", args.runs)],
            "write": [partial(write, conn, root, kind, args.runs) for kind in ("parquet", "csv")],
            "small": [partial(small_files, conn, root, args.runs)],
            "taxi": [partial(taxi, conn, args.runs)],
        }
        for name in args.tasks.split(","):
            for task in tasks[name]:
                task()


if __name__ == "__main__":
    main()
