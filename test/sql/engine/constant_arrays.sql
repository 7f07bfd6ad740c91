-- An array that is the same in every row is indexed.
create temp table t as select nullif(g % 50, 7) as n, (g % 50 * 0.5)::numeric(6,2) as d, 'a rather long text ' || nullif(g % 50, 9) as s, g % 50 / 4.0::float8 as f from generate_series(1, 9000) g;
--> SELECT 9000
select n = any (array(select g * 3 from generate_series(1, 12) g)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> NULL | 180
--> f | 6660
--> t | 2160
select n <> all (array(select nullif(g * 3, 6) from generate_series(1, 12) g)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> NULL | 7020
--> f | 1980
select n = any (array(select g from generate_series(1, 0) g)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> f | 9000
select n = any (array(select null::int from generate_series(1, 9) g)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> NULL | 9000
select n = any ((select null::int[] from t limit 1)::int[]), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> NULL | 9000
select n * 1e10::bigint = any (array(select g * 2e10::bigint from generate_series(-5, 5) g)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> NULL | 180
--> f | 7740
--> t | 1080
select d = any (array(select round(g * 1.5, g) from generate_series(1, 12) g)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> f | 6840
--> t | 2160
select s = any (array(select s from t where n < 5)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> NULL | 180
--> f | 7920
--> t | 900
select -f = any (array(select g - 5::float8 from generate_series(1, 12) g)), count(*) from t group by 1;
--> ?column?:bool | count:int8
--> f | 8100
--> t | 900
select k, count(*) filter (where n = any (a)) from t, (select k, array[k, k * 2, 3] as a from generate_series(1, 3) k) s group by 1;
--> k:int4 | count:int8
--> 1 | 540
--> 2 | 540
--> 3 | 360
