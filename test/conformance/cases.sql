-- Every kind of type comes back as it was stored.
create schema shop;
--> CREATE SCHEMA
create table shop.kinds (
    id int not null, flag bool, small smallint, big bigint, half real, ratio float8, price numeric(9,2), mid numeric(18,6), wide numeric(30,4),
    name varchar(5), code char(3), note text, bytes bytea, day date, moment timestamp, instant timestamptz,
    clock time, span interval, key uuid, doc jsonb, tags text[]);
--> CREATE TABLE
insert into shop.kinds values
    (1, true, -32768, 9223372036854775807, 1.5, 'NaN', -9999999.99, 0.000001, 12345678901234567890.1234,
     'é', 'a', repeat('long ', 20), '\x00ff', '0001-01-01', '1969-12-31 23:59:59.999999', '2030-01-01 00:00:00+02',
     '23:59:59.5', '1 year 2 days 3 seconds', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, null]}', '{x,NULL}'),
    (2, false, 7, -1, '-Infinity', 0.25, 0, -128, -1, '', 'abc', '', '', 'infinity', '-infinity', '1970-01-01Z', '00:00', '-1 hour', null, 'null', '{}');
--> INSERT 0 2
insert into shop.kinds (id) values (3);
--> INSERT 0 1
select * from shop.kinds order by id;
--> id:int4 | flag:bool | small:int2 | big:int8 | half:float4 | ratio:float8 | price:numeric(9,2) | mid:numeric(18,6) | wide:numeric(30,4) | name:varchar(5) | code:bpchar(3) | note:text | bytes:bytea | day:date | moment:timestamp | instant:timestamptz | clock:time | span:interval | key:uuid | doc:jsonb | tags:text[]
--> 1 | t | -32768 | 9223372036854775807 | 1.5 | NaN | -9999999.99 | 0.000001 | 12345678901234567890.1234 | é | `a  ` | `long long long long long long long long long long long long long long long long long long long long ` | \x00ff | 0001-01-01 | 1969-12-31 23:59:59.999999 | 2029-12-31 22:00:00+00 | 23:59:59.5 | 1 year 2 days 00:00:03 | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | {"a": [1, null]} | {x,NULL}
--> 2 | f | 7 | -1 | -Infinity | 0.25 | 0.00 | -128.000000 | -1.0000 | `` | abc | `` | \x | infinity | -infinity | 1970-01-01 00:00:00+00 | 00:00:00 | -01:00:00 | NULL | null | {}
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
select id, 'ratio' from shop.kinds where ratio > 1 union all select id, 'note' from shop.kinds where note = repeat('long ', 20)
union all select id, 'mid' from shop.kinds where mid = -128 union all select id, 'day' from shop.kinds where day > '9999-01-01'
union all select id, 'moment' from shop.kinds where moment < '1970-01-01' union all select id, 'code' from shop.kinds where code = 'a'
union all select id, 'wide' from shop.kinds where wide is null;
--> id:int4 | ?column?:text
--> 1 | code
--> 1 | moment
--> 1 | note
--> 1 | ratio
--> 2 | day
--> 2 | mid
--> 2 | moment
--> 3 | wide
insert into shop.kinds (id) values (null);
--> ERROR 23502: null value in column "id" of relation "kinds" violates not-null constraint

-- Changes to rows.
create table shop.orders (id int primary key, region text, total numeric(10,2) check (total >= 0));
--> CREATE TABLE
insert into shop.orders select n, (array['north', 'a/b=c d', null])[n % 3 + 1], n * 1.5 from generate_series(1, 30) n;
--> INSERT 0 30
update shop.orders set total = total * 2 where id % 10 = 0 returning id, total;
--> id:int4 | total:numeric(10,2)
--> 10 | 30.00
--> 20 | 60.00
--> 30 | 90.00
delete from shop.orders where id between 5 and 25;
--> DELETE 21
merge into shop.orders o using (values (1, 0), (2, 9), (99, 1)) s(id, total) on o.id = s.id
    when matched and s.total = 0 then delete when matched then update set total = s.total when not matched then insert values (s.id, 'new', s.total);
--> MERGE 3
insert into shop.orders values (2, 'x', 1), (100, 'x', 1) on conflict (id) do update set region = excluded.region;
--> INSERT 0 2
insert into shop.orders values (3, 'twice', 1);
--> ERROR 23505: duplicate key value violates unique constraint "orders_pkey"
select * from shop.orders order by id;
--> id:int4 | region:text | total:numeric(10,2)
--> 2 | x | 9.00
--> 3 | north | 4.50
--> 4 | a/b=c d | 6.00
--> 26 | NULL | 39.00
--> 27 | north | 40.50
--> 28 | a/b=c d | 42.00
--> 29 | NULL | 43.50
--> 30 | north | 90.00
--> 99 | new | 1.00
--> 100 | x | 1.00

