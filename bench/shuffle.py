"""Writes the Parquet files of one folder to another with pyarrow and zstd, their rows shuffled."""

import sys
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

for file in Path(sys.argv[1]).iterdir():
    table = pq.read_table(file)
    order = pl.int_range(len(table), eager=True).shuffle(seed=1).to_arrow()
    pq.write_table(table.take(order), Path(sys.argv[2], file.name), compression="zstd")
