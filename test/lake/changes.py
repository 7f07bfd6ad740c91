"""A table, and each kind of change to it, after which other engines read it."""

COLUMNS = """
    id int not null, part text, flag bool, small smallint, big bigint, ratio float8, half real,
    price numeric(9,2), wide numeric(30,4), name varchar(20), day date, moment timestamp,
    instant timestamptz, bytes bytea"""

CHANGES = [
    """insert into t select n, (array['a b', 'c=d/é', '100%', null])[n % 4 + 1], n % 3 = 0, n % 7,
               nullif(n % 9, 0) * 1e15, n / 8.0, n / 2.0, n / 4.0, n * -1e20, 'name ' || n % 11,
               date '1969-12-01' + n, timestamp '1999-12-31 23:59:59.999999' + n * interval '1 day',
               timestamptz '2020-01-01 00:00:00.000001Z' + n * interval '1 hour', n::text::bytea
           from generate_series(1, 500) as n""",
    "update t set price = price + 1, part = 'moved' where id % 50 = 0",
    "delete from t where id between 100 and 180",
    """merge into t using (values (1), (999)) as s(id) on t.id = s.id
           when matched then update set name = null when not matched then insert (id) values (s.id)""",
    "alter table t add column extra int",
    "alter table t add column filled text default 'x'",
    "alter table t rename column name to label",
    "alter table t drop column half",
    "alter table t alter column small type bigint",
    "vacuum t",
    "truncate t",
]
