"""The Polars peer, through its SQL interface. peer.go describes the protocol."""

import json
import sys
import time
from typing import Literal

import polars as pl

Engine = Literal["streaming", "in-memory"]
ENGINES: tuple[Engine, ...] = ("streaming", "in-memory")

# Polars cuts a decimal quotient short, and averages in floating point.
TOLERANCE = 1e-6


def milliseconds(context: pl.SQLContext[pl.LazyFrame], sql: str, engine: Engine) -> float:
    start = time.perf_counter()
    context.execute(sql).collect(engine=engine)
    return (time.perf_counter() - start) * 1000


def measure(context: pl.SQLContext[pl.LazyFrame], sql: str, runs: int) -> object:
    """Times a query on whichever of the engines is faster for it."""
    try:
        answer = context.execute(sql).collect()
        engine = min(ENGINES, key=lambda e: milliseconds(context, sql, e))
        best = min(milliseconds(context, sql, engine) for _ in range(runs))
    except pl.exceptions.PolarsError as error:
        return {"error": str(error)}
    return {
        "ms": best,
        "rows": [[None if v is None else str(v) for v in row] for row in answer.rows()],
        "tolerances": [TOLERANCE if t.is_float() or t.is_decimal() else 0 for t in answer.dtypes],
    }


def main() -> None:
    setup = json.loads(sys.stdin.readline())
    context = pl.SQLContext(eager=False)
    for name, path in setup["tables"].items():
        table = pl.scan_parquet(path, glob=False)
        context.register(name, table.collect().lazy() if setup["hot"] else table)
    print(json.dumps(f"Polars {pl.__version__}"), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(measure(context, request["sql"], request["runs"])), flush=True)


if __name__ == "__main__":
    main()
