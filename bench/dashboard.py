"""Counts the dashboard queries that 16 clients get answered, beside DuckDB. See README.md."""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import duckdb
from writes import Connection, report

from server import Server

Ask = Callable[[str], list[tuple[Any, ...]]]
CLIENTS = 16
PANELS = [
    """select count(*), sum(o_totalprice) from orders
    where o_orderdate >= {since} and o_orderdate < {until}""",
    """select o_orderdate, count(*), sum(o_totalprice) from orders
    where o_orderdate >= {since} and o_orderdate < {until} group by 1 order by 1""",
    """select l_shipmode, sum(l_extendedprice * (1 - l_discount)) from lineitem
    where l_shipdate >= {since} and l_shipdate < {until} group by 1 order by 1""",
    """select c_mktsegment, count(distinct c_custkey), sum(o_totalprice)
    from orders join customer on o_custkey = c_custkey
    where c_nationkey = {nation} and o_orderdate >= {since} group by 1 order by 1""",
    """select p_brand, sum(l_quantity) from lineitem join part on l_partkey = p_partkey
    where l_shipdate >= {since} and l_shipdate < {until} and p_size <= {nation} + 5
    group by 1 order by 2 desc, 1 limit 10""",
    """select o_orderkey, c_name, o_totalprice from orders join customer on o_custkey = c_custkey
    where o_orderdate >= {since} and o_orderdate < {until} order by 3 desc, 1 limit 20""",
    "select o_orderkey, o_totalprice from orders where o_custkey = {customer} order by 1",
    "select distinct o_orderpriority from orders where o_orderdate >= {since} order by 1",
]


def queries(count: int, seed: int) -> list[str]:
    """The panels in turn, each time with other filters."""
    chance = random.Random(seed)

    def filled(panel: str) -> str:
        since = date(1992, 1, 1) + timedelta(chance.randrange(2000))
        until = since + timedelta(chance.choice([7, 30, 90, 365]))
        return panel.format(
            since=f"date '{since}'",
            until=f"date '{until}'",
            nation=chance.randrange(25),
            customer=chance.randrange(1, 150_000),
        )

    return [filled(PANELS[(seed + i) % len(PANELS)]) for i in range(count)]


def crowd(clients: list[Ask], count: int, seed: int) -> tuple[float, object]:
    """The seconds until every client has had its answers, and those."""

    def view(n: int) -> object:
        return [clients[n](sql) for sql in queries(count, seed * CLIENTS + n)]

    with ThreadPoolExecutor(CLIENTS) as pool:
        start = time.perf_counter()
        answers = list(pool.map(view, range(CLIENTS)))
        return time.perf_counter() - start, answers


def asking(connection: Connection | duckdb.DuckDBPyConnection) -> Ask:
    return lambda sql: connection.execute(sql).fetchall()


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("tables", type=Path, help="the folder of TPC-H's tables")
    flags.add_argument("--runs", type=int, default=4)
    flags.add_argument("--queries", type=int, default=40, help="of each client, in each run")
    args = flags.parse_args()
    peer = duckdb.connect()
    for table in "orders", "lineitem", "customer", "part":
        peer.read_parquet(str(args.tables / f"{table}.parquet")).create(table)
    with tempfile.TemporaryDirectory() as state, Server(args.tables, Path(state)) as server:
        sides = [
            [asking(connect()) for _ in range(CLIENTS)] for connect in (server.connect, peer.cursor)
        ]
        runs = [[crowd(side, args.queries, seed) for side in sides] for seed in range(args.runs)]
    times = [min(run[side][0] for run in runs) for side in (0, 1)]
    agree = all(ours[1] == theirs[1] for ours, theirs in runs)
    report(f"{CLIENTS * args.queries} queries, {CLIENTS} clients", "DuckDB", times, agree)


if __name__ == "__main__":
    main()
