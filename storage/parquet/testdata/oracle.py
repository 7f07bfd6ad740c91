"""Writes Parquet files with pyarrow, and says what pyarrow reads from any.

oracle.py OUT [FILE...] fills OUT with seeded files in many encodings. For each of
those and each FILE, it prints one JSON line: the path, and each flat column's
values as PostgreSQL input text.
"""

import datetime
import decimal
import json
import random
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 1500


def sample(seed: int) -> Any:
    r = random.Random(seed)

    def column(kind: Any, make: Any) -> Any:
        nulls = r.choice([0, 0, 0.02, 0.6, 1])
        pool = [make() for _ in range(r.choice([1, 9, 300, ROWS]))]
        values = [None if r.random() < nulls else r.choice(pool) for _ in range(ROWS)]
        return pa.array(values, kind)

    def integer(bits: int, signed: bool = True) -> int:
        return (r.getrandbits(bits) - signed * 2 ** (bits - 1)) >> r.randrange(bits)

    def number(digits: int, scale: int) -> decimal.Decimal:
        return decimal.Decimal(f"{r.randint(-(10**digits) + 1, 10**digits - 1)}e-{scale}")

    def real() -> float:
        return r.choice([r.uniform(-1e6, 1e6)] * 20 + [float("nan"), float("inf"), -0.0])

    def text() -> str:
        return "".join(r.choices("ab é€", k=r.choice([0, 3, 7, 12, 13, 200])))

    columns = {
        "bool": column(pa.bool_(), lambda: r.random() < 0.5),
        "float32": column(pa.float32(), real),
        "float64": column(pa.float64(), real),
        "text": column(pa.string(), text),
        "bytes": column(pa.binary(), lambda: r.randbytes(r.randrange(20))),
        "fixed": column(pa.binary(14), lambda: r.randbytes(14)),
        "date": column(pa.date32(), lambda: r.randint(-200_000, 200_000)),
        "time": column(pa.time32("ms"), lambda: r.randrange(86_400_000)),
        "millis": column(pa.timestamp("ms"), lambda: integer(44)),
        "micros": column(pa.timestamp("us", "UTC"), lambda: integer(54)),
        "nanos": column(pa.timestamp("ns"), lambda: integer(52) * 1000),
        "small": column(pa.decimal128(9, 2), lambda: number(9, 2)),
        "large": column(pa.decimal128(38, 10), lambda: number(38, 10)),
        "huge": column(pa.decimal256(60, 5), lambda: number(60, 5)),
    }
    for bits in (8, 16, 32, 64):
        for name in (f"int{bits}", f"uint{bits}"):
            columns[name] = column(
                getattr(pa, name)(), lambda b=bits, n=name: integer(b, n[0] == "i")
            )
    return pa.table(columns)


def write_samples(out: Path) -> list[Path]:
    deltas = {
        "int32": "DELTA_BINARY_PACKED",
        "int64": "DELTA_BINARY_PACKED",
        "float64": "BYTE_STREAM_SPLIT",
    }
    deltas |= {
        "text": "DELTA_BYTE_ARRAY",
        "bytes": "DELTA_LENGTH_BYTE_ARRAY",
        "fixed": "DELTA_BYTE_ARRAY",
    }
    styles: list[dict[str, Any]] = [
        {},
        {"use_dictionary": False, "store_decimal_as_integer": True},
        {"dictionary_pagesize_limit": 300, "use_deprecated_int96_timestamps": True},
        {"use_dictionary": False, "column_encoding": deltas},
    ]
    paths = [out / f"sample{seed}.parquet" for seed in range(24)]
    for seed, path in enumerate(paths):
        pq.write_table(
            sample(seed),
            path,
            compression=["none", "snappy", "zstd", "gzip", "lz4", "brotli"][seed // 4],
            data_page_version=["1.0", "2.0"][seed // 4 % 2],
            row_group_size=[ROWS, 700, 333][seed % 3],
            data_page_size=200,
            write_batch_size=90,
            **styles[seed % 4],
        )
    return paths


def spell(value: Any) -> str | None:
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if isinstance(value, datetime.datetime) and not value.tzinfo:
        return f"{value}+00"
    return (
        None
        if value is None
        else format(value, "f")
        if isinstance(value, decimal.Decimal)
        else str(value)
    )


def main() -> None:
    for path in write_samples(Path(sys.argv[1])) + [Path(arg) for arg in sys.argv[2:]]:
        table = pq.read_table(path, coerce_int96_timestamp_unit="us")
        columns = {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            if pa.types.is_timestamp(column.type):
                column = column.cast(pa.timestamp("us"))
            if not pa.types.is_nested(column.type):
                columns[name] = [spell(value) for value in column.to_pylist()]
        print(json.dumps({"path": str(path), "columns": columns}))


if __name__ == "__main__":
    main()
