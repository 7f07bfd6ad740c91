"""Times catalog queries over 2,000 tables beside PostgreSQL. See README.md."""

import argparse
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import polars as pl
import psycopg
from writes import Work, best, report

from server import Server

TABLES = 2000
COLUMNS = {f"c{n}": "bigint" if n % 2 else "text" for n in range(10)}


def create_tables(url: str) -> None:
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    with psycopg.connect(url, autocommit=True) as conn:
        conn.execute("create schema many")
        for n in range(TABLES):
            conn.execute(f"create table many.t{n} ({columns})".encode())


def write_files(root: Path) -> None:
    (root / "many").mkdir()
    rows = pl.DataFrame({name: [1 if kind == "bigint" else "a"] for name, kind in COLUMNS.items()})
    for n in range(TABLES):
        rows.write_parquet(root / f"many/t{n}.parquet")


def jdbc_url(url: str) -> str:
    with psycopg.connect(url) as conn:
        i = conn.info
        login = urlencode({"user": i.user, "password": i.password})
        return f"jdbc:postgresql://{i.host}:{i.port}/{i.dbname}?{login}"


def compare(task: str, runs: int, works: Sequence[Work]) -> None:
    same = works[0]() == works[1]()
    report(task, "PostgreSQL", best(runs, *((lambda: None, work) for work in works)), same)


def time_listing(kind: str, urls: list[str], tools: Path, runs: int) -> None:
    def psql(url: str, command: str) -> int:
        program = tools / "postgres/bin/psql"
        return subprocess.check_output([program, "-X", url, "-c", command]).count(b"\n")

    for command in r"\dt many.*", r"\d many.t77":
        compare(f"{kind}: {command}", runs, [partial(psql, url, command) for url in urls])
    java = ["java", "-cp", f"{tools}/jdbc/*", str(Path(__file__).with_name("Columns.java"))]
    with subprocess.Popen(java, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jdbc:

        def columns(url: str, pattern: str) -> int:
            assert jdbc.stdin and jdbc.stdout
            print(url, pattern, file=jdbc.stdin, flush=True)
            return int(jdbc.stdout.readline())

        for pattern in "%", "t77":
            works = [partial(columns, jdbc_url(u), pattern) for u in urls]
            compare(f"{kind}: getColumns {pattern}", runs, works)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", required=True, help="URL of a scratch database")
    parser.add_argument("--tools", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=10)
    args = parser.parse_args()
    create_tables(args.postgres)
    try:
        with psycopg.connect(args.postgres, autocommit=True) as conn:
            conn.execute("analyze")
        for kind in "Delta", "Parquet":
            with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as state:
                with Server(Path(data), Path(state)) as server:
                    if kind == "Delta":
                        create_tables(server.url)
                    else:
                        write_files(Path(data))
                    time_listing(kind, [server.url, args.postgres], args.tools, args.runs)
    finally:
        with psycopg.connect(args.postgres, autocommit=True) as conn:
            conn.execute("drop schema many cascade")


if __name__ == "__main__":
    main()
