"""Times getting rows out, beside PostgreSQL. See README.md."""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import psycopg
from writes import Connection, best, report

from server import Server

# PostgreSQL does not keep the order that it was loaded in, so this is what is compared.
SAMPLE = "(select * from lineitem where l_orderkey < 200000 order by l_orderkey, l_linenumber)"


def copy(psql: str, url: str, kind: str, to: int, rows: str = "lineitem") -> bytes:
    command = [psql, "-XqAt", url, "-c", f"copy {rows} to stdout (format {kind})"]
    return subprocess.run(command, stdout=to, check=True).stdout


def load(conn: Connection, postgres: Connection, rows: bytes) -> None:
    columns = conn.execute("table lineitem limit 0").description or []
    definition = ", ".join(f"{c.name} {c.type_display}" for c in columns)
    postgres.execute(f"create table lineitem ({definition})".encode())
    with postgres.cursor().copy("copy lineitem from stdin (format csv)") as stream:
        for at in range(0, len(rows), 1 << 20):
            stream.write(rows[at : at + (1 << 20)])
    postgres.execute("vacuum analyze lineitem")


def select(conn: Connection, query: bytes, times: int = 1) -> tuple[int, bytes | None]:
    for _ in range(times):
        result = conn.pgconn.exec_(query)
    return result.ntuples, result.get_value(result.ntuples - 1, result.nfields - 1)


def stream(conn: Connection, query: bytes) -> int:
    """Takes the rows in chunks, as psql's FETCH_COUNT does, and keeps none."""
    conn.pgconn.send_query(query)
    conn.pgconn.set_chunked_rows_mode(10_000)
    return sum(chunk.ntuples for chunk in iter(conn.pgconn.get_result, None))


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("lineitem", type=Path, help="TPC-H's lineitem.parquet")
    flags.add_argument("--postgres", required=True, help="the URL of a PostgreSQL 17")
    flags.add_argument("--psql", default="psql")
    flags.add_argument("--tasks", default="binary,csv,select,stream,one,arrow,parquet")
    flags.add_argument("--runs", type=int, default=3)
    args = flags.parse_args()
    with (
        tempfile.TemporaryDirectory() as state,
        Server(args.lineitem.parent, Path(state)) as server,
        psycopg.connect(args.postgres, autocommit=True) as postgres,
    ):
        conns, urls = [server.connect(), postgres], [server.url, args.postgres]
        if postgres.execute("select to_regclass('lineitem')").fetchone() == (None,):
            load(conns[0], postgres, copy(args.psql, server.url, "csv", subprocess.PIPE))
        for task in args.tasks.split(","):
            if task in ("binary", "csv"):
                samples = {copy(args.psql, url, task, subprocess.PIPE, SAMPLE) for url in urls}
                works = [partial(copy, args.psql, url, task, subprocess.DEVNULL) for url in urls]
                times = best(args.runs, *((list, work) for work in works))
                report(f"COPY TO, {task}", "PostgreSQL", times, len(samples) == 1)
            elif task in ("select", "one"):
                query, count = (b"table lineitem", 1) if task == "select" else (b"select 1", 20_000)
                selects = [partial(select, conn, query, count) for conn in conns]
                same = len({select(conn, SAMPLE.encode()) for conn in conns}) == 1
                times = best(args.runs, *((list, work) for work in selects))
                report(f"{query.decode()} x {count}", "PostgreSQL", times, same)
            elif task == "stream":
                streams = [partial(stream, conn, b"table lineitem") for conn in conns]
                same = len({each() for each in streams}) == 1
                times = best(args.runs, *((list, work) for work in streams))
                report("table lineitem, in chunks", "PostgreSQL", times, same)
            else:
                work = partial(copy, args.psql, server.url, task, subprocess.DEVNULL)
                print(f"{'COPY TO, ' + task:28} {best(args.runs, (list, work))[0]:7.3f} s")


if __name__ == "__main__":
    main()
