set timezone = 'Europe/Prague';
--> SET
create temp table d (d date);
--> CREATE TABLE
insert into d values ('2020-01-31'), ('2021-01-03'), ('2000-12-31'), ('0001-12-31 BC'), ('1969-12-29'), ('infinity'), (null);
--> INSERT 0 7
select d + 1, 7 + d, d - 31, d + interval '1 month', interval '1.5 days' + d, d - interval '1 year', d + time '10:00', d + timetz '10:00+05', isfinite(d) from d;
--> ?column?:date | ?column?:date | ?column?:date | ?column?:timestamp | ?column?:timestamp | ?column?:timestamp | ?column?:timestamp | ?column?:timestamptz | isfinite:bool
--> 0001-01-01 | 0001-01-07 | 0001-11-30 BC | 0001-01-31 00:00:00 | 0001-01-01 12:00:00 | 0002-12-31 00:00:00 BC | 0001-12-31 10:00:00 BC | 0001-12-31 05:57:44+00:57:44 BC | t
--> 1969-12-30 | 1970-01-05 | 1969-11-28 | 1970-01-29 00:00:00 | 1969-12-30 12:00:00 | 1968-12-29 00:00:00 | 1969-12-29 10:00:00 | 1969-12-29 06:00:00+01 | t
--> 2001-01-01 | 2001-01-07 | 2000-11-30 | 2001-01-31 00:00:00 | 2001-01-01 12:00:00 | 1999-12-31 00:00:00 | 2000-12-31 10:00:00 | 2000-12-31 06:00:00+01 | t
--> 2020-02-01 | 2020-02-07 | 2019-12-31 | 2020-02-29 00:00:00 | 2020-02-01 12:00:00 | 2019-01-31 00:00:00 | 2020-01-31 10:00:00 | 2020-01-31 06:00:00+01 | t
--> 2021-01-04 | 2021-01-10 | 2020-12-03 | 2021-02-03 00:00:00 | 2021-01-04 12:00:00 | 2020-01-03 00:00:00 | 2021-01-03 10:00:00 | 2021-01-03 06:00:00+01 | t
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> infinity | infinity | infinity | infinity | infinity | infinity | infinity | infinity | f
select d - date '2000-01-01' from d where isfinite(d);
--> ?column?:int4
--> -10960
--> -730120
--> 365
--> 7335
--> 7673
select d - d from d;
--> ERROR 22008: cannot subtract infinite dates
select date '5874897-12-31' + 1;
--> ERROR 22008: date out of range
select u, array_agg(extract(year from d) order by d), array_agg(pg_catalog.extract(u, d) order by d), array_agg(date_part(u, d) order by d) from d,
  unnest('{day,week,month,quarter,year,decade,century,millennium,dow,isodow,doy,isoyear,julian,epoch}'::text[]) u group by u;
