-- Dates, times and intervals: input, output and casts.
set timezone = 'America/New_York';
--> SET
select s, s::date from unnest(array['1999-01-08', 'January 8, 1999', '1/8/1999', '01/02/03', '1999-Jan-08', 'Jan-08-1999', '08-Jan-1999', '08-Jan-99', '19990108', '990108',
  '1999.008', 'J2451187', 'January 8, 99 BC', '4714-11-24 BC', '5874897-12-31', 'epoch', '-infinity', 'Fri 8 Jan 1999', '2000-02-29 23:59:59+14', '1999 1 8', null]) s;
--> s:text | s:date
--> -infinity | -infinity
--> 01/02/03 | 2003-01-02
--> 08-Jan-1999 | 1999-01-08
--> 08-Jan-99 | 1999-01-08
--> 1/8/1999 | 1999-01-08
--> 1999 1 8 | 1999-01-08
--> 1999-01-08 | 1999-01-08
--> 1999-Jan-08 | 1999-01-08
--> 1999.008 | 1999-01-08
--> 19990108 | 1999-01-08
--> 2000-02-29 23:59:59+14 | 2000-02-29
--> 4714-11-24 BC | 4714-11-24 BC
--> 5874897-12-31 | 5874897-12-31
--> 990108 | 1999-01-08
--> Fri 8 Jan 1999 | 1999-01-08
--> J2451187 | 1999-01-08
--> Jan-08-1999 | 1999-01-08
--> January 8, 1999 | 1999-01-08
--> January 8, 99 BC | 0099-01-08 BC
--> NULL | NULL
--> epoch | 1970-01-01
select s, pg_input_is_valid(s, 'date') from unnest(array['', '1999-01', '1999-02-29', '0000-01-01', '99-01-08', '4714-11-23 BC', '5874898-01-01', 'Jan Feb 1', '1999-01-08 x', '12:00']) s;
--> s:text | pg_input_is_valid:bool
--> 0000-01-01 | f
--> 12:00 | f
--> 1999-01 | f
--> 1999-01-08 x | f
--> 1999-02-29 | f
--> 4714-11-23 BC | f
--> 5874898-01-01 | f
--> 99-01-08 | f
--> Jan Feb 1 | f
--> `` | f
select '2001-13-01'::date;
--> ERROR 22008: date/time field value out of range: "2001-13-01"
select '5874898-01-01'::date;
--> ERROR 22008: date out of range: "5874898-01-01"
select 'soon'::date;
--> ERROR 22007: invalid input syntax for type date: "soon"
select s, s::timestamp, s::timestamptz from unnest(array['2004-10-19 10:23:54', '2004-10-19T10:23:54.1234567Z', '2004-10-19 10:23:54+05:30', '20041019T102354', '2004-10-19 102354-08',
  'Tue Oct 19 10:23:54 2004 PST', '2004-10-19 12:05 am', '2004-10-19 24:00', '2004-10-19 23:59:60', '2004-10-19 10:23 europe/prague', '2004-10-19 10:00 UTC+3', '2004-10-19 allballs',
  '2018-03-11 02:30', '2018-11-04 01:30', '1800-01-01', '2100-07-01', '0044-03-15 12:00 BC', 'J2451187.5', 'infinity', 'epoch', null]) s;
