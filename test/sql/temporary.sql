-- Temporary tables and views.
create temp table t (a int not null, b varchar(3), c numeric(5,2));
--> CREATE TABLE
create temp table t (a int);
--> ERROR 42P07: relation "t" already exists
create temp table if not exists t (a int);
--> NOTICE 42P07: relation "t" already exists, skipping
--> CREATE TABLE
create temp table twice (a int, a int);
--> ERROR 42701: column "a" specified more than once
insert into t values (1, 'abc', 1.005), (2, null, null);
--> INSERT 0 2
insert into t (c, a) select 3, 3;
--> INSERT 0 1
insert into t values (null, 'x', 1);
--> ERROR 23502: null value in column "a" of relation "t" violates not-null constraint
insert into t values (4, 'abcd', 1);
--> ERROR 22001: value too long for type character varying(3)
insert into t select * from t;
--> INSERT 0 3
select * from t;
--> a:int4 | b:varchar(3) | c:numeric(5,2)
--> 1 | abc | 1.01
--> 1 | abc | 1.01
--> 2 | NULL | NULL
--> 2 | NULL | NULL
--> 3 | NULL | 3.00
--> 3 | NULL | 3.00
create index on t (a);
--> CREATE INDEX
create index named on t (b desc, a);
--> CREATE INDEX
create index named on t (a);
--> ERROR 42P07: relation "named" already exists
create index on t (missing);
--> ERROR 42703: column "missing" does not exist
drop index named;
--> DROP INDEX
create temp table copied (x) as select a, c * 2 as twice from t where a < 3;
--> SELECT 4
select * from copied;
--> x:int4 | twice:numeric
--> 1 | 2.02
--> 1 | 2.02
--> 2 | NULL
--> 2 | NULL
create temp table hollow as select * from t with no data;
--> CREATE TABLE AS
select * from hollow;
--> a:int4 | b:varchar(3) | c:numeric(5,2)
create temp view v (n) as select a, b from t where a > 1;
--> CREATE VIEW
select * from v;
--> n:int4 | b:varchar(3)
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 3 | NULL
create temp view w as select count(*) from v;
--> CREATE VIEW
select * from w;
--> count:int8
--> 4
create or replace temp view v (n) as select a, b from t where a > 2;
--> CREATE VIEW
select * from w;
--> count:int8
--> 2
create or replace temp view v as select 1 as other, 2 as b;
--> ERROR 42P16: cannot change name of view column "n" to "other"
drop table v;
--> ERROR 42809: "v" is not a table
drop view t;
--> ERROR 42809: "t" is not a view
drop table t;
--> ERROR 2BP01: cannot drop table t because other objects depend on it
drop table t cascade;
--> NOTICE 00000: drop cascades to 2 other objects
--> DROP TABLE
select * from w;
--> ERROR 42P01: relation "w" does not exist
drop table t;
--> ERROR 42P01: table "t" does not exist
drop table if exists t, copied;
--> NOTICE 00000: table "t" does not exist, skipping
--> DROP TABLE
create temp table keyed (a int primary key, b int, c int, unique (b, c));
--> CREATE TABLE
insert into keyed values (1, 1, null), (2, 1, null), (3, 1, 1);
--> INSERT 0 3
insert into keyed values (1, 2, 2);
--> ERROR 23505: duplicate key value violates unique constraint "keyed_pkey"
insert into keyed values (4, 1, 1);
--> ERROR 23505: duplicate key value violates unique constraint "keyed_b_c_key"
insert into keyed values (5, 5, 5), (5, 6, 6);
--> ERROR 23505: duplicate key value violates unique constraint "keyed_pkey"
insert into keyed values (null, 7, 7);
--> ERROR 23502: null value in column "a" of relation "keyed" violates not-null constraint
select * from keyed;
--> a:int4 | b:int4 | c:int4
--> 1 | 1 | NULL
--> 2 | 1 | NULL
--> 3 | 1 | 1
create local temporary table "#probe_1" ("C" int) on commit preserve rows;
--> CREATE TABLE
drop table "#probe_1";
--> DROP TABLE
discard temp;
--> DISCARD TEMP
select * from keyed;
--> ERROR 42P01: relation "keyed" does not exist