--> u:text | array_agg:numeric[] | array_agg:numeric[] | array_agg:float8[]
--> century | {-1,1969,2000,2020,2021,Infinity,NULL} | {-1,20,20,21,21,Infinity,NULL} | {-1,20,20,21,21,Infinity,NULL}
--> day | {-1,1969,2000,2020,2021,Infinity,NULL} | {31,29,31,31,3,NULL,NULL} | {31,29,31,31,3,NULL,NULL}
--> decade | {-1,1969,2000,2020,2021,Infinity,NULL} | {0,196,200,202,202,Infinity,NULL} | {0,196,200,202,202,Infinity,NULL}
--> dow | {-1,1969,2000,2020,2021,Infinity,NULL} | {0,1,0,5,0,NULL,NULL} | {0,1,0,5,0,NULL,NULL}
--> doy | {-1,1969,2000,2020,2021,Infinity,NULL} | {366,363,366,31,3,NULL,NULL} | {366,363,366,31,3,NULL,NULL}
--> epoch | {-1,1969,2000,2020,2021,Infinity,NULL} | {-62135683200,-259200,978220800,1580428800,1609632000,Infinity,NULL} | {-62135683200,-259200,978220800,1580428800,1609632000,Infinity,NULL}
--> isodow | {-1,1969,2000,2020,2021,Infinity,NULL} | {7,1,7,5,7,NULL,NULL} | {7,1,7,5,7,NULL,NULL}
--> isoyear | {-1,1969,2000,2020,2021,Infinity,NULL} | {-1,1970,2000,2020,2020,Infinity,NULL} | {-1,1970,2000,2020,2020,Infinity,NULL}
--> julian | {-1,1969,2000,2020,2021,Infinity,NULL} | {1721425,2440585,2451910,2458880,2459218,Infinity,NULL} | {1721425,2440585,2451910,2458880,2459218,Infinity,NULL}
--> millennium | {-1,1969,2000,2020,2021,Infinity,NULL} | {-1,2,2,3,3,Infinity,NULL} | {-1,2,2,3,3,Infinity,NULL}
--> month | {-1,1969,2000,2020,2021,Infinity,NULL} | {12,12,12,1,1,NULL,NULL} | {12,12,12,1,1,NULL,NULL}
--> quarter | {-1,1969,2000,2020,2021,Infinity,NULL} | {4,4,4,1,1,NULL,NULL} | {4,4,4,1,1,NULL,NULL}
--> week | {-1,1969,2000,2020,2021,Infinity,NULL} | {52,1,52,5,53,NULL,NULL} | {52,1,52,5,53,NULL,NULL}
--> year | {-1,1969,2000,2020,2021,Infinity,NULL} | {-1,1969,2000,2020,2021,Infinity,NULL} | {-1,1969,2000,2020,2021,Infinity,NULL}
select extract(year from d), date_part('month', d), count(*) from (select date '1995-11-01' + i % 100 d from generate_series(1, 5000) i) t group by 1, 2;
--> extract:numeric | date_part:float8 | count:int8
--> 1995 | 11 | 1500
--> 1995 | 12 | 1550
--> 1996 | 1 | 1550
--> 1996 | 2 | 400
select date_part('hour', date '2020-01-01');
--> date_part:float8
--> 0
select extract(hour from date '2020-01-01');
--> ERROR 0A000: unit "hour" not supported for type date
select extract(fortnight from date '2020-01-01');
--> ERROR 22023: unit "fortnight" not recognized for type date

create temp table t (t timestamp, z timestamptz);
--> CREATE TABLE
insert into t select s::timestamp, s::timestamptz from unnest(array['2021-03-27 02:30:59.123456', '2021-10-30 02:30', '1960-08-31 23:59:59.5', '0010-05-05 05:05 BC', '-infinity', null]) s;
--> INSERT 0 6
select t + interval '1 day', z + interval '1 day', z + interval '24 hours', z - interval '6 mons 1 sec', date_add(z, '1 day', 'UTC'), date_subtract(z, '1 mon'), isfinite(t) from t;
--> ?column?:timestamp | ?column?:timestamptz | ?column?:timestamptz | ?column?:timestamptz | date_add:timestamptz | date_subtract:timestamptz | isfinite:bool
--> -infinity | -infinity | -infinity | -infinity | -infinity | -infinity | f
--> 0010-05-06 05:05:00 BC | 0010-05-06 05:05:00+00:57:44 BC | 0010-05-06 05:05:00+00:57:44 BC | 0011-11-05 05:04:59+00:57:44 BC | 0010-05-06 05:05:00+00:57:44 BC | 0010-04-05 05:05:00+00:57:44 BC | t
--> 1960-09-01 23:59:59.5 | 1960-09-01 23:59:59.5+01 | 1960-09-01 23:59:59.5+01 | 1960-02-29 23:59:58.5+01 | 1960-09-01 23:59:59.5+01 | 1960-07-31 23:59:59.5+01 | t
--> 2021-03-28 02:30:59.123456 | 2021-03-28 03:30:59.123456+02 | 2021-03-28 03:30:59.123456+02 | 2020-09-27 02:30:58.123456+02 | 2021-03-28 03:30:59.123456+02 | 2021-02-27 02:30:59.123456+01 | t
--> 2021-10-31 02:30:00 | 2021-10-31 02:30:00+01 | 2021-10-31 02:30:00+02 | 2021-04-30 02:29:59+02 | 2021-10-31 02:30:00+02 | 2021-09-30 02:30:00+02 | t
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL
select t - timestamp '2000-03-31', z - timestamptz '2000-03-31', age(t, '2000-03-31'), age(timestamptz '2000-03-31 12:00', z) from t;
--> ?column?:interval | ?column?:interval | age:interval | age:interval
--> -14456 days -00:00:00.5 | -14455 days -23:00:00.5 | -39 years -6 mons -30 days -00:00:00.5 | 39 years 6 mons 30 days 12:00:00.5
--> -733737 days -18:55:00 | -733737 days -17:52:44 | -2008 years -10 mons -25 days -18:55:00 | 2008 years 10 mons 26 days 06:55:00
--> -infinity | -infinity | -infinity | infinity
--> 7666 days 02:30:59.123456 | 7666 days 03:30:59.123456 | 20 years 11 mons 27 days 02:30:59.123456 | -20 years -11 mons -26 days -14:30:59.123456
--> 7883 days 02:30:00 | 7883 days 02:30:00 | 21 years 6 mons 30 days 02:30:00 | -21 years -6 mons -29 days -14:30:00
--> NULL | NULL | NULL | NULL
select timestamp '294276-12-31' + interval '1 day';
--> ERROR 22008: timestamp out of range
select timestamp 'infinity' - timestamp 'infinity';
--> ERROR 22008: interval out of range
select timestamp 'infinity' + interval '-infinity';
--> ERROR 22008: timestamp out of range
select u, array_agg(pg_catalog.extract(u, t) order by t), array_agg(date_part(u, z) order by t) from t,
  unnest('{microseconds,ms,second,minute,hour,day,month,year,isoyear,julian,epoch}'::text[]) u group by u;
