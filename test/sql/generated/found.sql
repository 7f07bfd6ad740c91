-- Differences from PostgreSQL that the query generator found.
create temp table t (a int, j jsonb, l int[]);
--> CREATE TABLE
insert into t values (1, '{"k": 1}', '{1}'), (2, null, null), (3, '[2]', '{2,3}');
--> INSERT 0 3

-- A join's NULLs of a serialized type, under a function.
select x.a, y.j -> 'k', y.j < '1', cardinality(y.l) from t x join t y on x.a <= y.a;
--> a:int4 | ?column?:jsonb | ?column?:bool | cardinality:int4
--> 1 | 1 | f | 1
--> 1 | NULL | NULL | NULL
--> 1 | NULL | f | 2
--> 2 | NULL | NULL | NULL
--> 2 | NULL | f | 2
--> 3 | NULL | f | 2
select a, (select to_jsonb(max(a)) from t where false) < '1' from t;
--> a:int4 | ?column?:bool
--> 1 | NULL
--> 2 | NULL
--> 3 | NULL

-- A subquery that is repeated where the two must match.
select (select max(u.a) from t u where u.a < t.a) + 1, count(*) from t group by (select max(u.a) from t u where u.a < t.a) + 1;
--> ?column?:int4 | count:int8
--> 2 | 1
--> 3 | 1
--> NULL | 1
select a in (select 1), count(*) from t group by a in (select 1);
--> ?column?:bool | count:int8
--> f | 2
--> t | 1
select distinct (select a % 2) from t order by (select a % 2) desc;
--> ?column?:int4
--> 1
--> 0
select distinct (select a % 2) from t order by (select a % 3);
--> ERROR 42P10: for SELECT DISTINCT, ORDER BY expressions must appear in select list
select array_agg(distinct (select a % 2) order by (select a % 2) desc) from t;
--> array_agg:int4[]
--> {1,0}

-- Grouping sets over grouping sets, where the inner ones shrink their input.
create temp table many as select n % 2 as a, n % 3 as b, n from generate_series(1, 600) n;
--> SELECT 600
--! parquet many
select b, count(*) from (select b, avg(n) as m from many group by cube (a, b)) s where m > 0 group by rollup (b, m);
--> b:int4 | count:int8
--> 0 | 1
--> 0 | 1
--> 0 | 1
--> 0 | 3
--> 1 | 1
--> 1 | 1
--> 1 | 1
--> 1 | 3
--> 2 | 1
--> 2 | 1
--> 2 | 1
--> 2 | 3
--> NULL | 1
--> NULL | 1
--> NULL | 1
--> NULL | 12
--> NULL | 3
