-- Functions of a date, which are computed once for each day when the rows are many.
create temp table t as select g, case when g % 11 > 0 then date '1999-06-01' + g / 10 end as rising, date '1970-01-01' + g * 37 % 900 as near from generate_series(1, 40000) g;
--> SELECT 40000
create temp table u as select case g % 5000 when 0 then date 'infinity' when 1 then date '0001-01-01' else date '2020-01-01' + g % 50 end as far from generate_series(1, 40000) g;
--> SELECT 40000
--! parquet t
select extract(year from rising), count(*), min(to_char(rising, 'MM-DD Dy')), max(date_trunc('week', rising)) from t group by 1;
--> extract:numeric | count:int8 | min:text | max:timestamptz
--> 1999 | 1945 | 06-01 Tue | 1999-12-27 00:00:00+00
--> 2000 | 3327 | 01-01 Sat | 2000-12-25 00:00:00+00
--> 2001 | 3318 | 01-01 Mon | 2001-12-31 00:00:00+00
--> 2002 | 3319 | 01-01 Tue | 2002-12-30 00:00:00+00
--> 2003 | 3318 | 01-01 Wed | 2003-12-29 00:00:00+00
--> 2004 | 3327 | 01-01 Thu | 2004-12-27 00:00:00+00
--> 2005 | 3318 | 01-01 Sat | 2005-12-26 00:00:00+00
--> 2006 | 3318 | 01-01 Sun | 2006-12-25 00:00:00+00
--> 2007 | 3319 | 01-01 Mon | 2007-12-31 00:00:00+00
--> 2008 | 3327 | 01-01 Tue | 2008-12-29 00:00:00+00
--> 2009 | 3318 | 01-01 Thu | 2009-12-28 00:00:00+00
--> 2010 | 1210 | 01-01 Fri | 2010-05-10 00:00:00+00
--> NULL | 3636 | NULL | NULL
select to_char(near, 'YYYY-Q'), count(*), sum(g) from t group by 1;
--> to_char:text | count:int8 | sum:int8
--> 1970-1 | 4002 | 80033786
--> 1970-2 | 4046 | 80909439
--> 1970-3 | 4089 | 81789666
--> 1970-4 | 4092 | 81851184
--> 1971-1 | 3999 | 79974013
--> 1971-2 | 4044 | 80873043
--> 1971-3 | 4088 | 81738748
--> 1971-4 | 4087 | 81759037
--> 1972-1 | 4045 | 80905822
--> 1972-2 | 3508 | 70185262
select count(*), sum(g) from t where rising::text like '%-02-2_';
--> count:int8 | sum:int8
--> 926 | 19303107
select count(*), sum(g) from t where not extract(dow from rising) in (0, 6);
--> count:int8 | sum:int8
--> 25982 | 519645177
select coalesce(to_char(rising, 'YYYY'), 'none') > '2005', count(*) from t group by 1;
--> ?column?:bool | count:int8
--> f | 21872
--> t | 18128
select sum(nullif(extract(day from rising), 1)), count(nullif(extract(day from rising), 1)) from t;
--> sum:numeric | count:int8
--> 569660 | 35162
select left(far::text, 7), count(*) from u group by 1;
--> left:text | count:int8
--> 0001-01 | 8
--> 2020-01 | 24784
--> 2020-02 | 15200
--> infinit | 8
select sum(1000 / (extract(year from near)::int - 1969)) from t;
--> sum:int8
--> 26853149
select sum(1000 / (extract(year from near)::int - 1971)) from t;
--> ERROR 22012: division by zero
