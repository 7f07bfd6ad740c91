-- Stored text keeps its meaning, whatever its syntax and its names.
create table forms (
  "select" int default -(-1) * (2 + 3) check ("select" between symmetric 9 and 1 and "select" not in (2, 3)),
  "a.b" text default E'it''s\\' || $$x$$ check ("a.b" like 'it%' escape '!' or "a.b" similar to 'z%' or "a.b" ~* 'é'),
  c timestamp default (timestamptz '2020-01-01 00:00+00' at time zone 'Asia/Tokyo') + interval '1' day,
  d int[] default array[1, 2] check (d[1] = any (d) and (d[1:1] is null) = false),
  e char(3) default cast('abcd' as char(2)) check (trim(both 'x' from e) <> '' and position('a' in e) > 0),
  f numeric(4,1) default case when 1 > 2 then null else coalesce(nullif(1.25, 0), 2) end check (f is distinct from 0),
  g jsonb default '{"k": [1]}'::jsonb check (g -> 'k' ->> 0 is not null and g ? 'k'),
  h date default current_date check (extract(year from h) > 2000),
  i bool default (not true is null) check (i is not false),
  j double precision default (-2) ^ 2 + (-1)::float8,
  k varchar default substring('hello' from 2 for 2)::character varying(5),
  l timestamptz default current_timestamp(0),
  m uuid default gen_random_uuid(),
  n text default current_user check ((n, 1) <> ('', 1) and n collate "C" > ''),
  o int default 10 - (4 - 1) check (not (o > 8 or o < 1) and (o > 1) = (o > 2)),
  p timestamp without time zone default (now() at time zone 'utc')
);
--> CREATE TABLE
insert into forms default values returning "select", "a.b", c, d, e, f, g, i, j, k, o;
--> select:int4 | a.b:text | c:timestamp | d:int4[] | e:bpchar(3) | f:numeric(4,1) | g:jsonb | i:bool | j:float8 | k:varchar | o:int4
--> 5 | it's\x | 2020-01-02 09:00:00 | {1,2} | `ab ` | 1.3 | {"k": [1]} | t | 3 | el | 7
alter table forms rename "select" to "from";
--> ALTER TABLE
alter table forms rename "a.b" to lower;
--> ALTER TABLE
alter table forms rename d to "D";
--> ALTER TABLE
insert into forms ("from") values (3);
--> ERROR 23514: new row for relation "forms" violates check constraint "forms_select_check"
insert into forms (lower) values ('no');
--> ERROR 23514: new row for relation "forms" violates check constraint "forms_a.b_check"
insert into forms ("D") values ('{}');
--> ERROR 23514: new row for relation "forms" violates check constraint "forms_d_check"

create schema "My Schema";
--> CREATE SCHEMA
create table "My Schema"."it's" ("I""d" serial primary key, "x/y" text);
--> CREATE TABLE
insert into "My Schema"."it's" default values returning *;
--> I"d:int4 | x/y:text
--> 1 | NULL
alter schema "My Schema" rename to "../other";
--> ALTER SCHEMA
insert into "../other"."it's" default values returning *;
--> I"d:int4 | x/y:text
--> 2 | NULL
select pg_get_serial_sequence('"../other"."it''s"', 'I"d');
--> pg_get_serial_sequence:text
--> "../other"."it's_I""d_seq"
create table a_table_whose_name_is_very_long_indeed_and_goes_on_and_on (a_column_whose_name_is_also_rather_long int unique);
--> CREATE TABLE
insert into a_table_whose_name_is_very_long_indeed_and_goes_on_and_on values (1), (1);
--> ERROR 23505: duplicate key value violates unique constraint "a_table_whose_name_is_very_lo_a_column_whose_name_is_also_r_key"

create table l (k int, a int, unused int);
--> CREATE TABLE
create table r (k int, b int);
--> CREATE TABLE
insert into l values (1, 2, 3);
--> INSERT 0 1
insert into r values (1, 4);
--> INSERT 0 1
create view joined as with t as (select a, b from l natural join r) select * from t, (select r::text from r) whole limit 0;
--> CREATE VIEW
create view merged as select k, public.l.a from public.l join r using (k);
--> CREATE VIEW
create materialized view kept as with data as (select 1 as no) select no from data with data;
--> SELECT 1
select * from kept;
--> no:int4
--> 1
alter table r add column a int;
--> ALTER TABLE
alter table l drop column unused;
--> ALTER TABLE
alter table l rename k to key;
--> ALTER TABLE
alter table r drop column k;
--> ERROR 2BP01: cannot drop column k of table r because other objects depend on it
set search_path = "../other";
--> SET
create table l (z int);
--> CREATE TABLE
select * from public.merged;
--> k:int4 | a:int4
--> 1 | 2
reset search_path;
--> RESET
create view outer_one as select a from merged;
--> CREATE VIEW
alter view merged rename a to z;
--> ALTER VIEW
select * from outer_one;
--> a:int4
--> 2

prepare counted as select count(*) from l;
--> PREPARE
truncate l;
--> TRUNCATE TABLE
execute counted;
--> count:int8
--> 0
begin;
--> BEGIN
create table brief as select 1 as a;
--> SELECT 1
declare held cursor with hold for select * from brief;
--> DECLARE CURSOR
commit;
--> COMMIT
drop table brief;
--> DROP TABLE
fetch held;
--> a:int4
--> 1
