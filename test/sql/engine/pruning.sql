-- Row groups are skipped by their statistics, which must never cost a row.
create temp table t as
select n, case when n > 30 then n end as late, case when n = 45 then 'NaN' else (n / 40 + 7)::float8 end as x,
       lpad(n::text, 3, '0') as word, (n / 4.0)::numeric(6,2) as price, date '1999-12-01' + n as day
from generate_series(1, 100) as n;
--> SELECT 100
--! parquet t
select count(*), sum(n) from t where n = 50;
--> count:int8 | sum:int8
--> 1 | 50
select count(*), sum(n) from t where n < 1;
--> count:int8 | sum:int8
--> 0 | NULL
select count(*), sum(n) from t where n >= 100;
--> count:int8 | sum:int8
--> 1 | 100
select count(*), sum(n) from t where n <> 1;
--> count:int8 | sum:int8
--> 99 | 5049
select count(*), sum(n) from t where n in (3, 97, 500, null);
--> count:int8 | sum:int8
--> 2 | 100
select count(*), sum(n) from t where n not in (3, 97);
--> count:int8 | sum:int8
--> 98 | 4950
select count(*), sum(n) from t where late is null;
--> count:int8 | sum:int8
--> 30 | 465
select count(*), sum(n) from t where late is not null;
--> count:int8 | sum:int8
--> 70 | 4585
select count(*), sum(n) from t where late < 35;
--> count:int8 | sum:int8
--> 4 | 130
select count(*), sum(n) from t where not late < 35;
--> count:int8 | sum:int8
--> 66 | 4455
select count(*), sum(n) from t where x <> 8;
--> count:int8 | sum:int8
--> 61 | 2715
select count(*), sum(n) from t where x > 100;
--> count:int8 | sum:int8
--> 1 | 45
select count(*), sum(n) from t where x = 'NaN';
--> count:int8 | sum:int8
--> 1 | 45
select count(*), sum(n) from t where x < 8;
--> count:int8 | sum:int8
--> 39 | 780
select count(*), sum(n) from t where word > '09';
--> count:int8 | sum:int8
--> 11 | 1045
select count(*), sum(n) from t where word like '05%';
--> count:int8 | sum:int8
--> 10 | 545
select count(*), sum(n) from t where price < 2.505;
--> count:int8 | sum:int8
--> 10 | 55
select count(*), sum(n) from t where price = 2.505;
--> count:int8 | sum:int8
--> 0 | NULL
select count(*), sum(n) from t where price > 1e30;
--> count:int8 | sum:int8
--> 0 | NULL
select count(*), sum(n) from t where price < 'NaN';
--> count:int8 | sum:int8
--> 100 | 5050
select count(*), sum(n) from t where day < '2000-01-01';
--> count:int8 | sum:int8
--> 30 | 465
select count(*), sum(n) from t where day >= timestamp '2000-02-01 12:00';
--> count:int8 | sum:int8
--> 38 | 3097
select count(*), sum(n) from t where n < 5 or late > 95;
--> count:int8 | sum:int8
--> 9 | 500
select count(*), sum(n) from t where n <> 50 and 100 / (n - 50) > 10;
--> count:int8 | sum:int8
--> 9 | 495