--> u:text | array_agg:numeric[] | array_agg:float8[]
--> day | {NULL,5,31,27,30,NULL} | {NULL,5,31,27,30,NULL}
--> epoch | {-Infinity,-62440484100.000000,-294537600.500000,1616812259.123456,1635561000.000000,NULL} | {-Infinity,-62440487564,-294541200.5,1616808659.123456,1635553800,NULL}
--> hour | {NULL,5,23,2,2,NULL} | {NULL,5,23,2,2,NULL}
--> isoyear | {-Infinity,-10,1960,2021,2021,NULL} | {-Infinity,-10,1960,2021,2021,NULL}
--> julian | {-Infinity,1717897.21180555555555555556,2437178.99999421296296296296,2459301.10485096592592592593,2459518.10416666666666666667,NULL} | {-Infinity,1717897.2118055555,2437178.9999942128,2459301.104850966,2459518.1041666665,NULL}
--> microseconds | {NULL,0,59500000,59123456,0,NULL} | {NULL,0,59500000,59123456,0,NULL}
--> minute | {NULL,5,59,30,30,NULL} | {NULL,5,59,30,30,NULL}
--> month | {NULL,5,8,3,10,NULL} | {NULL,5,8,3,10,NULL}
--> ms | {NULL,0.000,59500.000,59123.456,0.000,NULL} | {NULL,0,59500,59123.456,0,NULL}
--> second | {NULL,0.000000,59.500000,59.123456,0.000000,NULL} | {NULL,0,59.5,59.123456,0,NULL}
--> year | {-Infinity,-10,1960,2021,2021,NULL} | {-Infinity,-10,1960,2021,2021,NULL}
select extract(second from t), extract(epoch from z), date_part('epoch', t), extract(timezone from z), extract(timezone_hour from z), extract(timezone_minute from z) from t where isfinite(t);
--> extract:numeric | extract:numeric | date_part:float8 | extract:numeric | extract:numeric | extract:numeric
--> 0.000000 | -62440487564.000000 | -62440484100 | 3464 | 0 | 57
--> 0.000000 | 1635553800.000000 | 1635561000 | 7200 | 2 | 0
--> 59.123456 | 1616808659.123456 | 1616812259.123456 | 3600 | 1 | 0
--> 59.500000 | -294541200.500000 | -294537600.5 | 3600 | 1 | 0
select extract(timezone from timestamp '2020-01-01');
--> ERROR 0A000: unit "timezone" not supported for type timestamp without time zone
select u, array_agg(date_trunc(u, t) order by t), date_trunc(u, max(z)), date_trunc(u, max(z), 'Asia/Kolkata'), date_trunc(replace(u, 'week', 'day'), interval '1234 years 5 mons 6 days 07:08:09.123456') from t,
  unnest('{milliseconds,second,minute,hour,day,week,month,quarter,year,decade,century,millennium}'::text[]) u group by u;