-- Views and changes to columns.
create view shop.by_region as select region, sum(total) as total from shop.orders group by region;
--> CREATE VIEW
create materialized view shop.snap as select count(*) as n from shop.orders;
--> SELECT 1
alter table shop.orders add column memo text;
--> ALTER TABLE
alter table shop.orders add column state int not null default 1;
--> ALTER TABLE
alter table shop.orders rename column region to area;
--> ALTER TABLE
alter table shop.orders alter column state type bigint;
--> ALTER TABLE
update shop.orders set memo = 'last' where id = 100;
--> UPDATE 1
select * from shop.orders where id > 29 order by id;
--> id:int4 | area:text | total:numeric(10,2) | memo:text | state:int8
--> 30 | north | 90.00 | NULL | 1
--> 99 | new | 1.00 | NULL | 1
--> 100 | x | 1.00 | last | 1
alter table shop.orders drop column memo;
--> ALTER TABLE
alter table shop.orders add column memo int;
--> ALTER TABLE
select count(*), count(memo), sum(state) from shop.orders;
--> count:int8 | count:int8 | sum:numeric
--> 10 | 0 | 10
alter table shop.orders rename to sales;
--> ALTER TABLE
select * from shop.by_region;
--> region:text | total:numeric
--> NULL | 82.50
--> a/b=c d | 48.00
--> new | 1.00
--> north | 135.00
--> x | 10.00
drop table shop.sales;
--> ERROR 2BP01: cannot drop table shop.sales because other objects depend on it
create table shop.orders as select 'another' as what;
--> SELECT 1
select table_name::text, table_type::text from information_schema.tables where table_schema = 'shop';
--> table_name:text | table_type:text
--> by_region | VIEW
--> kinds | BASE TABLE
--> orders | BASE TABLE
--> sales | BASE TABLE

-- A transaction takes effect whole, or not at all.
begin;
--> BEGIN
create table shop.draft as select * from shop.sales;
--> SELECT 10
delete from shop.sales where id < 10;
--> DELETE 3
savepoint kept;
--> SAVEPOINT
truncate shop.sales;
--> TRUNCATE TABLE
drop view shop.by_region;
--> DROP VIEW
rollback to kept;
--> ROLLBACK
select (select count(*) from shop.draft), (select count(*) from shop.sales);
--> count:int8 | count:int8
--> 10 | 7
rollback;
--> ROLLBACK
select count(*) from shop.sales;
--> count:int8
--> 10
select * from shop.draft;
--> ERROR 42P01: relation "shop.draft" does not exist
begin;
--> BEGIN
delete from shop.sales where id < 10;
--> DELETE 3
update shop.orders set what = 'changed';
--> UPDATE 1
create table shop.draft (a int, b text);
--> CREATE TABLE
insert into shop.draft values (1);
--> INSERT 0 1
alter table shop.draft add column c date;
--> ALTER TABLE
insert into shop.draft values (2, 'b', '2020-02-29');
--> INSERT 0 1
refresh materialized view shop.snap;
--> REFRESH MATERIALIZED VIEW
commit;
--> COMMIT
select * from shop.snap, shop.orders, shop.draft;
--> n:int8 | what:text | a:int4 | b:text | c:date
--> 7 | changed | 1 | NULL | NULL
--> 7 | changed | 2 | b | 2020-02-29

-- Two tables trade names, and one moves.
begin;
--> BEGIN
alter table shop.draft rename to spare;
--> ALTER TABLE
alter table shop.orders rename to draft;
--> ALTER TABLE
alter table shop.spare rename to orders;
--> ALTER TABLE
commit;
--> COMMIT
alter table shop.draft set schema public;
--> ALTER TABLE
select * from shop.orders, public.draft;
--> a:int4 | b:text | c:date | what:text
--> 1 | NULL | NULL | changed
--> 2 | b | 2020-02-29 | changed
truncate shop.orders;
--> TRUNCATE TABLE
insert into shop.orders values (3);
--> INSERT 0 1
select * from shop.orders;
--> a:int4 | b:text | c:date
--> 3 | NULL | NULL
drop schema shop;
--> ERROR 2BP01: cannot drop schema shop because other objects depend on it
drop schema shop cascade;
--> NOTICE 00000: drop cascades to 5 other objects
--> DROP SCHEMA
create schema shop;
--> CREATE SCHEMA
create table shop.sales (n int);
--> CREATE TABLE
select * from shop.sales;
--> n:int4
drop table public.draft;
--> DROP TABLE