--> s:text | s:timestamp | s:timestamptz
--> 0044-03-15 12:00 BC | 0044-03-15 12:00:00 BC | 0044-03-15 12:00:00-04:56:02 BC
--> 1800-01-01 | 1800-01-01 00:00:00 | 1800-01-01 00:00:00-04:56:02
--> 2004-10-19 102354-08 | 2004-10-19 10:23:54 | 2004-10-19 14:23:54-04
--> 2004-10-19 10:00 UTC+3 | 2004-10-19 10:00:00 | 2004-10-19 09:00:00-04
--> 2004-10-19 10:23 europe/prague | 2004-10-19 10:23:00 | 2004-10-19 04:23:00-04
--> 2004-10-19 10:23:54 | 2004-10-19 10:23:54 | 2004-10-19 10:23:54-04
--> 2004-10-19 10:23:54+05:30 | 2004-10-19 10:23:54 | 2004-10-19 00:53:54-04
--> 2004-10-19 12:05 am | 2004-10-19 00:05:00 | 2004-10-19 00:05:00-04
--> 2004-10-19 23:59:60 | 2004-10-20 00:00:00 | 2004-10-20 00:00:00-04
--> 2004-10-19 24:00 | 2004-10-20 00:00:00 | 2004-10-20 00:00:00-04
--> 2004-10-19 allballs | 2004-10-19 00:00:00 | 2004-10-18 20:00:00-04
--> 2004-10-19T10:23:54.1234567Z | 2004-10-19 10:23:54.123457 | 2004-10-19 06:23:54.123457-04
--> 20041019T102354 | 2004-10-19 10:23:54 | 2004-10-19 10:23:54-04
--> 2018-03-11 02:30 | 2018-03-11 02:30:00 | 2018-03-11 03:30:00-04
--> 2018-11-04 01:30 | 2018-11-04 01:30:00 | 2018-11-04 01:30:00-05
--> 2100-07-01 | 2100-07-01 00:00:00 | 2100-07-01 00:00:00-04
--> J2451187.5 | 1999-01-08 12:00:00 | 1999-01-08 12:00:00-05
--> NULL | NULL | NULL
--> Tue Oct 19 10:23:54 2004 PST | 2004-10-19 10:23:54 | 2004-10-19 14:23:54-04
--> epoch | 1970-01-01 00:00:00 | 1969-12-31 19:00:00-05
--> infinity | infinity | infinity
select '294276-12-31 23:59:59.999999'::timestamp, '4714-11-24 BC'::timestamp, '2000-01-01 00:00:00.5'::timestamp(0), '1999-12-31 23:59:59.55'::timestamptz(1);
--> timestamp:timestamp | timestamp:timestamp | timestamp:timestamp(0) | timestamptz:timestamptz(1)
--> 294276-12-31 23:59:59.999999 | 4714-11-24 00:00:00 BC | 2000-01-01 00:00:01 | 1999-12-31 23:59:59.6-05
select '294277-01-01'::timestamp;
--> ERROR 22008: timestamp out of range: "294277-01-01"
select '2000-01-01 25:00'::timestamp;
--> ERROR 22008: date/time field value out of range: "2000-01-01 25:00"
select '2000-01-01 13:00 pm'::timestamp;
--> ERROR 22008: date/time field value out of range: "2000-01-01 13:00 pm"
select '2000-01-01 00:00+16'::timestamptz;
--> ERROR 22009: time zone displacement out of range: "2000-01-01 00:00+16"
select '2000-01-01 00:00 Mars/Base'::timestamptz;
--> ERROR 22023: time zone "mars/base" not recognized
select s, s::time, s::time(1) from unnest(array['04:05:06.789', '04:05', '040506', '4:05 PM', '24:00', 'allballs', '04:05:06-08', '2003-04-12 04:05:06', 'T0405', '05:06.5', null]) s;
--> s:text | s:time | s:time(1)
--> 040506 | 04:05:06 | 04:05:06
--> 04:05 | 04:05:00 | 04:05:00
--> 04:05:06-08 | 04:05:06 | 04:05:06
--> 04:05:06.789 | 04:05:06.789 | 04:05:06.8
--> 05:06.5 | 00:05:06.5 | 00:05:06.5
--> 2003-04-12 04:05:06 | 04:05:06 | 04:05:06
--> 24:00 | 24:00:00 | 24:00:00
--> 4:05 PM | 16:05:00 | 16:05:00
--> NULL | NULL | NULL
--> T0405 | 04:05:00 | 04:05:00
--> allballs | 00:00:00 | 00:00:00
select s, s::timetz from unnest(array['04:05:06-8', '04:05:06+05:30', '040506+0730', '04:05 PST', '04:05 z', '2003-07-12 04:05:06 America/New_York', '12:05:06+00', null]) s order by 2, 1;
--> s:text | s:timetz
--> 040506+0730 | 04:05:06+07:30
--> 04:05:06+05:30 | 04:05:06+05:30
--> 04:05 z | 04:05:00+00
--> 2003-07-12 04:05:06 America/New_York | 04:05:06-04
--> 04:05 PST | 04:05:00-08
--> 12:05:06+00 | 12:05:06+00
--> 04:05:06-8 | 04:05:06-08
--> NULL | NULL
select '24:00:01'::time;
--> ERROR 22008: date/time field value out of range: "24:00:01"
select '04:05 America/New_York'::timetz;
--> ERROR 22007: invalid input syntax for type time with time zone: "04:05 America/New_York"
select s, s::interval from unnest(array['1 year 2 months 3 days 4 hours 5 minutes 6.5 seconds', '1-2', '3 4:05:06', '-1 day +2:03', '@ 1 week 2 mins ago', '1.5 years', '1.5 months', '1.55 days',
  '10', '1:2.5', '100:00', '2 decades 1 century 1 millennium', '5 ms 7 us', '1d2h3m', 'P1Y2M3DT4H5M6.5S', 'P0001-02-03T04:05:06', 'P00010203T040506', 'PT-1.5H', 'P2W', '-infinity', '0', '- 1-2', null]) s;
