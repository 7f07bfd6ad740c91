-- Window calls: their definitions, frames and the filters around them.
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
select k, x, row_number() over (order by k, x), rank() over (order by k), dense_rank() over (order by k desc) from a;
--> k:int4 | x:int4 | row_number:int8 | rank:int8 | dense_rank:int8
--> 1 | 10 | 1 | 1 | 5
--> 2 | 0 | 2 | 2 | 4
--> 2 | 20 | 3 | 2 | 4
--> 3 | NULL | 4 | 4 | 3
--> 5 | 5 | 5 | 5 | 2
--> NULL | 50 | 6 | 6 | 1
select k, x, sum(x) over w, count(*) over (w order by x), lag(x, 1, -1) over (w order by x) from a window w as (partition by k);
--> k:int4 | x:int4 | sum:int8 | count:int8 | lag:int4
--> 1 | 10 | 10 | 1 | -1
--> 2 | 0 | 20 | 1 | -1
--> 2 | 20 | 20 | 2 | 0
--> 3 | NULL | NULL | 1 | -1
--> 5 | 5 | 5 | 1 | -1
--> NULL | 50 | 50 | 1 | -1
select k, x, sum(x) over (order by k, x rows between 1 preceding and 1 following exclude current row) from a;
--> k:int4 | x:int4 | sum:int8
--> 1 | 10 | 0
--> 2 | 0 | 30
--> 2 | 20 | 0
--> 3 | NULL | 25
--> 5 | 5 | 50
--> NULL | 50 | 5
select k, sum(x) over (order by k groups between 1 preceding and current row exclude ties) from a;
--> k:int4 | sum:int8
--> 1 | 10
--> 2 | 10
--> 2 | 30
--> 3 | 20
--> 5 | 5
--> NULL | 55
select k, sum(x) over (order by k range between 1 preceding and 1 following), sum(x) over (order by k desc range 2 preceding) from a;
--> k:int4 | sum:int8 | sum:int8
--> 1 | 30 | 30
--> 2 | 30 | 20
--> 2 | 30 | 20
--> 3 | 20 | 5
--> 5 | 5 | 5
--> NULL | 50 | 50
select k, count(*) over (order by k range between current row and 2147483647 following) from a;
--> k:int4 | count:int8
--> 1 | 5
--> 2 | 4
--> 2 | 4
--> 3 | 2
--> 5 | 1
--> NULL | 1
select k, count(*) over (order by k range 2 preceding) from c;
--> k:int8 | count:int8
--> 1 | 1
--> 2 | 2
--> 4 | 2
--> 6 | 2
select n, count(*) over (order by n range between 0.75 preceding and 0.75 following) from b;
--> n:numeric(6,2) | count:int8
--> 0.10 | 1
--> 1.50 | 2
--> 2.25 | 3
--> 3.00 | 2
--> 5.00 | 1
--> NULL | 1
select d, count(*) over (order by d range '1 day' preceding) from (values (date '2001-01-01'), ('2001-01-02'), ('2001-01-04')) t (d);
--> d:date | count:int8
--> 2001-01-01 | 1
--> 2001-01-02 | 2
--> 2001-01-04 | 1
select k, count(*) filter (where x > 5) over (order by k) from a;
--> k:int4 | count:int8
--> 1 | 1
--> 2 | 2
--> 2 | 2
--> 3 | 2
--> 5 | 2
--> NULL | 3
select k, sum(sum(x)) over (order by k) from a group by k;
--> k:int4 | sum:numeric
--> 1 | 10
--> 2 | 30
--> 3 | 30
--> 5 | 35
--> NULL | 85
select k, x from a order by row_number() over (order by x desc);
--> k:int4 | x:int4
--> 3 | NULL
--> NULL | 50
--> 2 | 20
--> 1 | 10
--> 5 | 5
--> 2 | 0
select * from (select k, x, rank() over (partition by k order by x) r from a) t where r = 1;
--> k:int4 | x:int4 | r:int8
--> 1 | 10 | 1
--> 2 | 0 | 1
--> 3 | NULL | 1
--> 5 | 5 | 1
--> NULL | 50 | 1
select * from (select k, x, row_number() over (order by x) r, count(*) over (order by x rows between current row and unbounded following) from a) t where r <= 2;
--> k:int4 | x:int4 | r:int8 | count:int8
--> 2 | 0 | 1 | 6
--> 5 | 5 | 2 | 5
select * from (select k, x, count(*) over (partition by k) from a) t where k = 2 and x > 0;
--> k:int4 | x:int4 | count:int8
--> 2 | 20 | 2
select distinct count(*) over (partition by k) from a;
--> count:int8
--> 1
--> 2
select rank() from a;
--> ERROR 42809: window function rank requires an OVER clause
select abs(k) over () from a;
--> ERROR 42809: OVER specified, but abs is not a window function nor an aggregate function
select k from a where rank() over () = 1;
--> ERROR 42P20: window functions are not allowed in WHERE
select sum(rank() over ()) from a;
--> ERROR 42803: aggregate function calls cannot contain window function calls
select sum(rank() over ()) over () from a;
--> ERROR 42P20: window function calls cannot be nested
select rank() over w from a;
--> ERROR 42704: window "w" does not exist
select rank() over (w partition by x) from a window w as (order by k);
--> ERROR 42P20: cannot override PARTITION BY clause of window "w"
select rank() over (w) from a window w as (rows 1 preceding);
--> ERROR 42P20: cannot copy window "w" because it has a frame clause
select sum(x) over (order by k, x range 1 preceding) from a;
--> ERROR 42P20: RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column
select sum(x) over (order by s range 1 preceding) from a;
--> ERROR 0A000: RANGE with offset PRECEDING/FOLLOWING is not supported for column type text
select sum(x) over (order by k range 1.5 preceding) from a;
--> ERROR 0A000: RANGE with offset PRECEDING/FOLLOWING is not supported for column type integer and offset type numeric
select sum(x) over (groups 1 preceding) from a;
--> ERROR 42P20: GROUPS mode requires an ORDER BY clause
select sum(x) over (rows k preceding) from a;
--> ERROR 42P10: argument of ROWS must not contain variables
select sum(x) over (rows between unbounded following and current row) from a;
--> ERROR 42P20: frame start cannot be UNBOUNDED FOLLOWING
select count(distinct x) over () from a;
--> ERROR 0A000: DISTINCT is not implemented for window functions
