-- Enough groups to be partitioned, with every kind of key.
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
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by run) q) q;
--> count:int8 | md5:text
--> 10001 | 6a5371d2f64687d5d39285ce2a4a196d
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by scattered) q) q;
--> count:int8 | md5:text
--> 30011 | 3586bcadd6b113bafc95a89f036e1404
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by sparse) q) q;
--> count:int8 | md5:text
--> 40000 | 878f37e9f84df61182acbfcd1cf0dc0f
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by label) q) q;
--> count:int8 | md5:text
--> 40000 | 878f37e9f84df61182acbfcd1cf0dc0f
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by price) q) q;
--> count:int8 | md5:text
--> 20001 | 2e51fa66c1105077b8103474b1c28b58
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by weight) q) q;
--> count:int8 | md5:text
--> 1013 | 01514b2dc52d77464286b2a74febbe61
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by scattered, code) q) q;
--> count:int8 | md5:text
--> 40000 | 878f37e9f84df61182acbfcd1cf0dc0f
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by label, small) q) q;
--> count:int8 | md5:text
--> 40000 | 878f37e9f84df61182acbfcd1cf0dc0f
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by sparse, scattered, id % 3) q) q;
--> count:int8 | md5:text
--> 40000 | 878f37e9f84df61182acbfcd1cf0dc0f
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by scattered * interval '1 day') q) q;
--> count:int8 | md5:text
--> 30011 | 3586bcadd6b113bafc95a89f036e1404
select count(*), md5(string_agg(r, '' order by r)) from (select row(q.*)::text as r from (select count(*) a, count(small) b, sum(price) c, avg(small) d, min(label) e, max(price) f, min(id) g, sum(weight) h from big group by price / 7) q) q;
--> count:int8 | md5:text
--> 20001 | 2e51fa66c1105077b8103474b1c28b58
select code, sum(case when small > 50 then price else 0 end), sum(case when small > 500 then price else 0 end), avg(price / 3) from big group by code;
--> code:text | sum:numeric | sum:numeric | avg:numeric
--> c0 | 829.56 | 0 | 0.03166041666666666672
--> c1 | 1114.39 | 0 | -0.00665416666666666673
--> c2 | 63.44 | 0 | -0.02832708333333333334
--> c3 | -964.57 | 0 | -0.00833124999999999998
--> c4 | -572.06 | 0 | 0.01166458333333333333
select code, sum(sparse * 9000000), sum(sparse::numeric * sparse * sparse), sum(sparse::numeric * sparse * sparse * sparse) from big group by code;
--> code:text | sum:numeric | sum:numeric | sum:numeric
--> c0 | 35996718832832529000000 | 1999458858718040158659116285039671240059 | 1599414726543859513881799177039885864614880646116897
--> c1 | 36009976529605500000000 | 2001123921957849753293083324338041671510 | 1601100151841294799154755120293909860611669144450738
--> c2 | 36004412091912237000000 | 2000563587315507423324510420371510887721 | 1600603581440825629109476176767638856321701174595361
--> c3 | 36016847762219136000000 | 2001791208798724379363477364362643142226 | 1601750473564659264996211070803160290385159903988946
--> c4 | 36020283378525954000000 | 2002352219153611101638286068832840355180 | 1602376323386927685983075997042675049191324860658018
select code, sum(case when id = 77 then 'NaN' else price end), max(price * 1e40), min(price * 1e-300) > -1 from big group by code;
--> code:text | sum:numeric | max:numeric | ?column?:bool
--> c0 | 759.85 | 1000000000000000000000000000000000000000000.00 | t
--> c1 | -159.70 | 1000000000000000000000000000000000000000000.00 | t
--> c2 | NaN | 999700000000000000000000000000000000000000.00 | t
--> c3 | -199.95 | 999800000000000000000000000000000000000000.00 | t
--> c4 | 279.95 | 999900000000000000000000000000000000000000.00 | t
select code, count(distinct small), count(distinct label), sum(100 / small) filter (where small <> 0) from big group by code;
--> code:text | count:int8 | count:int8 | sum:int8
--> c0 | 97 | 8000 | 35883
--> c1 | 97 | 8000 | 35958
--> c2 | 97 | 8000 | 35897
--> c3 | 97 | 8000 | 35844
--> c4 | 97 | 8000 | 35863
select sum(id * 100000) from big;
--> ERROR 22003: integer out of range
select sum(x), count(*), sum(x * n) from big, unnest(array[price, small, null]) with ordinality as u(x, n);
--> sum:numeric | count:int8 | sum:numeric
--> 1744443.30 | 120000 | 3488886.30
select count(*), sum(c), max(k) from (select (n % 140000)::text as k, count(*) as c from generate_series(1, 300000) as n group by 1) q;
--> count:int8 | sum:numeric | max:text
--> 140000 | 300000 | 99999
select small % 3, small, upper(code), code, small + length(code), 7, count(*) from big where small < 2 group by 1, 2, 3, 4, 5, 6;
--> ?column?:int4 | small:int4 | upper:text | code:text | ?column?:int4 | ?column?:int4 | count:int8
--> 0 | 0 | C0 | c0 | 2 | 7 | 75
--> 0 | 0 | C1 | c1 | 2 | 7 | 75
--> 0 | 0 | C2 | c2 | 2 | 7 | 75
--> 0 | 0 | C3 | c3 | 2 | 7 | 75
--> 0 | 0 | C4 | c4 | 2 | 7 | 75
--> 1 | 1 | C0 | c0 | 3 | 7 | 75
--> 1 | 1 | C1 | c1 | 3 | 7 | 76
--> 1 | 1 | C2 | c2 | 3 | 7 | 75
--> 1 | 1 | C3 | c3 | 3 | 7 | 75
--> 1 | 1 | C4 | c4 | 3 | 7 | 75
select small, 100 / small from big group by 1, 2;
--> ERROR 22012: division by zero
select x::text, count(*) from (values (1.0), (1.00), (1.0)) as v(x) group by x, 1;
--> x:text | count:int8
--> 1.0 | 2
--> 1.00 | 1
select x::text, count(*) from (values (0::float8), (-0::float8), ('-0')) as v(x) group by x, 1;
--> x:text | count:int8
--> -0 | 2
--> 0 | 1
select min(name), max(name), max(name) filter (where id > 30000 and small = 3), min(name) filter (where id < 0)
from big left join (values (1, 'm'), (2, 'z'), (3, 'b'), (4, null)) as v(k, name) on small = k;
--> min:text | max:text | max:text | min:text
--> b | z | b | NULL
select sum(x * x) from (select case when n = 150 then 1e200 else n - 100 end::float8 as x from generate_series(1, 300) as n) as q;
--> ERROR 22003: value out of range: overflow
select sum(x * x) from (select case when n = 150 then -1e-200 else n - 100 end::float8 as x from generate_series(1, 300) as n) as q;
--> ERROR 22003: value out of range: underflow
select sum(x * -x), sum(x - 1), sum(x + x) from (select nullif(n - 100, 7)::float8 as x from generate_series(1, 300) as n) as q;
--> sum:float8 | sum:float8 | sum:float8
--> -3015001 | 14844 | 30286
