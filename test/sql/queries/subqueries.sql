-- Subqueries of every kind, correlated or not.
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
select k, (select max(y) from b) from a;
--> k:int4 | max:int4
--> 1 | 7
--> 2 | 7
--> 2 | 7
--> 3 | 7
--> 5 | 7
--> NULL | 7
select k, (select y from b where false) from a;
--> k:int4 | y:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select k, (select y from b where b.k = a.k) from a;
--> ERROR 21000: more than one row returned by a subquery used as an expression
select k, (select y from b where b.k = a.k) from a where k > 1;
--> k:int4 | y:int4
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 5
select (select y from b) from e;
--> y:int4
select k, (select count(*) from b where b.k = a.k) from a;
--> k:int4 | count:int8
--> 1 | 2
--> 2 | 1
--> 2 | 1
--> 3 | 0
--> 5 | 1
--> NULL | 0
select k, (select count(*) + a.x from b where b.k = a.k) from a;
--> k:int4 | ?column?:int8
--> 1 | 12
--> 2 | 1
--> 2 | 21
--> 3 | NULL
--> 5 | 6
--> NULL | 50
select k, (select count(*) from b where b.k > a.k) from a;
--> k:int4 | count:int8
--> 1 | 3
--> 2 | 2
--> 2 | 2
--> 3 | 2
--> 5 | 0
--> NULL | 0
select k, (select count(*) from b where b.k = a.k group by b.k) from a;
--> k:int4 | count:int8
--> 1 | 2
--> 2 | 1
--> 2 | 1
--> 3 | NULL
--> 5 | 1
--> NULL | NULL
select k, (select count(*) from b where b.k = a.k having count(*) = 0) from a;
--> k:int4 | count:int8
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | 0
--> 5 | NULL
--> NULL | 0
select k, (select coalesce(sum(y), -1) from b where b.k is not distinct from a.k) from a;
--> k:int4 | coalesce:int8
--> 1 | 3
--> 2 | -1
--> 2 | -1
--> 3 | -1
--> 5 | 5
--> NULL | 7
select k, (select sum(y * a.x) from b where b.k = a.k) from a;
--> k:int4 | sum:int8
--> 1 | 30
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 25
--> NULL | NULL
select k, (select count(distinct y) from b where b.k = a.k or b.y = a.k) from a;
--> k:int4 | count:int8
--> 1 | 2
--> 2 | 1
--> 2 | 1
--> 3 | 0
--> 5 | 1
--> NULL | 0
select k, (select string_agg(y::text, '<' order by y) from b where b.k <= a.k) from a;
--> k:int4 | string_agg:text
--> 1 | 1<2
--> 2 | 1<2
--> 2 | 1<2
--> 3 | 1<2
--> 5 | 0<1<2<5
--> NULL | NULL
select k, (select 7 from c where c.k = a.k) from a;
--> k:int4 | ?column?:int4
--> 1 | 7
--> 2 | 7
--> 2 | 7
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select k, (select a.x) from a;
--> k:int4 | x:int4
--> 1 | 10
--> 2 | 0
--> 2 | 20
--> 3 | NULL
--> 5 | 5
--> NULL | 50
select k, (select a.x where a.k > 1) from a;
--> k:int4 | x:int4
--> 1 | NULL
--> 2 | 0
--> 2 | 20
--> 3 | NULL
--> 5 | 5
--> NULL | NULL
select k, (select y from b where b.k = a.k order by y desc nulls last limit 1) from a;
--> k:int4 | y:int4
--> 1 | 2
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 5
--> NULL | NULL
select k, (select max(r) from (select rank() over (order by y) r from b where b.k <= a.k) t) from a;
--> k:int4 | max:int8
--> 1 | 2
--> 2 | 3
--> 2 | 3
--> 3 | 3
--> 5 | 5
--> NULL | NULL
select k from a where (select count(*) from b where b.k = a.k) = 0;
--> k:int4
--> 3
--> NULL
select k from a where x > (select avg(y) from b where b.k = a.k);
--> k:int4
--> 1
select a.k from a join c using (k) where a.x = (select distinct y * 10 from b where y = 1);
--> k:int4
--> 1
select k, (select (select count(*) from c where c.k between a.k and b.k) from b where b.y = 0) from a;
--> k:int4 | count:int8
--> 1 | 3
--> 2 | 2
--> 2 | 2
--> 3 | 1
--> 5 | 0
--> NULL | 0
select k from a where exists (select from b where b.k = a.k and exists (select from c where c.k = b.k and c.z > a.x * 10));
--> k:int4
--> 2
select k, (with t as (select y from b where b.k = a.k) select count(*) from t, t u) from a;
--> k:int4 | count:int8
--> 1 | 4
--> 2 | 1
--> 2 | 1
--> 3 | 0
--> 5 | 1
--> NULL | 0
select k, (with recursive t (n) as (select 1 union all select n + 1 from t where n < a.k) select sum(n) from t) from a;
--> k:int4 | sum:int8
--> 1 | 1
--> 2 | 3
--> 2 | 3
--> 3 | 6
--> 5 | 15
--> NULL | 1
select k, array(select y from b where b.k = a.k order by y desc) from a;
--> k:int4 | array:int4[]
--> 1 | {2,1}
--> 2 | {NULL}
--> 2 | {NULL}
--> 3 | {}
--> 5 | {5}
--> NULL | {}
select array(select s from a where false);
--> array:text[]
--> {}
-- EXISTS
select k from a where exists (select from b where b.k = a.k);
--> k:int4
--> 1
--> 2
--> 2
--> 5
select k from a where not exists (select from b where b.k = a.k);
--> k:int4
--> 3
--> NULL
select k from a where not exists (select from b where b.k = a.k and b.y <> a.k);
--> k:int4
--> 2
--> 2
--> 3
--> 5
--> NULL
select k from a where not exists (select from b where a.x > 10);
--> k:int4
--> 1
--> 2
--> 3
--> 5
select k, exists (select 1 / 0 from b where b.k = a.k limit 1) from a;
--> k:int4 | exists:bool
--> 1 | t
--> 2 | t
--> 2 | t
--> 3 | f
--> 5 | t
--> NULL | f
select k from a where exists (select from b where b.k = a.k) or exists (select from c where c.k = a.k + 3);
--> k:int4
--> 1
--> 2
--> 2
--> 3
--> 5
select k from a where exists (select max(y) from b where b.k = a.k and false);
--> k:int4
--> 1
--> 2
--> 2
--> 3
--> 5
--> NULL
select k from a where exists (select from b where b.k = a.k limit 0);
--> k:int4
-- IN, ANY and ALL
select k, k in (select k from b), k not in (select k from b), k in (select k from e), k not in (select k from c) from a;
--> k:int4 | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> 1 | t | f | f | f
--> 2 | t | f | f | f
--> 2 | t | f | f | f
--> 3 | NULL | NULL | f | t
--> 5 | t | f | f | t
--> NULL | NULL | NULL | f | NULL
select k from a where k not in (select k from b);
--> k:int4
select k from a where k not in (select k from b where k is not null);
--> k:int4
--> 3
select k from a where k not in (select k from e);
--> k:int4
--> 1
--> 2
--> 2
--> 3
--> 5
--> NULL
select k from c where k not in (select k + 1 from c);
--> k:int8
--> 1
--> 4
--> 6
select k from c where k not in (select z / 100 from c where z > 200);
--> k:int8
--> 1
--> 2
select k, x in (select y * 10 from b where b.k = a.k) from a;
--> k:int4 | ?column?:bool
--> 1 | t
--> 2 | NULL
--> 2 | NULL
--> 3 | f
--> 5 | f
--> NULL | f
select k from a where x not in (select y * 10 from b where b.k = a.k);
--> k:int4
--> 3
--> 5
--> NULL
select k, (k, x) in (select k, y * 10 from b), (k, x) not in (select k, y * 10 from b where k is not null) from a;
--> k:int4 | ?column?:bool | ?column?:bool
--> 1 | t | f
--> 2 | NULL | NULL
--> 2 | NULL | NULL
--> 3 | NULL | t
--> 5 | f | t
--> NULL | NULL | NULL
select k, k > any (select y from b where y > 1), k >= all (select y from b where b.k = a.k), k < all (select k from e) from a;
--> k:int4 | ?column?:bool | ?column?:bool | ?column?:bool
--> 1 | f | f | t
--> 2 | f | NULL | t
--> 2 | f | NULL | t
--> 3 | t | t | t
--> 5 | t | t | t
--> NULL | NULL | t | t
select k from a where k in (select max(k) from b where b.y < a.x);
--> k:int4
select k, (k, x) = (select k, y from b where y = 5), (k, x) < (select 2, 10) from a;
--> k:int4 | ?column?:bool | ?column?:bool
--> 1 | f | t
--> 2 | f | f
--> 2 | f | t
--> 3 | f | f
--> 5 | t | f
--> NULL | f | NULL
select k, k = any (array[1, x]), k <> all ('{1,2}'), k > any ('{2,null}'), s like any ('{o%,t%}'), k = any (null::int[]) from a;
--> k:int4 | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> 1 | t | f | NULL | t | NULL
--> 2 | f | f | NULL | f | NULL
--> 2 | f | f | NULL | t | NULL
--> 3 | NULL | t | t | NULL | NULL
--> 5 | t | t | t | f | NULL
--> NULL | NULL | NULL | NULL | f | NULL
select k, k = any (array(select k from c)), k < all (array(select k from c where k > 2)) from a;
--> k:int4 | ?column?:bool | ?column?:bool
--> 1 | t | t
--> 2 | t | t
--> 2 | t | t
--> 3 | f | t
--> 5 | f | f
--> NULL | NULL | NULL
-- Values that are equal and yet differ
select v, (select t.v::text from c limit 1) from (values (1.0), (1.00)) t (v);
--> v:numeric | v:text
--> 1.0 | 1.0
--> 1.00 | 1.00
select (select j->>'a' from c limit 1) from (values ('{"a":1}'::json), ('{"a":2}')) t (j);
--> ?column?:text
--> 1
--> 2
select count(distinct (select random() + t.v from c limit 1)) from (values (1), (1), (1)) t (v);
--> count:int8
--> 3
-- With grouping
select k, (select count(*) from b where b.k = a.k) from a group by k;
--> k:int4 | count:int8
--> 1 | 2
--> 2 | 1
--> 3 | 0
--> 5 | 1
--> NULL | 0
select k, sum((select count(*) from b where b.k = a.k)) from a group by k having exists (select from c where c.k = a.k);
--> k:int4 | sum:numeric
--> 1 | 2
--> 2 | 2
select (select max(a.x)) from a;
--> max:int4
--> 50
select k, (select sum(a.x) + min(y) from b) from a group by k;
--> k:int4 | ?column?:int8
--> 1 | 10
--> 2 | 20
--> 3 | NULL
--> 5 | 5
--> NULL | 50
select k, sum(x) in (select y * 10 from b) from a group by k;
--> k:int4 | ?column?:bool
--> 1 | t
--> 2 | t
--> 3 | NULL
--> 5 | NULL
--> NULL | t
select k, (select z from c where c.k = a.k) from a group by rollup (k);
--> k:int4 | z:int4
--> 1 | 100
--> 2 | 200
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
--> NULL | NULL
select (select z from c where c.k = a.k), count(*) from a group by 1;
--> z:int4 | count:int8
--> 100 | 1
--> 200 | 2
--> NULL | 3
-- A repeated subquery is the same expression
select (select z from c where c.k = a.k) + 1, count(*) from a group by (select z from c where c.k = a.k);
--> ?column?:int4 | count:int8
--> 101 | 1
--> 201 | 2
--> NULL | 3
select distinct k in (select k from c) from a order by k in (select k from c);
--> ?column?:bool
--> f
--> t
--> NULL
select array_agg(distinct (select z from c where c.k = a.k) order by (select z from c where c.k = a.k) desc) from a;
--> array_agg:int4[]
--> {NULL,200,100}
-- The outer rows keep their order
select n, (select count(*) from generate_series(1, 1000) g where g % 10 = n) from (values (3), (1), (2)) v (n) limit 1;
--> n:int4 | count:int8
--> 3 | 100
select n, (select g from generate_series(1, 1000) g where g > n order by g limit 1) from (values (3), (1), (2)) v (n) limit 1;
--> n:int4 | g:int4
--> 3 | 4
-- In other places
select k from a order by (select count(*) from b where b.k = a.k), k, x;
--> k:int4
--> 3
--> NULL
--> 2
--> 2
--> 5
--> 1
select k from c order by k desc limit (select count(*) from a where k = 2) offset (select 1);
--> k:int8
--> 4
--> 2
values ((select max(k) from a), 1), (2, (select min(y) from b));
--> column1:int4 | column2:int4
--> 2 | 0
--> 5 | 1
select k, sum((select 1)) over (order by (select a.k)) from a;
--> k:int4 | sum:int8
--> 1 | 1
--> 2 | 3
--> 2 | 3
--> 3 | 4
--> 5 | 5
--> NULL | 6
