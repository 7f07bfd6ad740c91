"""Each release's lake opens whole. To add this version's, run this file with Python."""

import shutil
import subprocess
import tarfile
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import psycopg
import pytest

from server import BINARY, Server

RELEASES = Path(__file__).with_name("releases")
# Iceberg's metadata has absolute paths, so the lake opens only where it was written.
HOME = Path("/tmp/ursusd-release")
CONFIG = """catalogs:
  - {name: ursus, type: local, root: data}
  - {name: ice, type: iceberg, uri: "sqlite:///catalog.db", warehouse: warehouse}
"""
ROWS = [(1, Decimal("1.50"), "none"), (2, Decimal("2.25"), "none")]
ANSWERS = {
    **{
        f"table shop.{name} order by id": ROWS
        for name in ["as_parquet", "as_csv", "as_ndjson", "outside"]
    },
    "table ice.public.as_iceberg order by id": ROWS,
    "select id, price, note from shop.sale order by id": ROWS,
    "select day, tags, extra, span, key from shop.sale where id = 1": [
        (date(2024, 1, 1), ["a", "b"], {"k": 1}, timedelta(1), UUID(int=1))
    ],
    "select count(*) from table_at('shop.sale', version => 1)": [(3,)],
    "select shop.twice(price) from shop.total": [(Decimal("7.50"),)],
    "select sum(count) from shop.days": [(2,)],
    "select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 'shop.as_csv'::regclass": [
        ("integer",),
        ("numeric(10,2)",),
        ("character varying(20)",),
    ],
    "select obj_description('shop.sale'::regclass), col_description('shop.sale'::regclass, 3)": [
        ("Sales", "With tax")
    ],
    "select pg_get_indexdef('shop.by_day'::regclass)": [
        ("CREATE INDEX by_day ON shop.sale USING btree (day DESC)",)
    ],
    "insert into shop.sale (day, price) values ('2024-01-03', 1) returning id, note": [(4, "none")],
}


@pytest.mark.parametrize("archive", sorted(RELEASES.glob("*.tar.gz")), ids=lambda path: path.name)
def test_lake_opens_whole(archive):
    shutil.rmtree(HOME, ignore_errors=True)
    with tarfile.open(archive) as files:
        files.extractall(HOME, filter="data")
    with Server(HOME / "ursusd.yaml", HOME / "state") as server:
        owner, reader = (
            server.connect(),
            psycopg.connect(server.url, user="reader", password="reader"),
        )
        assert reader.execute("table shop.total").fetchall() == [(Decimal("3.75"),)]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.execute("table shop.sale")
        assert {sql: owner.execute(sql).fetchall() for sql in ANSWERS} == ANSWERS
        with pytest.raises(psycopg.errors.CheckViolation):
            owner.execute("update shop.sale set price = 0")
    shutil.rmtree(HOME)


def write_archive():
    shutil.rmtree(HOME, ignore_errors=True)
    (HOME / "data").mkdir(parents=True)
    (HOME / "ursusd.yaml").write_text(CONFIG)
    for statement in (RELEASES / "lake.sql").read_text().split(";\n"):
        subprocess.check_call(
            [BINARY, "sql", "--config", "ursusd.yaml", "--state", "state", statement], cwd=HOME
        )
    version = subprocess.check_output([BINARY, "--version"], text=True).split()[1]
    with tarfile.open(RELEASES / f"{version}.tar.gz", "x:gz") as files:
        files.add(HOME, ".")


if __name__ == "__main__":
    write_archive()
