-- The types and names of expressions.
create temp table a (k int, x int, s text);
--> CREATE TABLE
insert into a values (1, 10, 'one'), (2, 20, 'two'), (2, 0, 'deux'), (3, null, null), (null, 50, 'none'), (5, 5, 'five');
--> INSERT 0 6
create temp table b (k int, y int, n numeric(6,2));
--> CREATE TABLE
insert into b values (1, 1, 1.50), (1, 2, 2.25), (2, null, 3.00), (4, 0, null), (null, 7, 0.10), (5, 5, 5.00);
--> INSERT 0 6
create temp table c (k bigint, z int);
--> CREATE TABLE
insert into c values (1, 100), (2, 200), (4, 400), (6, 600);
--> INSERT 0 4
create temp table e (k int, v int);
--> CREATE TABLE
--! parquet a b c
select 1, 2147483648, 9223372036854775808, -2147483648, 1.50, 1e3, 0x1F, 1_000, 010, 'x', null, true;
--> ?column?:int4 | ?column?:int8 | ?column?:numeric | ?column?:int4 | ?column?:numeric | ?column?:numeric | ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:text | ?column?:text | ?column?:bool
--> 1 | 2147483648 | 9223372036854775808 | -2147483648 | 1.50 | 1000 | 31 | 1000 | 10 | x | NULL | t
select k, k + 1, k::text, 1::text, (select z from c limit 1), exists (select), case when true then 1 else x end, case when true then 1 end, coalesce(k, 0), nullif(k, 1), array[1], row(1), (array[k])[1] from a where k = 5;
--> k:int4 | ?column?:int4 | k:text | text:text | z:int4 | exists:bool | x:int4 | case:int4 | coalesce:int4 | nullif:int4 | array:int4[] | row:record | array:int4
--> 5 | 6 | 5 | 1 | 100 | t | 1 | 1 | 5 | 5 | {1} | (1) | 5
select 1 + 1.0, 1::int2 + 1::int8, 1::float4 + 1, 1::float4 * 1::float4, 2 ^ 2, '1' + 1, 7 / '2', round(1), sqrt(4), '1' || 2;
--> ?column?:numeric | ?column?:int8 | ?column?:float8 | ?column?:float4 | ?column?:float8 | ?column?:int4 | ?column?:int4 | round:float8 | sqrt:float8 | ?column?:text
--> 2.0 | 2 | 2 | 1 | 4 | 2 | 3 | 1 | 2 | 12
select n, n::numeric, n::numeric(4,1), coalesce(n, n), coalesce(n, 0), nullif(n, 0), greatest(n, 2) from b where y = 1;
--> n:numeric(6,2) | n:numeric | n:numeric(4,1) | coalesce:numeric(6,2) | coalesce:numeric | nullif:numeric(6,2) | greatest:numeric
--> 1.50 | 1.50 | 1.5 | 1.50 | 1.50 | 1.50 | 2
select 1 = 1.0, 1::int2 < 2::int8, 0.1::float4 = 0.1, 'a'::char(3) = 'a'::varchar, 'a '::char(3) = 'a '::text, 'a'::name = 'a'::text, date '2001-01-01' < timestamp '2001-01-01 00:01';
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> t | t | f | t | f | t | t
select 1 in (1, 2.5), 3 in (1, null), 3 not in (1, null), '1' in (1, 2), 0.1::float4 in (0.1, 0.2), null in (1), 'a'::varchar in ('a', 'b');
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> t | NULL | NULL | t | t | NULL | t
select k, k in (x, 1, 5), k between 2 and 3, k not between symmetric 3 and 2 from a;
--> k:int4 | ?column?:bool | ?column?:bool | ?column?:bool
--> 1 | t | f | t
--> 2 | f | t | f
--> 2 | f | t | f
--> 3 | NULL | t | f
--> 5 | t | f | t
--> NULL | NULL | NULL | NULL
select null is true, null is not false, null::bool is unknown, 1 is distinct from null, null is not distinct from null, 1 is distinct from 1.0;
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> f | t | t | t | t | f
select (1, 2) < (1, 3), (1, null) < (2, 0), (null, 1) < (2, 0), (1, null) <= (1, 0), (1, null) = (2, 0), (1, 2) <> (1, null), (1, 'a') in ((1, 'a'), (2, 'b')), (1, null) is distinct from (1, null);
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> t | t | NULL | NULL | f | NULL | t | f
select row(1, null) is null, row(1, null) is not null, row(null, null) is null, (row(1, 2.5)).f2;
--> ?column?:bool | ?column?:bool | ?column?:bool | f2:numeric
--> f | f | t | 2.5
select a::text, (a).s, row(a.*, 1), a is null from a where k = 1;
--> a:text | s:text | row:record | ?column?:bool
--> (1,10,one) | one | (1,10,one,1) | f
select array[1, 2.5], array[[1, 2], [3, 4]], array[]::int[], array['1', '2']::int[], array[null], (array[[1, 2], [3, 4]])[2][1], (array[1, 2, 3])[2:], (array[1, 2, 3])[:1.6];
--> array:numeric[] | array:int4[] | array:int4[] | array:int4[] | array:text[] | array:int4 | array:int4[] | array:int4[]
--> {1,2.5} | {{1,2},{3,4}} | {} | {1,2} | {NULL} | 3 | {2,3} | {1,2}
select array[1] || 2, 1.5 || array[1], array[1] || '{2}', array_append(array[1], 2::int8), array[1] < array[1, 2];
--> ?column?:int4[] | ?column?:numeric[] | ?column?:int4[] | array_append:int8[] | ?column?:bool
--> {1,2} | {1.5,1} | {1,2} | {1,2} | t
select ('{"a": [1, 2]}'::jsonb)['a'][1];
--> jsonb:jsonb
--> 2
select int4('12'), text(12), float8(1), date('2001-02-03'), interval '1' year, interval '90' minute, 'abcd'::varchar(2), 'a'::char(3);
--> int4:int4 | text:text | float8:float8 | date:date | interval:interval(327679) | interval:interval(134283263) | varchar:varchar(2) | bpchar:bpchar(3)
--> 12 | 12 | 1 | 2001-02-03 | 1 year | 01:30:00 | ab | `a  `
select make_interval(days => 2), make_interval(1, hours => 3), concat(1, 'a', null), concat_ws('-', variadic array['a', 'b']);
--> make_interval:interval | make_interval:interval | concat:text | concat_ws:text
--> 2 days | 1 year 03:00:00 | 1a | a-b
select concat(variadic '{a,b}'::text[]), jsonb_extract_path('{"a": 1}', variadic '{a}');
--> concat:text | jsonb_extract_path:jsonb
--> ab | 1
select pg_typeof('x'), pg_typeof(null), pg_typeof(1 + 1::int8), pg_typeof(current_date), pg_typeof(localtimestamp(0)), pg_typeof(current_user);
--> pg_typeof:regtype | pg_typeof:regtype | pg_typeof:regtype | pg_typeof:regtype | pg_typeof:regtype | pg_typeof:regtype
--> unknown | unknown | bigint | date | timestamp without time zone | name
select extract(year from date '2001-02-03'), substring('abc' from 2), position('b' in 'abc'), trim(both 'x' from 'xax'), overlay('abc' placing 'x' from 2), 'abc' similar to 'a%', 'a_' like 'a!_' escape '!', 'A' ilike 'a';
--> extract:numeric | substring:text | position:int4 | btrim:text | overlay:text | ?column?:bool | ?column?:bool | ?column?:bool
--> 2001 | bc | 2 | a | axc | t | t | t
select 1 operator(pg_catalog.+) 2, pg_catalog.abs(-1), timestamp '2001-01-01' at time zone 'UTC';
--> ?column?:int4 | abs:int4 | timezone:timestamptz
--> 3 | 1 | 2001-01-01 00:00:00+00
prepare p as select $1 + 1, $2::text, k from a where k = $3 and s = any ($4) limit $5;
--> PREPARE
execute p(1, 2, 2, '{two}', 5);
--> ?column?:int4 | text:text | k:int4
--> 2 | 2 | 2
prepare q as select $1 is null;
--> ERROR 42P18: could not determine data type of parameter $1
prepare r as select $2::int;
--> ERROR 42P18: could not determine data type of parameter $1
prepare t as select $1 = 1 and $1 = 'a'::text;
--> ERROR 42883: operator does not exist: integer = text
