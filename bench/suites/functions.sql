-- The functions suite. The first section makes the table, in DuckDB. Each other is a query in PostgreSQL's
-- SQL, followed by DuckDB's where that differs. Results are folded so that sending them takes no time.
-- name: table
create table events as
select
    n as id,
    (hash(n, 1) % 1000)::int as shop,
    (hash(n, 2) % 1000000)::int as customer,
    case when hash(n, 3) % 20 > 0 then (hash(n, 4) % 100)::int end as quantity,
    ((hash(n, 5) % 10000000 + 1)::decimal(12,0) * 0.01)::decimal(12,2) as price,
    (hash(n, 6) % 1000000000 + 1)::double / 1e6 as weight,
    date '2015-01-01' + (hash(n, 7) % 3650)::int as day,
    timestamp '2015-01-01' + to_seconds((hash(n, 8) % 315360000)::bigint) as moment,
    ['red', 'green', 'blue', 'Café', 'ochre', 'violet'][(hash(n, 9) % 6)::int + 1] as colour,
    'user' || hash(n, 10) % 100000000 || '@' || ['example.com', 'example.org', 'mail.example.net'][(n % 3)::int + 1] as email,
    (hash(n, 11) % 100000000)::text as digits,
    '{"k": ' || hash(n, 12) % 1000000 || ', "tag": "t' || n % 50 || '", "list": [1, 2, 3]}' as document,
    md5(n::text) as hex
from range(getvariable('row_count')) as r(n);
-- name: math/integer
select sum(abs(customer - shop) % 97), sum(customer / (shop + 1)), sum(customer & 255) from events;
-- name: math/float
select sum(sqrt(weight)), sum(ln(weight)), sum(power(weight, 1.5)), sum(floor(weight)) from events;
-- name: math/trigonometry
select sum(abs(sin(weight))), sum(atan(weight)) from events;
-- name: math/numeric
select sum(round(price * 1.075, 2)), sum(ceil(price)), sum(abs(price - 500)) from events;
-- name: math/division
select sum(price / (shop + 1)) from events;
-- name: cast/to-text
select sum(length(customer::text)), sum(length(price::text)), max(day::text) from events;
-- name: cast/from-text
select sum(digits::bigint), sum(digits::numeric(12,2)), sum(digits::float8) from events;
-- name: string/case
select max(upper(email)), min(lower(colour)) from events;
-- name: string/slice
select max(substr(email, 5, 6)), max(left(email, 7)), max(split_part(email, '@', 2)) from events;
-- name: string/search
select sum(strpos(email, '@')), sum(length(email)), count(*) filter (where starts_with(email, 'user9')) from events;
-- name: string/build
select max(colour || ':' || email), max(replace(email, 'example', 'x')), max(lpad(digits, 10, '0')) from events;
-- name: binary/hash
select max(md5(email)) from events;
-- name: binary/encode
select max(encode(email::bytea, 'base64')) from events;
-- duckdb:
select max(base64(email::blob)) from events;
-- name: pattern/like
select count(*) filter (where email like '%12%.org'), count(*) filter (where email ilike 'USER1%NET') from events;
-- name: pattern/regexp-match
select count(*) from events where email ~ '^user[0-4]+@.*\.(com|org)$';
-- name: pattern/regexp-replace
select max(regexp_replace(email, '[0-9]+', '#')) from events;
-- name: format/to-char
select max(to_char(moment, 'YYYY-MM-DD HH24:MI')) from events;
-- duckdb:
select max(strftime(moment, '%Y-%m-%d %H:%M')) from events;
-- name: format/to-date
select max(to_date(to_char(moment, 'DD/MM/YYYY'), 'DD/MM/YYYY')) from events;
-- duckdb:
select max(strptime(strftime(moment, '%d/%m/%Y'), '%d/%m/%Y')::date) from events;
-- name: datetime/extract
select sum(extract(year from day)), sum(extract(hour from moment)), sum(extract(dow from moment)) from events;
-- name: datetime/truncate
select max(date_trunc('month', moment)), min(date_trunc('hour', moment)) from events;
-- name: datetime/arithmetic
select max(moment + interval '1 month 2 days'), sum(day - date '2015-01-01') from events;
-- name: datetime/zone
select max(moment at time zone 'UTC' at time zone 'America/New_York') from events;
-- name: uuid/parse
select max(hex::uuid::text) from events;
-- name: json/extract
select sum((document::json ->> 'k')::int) from events;
-- name: json/jsonb
select max(document::jsonb ->> 'tag') from events;
-- duckdb:
select max(document::json ->> 'tag') from events;
-- name: json/build
select count(json_build_object('id', id, 'colour', colour)) from events;
-- duckdb:
select count(json_object('id', id, 'colour', colour)) from events;
-- name: array/build
select sum((array[shop, customer, 3])[shop % 3 + 1]) from events;
-- name: array/split
select sum(array_length(string_to_array(email, '.'), 1)) from events;
-- name: array/unnest
select sum(x) from (select unnest(array[shop, customer]) as x from events) as s;
-- name: conditional/case
select sum(case when quantity < 10 then price when quantity < 50 then price * 2 else 0 end),
    sum(coalesce(quantity, 0)), sum(greatest(shop, quantity)), count(nullif(colour, 'red')) from events;
-- name: aggregate/many-groups
select count(*), max(total) from (select sum(price) as total from events group by customer) as s;
-- name: aggregate/distinct
select count(distinct customer), count(distinct email) from events;
-- name: aggregate/statistics
select colour, stddev(weight), var_pop(weight), regr_avgx(weight, customer), bool_or(shop = 7) from events group by 1 order by 1;
-- name: aggregate/percentile
select colour, percentile_cont(0.9) within group (order by weight) from events group by 1 order by 1;
-- name: aggregate/list
select sum(length(s)), sum(array_length(a, 1)) from (
    select string_agg(colour, ',') as s, array_agg(customer) as a from events group by shop) as s;
-- name: aggregate/rollup
select count(*), sum(total) from (select sum(price) as total from events group by rollup (colour, shop)) as s;
-- name: series/integers
select sum(n) from generate_series(1, 10000000) as s(n);
-- name: window/rank
select sum(r) from (select rank() over (partition by shop order by price) as r from events) as s;
-- name: window/running-sum
select max(r) from (select sum(price) over (partition by shop order by id) as r from events) as s;
-- name: window/moving
select sum(r) from (select max(customer) over (order by id rows between 100 preceding and current row) as r from events) as s;
-- name: window/lag
select sum(r) from (select lag(price) over (partition by customer order by id) as r from events) as s;
-- name: window/top-per-group
select sum(price) from (select price, row_number() over (partition by shop order by price desc) as r from events) as s where r <= 3;
-- name: sort/integer
select customer from events order by customer limit 10 offset 9000000;
-- name: sort/text
select email from events order by email limit 10 offset 9000000;
-- name: sort/several-keys
select colour, day, weight, id from events order by colour, day desc, weight, id limit 10 offset 9000000;
-- name: sort/top
select id, price from events order by price desc, id limit 100;