--> u:text | array_agg:timestamp[] | date_trunc:timestamptz | date_trunc:timestamptz | date_trunc:interval
--> century | {-infinity,"0100-01-01 00:00:00 BC","1901-01-01 00:00:00","2001-01-01 00:00:00","2001-01-01 00:00:00",NULL} | 2001-01-01 00:00:00+01 | 2000-12-31 19:30:00+01 | 1200 years
--> day | {-infinity,"0010-05-05 00:00:00 BC","1960-08-31 00:00:00","2021-03-27 00:00:00","2021-10-30 00:00:00",NULL} | 2021-10-30 00:00:00+02 | 2021-10-29 20:30:00+02 | 1234 years 5 mons 6 days
--> decade | {-infinity,"0011-01-01 00:00:00 BC","1960-01-01 00:00:00","2020-01-01 00:00:00","2020-01-01 00:00:00",NULL} | 2020-01-01 00:00:00+01 | 2019-12-31 19:30:00+01 | 1230 years
--> hour | {-infinity,"0010-05-05 05:00:00 BC","1960-08-31 23:00:00","2021-03-27 02:00:00","2021-10-30 02:00:00",NULL} | 2021-10-30 02:00:00+02 | 2021-10-30 02:30:00+02 | 1234 years 5 mons 6 days 07:00:00
--> millennium | {-infinity,"1000-01-01 00:00:00 BC","1001-01-01 00:00:00","2001-01-01 00:00:00","2001-01-01 00:00:00",NULL} | 2001-01-01 00:00:00+01 | 2000-12-31 19:30:00+01 | 1000 years
--> milliseconds | {-infinity,"0010-05-05 05:05:00 BC","1960-08-31 23:59:59.5","2021-03-27 02:30:59.123","2021-10-30 02:30:00",NULL} | 2021-10-30 02:30:00+02 | 2021-10-30 02:30:00+02 | 1234 years 5 mons 6 days 07:08:09.123
--> minute | {-infinity,"0010-05-05 05:05:00 BC","1960-08-31 23:59:00","2021-03-27 02:30:00","2021-10-30 02:30:00",NULL} | 2021-10-30 02:30:00+02 | 2021-10-30 02:30:00+02 | 1234 years 5 mons 6 days 07:08:00
--> month | {-infinity,"0010-05-01 00:00:00 BC","1960-08-01 00:00:00","2021-03-01 00:00:00","2021-10-01 00:00:00",NULL} | 2021-10-01 00:00:00+02 | 2021-09-30 20:30:00+02 | 1234 years 5 mons
--> quarter | {-infinity,"0010-04-01 00:00:00 BC","1960-07-01 00:00:00","2021-01-01 00:00:00","2021-10-01 00:00:00",NULL} | 2021-10-01 00:00:00+02 | 2021-09-30 20:30:00+02 | 1234 years 3 mons
--> second | {-infinity,"0010-05-05 05:05:00 BC","1960-08-31 23:59:59","2021-03-27 02:30:59","2021-10-30 02:30:00",NULL} | 2021-10-30 02:30:00+02 | 2021-10-30 02:30:00+02 | 1234 years 5 mons 6 days 07:08:09
--> week | {-infinity,"0010-04-29 00:00:00 BC","1960-08-29 00:00:00","2021-03-22 00:00:00","2021-10-25 00:00:00",NULL} | 2021-10-25 00:00:00+02 | 2021-10-24 20:30:00+02 | 1234 years 5 mons 6 days
--> year | {-infinity,"0010-01-01 00:00:00 BC","1960-01-01 00:00:00","2021-01-01 00:00:00","2021-01-01 00:00:00",NULL} | 2021-01-01 00:00:00+01 | 2020-12-31 19:30:00+01 | 1234 years
select date_trunc('dow', now());
--> ERROR 22023: unit "dow" not recognized for type timestamp with time zone
select date_trunc('week', interval '1 day');
--> ERROR 0A000: unit "week" not supported for type interval
select date_bin('15 minutes', t, '2001-01-01 00:02:30'), date_bin('1 day', z, '2030-01-01') from t;
--> date_bin:timestamp | date_bin:timestamptz
--> -infinity | -infinity
--> 0010-05-05 05:02:30 BC | 0010-05-04 23:57:44+00:57:44 BC
--> 1960-08-31 23:47:30 | 1960-08-31 00:00:00+01
--> 2021-03-27 02:17:30 | 2021-03-27 00:00:00+01
--> 2021-10-30 02:17:30 | 2021-10-30 01:00:00+02
--> NULL | NULL
select date_bin('1 month', now(), now());
--> ERROR 0A000: timestamps cannot be binned into intervals containing months or years
select date_bin('0', now(), now());
--> ERROR 22008: stride must be greater than zero
select t at time zone 'America/Los_Angeles', z at time zone 'PST', z at time zone 'utc+2', z at time zone interval '5:30', z at local, timezone(null, z) from t;
--> timezone:timestamptz | timezone:timestamp | timezone:timestamp | timezone:timestamp | timezone:timestamp | timezone:timestamp
--> -infinity | -infinity | -infinity | -infinity | -infinity | NULL
--> 0010-05-05 13:55:42+00:57:44 BC | 0010-05-04 20:07:16 BC | 0010-05-05 02:07:16 BC | 0010-05-05 09:37:16 BC | 0010-05-05 05:05:00 BC | NULL
--> 1960-09-01 07:59:59.5+01 | 1960-08-31 14:59:59.5 | 1960-08-31 20:59:59.5 | 1960-09-01 04:29:59.5 | 1960-08-31 23:59:59.5 | NULL
--> 2021-03-27 10:30:59.123456+01 | 2021-03-26 17:30:59.123456 | 2021-03-26 23:30:59.123456 | 2021-03-27 07:00:59.123456 | 2021-03-27 02:30:59.123456 | NULL
--> 2021-10-30 11:30:00+02 | 2021-10-29 16:30:00 | 2021-10-29 22:30:00 | 2021-10-30 06:00:00 | 2021-10-30 02:30:00 | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL
select timetz '23:00+02' at time zone 'UTC', timetz '01:00+02' at time zone interval '-1:00';
--> timezone:timetz | timezone:timetz
--> 21:00:00+00 | 22:00:00-01
select now() at time zone 'Nowhere';
--> ERROR 22023: time zone "Nowhere" not recognized
select now() at time zone interval '1 day';
--> ERROR 22023: interval time zone "1 day" must not include months or days

