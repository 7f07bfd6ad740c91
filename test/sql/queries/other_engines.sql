-- Queries that other engines have answered wrongly.
-- NOT IN with a NULL on the right keeps no row.
select x from (values (5), (6)) a (x) where x not in (select y from (values (5), (null)) b (y));
-- Nor does a NULL on the left, even against a NOT NULL column.
create temp table n (v int not null);
insert into n values (8);
select v from n where null::int not in (select v from n);
-- A filter on the padded side stays above an outer join.
select a.k from (values (1), (2)) a (k) left join (values (1)) b (k) on a.k = b.k where b.k is null;
-- Decimal division is exact.
select 10000000000000001::numeric(38,4) / 1::numeric(38,4);
-- Pruning by minimum and maximum keeps NaN.
create temp table f (x float8);
insert into f values (7), ('NaN');
--! parquet f
select count(*) from f where x <> 7;
select count(*) from f where x > 7;
-- A date becomes midnight in the session's zone.
set timezone = 'Asia/Tokyo';
select date '2024-05-01'::timestamptz, pg_typeof(date_trunc('day', date '2024-05-01'));
