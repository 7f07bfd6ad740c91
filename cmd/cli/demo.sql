-- A made-up year of bicycle hire, the same at every run.
create table stations using csv as
select n as station, name, (array['Centre', 'Harbour', 'University', 'Old Town'])[n % 4 + 1] as district
from unnest(array[
	'Market Square', 'North Quay', 'Library', 'Castle Gate', 'Central Station', 'Ferry Dock',
	'Botanic Garden', 'Clock Tower', 'Town Hall', 'Lighthouse', 'Observatory', 'Mill Lane'
]) with ordinality as names (name, n);

create table weather using parquet as
select date '2025-01-01' + n as day, (11 - 9 * cos(n / 58.1) + 3 * sin(n * n))::numeric(3, 1) as celsius, sin(n * 7.3) > 0.5 as rain
from generate_series(0, 364) as n;

create table trips as
select n as trip, timestamp '2025-01-01' + n * interval '31.5 s' as started, 1 + (draw * draw * 12)::int % 12 as station, minutes,
	(1 + minutes * 0.15)::numeric(6, 2) as fare
from generate_series(1, 1000000) as n,
	lateral (select abs(sin(n * 12.9898::float8)) as draw, 4 + n::bigint * 7919 % 53 as minutes) as chance;

comment on table trips is 'One row for each hire';