--> s:text | s:interval
--> - 1-2 | -1 years -2 mons
--> -1 day +2:03 | -1 days +02:03:00
--> -infinity | -infinity
--> 0 | 00:00:00
--> 1 year 2 months 3 days 4 hours 5 minutes 6.5 seconds | 1 year 2 mons 3 days 04:05:06.5
--> 1-2 | 1 year 2 mons
--> 1.5 months | 1 mon 15 days
--> 1.5 years | 1 year 6 mons
--> 1.55 days | 1 day 13:12:00
--> 10 | 00:00:10
--> 100:00 | 100:00:00
--> 1:2.5 | 00:01:02.5
--> 1d2h3m | 1 day 02:03:00
--> 2 decades 1 century 1 millennium | 1120 years
--> 3 4:05:06 | 3 days 04:05:06
--> 5 ms 7 us | 00:00:00.005007
--> @ 1 week 2 mins ago | -7 days -00:02:00
--> NULL | NULL
--> P0001-02-03T04:05:06 | 1 year 2 mons 3 days 04:05:06
--> P00010203T040506 | 1 year 2 mons 3 days 04:05:06
--> P1Y2M3DT4H5M6.5S | 1 year 2 mons 3 days 04:05:06.5
--> P2W | 14 days
--> PT-1.5H | -01:30:00
select s, pg_input_is_valid(s, 'interval') from unnest(array['', 'day', '1 day 2 days', '1 2', '1-12', 'ago 1 day', '2147483648 days', '178956971 years', '1:60', 'P', 'P1H', '1 quarter']) s;
--> s:text | pg_input_is_valid:bool
--> 1 2 | f
--> 1 day 2 days | f
--> 1 quarter | f
--> 1-12 | f
--> 178956971 years | f
--> 1:60 | f
--> 2147483648 days | f
--> P | f
--> P1H | f
--> `` | f
--> ago 1 day | f
--> day | f
select '2147483648 days'::interval;
--> ERROR 22015: interval field value out of range: "2147483648 days"
select '178956971 years'::interval;
--> ERROR 22008: interval out of range
select '1 fortnight'::interval;
--> ERROR 22007: invalid input syntax for type interval: "1 fortnight"
select interval '1' year, interval '90' day, interval '1 2' day to hour, interval '1:2' minute to second, interval '1 2:03:04.567' day to second(1), interval '1 year 5 mons 3 days' year, '1:02:03'::interval::interval minute;
--> interval:interval(327679) | interval:interval(589823) | interval:interval(67698687) | interval:interval(402718719) | interval:interval(470286337) | interval:interval(327679) | interval:interval(134283263)
--> 1 year | 90 days | 1 day 02:00:00 | 00:01:02 | 1 day 02:03:04.6 | 1 year | 01:02:00

