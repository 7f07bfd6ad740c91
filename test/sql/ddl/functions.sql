-- Functions in SQL.
create table t (k int, v text);
--> CREATE TABLE
insert into t values (1, 'a'), (1, 'b'), (2, 'c'), (null, 'd');
--> INSERT 0 4
create function plus(a int, b int default 10) returns int language sql immutable as 'select a + $2';
--> CREATE FUNCTION
create function plus(a text, b text) returns text language sql return a || '+' || b;
--> CREATE FUNCTION
create function plus(a int, b int) returns int language sql as 'select 1';
--> ERROR 42723: function "plus" already exists with same argument types
select plus(1), plus(1, 2), plus(b => 1, a => 5), plus('x', 'y'), public.plus(k) from t;
--> plus:int4 | plus:int4 | plus:int4 | plus:text | plus:int4
--> 11 | 3 | 6 | x+y | 11
--> 11 | 3 | 6 | x+y | 11
--> 11 | 3 | 6 | x+y | 12
--> 11 | 3 | 6 | x+y | NULL
select plus(1, 2, 3);
--> ERROR 42883: function plus(integer, integer, integer) does not exist
select plus(sum(k)::int, (select 1)) from t;
--> plus:int4
--> 5
select plus(k), count(*) from t group by plus(k);
--> plus:int4 | count:int8
--> 11 | 2
--> 12 | 1
--> NULL | 1
create function fixed(int) returns bigint strict language sql as $$ select 7 $$;
--> CREATE FUNCTION
select fixed(k) from t;
--> fixed:int8
--> 7
--> 7
--> 7
--> NULL
create function last_of(key int) returns text language sql stable as $$ select v from t where k = key order by v desc; $$;
--> CREATE FUNCTION
select k, last_of(k), last_of(plus(k, 1)), last_of((select 2)) from t;
--> k:int4 | last_of:text | last_of:text | last_of:text
--> 1 | b | c | c
--> 1 | b | c | c
--> 2 | c | NULL | c
--> NULL | NULL | NULL | c
select k, last_of(max(k)) from t group by k;
--> k:int4 | last_of:text
--> 1 | b
--> 2 | c
--> NULL | NULL
create function weight(k int) returns bigint language sql as 'select sum($1) + sum(k) + weight.k from t';
--> CREATE FUNCTION
select weight(k) from t;
--> weight:int8
--> 14
--> 9
--> 9
--> NULL
create function twice(x float8) returns bool language sql as 'select x = x';
--> CREATE FUNCTION
select twice(random()) from t;
--> twice:bool
--> t
--> t
--> t
--> t
create function first_of(anyarray) returns anyelement language sql as 'select $1[1]';
--> CREATE FUNCTION
select first_of(array[3, 4]), first_of(array['x']);
--> first_of:int4 | first_of:text
--> 3 | x

create function upto(n int) returns setof int language sql as 'select generate_series(1, n)';
--> CREATE FUNCTION
select * from upto(2);
--> upto:int4
--> 1
--> 2
select k, u from t, upto(k) u;
--> k:int4 | u:int4
--> 1 | 1
--> 1 | 1
--> 2 | 1
--> 2 | 2
select k, upto(k) from t;
--> k:int4 | upto:int4
--> 1 | 1
--> 1 | 1
--> 2 | 1
--> 2 | 2
select * from upto(2) with ordinality;
--> upto:int4 | ordinality:int8
--> 1 | 1
--> 2 | 2
create function having_key(int) returns table (value text, size int) language sql begin atomic select v, length(v) from t where k = $1; end;
--> CREATE FUNCTION
select * from having_key(1);
--> value:text | size:int4
--> a | 1
--> b | 1
select having_key(2);
--> having_key:record
--> (c,1)
select t.k, h.* from t left join lateral having_key(t.k + 1) h on true;
--> k:int4 | value:text | size:int4
--> 1 | c | 1
--> 1 | c | 1
--> 2 | NULL | NULL
--> NULL | NULL | NULL
create function all_of() returns setof t language sql as 'select * from t';
--> CREATE FUNCTION
select * from all_of() where k = 2;
--> k:int4 | v:text
--> 2 | c
create function halves(x int, out low int, out high int) language sql as 'select x / 2, x - x / 2';
--> CREATE FUNCTION
select *, (halves(9)).high from halves(5);
--> low:int4 | high:int4 | high:int4
--> 2 | 3 | 5
select * from last_of(9);
--> last_of:text
--> NULL

create function bad() returns int language sql as 'select true';
--> ERROR 42P13: return type mismatch in function declared to return integer
create function bad() returns int language sql as 'select 1, 2';
--> ERROR 42P13: return type mismatch in function declared to return integer
create function bad() returns int language sql as 'select nosuch';
--> ERROR 42703: column "nosuch" does not exist
create function bad() returns int language sql as 'select $1';
--> ERROR 42P02: there is no parameter $1
create function bad() returns nosuch language sql as 'select 1';
--> ERROR 42704: type "nosuch" does not exist
create function bad(a int default 1, b int) returns int language sql as 'select 1';
--> ERROR 42P13: input parameters after one with a default value must also have defaults
create or replace function fixed(int) returns int language sql as 'select 1';
--> ERROR 42P13: cannot change return type of existing function
create or replace function fixed(int) returns bigint language sql as 'select 8';
--> CREATE FUNCTION
select fixed(null);
--> fixed:int8
--> 8

create view added as select plus(k, 1) as n from t where k = 2;
--> CREATE VIEW
create table checked (a int default plus(1) check (plus(a, 0) > 0));
--> CREATE TABLE
create schema lib;
--> CREATE SCHEMA
alter function plus(int, int) rename to sum_of;
--> ALTER FUNCTION
alter function sum_of set schema lib;
--> ALTER FUNCTION
select * from added;
--> n:int4
--> 3
insert into checked default values returning a;
--> a:int4
--> 11
insert into checked values (0);
--> ERROR 23514: new row for relation "checked" violates check constraint "checked_a_check"
drop function lib.sum_of;
--> ERROR 2BP01: cannot drop function lib.sum_of(integer,integer) because other objects depend on it
drop function lib.sum_of(int, int) cascade;
--> NOTICE 00000: drop cascades to 3 other objects
--> DROP FUNCTION
insert into checked values (0), (default) returning a;
--> a:int4
--> 0
--> NULL
drop function plus(int, int);
--> ERROR 42883: function plus(integer, integer) does not exist
drop function if exists nosuch();
--> NOTICE 00000: function nosuch() does not exist, skipping
--> DROP FUNCTION
drop function nosuch;
--> ERROR 42883: could not find a function named "nosuch"
drop function plus;
--> DROP FUNCTION
alter table t rename v to w;
--> ALTER TABLE
select * from having_key(2);
--> value:text | size:int4
--> c | 1
select last_of(1);
--> ERROR 42703: column "v" does not exist
