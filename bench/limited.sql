-- What the mode "limited" adds to TPC-H: work on all of lineitem, with small results.

-- name: large/sort
select count(*), max(l_comment), max(l_shipinstruct), max(l_shipmode), max(l_returnflag), max(l_linestatus), min(l_shipdate),
  max(l_commitdate - l_receiptdate), sum(l_orderkey + l_partkey + l_suppkey + l_linenumber), sum(l_quantity + l_extendedprice + l_discount + l_tax)
from (select * from lineitem order by l_shipdate, l_extendedprice, l_orderkey, l_linenumber offset 1234567) s

-- name: large/window
select count(*), sum(running), sum(place), max(l_comment) from (
  select l_comment, sum(l_extendedprice) over w as running, rank() over w as place from lineitem
  window w as (partition by l_partkey order by l_shipdate)) s

-- name: large/one-window
select count(*), sum(running), sum(place) from (
  select sum(l_quantity) over w as running, row_number() over w as place from lineitem
  window w as (order by l_extendedprice, l_orderkey, l_linenumber rows unbounded preceding)) s

-- name: large/groups
select count(*), sum(n), sum(total), max(latest) from (
  select count(*) as n, sum(l_extendedprice) as total, max(l_shipdate) as latest from lineitem
  group by l_orderkey, l_linenumber) s

-- name: large/create
drop table if exists copied; create table copied as table lineitem;
select count(*), sum(l_extendedprice), max(l_comment) from copied
-- duckdb:
copy lineitem to 'copied.parquet';
select count(*), sum(l_extendedprice), max(l_comment) from 'copied.parquet'