create temp table v (i interval);
--> CREATE TABLE
insert into v values ('1 year 14 mons 45 days 50:10:20.5'), ('-1 mon 1 hour'), ('1 day -1 sec'), ('-7 mons -35 days'), ('0'), ('-infinity'), (null);
--> INSERT 0 7
select -i, i + '1 mon', i - interval '1 hour', i * 1.5, 0.3 * i, i / 7, justify_hours(i), justify_days(i), justify_interval(i), isfinite(i) from v;
--> ?column?:interval | ?column?:interval | ?column?:interval | ?column?:interval | ?column?:interval | ?column?:interval | justify_hours:interval | justify_days:interval | justify_interval:interval | isfinite:bool
--> -1 days +00:00:01 | 1 mon 1 day -00:00:01 | 1 day -01:00:01 | 1 day 11:59:58.5 | 07:11:59.7 | 03:25:42.714286 | 23:59:59 | 1 day -00:00:01 | 23:59:59 | t
--> -2 years -2 mons -45 days -50:10:20.5 | 2 years 3 mons 45 days 50:10:20.5 | 2 years 2 mons 45 days 49:10:20.5 | 3 years 3 mons 67 days 87:15:30.75 | 7 mons 37 days 27:03:06.15 | 3 mons 27 days 27:44:20.0344 | 2 years 2 mons 47 days 02:10:20.5 | 2 years 3 mons 15 days 50:10:20.5 | 2 years 3 mons 17 days 02:10:20.5 | t
--> 00:00:00 | 1 mon | -01:00:00 | 00:00:00 | 00:00:00 | 00:00:00 | 00:00:00 | 00:00:00 | 00:00:00 | t
--> 1 mon -01:00:00 | 01:00:00 | -1 mons | -1 mons -15 days +01:30:00 | -9 days +00:18:00 | -4 days -06:42:51.403886 | -1 mons +01:00:00 | -1 mons +01:00:00 | -29 days -23:00:00 | t
--> 7 mons 35 days | -6 mons -35 days | -7 mons -35 days -01:00:00 | -10 mons -67 days -12:00:00 | -2 mons -13 days -12:00:00 | -1 mons -5 days | -7 mons -35 days | -8 mons -5 days | -8 mons -5 days | t
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> infinity | -infinity | -infinity | -infinity | -infinity | -infinity | -infinity | -infinity | -infinity | f
select u, array_agg(pg_catalog.extract(u, i) order by i), array_agg(date_part(u, i) order by i) from v, unnest('{us,second,minute,hour,day,week,month,quarter,year,decade,epoch}'::text[]) u
  where u <> 'week' group by u;
