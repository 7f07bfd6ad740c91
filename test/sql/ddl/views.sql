-- Views follow their tables, and keep the columns that they were defined with.
create table t (a int, b text, c int);
--> CREATE TABLE
insert into t values (1, 'x', 10), (2, 'y', 20);
--> INSERT 0 2
create view everything as select * from t;
--> CREATE VIEW
create view part (n) as select t.a, c from t where a > 1;
--> CREATE VIEW
create view onto as select n from part;
--> CREATE VIEW
create view aliased as select z from t as u (x, y, z) where exists (select from t where t.a = u.x);
--> CREATE VIEW
create recursive view upto (n) as select 1 union all select n + 1 from upto where n < 3;
--> CREATE VIEW
select * from upto;
--> n:int4
--> 1
--> 2
--> 3
create view everything as select 1;
--> ERROR 42P07: relation "everything" already exists
create view bad (a, b) as select 1;
--> ERROR 42601: CREATE VIEW specifies more column names than columns
create view bad as select 1 as a, 2 as a;
--> ERROR 42701: column "a" specified more than once
alter table t add column d int;
--> ALTER TABLE
alter table t rename to moved;
--> ALTER TABLE
alter table moved rename column a to k;
--> ALTER TABLE
create table t (other text);
--> CREATE TABLE
select * from everything;
--> a:int4 | b:text | c:int4
--> 1 | x | 10
--> 2 | y | 20
select * from onto;
--> n:int4
--> 2
alter table moved alter column c type bigint;
--> ERROR 0A000: cannot alter type of a column used by a view or rule
alter table moved drop column b;
--> ERROR 2BP01: cannot drop column b of table moved because other objects depend on it
alter table moved drop column b cascade;
--> NOTICE 00000: drop cascades to view everything
--> ALTER TABLE
select * from aliased;
--> z:int4
--> 10
--> 20
alter view part rename column n to m;
--> ALTER VIEW
alter view part rename to piece;
--> ALTER VIEW
create schema s;
--> CREATE SCHEMA
alter table moved set schema s;
--> ALTER TABLE
select * from piece;
--> m:int4 | c:int4
--> 2 | 20
select * from onto;
--> n:int4
--> 2
alter table s.moved drop column d;
--> ALTER TABLE

create or replace view piece (m) as select k from s.moved;
--> ERROR 42P16: cannot drop columns from view
create or replace view piece (z) as select k, c from s.moved;
--> ERROR 42P16: cannot change name of view column "m" to "z"
create or replace view piece (m) as select k::text, c from s.moved;
--> ERROR 42P16: cannot change data type of view column "m" from integer to text
create or replace view piece (m) as select k, c, 0 as more from s.moved;
--> CREATE VIEW
create or replace view t as select 1;
--> ERROR 42809: "t" is not a view
select * from onto;
--> n:int4
--> 1
--> 2
alter view t rename to u;
--> ERROR 42809: "t" is not a view
drop view t;
--> ERROR 42809: "t" is not a view
drop table piece;
--> ERROR 42809: "piece" is not a table
drop view piece;
--> ERROR 2BP01: cannot drop view piece because other objects depend on it
drop view piece, onto;
--> DROP VIEW
drop table s.moved;
--> ERROR 2BP01: cannot drop table s.moved because other objects depend on it
drop table s.moved cascade;
--> NOTICE 00000: drop cascades to view aliased
--> DROP TABLE
create temp table scratch (a int);
--> CREATE TABLE
create view passing as select * from scratch;
--> NOTICE 00000: view "passing" will be a temporary view
--> CREATE VIEW
create materialized view bad as select * from scratch;
--> ERROR 0A000: materialized views must not use temporary tables or views

create table sales (k int, amount numeric(8,2));
--> CREATE TABLE
insert into sales values (1, 1.5), (1, 2.25), (2, 4);
--> INSERT 0 3
create materialized view totals as select k, sum(amount) as total from sales group by k;
--> SELECT 2
create materialized view later (n) as select count(*) from totals with no data;
--> CREATE MATERIALIZED VIEW
create view over_later as select * from later;
--> CREATE VIEW
select * from later;
--> ERROR 55000: materialized view "later" has not been populated
create unique index on totals (total);
--> CREATE INDEX
insert into sales values (3, 1);
--> INSERT 0 1
select k, total::text from totals;
--> k:int4 | total:text
--> 1 | 3.75
--> 2 | 4.00
alter table sales rename to sold;
--> ALTER TABLE
refresh materialized view totals;
--> REFRESH MATERIALIZED VIEW
refresh materialized view later;
--> REFRESH MATERIALIZED VIEW
select k, total::text, n from totals, over_later;
--> k:int4 | total:text | n:int8
--> 1 | 3.75 | 3
--> 2 | 4.00 | 3
--> 3 | 1.00 | 3
insert into sold values (4, 1);
--> INSERT 0 1
refresh materialized view totals;
--> ERROR 23505: could not create unique index "totals_total_idx"
refresh materialized view sold;
--> ERROR 0A000: "sold" is not a materialized view
truncate totals;
--> ERROR 42809: "totals" is not a table
drop table totals;
--> ERROR 42809: "totals" is not a table
drop materialized view totals;
--> ERROR 2BP01: cannot drop materialized view totals because other objects depend on it
drop table sold cascade;
--> NOTICE 00000: drop cascades to 3 other objects
--> DROP TABLE

-- How dbt rebuilds a table and a view.
create table "s"."x" as (select 1 as v);
--> SELECT 1
create view "s"."w" as (select v from "s"."x");
--> CREATE VIEW
begin;
--> BEGIN
create table "s"."x__dbt_tmp" as (
  select 2 as v, 'new' as more -- a comment
);
--> SELECT 1
alter table "s"."x" rename to "x__dbt_backup";
--> ALTER TABLE
alter table "s"."x__dbt_tmp" rename to "x";
--> ALTER TABLE
commit;
--> COMMIT
select * from s.x, s.w;
--> v:int4 | more:text | v:int4
--> 2 | new | 1
drop table if exists "s"."x__dbt_backup" cascade;
--> NOTICE 00000: drop cascades to view s.w
--> DROP TABLE
create view "s"."w" as (select v from "s"."x");
--> CREATE VIEW
begin;
--> BEGIN
create view "s"."w__dbt_tmp" as (select more from "s"."x");
--> CREATE VIEW
alter table "s"."w" rename to "w__dbt_backup";
--> ALTER TABLE
alter table "s"."w__dbt_tmp" rename to "w";
--> ALTER TABLE
commit;
--> COMMIT
drop view if exists "s"."w__dbt_backup" cascade;
--> DROP VIEW
select * from s.w;
--> more:text
--> new
alter table s.x rename to w;
--> ERROR 42P07: relation "w" already exists
alter table if exists s.nosuch rename to y;
--> NOTICE 00000: relation "nosuch" does not exist, skipping
--> ALTER TABLE
