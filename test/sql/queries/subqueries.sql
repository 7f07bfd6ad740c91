-- Subqueries of every kind, correlated or not.
create temp table a (k int, x int, s text);
insert into a values (1, 10, 'one'), (2, 20, 'two'), (2, 0, 'deux'), (3, null, null), (null, 50, 'none'), (5, 5, 'five');
create temp table b (k int, y int, n numeric(6,2));
insert into b values (1, 1, 1.50), (1, 2, 2.25), (2, null, 3.00), (4, 0, null), (null, 7, 0.10), (5, 5, 5.00);
create temp table c (k bigint, z int);
insert into c values (1, 100), (2, 200), (4, 400), (6, 600);
create temp table e (k int, v int);
--! parquet a b c
select k, (select max(y) from b) from a;
select k, (select y from b where false) from a;
select k, (select y from b where b.k = a.k) from a;
select k, (select y from b where b.k = a.k) from a where k > 1;
select (select y from b) from e;
select k, (select count(*) from b where b.k = a.k) from a;
select k, (select count(*) + a.x from b where b.k = a.k) from a;
select k, (select count(*) from b where b.k > a.k) from a;
select k, (select count(*) from b where b.k = a.k group by b.k) from a;
select k, (select count(*) from b where b.k = a.k having count(*) = 0) from a;
select k, (select coalesce(sum(y), -1) from b where b.k is not distinct from a.k) from a;
select k, (select sum(y * a.x) from b where b.k = a.k) from a;
select k, (select count(distinct y) from b where b.k = a.k or b.y = a.k) from a;
select k, (select string_agg(y::text, '<' order by y) from b where b.k <= a.k) from a;
select k, (select 7 from c where c.k = a.k) from a;
select k, (select a.x) from a;
select k, (select a.x where a.k > 1) from a;
select k, (select y from b where b.k = a.k order by y desc nulls last limit 1) from a;
select k, (select max(r) from (select rank() over (order by y) r from b where b.k <= a.k) t) from a;
select k from a where (select count(*) from b where b.k = a.k) = 0;
select k from a where x > (select avg(y) from b where b.k = a.k);
select a.k from a join c using (k) where a.x = (select distinct y * 10 from b where y = 1);
select k, (select (select count(*) from c where c.k between a.k and b.k) from b where b.y = 0) from a;
select k from a where exists (select from b where b.k = a.k and exists (select from c where c.k = b.k and c.z > a.x * 10));
select k, (with t as (select y from b where b.k = a.k) select count(*) from t, t u) from a;
select k, (with recursive t (n) as (select 1 union all select n + 1 from t where n < a.k) select sum(n) from t) from a;
select k, array(select y from b where b.k = a.k order by y desc) from a;
select array(select s from a where false);
-- EXISTS
select k from a where exists (select from b where b.k = a.k);
select k from a where not exists (select from b where b.k = a.k);
select k from a where not exists (select from b where b.k = a.k and b.y <> a.k);
select k from a where not exists (select from b where a.x > 10);
select k, exists (select 1 / 0 from b where b.k = a.k limit 1) from a;
select k from a where exists (select from b where b.k = a.k) or exists (select from c where c.k = a.k + 3);
select k from a where exists (select max(y) from b where b.k = a.k and false);
select k from a where exists (select from b where b.k = a.k limit 0);
-- IN, ANY and ALL
select k, k in (select k from b), k not in (select k from b), k in (select k from e), k not in (select k from c) from a;
select k from a where k not in (select k from b);
select k from a where k not in (select k from b where k is not null);
select k from a where k not in (select k from e);
select k from c where k not in (select k + 1 from c);
select k from c where k not in (select z / 100 from c where z > 200);
select k, x in (select y * 10 from b where b.k = a.k) from a;
select k from a where x not in (select y * 10 from b where b.k = a.k);
select k, (k, x) in (select k, y * 10 from b), (k, x) not in (select k, y * 10 from b where k is not null) from a;
select k, k > any (select y from b where y > 1), k >= all (select y from b where b.k = a.k), k < all (select k from e) from a;
select k from a where k in (select max(k) from b where b.y < a.x);
select k, (k, x) = (select k, y from b where y = 5), (k, x) < (select 2, 10) from a;
select k, k = any (array[1, x]), k <> all ('{1,2}'), k > any ('{2,null}'), s like any ('{o%,t%}'), k = any (null::int[]) from a;
select k, k = any (array(select k from c)), k < all (array(select k from c where k > 2)) from a;
-- Values that are equal and yet differ
select v, (select t.v::text from c limit 1) from (values (1.0), (1.00)) t (v);
select (select j->>'a' from c limit 1) from (values ('{"a":1}'::json), ('{"a":2}')) t (j);
select count(distinct (select random() + t.v from c limit 1)) from (values (1), (1), (1)) t (v);
-- With grouping
select k, (select count(*) from b where b.k = a.k) from a group by k;
select k, sum((select count(*) from b where b.k = a.k)) from a group by k having exists (select from c where c.k = a.k);
select (select max(a.x)) from a;
select k, (select sum(a.x) + min(y) from b) from a group by k;
select k, sum(x) in (select y * 10 from b) from a group by k;
select k, (select z from c where c.k = a.k) from a group by rollup (k);
select (select z from c where c.k = a.k), count(*) from a group by 1;
-- In other places
select k from a order by (select count(*) from b where b.k = a.k), k, x;
select k from c order by k desc limit (select count(*) from a where k = 2) offset (select 1);
values ((select max(k) from a), 1), (2, (select min(y) from b));
select k, sum((select 1)) over (order by (select a.k)) from a;