--> u:text | array_agg:numeric[] | array_agg:float8[]
--> day | {-Infinity,-35,0,0,1,45,NULL} | {-Infinity,-35,0,0,1,45,NULL}
--> decade | {-Infinity,0,0,0,0,0,NULL} | {-Infinity,0,0,0,0,0,NULL}
--> epoch | {-Infinity,-21168000.000000,-2588400.000000,0.000000,86399.000000,72367820.500000,NULL} | {-Infinity,-21168000,-2588400,0,86399,72367820.5,NULL}
--> hour | {-Infinity,0,1,0,0,50,NULL} | {-Infinity,0,1,0,0,50,NULL}
--> minute | {NULL,0,0,0,0,10,NULL} | {NULL,0,0,0,0,10,NULL}
--> month | {NULL,-7,-1,0,0,2,NULL} | {NULL,-7,-1,0,0,2,NULL}
--> quarter | {NULL,-1,1,1,1,1,NULL} | {NULL,-1,1,1,1,1,NULL}
--> second | {NULL,0.000000,0.000000,0.000000,-1.000000,20.500000,NULL} | {NULL,0,0,0,-1,20.5,NULL}
--> us | {NULL,0,0,0,-1000000,20500000,NULL} | {NULL,0,0,0,-1000000,20500000,NULL}
--> year | {-Infinity,0,0,0,0,2,NULL} | {-Infinity,0,0,0,0,2,NULL}
select sum(i), avg(i), min(i) from v where isfinite(i);
--> sum:interval | avg:interval | min:interval
--> 1 year 6 mons 11 days 51:10:19.5 | 3 mons 20 days 15:02:03.9 | -7 mons -35 days
select time '23:00' + i, time '01:00' - i, timetz '23:00+02' + i from v where isfinite(i);
--> ?column?:time | ?column?:time | ?column?:timetz
--> 00:00:00 | 00:00:00 | 00:00:00+02
--> 01:10:20.5 | 22:49:39.5 | 01:10:20.5+02
--> 22:59:59 | 01:00:01 | 22:59:59+02
--> 23:00:00 | 01:00:00 | 23:00:00+02
--> 23:00:00 | 01:00:00 | 23:00:00+02
select time '01:00' - time '23:30', extract(epoch from time '01:02:03.5'), date_part('second', time '01:02:03.5'), extract(timezone from timetz '01:00-03:30'), extract(epoch from timetz '01:00+02');
--> ?column?:interval | extract:numeric | date_part:float8 | extract:numeric | extract:numeric
--> -22:30:00 | 3723.500000 | 3.5 | -12600 | -3600.000000
select interval '1 day' / 0;
--> ERROR 22012: division by zero
select interval '2147483647 days' + interval '1 day';
--> ERROR 22008: interval out of range
select interval 'infinity' * 0;
--> ERROR 22008: interval out of range
select time '01:00' + interval 'infinity';
--> ERROR 22008: cannot add infinite interval to time

