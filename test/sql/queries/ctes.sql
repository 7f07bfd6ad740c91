-- WITH, recursive or not.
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
with t as (select k, x from a where x > 5) select * from t where k < 3;
--> k:int4 | x:int4
--> 1 | 10
--> 2 | 20
with t (p, q) as (select k, x from a) select * from t, t u where t.p = 1 and u.q = 20;
--> p:int4 | q:int4 | p:int4 | q:int4
--> 1 | 10 | 2 | 20
with t as materialized (select k from a), u as (select k + 1 as k from t) select * from t join u using (k);
--> k:int4
--> 2
--> 2
--> 3
--> 3
with t as not materialized (select k from c) select * from t, t u where t.k = u.k + 1;
--> k:int8 | k:int8
--> 2 | 1
with t as (select random() as r) select t.r = u.r from t, t u;
--> ?column?:bool
--> t
with unused as (select 1 / 0) select 1;
--> ?column?:int4
--> 1
with a as (select k + 1 as k from a) select * from a;
--> k:int4
--> 2
--> 3
--> 3
--> 4
--> 6
--> NULL
with t as (select 1 as v) select * from (with t as (select v + 1 as v from t) select * from t) u, t;
--> v:int4 | v:int4
--> 2 | 1
with t as (select k, sum(x) as total from a group by k) select * from t where total = (select max(total) from t);
--> k:int4 | total:int8
--> NULL | 50
with t as (select k, x from a) select (select count(*) from t where k = 1), (select count(*) from t where x is null), (select count(*) from t);
--> count:int8 | count:int8 | count:int8
--> 1 | 1 | 6
select * from (select k, sum(y) from b group by k) p join (select k, sum(y) from b group by k) q on p.k = q.k + 1;
--> k:int4 | sum:int8 | k:int4 | sum:int8
--> 2 | NULL | 1 | 3
--> 5 | 5 | 4 | 0
select * from (select k, sum(y) from b group by k) p join (select k, max(y) from b group by k) q using (k);
--> k:int4 | sum:int8 | max:int4
--> 1 | 3 | 2
--> 2 | NULL | NULL
--> 4 | 0 | 0
--> 5 | 5 | 5
with recursive t (n) as (select 1 union all select n + 1 from t where n < 5) select * from t;
--> n:int4
--> 1
--> 2
--> 3
--> 4
--> 5
with recursive t (n) as (select 1 union select n % 3 + 1 from t) select * from t;
--> n:int4
--> 1
--> 2
--> 3
with recursive t (n) as (select 1 union all select n + 1 from t) select * from t limit 3;
--> n:int4
--> 1
--> 2
--> 3
with recursive t (k, path) as (select 1::bigint, 'x' union all select c.k, path || c.k from t join c on c.k = t.k * 2) select * from t;
--> k:int8 | path:text
--> 1 | x
--> 2 | x2
--> 4 | x24
with recursive t (n) as (select 1 union all select n + 1 from t where exists (select from a where a.k > t.n)) select * from t;
--> n:int4
--> 1
--> 2
--> 3
--> 4
--> 5
with recursive t (n) as (select 1 union all select n + (select count(*)::int from c where c.k > t.n) from t where n < 6) select * from t;
--> n:int4
--> 1
--> 4
--> 5
--> 6
with recursive p as (select n from q), q as (select 1 as n union select 2) select * from p;
--> n:int4
--> 1
--> 2
with recursive t (n) as (select 1 union all select n + 1.5 from t) select * from t;
--> ERROR 42804: recursive query "t" column 1 has type integer in non-recursive term but type numeric overall
with recursive t (n) as (select n from t union all select 1) select * from t;
--> ERROR 42P19: recursive reference to query "t" must not appear within its non-recursive term
with recursive t (n) as (select n from t) select * from t;
--> ERROR 42P19: recursive query "t" does not have the form non-recursive-term UNION [ALL] recursive-term
with recursive t (n) as (select 1 union all select t.n from t, t u) select * from t;
--> ERROR 42P19: recursive reference to query "t" must not appear more than once
with recursive t (n) as (select 1 union all select (select n from t)) select * from t;
--> ERROR 42P19: recursive reference to query "t" must not appear within a subquery
with recursive t (n) as (select 1 union all select n from a left join t on true) select * from t;
--> ERROR 42P19: recursive reference to query "t" must not appear within an outer join
with recursive t (n) as (select 1 union all select max(n) from t) select * from t;
--> ERROR 42P19: aggregate functions are not allowed in a recursive query's recursive term
with recursive t (n) as (select 1 union all select n from t order by 1) select * from t;
--> ERROR 0A000: ORDER BY in a recursive query is not implemented
with recursive p as (select * from q), q as (select * from p) select * from p;
--> ERROR 0A000: mutual recursion between WITH items is not implemented
with t as (select 1), t as (select 2) select * from t;
--> ERROR 42712: WITH query name "t" specified more than once
with t (p, q) as (select 1) select * from t;
--> ERROR 42P10: WITH query "t" has 1 columns available but 2 columns specified
