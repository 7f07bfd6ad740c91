-- GROUP BY, grouping sets, and the clauses within aggregates.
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
select k, count(*), count(x), sum(x), avg(x), min(s) from a group by k;
--> k:int4 | count:int8 | count:int8 | sum:int8 | avg:numeric | min:text
--> 1 | 1 | 1 | 10 | 10.0000000000000000 | one
--> 2 | 2 | 2 | 20 | 10.0000000000000000 | deux
--> 3 | 1 | 0 | NULL | NULL | NULL
--> 5 | 1 | 1 | 5 | 5.0000000000000000 | five
--> NULL | 1 | 1 | 50 | 50.0000000000000000 | none
select count(*), sum(v), max(v) from e;
--> count:int8 | sum:int8 | max:int4
--> 0 | NULL | NULL
select count(*) from e group by k;
--> count:int8
select k + 1 as next, count(*) from a group by k + 1 having k + 1 > 2;
--> next:int4 | count:int8
--> 3 | 2
--> 4 | 1
--> 6 | 1
select k % 2 as parity, count(*) from a group by parity;
--> parity:int4 | count:int8
--> 0 | 2
--> 1 | 3
--> NULL | 1
select (k + 1) * 2, 'x' from a group by k + 1, 2;
--> ?column?:int4 | ?column?:text
--> 12 | x
--> 4 | x
--> 6 | x
--> 8 | x
--> NULL | x
select 1 from a having false;
--> ?column?:int4
select 1 from a having count(*) > 1;
--> ?column?:int4
--> 1
select count(*) from a group by k order by sum(x), k;
--> count:int8
--> 1
--> 1
--> 2
--> 1
--> 1
select * from (select count(*) from a) t where false;
--> count:int8
select count(distinct k), count(distinct x), sum(distinct k), count(*) from a;
--> count:int8 | count:int8 | sum:int8 | count:int8
--> 4 | 5 | 11 | 6
select k, count(distinct y), sum(n), count(distinct n) filter (where y > 1) from b group by k;
--> k:int4 | count:int8 | sum:numeric | count:int8
--> 1 | 2 | 3.75 | 1
--> 2 | 0 | 3.00 | 0
--> 4 | 1 | NULL | 0
--> 5 | 1 | 5.00 | 1
--> NULL | 1 | 0.10 | 1
select count(distinct 1), count(distinct v) from e;
--> count:int8 | count:int8
--> 0 | 0
select array_agg(distinct k), array_agg(distinct k order by k desc), string_agg(s, ',' order by x desc, s), array_agg(x order by s) from a;
--> array_agg:int4[] | array_agg:int4[] | string_agg:text | array_agg:int4[]
--> {1,2,3,5,NULL} | {NULL,5,3,2,1} | none,two,one,five,deux | {0,5,50,10,20,NULL}
select k, string_agg(distinct s, '-' order by s desc) from a group by k;
--> k:int4 | string_agg:text
--> 1 | one
--> 2 | two-deux
--> 3 | NULL
--> 5 | five
--> NULL | none
select percentile_cont(0.5) within group (order by x), percentile_disc(0.5) within group (order by s desc), mode() within group (order by k) from a;
--> percentile_cont:float8 | percentile_disc:text | mode:int4
--> 10 | none | 2
select rank(2) within group (order by k), dense_rank(3) within group (order by k desc), percent_rank(2, 5) within group (order by k, x), cume_dist(2) within group (order by k nulls first) from a;
--> rank:int8 | dense_rank:int8 | percent_rank:float8 | cume_dist:float8
--> 2 | 3 | 0.3333333333333333 | 0.7142857142857143
select rank(1) within group (order by k), percent_rank(1) within group (order by k), cume_dist(1) within group (order by k) from e;
--> rank:int8 | percent_rank:float8 | cume_dist:float8
--> 1 | 0 | 1
select k, y, grouping(k, y), count(*), sum(n) from b group by rollup (k, y);
--> k:int4 | y:int4 | grouping:int4 | count:int8 | sum:numeric
--> 1 | 1 | 0 | 1 | 1.50
--> 1 | 2 | 0 | 1 | 2.25
--> 1 | NULL | 1 | 2 | 3.75
--> 2 | NULL | 0 | 1 | 3.00
--> 2 | NULL | 1 | 1 | 3.00
--> 4 | 0 | 0 | 1 | NULL
--> 4 | NULL | 1 | 1 | NULL
--> 5 | 5 | 0 | 1 | 5.00
--> 5 | NULL | 1 | 1 | 5.00
--> NULL | 7 | 0 | 1 | 0.10
--> NULL | NULL | 1 | 1 | 0.10
--> NULL | NULL | 3 | 6 | 11.85
select k % 2, y > 1, grouping(k % 2), count(*) from b group by cube (k % 2, y > 1);
--> ?column?:int4 | ?column?:bool | grouping:int4 | count:int8
--> 0 | NULL | 0 | 1
--> 0 | NULL | 0 | 2
--> 0 | f | 0 | 1
--> 1 | NULL | 0 | 3
--> 1 | f | 0 | 1
--> 1 | t | 0 | 2
--> NULL | NULL | 0 | 1
--> NULL | NULL | 1 | 1
--> NULL | NULL | 1 | 6
--> NULL | f | 1 | 2
--> NULL | t | 0 | 1
--> NULL | t | 1 | 3
select k, y, count(*) from b group by grouping sets ((k), (y), (), (k));
--> k:int4 | y:int4 | count:int8
--> 1 | NULL | 2
--> 1 | NULL | 2
--> 2 | NULL | 1
--> 2 | NULL | 1
--> 4 | NULL | 1
--> 4 | NULL | 1
--> 5 | NULL | 1
--> 5 | NULL | 1
--> NULL | 0 | 1
--> NULL | 1 | 1
--> NULL | 2 | 1
--> NULL | 5 | 1
--> NULL | 7 | 1
--> NULL | NULL | 1
--> NULL | NULL | 1
--> NULL | NULL | 1
--> NULL | NULL | 6
select k, y, count(*) from b group by distinct k, rollup (k, y);
--> k:int4 | y:int4 | count:int8
--> 1 | 1 | 1
--> 1 | 2 | 1
--> 1 | NULL | 2
--> 2 | NULL | 1
--> 2 | NULL | 1
--> 4 | 0 | 1
--> 4 | NULL | 1
--> 5 | 5 | 1
--> 5 | NULL | 1
--> NULL | 7 | 1
--> NULL | NULL | 1
select k, count(distinct y), sum(k) from b group by rollup (k) having grouping(k) = 1 or k < 2 order by grouping(k), k;
--> k:int4 | count:int8 | sum:int8
--> 1 | 2 | 2
--> NULL | 5 | 13
select k, count(*) from e group by rollup (k);
--> k:int4 | count:int8
--> NULL | 0
select count(*) from a group by ();
--> count:int8
--> 6
select * from (select k, count(*) from b group by rollup (k)) t where k is null;
--> k:int4 | count:int8
--> NULL | 1
--> NULL | 6
select k, y, count(*), avg(n), sum(g), max(g) filter (where g < 9) from b, generate_series(1, 20) g group by rollup (k, y);
--> k:int4 | y:int4 | count:int8 | avg:numeric | sum:int8 | max:int4
--> 1 | 1 | 20 | 1.5000000000000000 | 210 | 8
--> 1 | 2 | 20 | 2.2500000000000000 | 210 | 8
--> 1 | NULL | 40 | 1.8750000000000000 | 420 | 8
--> 2 | NULL | 20 | 3.0000000000000000 | 210 | 8
--> 2 | NULL | 20 | 3.0000000000000000 | 210 | 8
--> 4 | 0 | 20 | NULL | 210 | 8
--> 4 | NULL | 20 | NULL | 210 | 8
--> 5 | 5 | 20 | 5.0000000000000000 | 210 | 8
--> 5 | NULL | 20 | 5.0000000000000000 | 210 | 8
--> NULL | 7 | 20 | 0.10000000000000000000 | 210 | 8
--> NULL | NULL | 120 | 2.3700000000000000 | 1260 | 8
--> NULL | NULL | 20 | 0.10000000000000000000 | 210 | 8
select k, rank() over (order by sum(x) desc nulls last) from a group by rollup (k);
--> k:int4 | rank:int8
--> 1 | 4
--> 2 | 3
--> 3 | 6
--> 5 | 5
--> NULL | 1
--> NULL | 2
select k, min(n), max(n), min(k::text::varchar), min('x') from b group by k;
--> k:int4 | min:numeric | max:numeric | min:text | min:text
--> 1 | 1.50 | 2.25 | 1 | x
--> 2 | 3.00 | 3.00 | 2 | x
--> 4 | NULL | NULL | 4 | x
--> 5 | 5.00 | 5.00 | 5 | x
--> NULL | 0.10 | 0.10 | NULL | x
select k, x from a group by k;
--> ERROR 42803: column "a.x" must appear in the GROUP BY clause or be used in an aggregate function
select k from a group by k + 1;
--> ERROR 42803: column "a.k" must appear in the GROUP BY clause or be used in an aggregate function
select count(*) from a order by x;
--> ERROR 42803: column "a.x" must appear in the GROUP BY clause or be used in an aggregate function
select (select a.x) from a group by k;
--> ERROR 42803: subquery uses ungrouped column "a.x" from outer query
select k from a where count(*) > 1;
--> ERROR 42803: aggregate functions are not allowed in WHERE
select count(*) from a group by 1;
--> ERROR 42803: aggregate functions are not allowed in GROUP BY
select sum(count(*)) from a;
--> ERROR 42803: aggregate function calls cannot be nested
select * from a join b on count(*) > 1;
--> ERROR 42803: aggregate functions are not allowed in JOIN conditions
select * from a, lateral (select max(a.x)) t;
--> ERROR 42803: aggregate functions are not allowed in FROM clause of their own query level
select grouping(x) from a group by k;
--> ERROR 42803: arguments to GROUPING must be grouping expressions of the associated query level
select count() from a;
--> ERROR 42809: count(*) must be used to call a parameterless aggregate function
select abs(distinct k) from a;
--> ERROR 42809: DISTINCT specified, but abs is not an aggregate function
select sum(x) within group (order by k) from a;
--> ERROR 42883: function sum(integer, integer) does not exist
select array_agg(distinct k order by x) from a;
--> ERROR 42P10: in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list
select count(*) filter (where count(*) > 1) from a;
--> ERROR 42803: aggregate functions are not allowed in FILTER
select '{}'::json from a group by 1;
--> ERROR 42883: could not identify an equality operator for type json
