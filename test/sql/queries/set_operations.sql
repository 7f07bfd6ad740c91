-- UNION, INTERSECT, EXCEPT, VALUES, DISTINCT, ORDER BY and LIMIT.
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
select k from a union select k from b;
--> k:int4
--> 1
--> 2
--> 3
--> 4
--> 5
--> NULL
select k from a union all select k from c union all select 2.5;
--> k:numeric
--> 1
--> 1
--> 2
--> 2
--> 2
--> 2.5
--> 3
--> 4
--> 5
--> 6
--> NULL
select k from a union all select k from b union select 9 union all select 9;
--> k:int4
--> 1
--> 2
--> 3
--> 4
--> 5
--> 9
--> 9
--> NULL
select k from a intersect select k from b;
--> k:int4
--> 1
--> 2
--> 5
--> NULL
select k from a intersect all select k from (select k from b union all select 2) t;
--> k:int4
--> 1
--> 2
--> 2
--> 5
--> NULL
select k from a except select k from b;
--> k:int4
--> 3
select k from a except all select k from b;
--> k:int4
--> 2
--> 3
select k, x from a except select k, y * 10 from b intersect select 1, 10;
--> k:int4 | x:int4
--> 2 | 0
--> 2 | 20
--> 3 | NULL
--> 5 | 5
--> NULL | 50
select 1 union select '2';
--> ?column?:int4
--> 1
--> 2
select '1' union select '2';
--> ?column?:text
--> 1
--> 2
select null union all select null union all select 1;
--> ERROR 42804: UNION types text and integer cannot be matched
select 'a'::varchar(3) as v union all select 'b'::varchar(3);
--> v:varchar(3)
--> a
--> b
select k as p from a union select y from b order by p desc nulls last limit 3;
--> p:int4
--> 7
--> 5
--> 3
(select k from a order by k limit 2) union all (select k from c order by k desc limit 1) order by 1;
--> k:int8
--> 1
--> 2
--> 6
select * from (select k, 'a' as side from a union all select k, 'b' from b) t where side = 'b' and k > 1;
--> k:int4 | side:text
--> 2 | b
--> 4 | b
--> 5 | b
select count(*) from (select k from a union all select k from b limit 8) t;
--> count:int8
--> 8
select count(*) from (select from a union select from b) t;
--> count:int8
--> 1
select k from a union select k from b order by k + 1;
--> ERROR 0A000: invalid UNION/INTERSECT/EXCEPT ORDER BY clause
select k from a union select k, y from b;
--> ERROR 42601: each UNION query must have the same number of columns
select k from a union select s from a;
--> ERROR 42804: UNION types integer and text cannot be matched
select '{}'::json union select '{}'::json;
--> ERROR 42883: could not identify an equality operator for type json
values (1, 'a'), (2.5, null) order by column1 desc;
--> column1:numeric | column2:text
--> 2.5 | NULL
--> 1 | a
values (1), (1, 2);
--> ERROR 42601: VALUES lists must all be the same length
values (1), (true);
--> ERROR 42804: VALUES types integer and boolean cannot be matched
select distinct k from a;
--> k:int4
--> 1
--> 2
--> 3
--> 5
--> NULL
select distinct k % 2 as parity, x > 5 from a order by 1, x > 5;
--> parity:int4 | ?column?:bool
--> 0 | f
--> 0 | t
--> 1 | f
--> 1 | t
--> 1 | NULL
--> NULL | t
select distinct on (k) k, x from a order by k, x desc;
--> k:int4 | x:int4
--> 1 | 10
--> 2 | 20
--> 3 | NULL
--> 5 | 5
--> NULL | 50
select distinct on (k % 2) s from a order by k % 2, s nulls first;
--> s:text
--> deux
--> NULL
--> none
select distinct k from a order by x;
--> ERROR 42P10: for SELECT DISTINCT, ORDER BY expressions must appear in select list
select distinct on (k) k, x from a order by x;
--> ERROR 42P10: SELECT DISTINCT ON expressions must match initial ORDER BY expressions
select s from a order by x desc nulls last, k;
--> s:text
--> none
--> two
--> one
--> five
--> deux
--> NULL
select k as x, x as k from a order by x, 2;
--> x:int4 | k:int4
--> 1 | 10
--> 2 | 0
--> 2 | 20
--> 3 | NULL
--> 5 | 5
--> NULL | 50
select k as x from a order by x + 0, k;
--> x:int4
--> 2
--> 5
--> 1
--> 2
--> NULL
--> 3
select k, x from a order by k using >, x using <;
--> k:int4 | x:int4
--> NULL | 50
--> 5 | 5
--> 3 | NULL
--> 2 | 0
--> 2 | 20
--> 1 | 10
select k from a order by k limit all offset 4;
--> k:int4
--> 5
--> NULL
select k from a order by k limit null offset null;
--> k:int4
--> 1
--> 2
--> 2
--> 3
--> 5
--> NULL
select k from a order by k limit 2.4;
--> k:int4
--> 1
--> 2
--! unordered
select k, x from a order by k fetch first 2 rows with ties;
--> k:int4 | x:int4
--> 1 | 10
--> 2 | 0
--> 2 | 20
select k from a limit -1;
--> ERROR 2201W: LIMIT must not be negative
select k from a offset -1;
--> ERROR 2201X: OFFSET must not be negative
select k from a limit k;
--> ERROR 42P10: argument of LIMIT must not contain variables
select k from a limit 'x';
--> ERROR 22P02: invalid input syntax for type bigint: "x"
select k from a limit true;
--> ERROR 42804: argument of LIMIT must be type bigint, not type boolean
select k from a order by 3;
--> ERROR 42P10: ORDER BY position 3 is not in select list
select k from a order by 'k';
--> ERROR 42601: non-integer constant in ORDER BY
select k as p, x as p from a order by p;
--> ERROR 42702: ORDER BY "p" is ambiguous
select count(*) from a tablesample bernoulli (100);
--> count:int8
--> 6
select count(*) from a tablesample system (0) repeatable (1);
--> count:int8
--> 0
select count(*) from a tablesample system (101);
--> ERROR 2202H: sample percentage must be between 0 and 100
select s from a order by s collate "C" desc;
--> s:text
--> NULL
--> two
--> one
--> none
--> five
--> deux
