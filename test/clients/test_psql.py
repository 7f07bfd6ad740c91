"""psql prints for ursusd what it prints for PostgreSQL."""

import os
import pty
import re
import select
import subprocess

import pytest

RELATIONS = ["shop.customer", 'shop."Order"', "kinds", "shop.spend", "shop.names"]
PARTS = ["shop.customer_pkey", "shop.order_placed", "shop.customer_lower_idx", "shop.ticket"]
COMMANDS = [
    *(rf"\{c} {name}" for c in ["d", "d+"] for name in RELATIONS + PARTS),
    *(rf"\{c} shop.*" for c in ["dt", "dv", "dm", "di", "ds", "df", "df+", "dp", "dd"]),
    *(rf"\{c}" for c in ["d", "dt", "dT", "dD", "dy", "dRp", "dX", "dP", "db", "ddp", "dl"]),
    r"\l ursus",
    r"\dn",
    r"\dn+ shop",
    r"\du ursus",
    r"\sv shop.spend",
    r"\sf shop.vat",
    r"\d shop.customer_id_seq",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_command(same, psql, command):
    printed = same(lambda server: server.run(psql, "-X", "-c", command))
    assert printed


def test_commands_that_show_sizes(same, psql):
    def listing(server):
        printed = server.run(
            psql, "-XA", "-c", r"\dt+ shop.*", "-c", r"\l+ ursus", "-c", r"\di+ shop.*"
        )
        return re.sub(r"\d+ (bytes|kB|MB)", "size", printed)

    assert "Who buys" in same(listing)


def test_copy(same, psql, tmp_path):
    def round_trip(server):
        script = rf"""create temp table again (like kinds);
            \copy kinds to '{tmp_path}/kinds.csv' csv header
            \copy again from '{tmp_path}/kinds.csv' csv header
            select * from again order by id;"""
        return server.run(psql, "-X", "-v", "ON_ERROR_STOP=1", input=script)

    assert "(251 rows)" in same(round_trip)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("select * from kin", "kinds"),
        ("select * from shop.cus", "tomer"),
        ("update kinds set docu", "document"),
        ("set statement_t", "statement_timeout"),
        (r"\c urs", "ursus"),
        (r"\sf shop.v", "shop.vat"),
        ("drop schema sh", "shop"),
    ],
)
def test_tab_completion(same, ursus, psql, typed, completed):
    ours, theirs = pty.openpty()
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    environment = ursus.environment() | {"TERM": "dumb", "PSQL_HISTORY": os.devnull}

    def wait_for(text):
        seen = b""
        while text.encode() not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096)

    with subprocess.Popen([psql, "-X"], env=environment, **ends) as process:
        try:
            wait_for("=# ")
            os.write(ours, typed.encode() + b"\t")
            wait_for(completed)
        finally:
            process.kill()
    os.close(ours)
    os.close(theirs)


def test_roles_and_privileges(same, psql):
    script = r"""create role readers; create role "Ann B" login createdb connection limit 2
            valid until '2040-01-01 00:00+00' in role readers;
        comment on role readers is 'may read'; alter role readers set work_mem = '8MB';
        create schema granted authorization "Ann B"; grant usage on schema granted to readers;
        alter default privileges in schema granted grant select on tables to readers;
        alter default privileges for role "Ann B" revoke execute on functions from public;
        create table granted.t (id serial); create view granted.v as table granted.t;
        grant insert, update on granted.t to "Ann B" with grant option;
        revoke all on granted.v from readers, ursus; revoke temp on database ursus from public;
        \du
        \du+ readers
        \drg
        \drds
        \dp granted.*
        \ddp
        \dn+ granted
        \l ursus
        drop owned by readers, "Ann B" cascade; drop role readers, "Ann B";"""
    printed = same(lambda server: server.run(psql, "-X", "-v", "ON_ERROR_STOP=1", input=script))
    assert "a*w*/ursus" in printed
