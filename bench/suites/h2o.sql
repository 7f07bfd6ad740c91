-- Group-bys and joins in the manner of the h2o benchmark. See functions.sql for the form of this file.
-- Some keys are sparse and some are text, and some columns have NULLs.
-- name: tables
create macro pick(n, salt, choices) as (hash(n, salt) % choices::ubigint)::bigint + 1;
create table g as
select
    'id' || lpad(pick(n, 1, 100)::text, 3, '0') as id1,
    case when pick(n, 11, 20) > 1 then 'id' || lpad(pick(n, 2, 100)::text, 3, '0') end as id2,
    'id' || lpad(pick(n, 3, getvariable('row_count') / 100)::text, 10, '0') as id3,
    pick(n, 4, 100)::int as id4,
    case when pick(n, 12, 20) > 1 then pick(n, 5, 100)::int end as id5,
    pick(n, 6, getvariable('row_count') / 100)::int as id6,
    pick(n, 7, 5)::int as v1,
    case when pick(n, 13, 20) > 1 then pick(n, 8, 15)::int end as v2,
    pick(n, 9, 100000000)::double / 1e6 as v3
from range(getvariable('row_count')) as r(n);
create macro sparse(key) as key * 1000003 + 7;
create table x as
select id1::int as id1, id2::int as id2, id3::int as id3, sparse(id3) as wide, 'id' || id2 as id5, pick(n, 4, 100000000)::double / 1e6 as v1
from (
    select n, pick(n, 1, 11) as id1, pick(n, 2, getvariable('row_count') / 900) as id2, pick(n, 3, getvariable('row_count') * 1.1) as id3
    from range(getvariable('row_count')) as r(n));
create table small as select n::int as id1, 'id' || n as id4, pick(n, 5, 100000000)::double / 1e6 as v2 from range(1, 11) as r(n);
create table medium as
select n::int as id2, 'id' || n as id5, pick(n, 1, 10)::int as id1, pick(n, 6, 100000000)::double / 1e6 as v2
from range(1, (getvariable('row_count') / 1000)::bigint + 1) as r(n) order by hash(n);
create table big as
select n::int as id3, sparse(n) as wide, pick(n, 7, 100000000)::double / 1e6 as v2
from range(1, getvariable('row_count') + 1) as r(n) order by hash(n);
-- name: group/1
select id1, sum(v1) as v1 from g group by id1 order by id1;
-- name: group/2
select count(*) as n, count(id2) as named, max(id1) as id1, max(v1) as v1 from (select id1, id2, sum(v1) as v1 from g group by id1, id2) as t;
-- name: group/3
select count(*) as n, max(id3) as id3, max(v1) as v1, sum(v3) as v3 from (select id3, sum(v1) as v1, avg(v3) as v3 from g group by id3) as t;
-- name: group/4
select id4, avg(v1) as v1, avg(v2) as v2, avg(v3) as v3 from g group by id4 order by id4;
-- name: group/5
select count(*) as n, max(id6) as id6, max(v1) as v1, max(v2) as v2, max(v3) as v3
from (select id6, sum(v1) as v1, sum(v2) as v2, sum(v3) as v3 from g group by id6) as t;
-- name: group/6
select count(*) as n, sum(middle) as middle, sum(spread) as spread
from (select id4, id5, percentile_cont(0.5) within group (order by v3) as middle, stddev(v3) as spread from g group by id4, id5) as t;
-- polars:
select count(*) as n, sum(middle) as middle, sum(spread) as spread
from (select id4, id5, median(v3) as middle, stddev(v3) as spread from g group by id4, id5) as t;
-- name: group/7
select count(*) as n, max(id3) as id3, sum(span) as span from (select id3, max(v1) - min(v2) as span from g group by id3) as t;
-- name: group/8
select count(*) as n, max(id6) as id6, sum(v3) as v3
from (select id6, v3, row_number() over (partition by id6 order by v3 desc) as place from g) as t where place <= 2;
-- name: group/9
select count(*) as n, sum(r2) as r2 from (select id2, id4, power(corr(v1, v2), 2) as r2 from g group by id2, id4) as t;
-- name: group/10
select count(*) as n, max(id3) as id3, max(v3) as v3, max(members) as members
from (select id1, id2, id3, id4, id5, id6, sum(v3) as v3, count(*) as members from g group by id1, id2, id3, id4, id5, id6) as t;
-- name: join/small
select count(*) as n, sum(v1) as v1, sum(v2) as v2, max(id4) as id4 from x join small on x.id1 = small.id1;
-- name: join/medium
select count(*) as n, sum(v1 * v2) as product from x join medium on x.id2 = medium.id2;
-- name: join/outer
select count(*) as n, count(v2) as matched, sum(v1 * v2) as product from x left join medium on x.id2 = medium.id2;
-- name: join/text
select count(*) as n, sum(v1 * v2) as product from x join medium on x.id5 = medium.id5;
-- name: join/big
select count(*) as n, sum(v1 * v2) as product from x join big on x.id3 = big.id3;
-- name: join/sparse
select count(*) as n, sum(v1 * v2) as product from x join big on x.wide = big.wide;
