-- A LIMIT 0 for each of many rows must not pair them all first.
--! all needs-rules
create temp table t as select n from generate_series(1, 50000) n;
--> SELECT 50000
select count(*) from t a, lateral (select b.n from t b where b.n <> a.n order by b.n limit 0) s;
--> count:int8
--> 0
select count(*), count(s.n) from t a left join lateral (select b.n from t b where b.n > a.n limit 0) s on true;
--> count:int8 | count:int8
--> 50000 | 0
select count(*) from t a where (select b.n from t b where b.n + a.n > 0 limit 0) is null;
--> count:int8
--> 50000
