create temp table t (g int4, i int4, n numeric(8,2), f float8, s text, b bool);
--> CREATE TABLE
insert into t values (1, 5, 1.50, 1, 'a', true), (1, 12, 2.25, 2.5, null, false), (1, 6, -7, 4, 'c', null), (1, 6, 100, 8, 'c', true),
  (2, -1, 3, 3, '', true), (3, null, null, null, null, null), (4, 2, 2, 2, 'x', false), (4, 2, 2, 2, 'y', false);
--> INSERT 0 8
--! parquet t
select g, count(*), sum(i), avg(n), min(s), max(f), bool_and(b), every(b), bool_or(b), bit_and(i), bit_or(i), bit_xor(i), any_value(g * 1.5) from t group by g;
--> g:int4 | count:int8 | sum:int8 | avg:numeric | min:text | max:float8 | bool_and:bool | every:bool | bool_or:bool | bit_and:int4 | bit_or:int4 | bit_xor:int4 | any_value:numeric
--> 1 | 4 | 29 | 24.1875000000000000 | a | 8 | f | f | t | 4 | 15 | 9 | 1.5
--> 2 | 1 | -1 | 3.0000000000000000 | `` | 3 | t | t | t | -1 | -1 | -1 | 3.0
--> 3 | 1 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 4.5
--> 4 | 2 | 4 | 2.0000000000000000 | x | 2 | f | f | f | 2 | 2 | 0 | 6.0
select g, string_agg(s, ',' order by s), string_agg(s, i::text order by i, s), string_agg(s::bytea, null order by s), array_agg(s order by s), array_agg(distinct n) from t group by g;
--> g:int4 | string_agg:text | string_agg:text | string_agg:bytea | array_agg:text[] | array_agg:numeric[]
--> 1 | a,c,c | a6c6c | \x616363 | {a,c,c,NULL} | {-7.00,1.50,2.25,100.00}
--> 2 | `` | `` | \x | {""} | {3.00}
--> 3 | NULL | NULL | NULL | {NULL} | {NULL}
--> 4 | x,y | x2y | \x7879 | {x,y} | {2.00}
select bool_and(b), bit_or(i), any_value(s), string_agg(s, ','), array_agg(i), stddev(i), corr(f, i), regr_count(f, i), mode() within group (order by i) from t where g > 9;
--> bool_and:bool | bit_or:int4 | any_value:text | string_agg:text | array_agg:int4[] | stddev:numeric | corr:float8 | regr_count:int8 | mode:int4
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | 0 | NULL
select g, var_pop(i), var_samp(i), variance(n), stddev_pop(n), stddev_samp(i), stddev(n), stddev(n / 3), variance(i * 1e30), variance(i * 700000000000000000::int8) from t group by g;
--> g:int4 | var_pop:numeric | var_samp:numeric | variance:numeric | stddev_pop:numeric | stddev_samp:numeric | stddev:numeric | stddev:numeric | variance:numeric | variance:numeric
--> 1 | 7.6875000000000000 | 10.2500000000000000 | 2572.0572916666666667 | 43.9208716756623581 | 3.2015621187164243 | 50.7154541699733442 | 16.9051513899911147091456436515689895918199 | 10250000000000000000000000000000000000000000000000000000000000 | 5022500000000000000000000000000000000
--> 2 | 0 | NULL | NULL | 0 | NULL | NULL | NULL | NULL | NULL
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> 4 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0
select stddev(x), var_pop(x::float8) from unnest('{1,inf}'::numeric[]) x;
--> stddev:numeric | var_pop:float8
--> NaN | NaN
--! approx
select g, var_pop(f), var_samp(f), stddev_pop(f), stddev(f::float4), corr(f, i), covar_pop(f, i), covar_samp(f, i), regr_count(f, i) from t group by g;
--> g:int4 | var_pop:float8 | var_samp:float8 | stddev_pop:float8 | stddev:float8 | corr:float8 | covar_pop:float8 | covar_samp:float8 | regr_count:int8
--> 1 | 6.796875 | 9.0625 | 2.607081702 | 3.010398645 | -0.185896525 | -1.34375 | -1.791666667 | 4
--> 2 | 0 | NULL | 0 | NULL | NULL | 0 | NULL | 1
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 0
--> 4 | 0 | 0 | 0 | 0 | NULL | 0 | 0 | 2
--! approx
select g, regr_avgx(f, i), regr_avgy(f, i), regr_sxx(f, i), regr_syy(f, i), regr_sxy(f, i), regr_slope(f, i), regr_intercept(f, i), regr_r2(f, i) from t group by g;
--> g:int4 | regr_avgx:float8 | regr_avgy:float8 | regr_sxx:float8 | regr_syy:float8 | regr_sxy:float8 | regr_slope:float8 | regr_intercept:float8 | regr_r2:float8
--> 1 | 7.25 | 3.875 | 30.75 | 27.1875 | -5.375 | -0.174796748 | 5.142276423 | 0.03455751799
--> 2 | -1 | 3 | 0 | 0 | 0 | NULL | NULL | NULL
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> 4 | 2 | 2 | 0 | 0 | 0 | NULL | NULL | NULL
--! approx
select x % 3, stddev(x), stddev(x::float8), corr(x, x % 7), bit_xor(x), length(string_agg(x::text, ',')), avg(x * interval '1 sec') from generate_series(1, 10000) x group by 1;
--> ?column?:int4 | stddev:numeric | stddev:float8 | corr:float8 | bit_xor:int4 | length:int4 | avg:interval
--> 0 | 2886.895651041097 | 2886.895651 | -0.001039178537 | 14095 | 16295 | 01:23:21
--> 1 | 2887.761676454620 | 2887.761676 | 0.000779120959 | 10773 | 16301 | 01:23:20.5
--> 2 | 2886.895651041097 | 2886.895651 | 0.0002597848916 | 14858 | 16295 | 01:23:20
select variance(x) from unnest('{1e200,-1e200}'::float8[]) x;
--> ERROR 22003: value out of range: overflow
select g, mode() within group (order by s), percentile_disc(0.5) within group (order by n), percentile_cont(0.3) within group (order by f desc),
  percentile_disc(array[0, null, 1]) within group (order by s), percentile_cont(array[0.25, 0.5]) within group (order by i * interval '1 day'), percentile_cont(null::float8) within group (order by f) from t group by g;
