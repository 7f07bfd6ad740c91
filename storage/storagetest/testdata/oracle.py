"""Says what independent readers find in Parquet files and Delta tables.

oracle.py parquet|delta OUT [PATH...] fills OUT with seeded samples in that format.
For each of those and each PATH, it prints one JSON line: the path, and each
column's values as PostgreSQL input text.
"""

import datetime
import decimal
import json
import math
import random
import sys
from pathlib import Path
from typing import Any

import deltalake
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

    def some(make: Any) -> list[Any]:
        return [None if r.random() < 0.2 else make() for _ in range(r.randrange(4))]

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
        "list": column(pa.list_(pa.int32()), lambda: some(lambda: integer(32))),
        "lists": column(pa.list_(pa.list_(pa.string())), lambda: some(lambda: some(text))),
        "map": column(pa.map_(pa.int64(), pa.bool_()), lambda: list(enumerate(some(lambda: True)))),
        "struct": column(
            pa.struct({"x": pa.float64(), "y": pa.list_(pa.date32())}),
            lambda: {"x": real(), "y": some(lambda: r.randrange(9999))},
        ),
        "huge": column(pa.decimal256(60, 5), lambda: number(60, 5)),
    }
    for bits in (8, 16, 32, 64):
        for name in (f"int{bits}", f"uint{bits}"):
            columns[name] = column(
                getattr(pa, name)(), lambda b=bits, n=name: integer(b, n[0] == "i")
            )
    return pa.table(columns)


def write_parquet(out: Path) -> list[Path]:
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


def write_delta(out: Path) -> list[Path]:
    """One table, after appends, a delete, a checkpoint, an update and a new column."""
    names = ["bool", "text", "date", "micros", "small", "large", "int16", "int64", "list"]
    path, parts = out / "sample", ["a b", "c=d/é", "100%", None]

    def rows(seed: int, *more: str) -> Any:
        table = sample(seed).select([*names, *more])
        return table.append_column("part", pa.array(parts * (ROWS // len(parts))))

    for seed in range(3):
        deltalake.write_deltalake(path, rows(seed), mode="append", partition_by=["part"])
    deltalake.DeltaTable(path).delete("int64 > 5")
    deltalake.DeltaTable(path).create_checkpoint()
    deltalake.DeltaTable(path).update({"int64": "1"}, predicate="part = 'a b'")
    deltalake.write_deltalake(path, rows(3, "float64"), mode="append", schema_mode="merge")
    return [path]


def read_delta(path: Path) -> Any:
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(path))
    return pa.table(query.execute("select * from t").read_all())


def scalar(value: Any) -> str:
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if isinstance(value, datetime.datetime):
        return (
            value.isoformat().rstrip("0")
            if value.microsecond and not value.tzinfo
            else value.isoformat()
        )
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return format(value, "f") if isinstance(value, decimal.Decimal) else str(value)


def as_json(value: Any, kind: Any) -> str:
    def key(k: Any) -> str:
        text = as_json(k, kind.key_type)
        return text if text.startswith('"') else json.dumps(text)

    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if pa.types.is_map(kind):
        return "{" + ",".join(f"{key(k)}:{as_json(v, kind.item_type)}" for k, v in value) + "}"
    if pa.types.is_struct(kind):
        return (
            "{"
            + ",".join(f"{json.dumps(f.name)}:{as_json(value[f.name], f.type)}" for f in kind)
            + "}"
        )
    if pa.types.is_nested(kind):
        return "[" + ",".join(as_json(item, kind.value_type) for item in value) + "]"
    if isinstance(value, int | float | decimal.Decimal) and math.isfinite(value):
        return scalar(value).removesuffix(".0") if isinstance(value, float) else scalar(value)
    return json.dumps(scalar(value))


def spell(value: Any, kind: Any) -> str | None:
    def element(item: Any) -> str:
        if item is None:
            return "NULL"
        text = (
            as_json(item, kind.value_type) if pa.types.is_nested(kind.value_type) else scalar(item)
        )
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

    if value is None:
        return None
    if pa.types.is_map(kind) or pa.types.is_struct(kind):
        return as_json(value, kind)
    return "{" + ",".join(map(element, value)) + "}" if pa.types.is_nested(kind) else scalar(value)


def main() -> None:
    write, read = {
        "parquet": (write_parquet, lambda p: pq.read_table(p, coerce_int96_timestamp_unit="us")),
        "delta": (write_delta, read_delta),
    }[sys.argv[1]]
    for path in write(Path(sys.argv[2])) + [Path(arg) for arg in sys.argv[3:]]:
        table, columns = read(path), {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            if pa.types.is_timestamp(column.type):
                column = column.cast(pa.timestamp("us"))
            columns[name] = [spell(value, column.type) for value in column.to_pylist()]
        print(json.dumps({"path": str(path), "columns": columns}))


if __name__ == "__main__":
    main()
