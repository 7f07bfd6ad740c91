-- Wrong answers that other engines have shipped.

-- NOT IN, with a NULL on either side.
select x from (values (5), (6)) a(x) where x not in (select y from (values (5), (null)) b(y));
--> x:int4
create temp table n (v int not null);
--> CREATE TABLE
insert into n values (8);
--> INSERT 0 1
select v from n where null::int not in (select v from n);
--> v:int4
select v from n where null::int not in (select v from n where v < 0);
--> v:int4
--> 8

-- A filter on the padded side of an outer join.
select a.k from (values (1), (2)) a(k) left join (values (1)) b(k) on a.k = b.k where b.k is null;
--> k:int4
--> 2

-- Decimal division is exact.
select 10000000000000001::numeric(38,4) / 1::numeric(38,4);
--> ?column?:numeric
--> 10000000000000001.0000

-- A date becomes midnight in the session's zone.
set timezone = 'Asia/Tokyo';
--> SET
select date '2024-05-01'::timestamptz, date_trunc('day', date '2024-05-01');
--> timestamptz:timestamptz | date_trunc:timestamptz
--> 2024-05-01 00:00:00+09 | 2024-05-01 00:00:00+09
select pg_typeof(date_trunc('day', date '2024-05-01'));
--> pg_typeof:regtype
--> timestamp with time zone
reset timezone;
--> RESET

-- Parquet's statistics leave NaN out.
create temp table f (x float8);
--> CREATE TABLE
insert into f values (7), ('NaN');
--> INSERT 0 2
--! parquet f
select count(*) from f where x <> 7;
--> count:int8
--> 1
select x from f where x > 100;
--> x:float8
--> NaN
select min(x), max(x) from f;
--> min:float8 | max:float8
--> 7 | NaN

-- The last timestamp that most systems have.
create temp table far (ts timestamp);
--> CREATE TABLE
insert into far values ('9999-12-31'), ('0001-01-01');
--> INSERT 0 2
--! parquet far
select min(ts), max(ts) from far;
--> min:timestamp | max:timestamp
--> 0001-01-01 00:00:00 | 9999-12-31 00:00:00

-- What Tableau and Grafana send first.
set client_min_messages = warning; set client_encoding = 'UTF8'; set extra_float_digits = 3; set timezone = 'UTC';
--> SET
--> SET
--> SET
--> SET
select current_setting('server_version_num')::int >= 100000;
--> ?column?:bool
--> t