--> g:int4 | mode:text | percentile_disc:numeric | percentile_cont:float8 | percentile_disc:text[] | percentile_cont:interval[] | percentile_cont:float8
--> 1 | c | 1.50 | 4.4 | {a,NULL,c} | {"5 days 18:00:00","6 days"} | NULL
--> 2 | `` | 3.00 | 3 | {"",NULL,""} | {"-1 days","-1 days"} | NULL
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL
--> 4 | x | 2.00 | 2 | {x,NULL,y} | {"2 days","2 days"} | NULL
select percentile_cont(2) within group (order by f) from t;
--> ERROR 22003: percentile value 2 is not between 0 and 1
select g, row_number() over w, rank() over w, dense_rank() over w, percent_rank() over w, cume_dist() over w, ntile(3) over w, lag(g) over w, lead(g, 2, -1) over w,
  first_value(g) over w, last_value(g) over w, nth_value(g, 2) over w, string_agg(g::text, '') over w, stddev(g) over w from t window w as (order by g);
--> g:int4 | row_number:int8 | rank:int8 | dense_rank:int8 | percent_rank:float8 | cume_dist:float8 | ntile:int4 | lag:int4 | lead:int4 | first_value:int4 | last_value:int4 | nth_value:int4 | string_agg:text | stddev:numeric
--> 1 | 1 | 1 | 1 | 0 | 0.5 | 1 | NULL | 1 | 1 | 1 | 1 | 1111 | 0
--> 1 | 2 | 1 | 1 | 0 | 0.5 | 1 | 1 | 1 | 1 | 1 | 1 | 1111 | 0
--> 1 | 3 | 1 | 1 | 0 | 0.5 | 1 | 1 | 2 | 1 | 1 | 1 | 1111 | 0
--> 1 | 4 | 1 | 1 | 0 | 0.5 | 2 | 1 | 3 | 1 | 1 | 1 | 1111 | 0
--> 2 | 5 | 5 | 2 | 0.5714285714285714 | 0.625 | 2 | 1 | 4 | 1 | 2 | 1 | 11112 | 0.44721359549995793928
--> 3 | 6 | 6 | 3 | 0.7142857142857143 | 0.75 | 2 | 2 | 4 | 1 | 3 | 1 | 111123 | 0.83666002653407554798
--> 4 | 7 | 7 | 4 | 0.8571428571428571 | 1 | 3 | 3 | -1 | 1 | 4 | 1 | 11112344 | 1.3562026818605375
--> 4 | 8 | 7 | 4 | 0.8571428571428571 | 1 | 3 | 4 | -1 | 1 | 4 | 1 | 11112344 | 1.3562026818605375
