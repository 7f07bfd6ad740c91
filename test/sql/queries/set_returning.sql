-- Set-returning functions in FROM and in the select list.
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
select * from generate_series(1, 3);
--> generate_series:int4
--> 1
--> 2
--> 3
select g, g.g from generate_series(1, 2) g;
--> g:int4 | g:int4
--> 1 | 1
--> 2 | 2
select * from unnest(array['x', 'y']) with ordinality t (v, place);
--> v:text | place:int8
--> x | 1
--> y | 2
select * from unnest(array[1, 2], array['x', 'y', 'z']);
--> unnest:int4 | unnest:text
--> 1 | x
--> 2 | y
--> NULL | z
select * from rows from (generate_series(1, 2), upper('x'), unnest(array[7, 8, 9])) with ordinality;
--> generate_series:int4 | upper:text | unnest:int4 | ordinality:int8
--> 1 | X | 7 | 1
--> 2 | NULL | 8 | 2
--> NULL | NULL | 9 | 3
select * from abs(-1) v, lower('X') with ordinality;
--> v:int4 | lower:text | ordinality:int8
--> 1 | x | 1
select a.k, g from a, generate_series(2, a.k) g;
--> k:int4 | g:int4
--> 2 | 2
--> 2 | 2
--> 3 | 2
--> 3 | 3
--> 5 | 2
--> 5 | 3
--> 5 | 4
--> 5 | 5
select a.k, g from a left join generate_series(3, a.k) g on true;
--> k:int4 | g:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | 3
--> 5 | 3
--> 5 | 4
--> 5 | 5
--> NULL | NULL
select a.k, g from a left join generate_series(1, a.k) g on g > 3;
--> k:int4 | g:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 4
--> 5 | 5
--> NULL | NULL
select * from generate_series(1, (select count(*) from c));
--> generate_series:int8
--> 1
--> 2
--> 3
--> 4
select * from jsonb_each('{"p": 1, "q": [2]}') with ordinality;
--> key:text | value:jsonb | ordinality:int8
--> p | 1 | 1
--> q | [2] | 2
select * from jsonb_to_record('{"p": 1, "q": "x"}') as t (p int, q text);
--> p:int4 | q:text
--> 1 | x
select * from jsonb_to_recordset('[{"p": 1}, {"p": 2}]') as t (p int);
--> p:int4
--> 1
--> 2
select generate_series(1, 2), generate_series(1, 3) * 2;
--> generate_series:int4 | ?column?:int4
--> 1 | 2
--> 2 | 4
--> NULL | 6
select generate_series(1, generate_series(1, 3));
--> generate_series:int4
--> 1
--> 1
--> 1
--> 2
--> 2
--> 3
select k, generate_series(1, k) as g from c order by g desc, k limit 3;
--> k:int8 | g:int8
--> 6 | 6
--> 6 | 5
--> 4 | 4
select unnest(array[k, 1]) as v, count(*) from c group by 1;
--> v:int8 | count:int8
--> 1 | 5
--> 2 | 1
--> 4 | 1
--> 6 | 1
select generate_series(1, count(*)) from c;
--> generate_series:int8
--> 1
--> 2
--> 3
--> 4
select (jsonb_each('{"p": 1, "q": 2}')).*;
--> key:text | value:jsonb
--> p | 1
--> q | 2
select (jsonb_each('{"p": 1}')).key, jsonb_each('{"p": 1}');
--> key:text | jsonb_each:record
--> p | (p,1)
select k, (select sum(g) from generate_series(1, a.k) g) from a;
--> k:int4 | sum:int8
--> 1 | 1
--> 2 | 3
--> 2 | 3
--> 3 | 6
--> 5 | 15
--> NULL | NULL
select k from a where generate_series(1, 2) = 1;
--> ERROR 0A000: set-returning functions are not allowed in WHERE
select case when k > 0 then generate_series(1, 2) end from a;
--> ERROR 0A000: set-returning functions are not allowed in CASE
select sum(generate_series(1, 2));
--> ERROR 0A000: aggregate function calls cannot contain set-returning function calls
select * from jsonb_to_record('{}');
--> ERROR 42601: a column definition list is required for functions returning "record"
select * from generate_series(1, 2) as t (p int);
--> ERROR 42601: a column definition list is only allowed for functions returning "record"
select * from generate_series(1, 2) t (p, q);
--> ERROR 42P10: table "t" has 1 columns available but 2 columns specified
