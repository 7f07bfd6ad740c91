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