select make_date(2020, 2, 29), make_date(-44, 3, 15), make_time(8, 15, 23.5), make_timestamp(2013, 7, 15, 8, 15, 23.5), make_date(null, 1, 1), make_time(24, 0, 0), make_timestamp(null, 1, 1, 1, 1, 1);
--> make_date:date | make_date:date | make_time:time | make_timestamp:timestamp | make_date:date | make_time:time | make_timestamp:timestamp
--> 2020-02-29 | 0044-03-15 BC | 08:15:23.5 | 2013-07-15 08:15:23.5 | NULL | 24:00:00 | NULL
select make_timestamptz(2013, 7, 15, 8, 15, 23.5), make_timestamptz(2013, 7, 15, 8, 15, 0, '+05'), make_timestamptz(2013, 7, 15, 8, 15, 0, 'Asia/Tokyo'), make_timestamptz(1, 1, 1, 1, 1, 1, null);
--> make_timestamptz:timestamptz | make_timestamptz:timestamptz | make_timestamptz:timestamptz | make_timestamptz:timestamptz
--> 2013-07-15 08:15:23.5+02 | 2013-07-15 05:15:00+02 | 2013-07-15 01:15:00+02 | NULL
select make_interval(), make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(days => -10), make_interval(secs => null);
--> make_interval:interval | make_interval:interval | make_interval:interval | make_interval:interval
--> 00:00:00 | 1 year 2 mons 25 days 05:06:07.5 | -10 days | NULL
select make_date(2021, 2, 29);
--> ERROR 22008: date field value out of range: 2021-02-29
select make_date(0, 1, 1);
--> ERROR 22008: date field value out of range: 0-01-01
select make_time(1, 60, 0);
--> ERROR 22008: time field value out of range: 1:60:00
select make_interval(years => 2147483647);
--> ERROR 22008: interval out of range
select to_timestamp(x) from unnest('{0,1284352323.5,-1e10,inf,null}'::float8[]) x;
--> to_timestamp:timestamptz
--> 1653-02-10 07:11:04+00:57:44
--> 1970-01-01 01:00:00+01
--> 2010-09-13 06:32:03.5+02
--> NULL
--> infinity
select to_timestamp('nan'::float8);
--> ERROR 22008: timestamp cannot be NaN
select to_timestamp(1e20::float8);
--> ERROR 22008: timestamp out of range: "1e+20"
select a, b, (date '2001-01-01' + a, date '2001-01-01' + b) overlaps (date '2001-01-03', interval '2 days') from unnest('{0,2,3,4,null}'::int4[]) a, unnest('{2,3,6,null}'::int4[]) b;
--> a:int4 | b:int4 | overlaps:bool
--> 0 | 2 | f
--> 0 | 3 | t
--> 0 | 6 | t
--> 0 | NULL | NULL
--> 2 | 2 | t
--> 2 | 3 | t
--> 2 | 6 | t
--> 2 | NULL | NULL
--> 3 | 2 | t
--> 3 | 3 | t
--> 3 | 6 | t
--> 3 | NULL | t
--> 4 | 2 | t
--> 4 | 3 | t
--> 4 | 6 | f
--> 4 | NULL | NULL
--> NULL | 2 | NULL
--> NULL | 3 | t
--> NULL | 6 | NULL
--> NULL | NULL | NULL
select "overlaps"(time '01:00', interval '1 hour', time '01:30', time '03:00');
--> overlaps:bool
--> t
select now() = current_timestamp, now() = transaction_timestamp(), statement_timestamp() >= now(), clock_timestamp() >= now(), current_date = now()::date, localtimestamp = now()::timestamp,
  localtime = now()::time, current_time = now()::timetz, timeofday()::timestamptz >= now(), pg_postmaster_start_time() <= now(), age(current_date::timestamp), 'today'::date = current_date;
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | age:interval | ?column?:bool
--> t | t | t | t | t | t | t | t | t | t | 00:00:00 | t
