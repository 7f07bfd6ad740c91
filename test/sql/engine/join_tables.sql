-- Each kind of join table: dense, ranked, hashed, and searched by range.
create temp table big as
select n as id, n / 4 as run, (n * 7919) % 30011 as scattered, (n::int8 * 2654435761) % 1000003 * 1000003 as sparse,
       case when n % 11 > 0 then n % 97 end as small, (((n * 31) % 20001 - 10000) / 100.0)::numeric(9,2) as price,
       'key ' || (n * 13) % 20011 || repeat('x', n % 3 * 6) as label, 'c' || n % 5 as code, (n % 1013)::float8 / 8 as weight
from generate_series(1, 40000) as n;
--> SELECT 40000
--! parquet big
select count(*) from big;
--> count:int8
--> 40000
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a  join (select * from big where small < 40) b on a.id = b.scattered;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 5003 | 5003 | 5003 | 0 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a left join (select * from big where small < 40) b on a.id = b.scattered;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 13391 | 13391 | 5003 | 0 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a full join (select * from big where small < 40) b on a.id = b.scattered;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 23403 | 13391 | 15015 | 0 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), sum(id) from big a where small = 3 and not exists (select from big b where b.code <> 'c1' and a.id = b.scattered);
--> count:int8 | sum:int8
--> 133 | 3847128
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a  join (select * from big where small < 40) b on a.id * 100 = b.scattered * 300;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 6669 | 6669 | 6669 | 89009352 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a left join (select * from big where small < 40) b on a.id * 100 = b.scattered * 300;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 13409 | 13409 | 6669 | 89009352 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a full join (select * from big where small < 40) b on a.id * 100 = b.scattered * 300;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 21755 | 13409 | 15015 | 89009352 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), sum(id) from big a where small = 3 and not exists (select from big b where b.code <> 'c1' and a.id * 100 = b.scattered * 300);
--> count:int8 | sum:int8
--> 268 | 5348220
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a  join (select * from big where small < 40) b on a.sparse = b.sparse;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 5005 | 5005 | 5005 | 25007419 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a left join (select * from big where small < 40) b on a.sparse = b.sparse;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 13333 | 13333 | 5005 | 25007419 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a full join (select * from big where small < 40) b on a.sparse = b.sparse;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 23343 | 13333 | 15015 | 25007419 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), sum(id) from big a where small = 3 and not exists (select from big b where b.code <> 'c1' and a.sparse = b.sparse);
--> count:int8 | sum:int8
--> 75 | 1511000
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a  join (select * from big where small < 40) b on a.label = b.label;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 5005 | 5005 | 5005 | 25007419 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a left join (select * from big where small < 40) b on a.label = b.label;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 13333 | 13333 | 5005 | 25007419 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a full join (select * from big where small < 40) b on a.label = b.label;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 23343 | 13333 | 15015 | 25007419 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), sum(id) from big a where small = 3 and not exists (select from big b where b.code <> 'c1' and a.label = b.label);
--> count:int8 | sum:int8
--> 75 | 1511000
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a  join (select * from big where small < 40) b on a.scattered = b.id and a.code = b.code;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 1001 | 1001 | 1001 | 5094452 | key 9980xxxxxx
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a left join (select * from big where small < 40) b on a.scattered = b.id and a.code = b.code;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 13333 | 13333 | 1001 | 5094452 | key 9980xxxxxx
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a full join (select * from big where small < 40) b on a.scattered = b.id and a.code = b.code;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 27347 | 13333 | 15015 | 5094452 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), sum(id) from big a where small = 3 and not exists (select from big b where b.code <> 'c1' and a.scattered = b.id and a.code = b.code);
--> count:int8 | sum:int8
--> 312 | 6224844
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a  join (select * from big where small < 40) b on a.price = b.price::numeric(12,4) and a.small = b.small;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 5005 | 5005 | 5005 | 25007419 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a left join (select * from big where small < 40) b on a.price = b.price::numeric(12,4) and a.small = b.small;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 13333 | 13333 | 5005 | 25007419 | key 9999
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a full join (select * from big where small < 40) b on a.price = b.price::numeric(12,4) and a.small = b.small;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 23343 | 13333 | 15015 | 25007419 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), sum(id) from big a where small = 3 and not exists (select from big b where b.code <> 'c1' and a.price = b.price::numeric(12,4) and a.small = b.small);
--> count:int8 | sum:int8
--> 75 | 1511000
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a  join (select * from big where small < 40) b on a.run = b.run and a.id <> b.id;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 15014 | 15014 | 15014 | 74923941 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a left join (select * from big where small < 40) b on a.run = b.run and a.id <> b.id;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 22530 | 22530 | 15014 | 74923941 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), count(a.id), count(b.id), sum(a.id - b.scattered), max(b.label) from (select * from big where id % 3 = 0) a full join (select * from big where small < 40) b on a.run = b.run and a.id <> b.id;
--> count:int8 | count:int8 | count:int8 | sum:int8 | max:text
--> 25033 | 22530 | 17517 | 74923941 | key 9xxxxxxxxxxxx
--! needs-rules
select count(*), sum(id) from big a where small = 3 and not exists (select from big b where b.code <> 'c1' and a.run = b.run and a.id <> b.id);
--> count:int8 | sum:int8
--> 0 | NULL
select count(*), count(b.id), sum(a.id + b.id) from (select * from big where id % 199 = 0) a left join (select * from big where id % 13 = 0) b on b.scattered between a.id - 40 and a.id + 40;
--> count:int8 | count:int8 | sum:int8
--> 1293 | 1242 | 43199161
select count(*), count(b.id), sum(a.id + b.id) from (select * from big where id % 199 = 0) a left join (select * from big where id % 13 = 0) b on a.id >= b.scattered and a.id < b.scattered + b.small;
--> count:int8 | count:int8 | sum:int8
--> 713 | 663 | 22973379
select count(*), count(b.id), sum(a.id + b.id) from (select * from big where id % 199 = 0) a left join (select * from big where id % 13 = 0) b on b.code = a.code and b.price > a.price and b.price <= a.price + 2;
--> count:int8 | count:int8 | sum:int8
--> 1227 | 1227 | 49211675
select count(*), count(b.id), sum(a.id + b.id) from (select * from big where id % 199 = 0) a left join (select * from big where id % 13 = 0) b on b.label < a.label and b.small > a.small + 80;
--> count:int8 | count:int8 | sum:int8
--> 3688 | 3519 | 140343952
select count(*), sum((select b.id from (select * from big where id % 13 = 0) b where b.code = a.code and b.scattered <= a.scattered order by b.scattered desc, b.id limit 1)) from (select * from big where id % 199 = 0) a;
--> count:int8 | sum:int8
--> 201 | 5432583
select count(*), sum((select min(b.price) from (select * from big where id % 13 = 0) b where b.price > a.price)) from (select * from big where id % 199 = 0) a;
--> count:int8 | sum:numeric
--> 201 | 15.50
select count(*), sum(n.scattered) from (select * from big where id % 199 = 0) a, lateral (select b.scattered from (select * from big where id % 13 = 0) b where b.scattered > a.id order by b.scattered limit 3) n;
--> count:int8 | sum:int8
--> 450 | 6767781