create temp table v (i interval);
--> CREATE TABLE
insert into v values ('0'), ('1 year 2 mons'), ('-3 days -4:05:06.7'), ('-1 year -2 mons +3 days -4:05:06'), ('1 sec'), ('-0.5 sec'), ('1 day -1 sec'), ('1 mon'), ('30 days'), ('infinity');
--> INSERT 0 10
select i, count(*) over (order by i) from v;
--> i:interval | count:int8
--> -00:00:00.5 | 3
--> -1 years -2 mons +3 days -04:05:06 | 1
--> -3 days -04:05:06.7 | 2
--> 00:00:00 | 4
--> 00:00:01 | 5
--> 1 day -00:00:01 | 6
--> 1 mon | 8
--> 1 year 2 mons | 9
--> 30 days | 8
--> infinity | 10
set intervalstyle = postgres_verbose;
--> SET
select i from v;
--> i:interval
--> @ 0
--> @ 0.5 secs ago
--> @ 1 day -1 sec
--> @ 1 mon
--> @ 1 sec
--> @ 1 year 2 mons
--> @ 1 year 2 mons -3 days 4 hours 5 mins 6 secs ago
--> @ 3 days 4 hours 5 mins 6.7 secs ago
--> @ 30 days
--> infinity
set intervalstyle = sql_standard;
--> SET
select i, '-1 2:03'::interval from v;
--> i:interval | interval:interval
--> +0-0 +1 -0:00:01 | -1 2:03:00
--> -0:00:00.5 | -1 2:03:00
--> -1-2 +3 -4:05:06 | -1 2:03:00
--> -3 4:05:06.7 | -1 2:03:00
--> 0 | -1 2:03:00
--> 0-1 | -1 2:03:00
--> 0:00:01 | -1 2:03:00
--> 1-2 | -1 2:03:00
--> 30 0:00:00 | -1 2:03:00
--> infinity | -1 2:03:00
set intervalstyle = iso_8601;
--> SET
select i from v;
--> i:interval
--> P-1Y-2M3DT-4H-5M-6S
--> P-3DT-4H-5M-6.7S
--> P1DT-1S
--> P1M
--> P1Y2M
--> P30D
--> PT-0.5S
--> PT0S
--> PT1S
--> infinity
reset intervalstyle;
--> RESET
create temp view styled as select date '1997-12-07' d, timestamp '0097-12-07 07:37:16.5 BC' t, timestamptz '1997-12-07 07:37:16' z;
--> CREATE VIEW
set datestyle = 'SQL, DMY';
--> SET
select *, '01/02/03'::date from styled;
--> d:date | t:timestamp | z:timestamptz | date:date
--> 07/12/1997 | 07/12/0097 07:37:16.5 BC | 07/12/1997 07:37:16 EST | 01/02/2003
set datestyle = 'German';
--> SET
select * from styled;
--> d:date | t:timestamp | z:timestamptz
--> 07.12.1997 | 07.12.0097 07:37:16.5 BC | 07.12.1997 07:37:16 EST
set datestyle = 'Postgres, MDY';
--> SET
select * from styled;
--> d:date | t:timestamp | z:timestamptz
--> 12-07-1997 | Wed Dec 07 07:37:16.5 0097 BC | Sun Dec 07 07:37:16 1997 EST
set datestyle = 'ISO, YMD';
--> SET
select *, '01/02/03'::date from styled;
--> d:date | t:timestamp | z:timestamptz | date:date
--> 1997-12-07 | 0097-12-07 07:37:16.5 BC | 1997-12-07 07:37:16-05 | 2001-02-03
reset datestyle;
--> RESET

select z::date, z::timestamp, z::time, z::timetz, z::timestamp::date, z::timestamp::time, z::date::timestamp, z::date::timestamptz
  from unnest('{2020-07-01 02:00Z,1960-01-01 12:00Z,infinity,-infinity,null}'::timestamptz[]) z;
--> z:date | z:timestamp | z:time | z:timetz | z:date | z:time | z:timestamp | z:timestamptz
--> -infinity | -infinity | NULL | NULL | -infinity | NULL | -infinity | -infinity
--> 1960-01-01 | 1960-01-01 07:00:00 | 07:00:00 | 07:00:00-05 | 1960-01-01 | 07:00:00 | 1960-01-01 00:00:00 | 1960-01-01 00:00:00-05
--> 2020-06-30 | 2020-06-30 22:00:00 | 22:00:00 | 22:00:00-04 | 2020-06-30 | 22:00:00 | 2020-06-30 00:00:00 | 2020-06-30 00:00:00-04
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> infinity | infinity | NULL | NULL | infinity | NULL | infinity | infinity
select '04:05'::time::interval, '-1 day -1 hour'::interval::time, '04:05+03'::timetz::time;
--> interval:interval | time:time | time:time
--> 04:05:00 | 23:00:00 | 04:05:00
select '300000-01-01'::date::timestamp;
--> ERROR 22008: date out of range for timestamp
set timezone = '-3.5';
--> SET
select timestamptz '2020-01-01 00:00Z';
--> timestamptz:timestamptz
--> 2019-12-31 20:30:00-03:30
set timezone = 'AAA5BBB,M3.2.0,M11.1.0';
--> SET
select timestamptz '2020-01-01 00:00Z', timestamptz '2020-07-01 00:00Z';
--> timestamptz:timestamptz | timestamptz:timestamptz
--> 2019-12-31 19:00:00-05 | 2020-06-30 20:00:00-04
