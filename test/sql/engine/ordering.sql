-- Sorts, top-k and windows over more rows than a batch or a morsel holds.
create temp table big as
select n as id, n / 4 as run, (n * 7919) % 30011 as scattered, (n::int8 * 2654435761) % 1000003 * 1000003 as sparse,
       case when n % 11 > 0 then n % 97 end as small, (((n * 31) % 20001 - 10000) / 100.0)::numeric(9,2) as price,
       'key ' || (n * 13) % 20011 || repeat('x', n % 3 * 6) as label, 'c' || n % 5 as code, (n % 1013)::float8 / 8 as weight
from generate_series(1, 40000) as n;
--> SELECT 40000
--! parquet big
select id from big where small = 5 offset 300 limit 4;
--> id:int4
--> 32015
--> 32112
--> 32209
--> 32306
select md5(string_agg(id::text, ',')) from (select id from big order by label, id) q;
--> md5:text
--> c5bd3c3b4084facab0e750d6453d5f5a
select id from big order by label, id offset 700 limit 3;
--> id:int4
--> 23883
--> 3872
--> 8490
select md5(string_agg(id::text, ',')) from (select id from big order by small desc, price, id) q;
--> md5:text
--> 2a8072463c807d9d04ee29a4a9610797
select id from big order by small desc, price, id offset 700 limit 3;
--> id:int4
--> 15609
--> 34320
--> 17545
select md5(string_agg(id::text, ',')) from (select id from big order by code desc, small nulls first, weight desc, id) q;
--> md5:text
--> 9786f93eae390473cdef5ff4284a08e9
select id from big order by code desc, small nulls first, weight desc, id offset 700 limit 3;
--> id:int4
--> 29414
--> 10164
--> 22319
select md5(string_agg(id::text, ',')) from (select id from big order by price / 7 desc, id) q;
--> md5:text
--> 189a9e5a88795156741db49de3e236f4
select id from big order by price / 7 desc, id offset 700 limit 3;
--> id:int4
--> 27732
--> 4505
--> 24506
select md5(string_agg(id::text, ',')) from (select id from big order by sparse) q;
--> md5:text
--> f577fe83ffe74b0caa015c518f41e558
select id from big order by sparse offset 700 limit 3;
--> id:int4
--> 3670
--> 18995
--> 34320
select count(*) from (select id from big order by small fetch first 500 rows with ties) q;
--> count:int8
--> 751
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select id, r from (select id, rank() over (partition by small order by code desc, run / 9) r from big) q where r <= 3) q) q;
--> count:int8 | md5:text
--> 294 | e549233d66cbb6e0970b6e3c65019de8
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select distinct on (scattered / 10) id from big order by scattered / 10, price desc, id) q) q;
--> count:int8 | md5:text
--> 3002 | 9db98cf6175f5a765042f5b401019b86
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select id, sum(price) over w, count(small) over w, avg(small) over w, max(label) over w, sum(weight) over w, rank() over w from big where id <= 9000 window w as (partition by small order by id)) q) q;
--> count:int8 | md5:text
--> 9000 | 283cf4d3a6e679133a71fa304a71a959
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select id, sum(price) over w, count(small) over w, avg(small) over w, max(label) over w, sum(weight) over w, rank() over w from big where id <= 9000 window w as (order by run)) q) q;
--> count:int8 | md5:text
--> 9000 | a674d7ba3cc42c97d8109e8659471429
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select id, sum(price) over w, count(small) over w, avg(small) over w, max(label) over w, sum(weight) over w, rank() over w from big where id <= 9000 window w as (partition by scattered)) q) q;
--> count:int8 | md5:text
--> 9000 | 78c16ebf5b7dd924952f268204d9a5a9
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select id, sum(price) over w, count(small) over w, avg(small) over w, max(label) over w, sum(weight) over w, rank() over w from big where id <= 9000 window w as (partition by small order by id rows between 40 preceding and 3 following)) q) q;
--> count:int8 | md5:text
--> 9000 | ef0d554fa50dace2c4577341c181e112
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select id, sum(price) over w, count(small) over w, avg(small) over w, max(label) over w, sum(weight) over w, rank() over w from big where id <= 9000 window w as (partition by code order by run groups between 20 preceding and 1 following exclude ties)) q) q;
--> count:int8 | md5:text
--> 9000 | 82ffd7294d140d7cd2de4a907ec0b7bc
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select id, sum(price) over w, count(small) over w, avg(small) over w, max(label) over w, sum(weight) over w, rank() over w from big where id <= 9000 window w as (partition by small order by price desc range between 9.5 preceding and 1 preceding)) q) q;
--> count:int8 | md5:text
--> 9000 | a6e8f326b15f95ac5d97bc39da068281
