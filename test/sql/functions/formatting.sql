set timezone = 'Asia/Kolkata';
--> SET
create temp table t (z timestamptz);
--> CREATE TABLE
insert into t values ('2021-01-03 00:05:09.012345'), ('1999-09-22 13:00'), ('0044-03-15 12:00 BC'), ('infinity'), (null);
--> INSERT 0 5
select f, array_agg(to_char(z, f) order by z) from t, unnest(array['YYYY-MM-DD HH24:MI:SS.US', 'HH HH12 AM a.m. pm', 'MS FF1 FF4 SSSS', 'Y,YYY YYY YY Y IYYY IY CC BC b.c.',
  'MONTH Month month MON Mon', 'FMMonth FMDD, FMDay|Day|DY dy', 'DDD IDDD D ID W WW IW Q J', 'RM|rm|FMRM', 'DDth DDTH FMDDDth', 'TZ tz TZH:TZM OF', '"Year" YYYY \"x\" é', '', null]) f group by f;
--> f:text | array_agg:text[]
--> "Year" YYYY \"x\" é | {"Year 0044 \"x\" é","Year 1999 \"x\" é","Year 2021 \"x\" é",NULL,NULL}
--> DDD IDDD D ID W WW IW Q J | {"074 075 6 5 3 11 11 1 1705428","265 262 4 3 4 38 38 3 2451444","003 371 1 7 1 01 53 1 2459218",NULL,NULL}
--> DDth DDTH FMDDDth | {"15th 15TH 74th","22nd 22ND 265th","03rd 03RD 3rd",NULL,NULL}
--> FMMonth FMDD, FMDay|Day|DY dy | {"March 15, Friday|Friday   |FRI fri","September 22, Wednesday|Wednesday|WED wed","January 3, Sunday|Sunday   |SUN sun",NULL,NULL}
--> HH HH12 AM a.m. pm | {"12 12 PM p.m. pm","01 01 PM p.m. pm","12 12 AM a.m. am",NULL,NULL}
--> MONTH Month month MON Mon | {"MARCH     March     march     MAR Mar","SEPTEMBER September september SEP Sep","JANUARY   January   january   JAN Jan",NULL,NULL}
--> MS FF1 FF4 SSSS | {"000 0 0000 43200","000 0 0000 46800","012 0 0123 309",NULL,NULL}
--> NULL | {NULL,NULL,NULL,NULL,NULL}
--> RM|rm|FMRM | {"III |iii |III","IX  |ix  |IX","I   |i   |I",NULL,NULL}
--> TZ tz TZH:TZM OF | {"LMT lmt +05:53 +05:53","IST ist +05:30 +05:30","IST ist +05:30 +05:30",NULL,NULL}
--> Y,YYY YYY YY Y IYYY IY CC BC b.c. | {"0,044 044 44 4 0044 44 -01 BC b.c.","1,999 999 99 9 1999 99 20 AD a.d.","2,021 021 21 1 2020 20 21 AD a.d.",NULL,NULL}
--> YYYY-MM-DD HH24:MI:SS.US | {"0044-03-15 12:00:00.000000","1999-09-22 13:00:00.000000","2021-01-03 00:05:09.012345",NULL,NULL}
--> `` | {NULL,NULL,NULL,NULL,NULL}
select to_char(timestamp '2020-02-02 02:02', 'TMMonth TZ OF'), to_char(date '2020-02-02', 'Dy YYYY');
--> to_char:text | to_char:text
--> February  +00 | Sun 2020
select to_char(i, 'YYYY MM DD HH24 HH12 MI SS MS DDD Q RM') from unnest('{1 year 2 mons 3 days 40:05:06.5,-1 year -2 mons -3 days -4:05:06,0,null}'::interval[]) i;
--> to_char:text
--> NULL
--> `-0001 -02 -3 -04 -04 -05 -06 000 -423 0 XI  `
--> `0000 00 00 00 12 00 00 000 000  `
--> `0001 02 03 40 04 05 06 500 423 1 II  `
select to_char(interval '1 day', 'Day');
--> ERROR 22007: invalid format specification for an interval value

select s, f, to_timestamp(s, f), to_date(s, f) from (values ('05 Dec 2000', 'DD Mon YYYY'), ('2000-1-2 3:04:05.6', 'YYYY-MM-DD HH24:MI:SS.MS'), ('20000102030405', 'YYYYMMDDHH24MISS'),
  ('12:30 am 5/6/69', 'HH:MI AM MM/DD/YY'), ('2000    JUN', 'YYYY MON'), ('2000//june/3rd', 'YYYY / MONTH/DDth'), ('2006-42-4', 'IYYY-IW-ID'), ('2020 060', 'YYYY DDD'), ('2451187', 'J'),
  ('44 BC', 'YYYY BC'), ('2020-01-01 10:00 -03:30', 'YYYY-MM-DD HH24:MI TZH:TZM'), ('2020-01-01 10 PST', 'YYYY-MM-DD HH24 TZ'), ('2020-01-01 +02', 'YYYY-MM-DD OF'), ('1,999 XI', 'Y,YYY RM'),
  ('21 05', 'CC YY'), ('2020-01-01T10:11:12.3456', 'YYYY-MM-DD"T"HH24:MI:SS.FF2'), ('2020 3600', 'YYYY SSSS'), ('2020', 'YYYY-MM-DD'), ('2020 10', 'YYYY WW'), (null, 'YYYY')) t(s, f);
--> s:text | f:text | to_timestamp:timestamptz | to_date:date
--> 05 Dec 2000 | DD Mon YYYY | 2000-12-05 00:00:00+05:30 | 2000-12-05
--> 1,999 XI | Y,YYY RM | 1999-11-01 00:00:00+05:30 | 1999-11-01
--> 12:30 am 5/6/69 | HH:MI AM MM/DD/YY | 2069-05-06 00:30:00+05:30 | 2069-05-06
--> 2000    JUN | YYYY MON | 2000-06-01 00:00:00+05:30 | 2000-06-01
--> 2000-1-2 3:04:05.6 | YYYY-MM-DD HH24:MI:SS.MS | 2000-01-02 03:04:05.6+05:30 | 2000-01-02
--> 2000//june/3rd | YYYY / MONTH/DDth | 2000-06-03 00:00:00+05:30 | 2000-06-03
--> 20000102030405 | YYYYMMDDHH24MISS | 2000-01-02 03:04:05+05:30 | 2000-01-02
--> 2006-42-4 | IYYY-IW-ID | 2006-10-19 00:00:00+05:30 | 2006-10-19
--> 2020 060 | YYYY DDD | 2020-02-29 00:00:00+05:30 | 2020-02-29
--> 2020 10 | YYYY WW | 2020-03-04 00:00:00+05:30 | 2020-03-04
--> 2020 3600 | YYYY SSSS | 2020-01-01 01:00:00+05:30 | 2020-01-01
--> 2020 | YYYY-MM-DD | 2020-01-01 00:00:00+05:30 | 2020-01-01
--> 2020-01-01 +02 | YYYY-MM-DD OF | 2020-01-01 03:30:00+05:30 | 2020-01-01
--> 2020-01-01 10 PST | YYYY-MM-DD HH24 TZ | 2020-01-01 23:30:00+05:30 | 2020-01-01
--> 2020-01-01 10:00 -03:30 | YYYY-MM-DD HH24:MI TZH:TZM | 2020-01-01 19:00:00+05:30 | 2020-01-01
--> 2020-01-01T10:11:12.3456 | YYYY-MM-DD"T"HH24:MI:SS.FF2 | 2020-01-01 10:11:12.35+05:30 | 2020-01-01
--> 21 05 | CC YY | 2005-01-01 00:00:00+05:30 | 2005-01-01
--> 2451187 | J | 1999-01-08 00:00:00+05:30 | 1999-01-08
--> 44 BC | YYYY BC | 0044-01-01 00:00:00+05:53:28 BC | 0044-01-01 BC
--> NULL | YYYY | NULL | NULL
select to_date('2021-02-30', 'YYYY-MM-DD');
--> ERROR 22008: date/time field value out of range: "2021-02-30"
select to_date('20x1', 'YYYYMM');
--> ERROR 22007: invalid value "20x1" for "YYYY"
select to_date('202', 'YYYYMM');
--> ERROR 22007: source string too short for "YYYY" formatting field
select to_date('Foo 1', 'Mon DD');
--> ERROR 22007: invalid value "Foo" for "Mon"
select to_date('2020 2021', 'YYYY YYYY');
--> ERROR 22007: conflicting values for "YYYY" field in formatting string
select to_date('2020 1', 'YYYY IW');
--> ERROR 22007: invalid combination of date conventions
select to_timestamp('13', 'HH');
--> ERROR 22007: hour "13" is invalid for the 12-hour clock

select f, array_agg(to_char(x, f) order by x) from unnest('{-1234.567,-0.1,0,0.5,12,485,100000,null}'::numeric[]) x, unnest(array['999', '9999.99', '0999.990', 'FM9999.99', 'FM990.00', 'FM9.999', '9,999', '9G999D9',
  'S9999', '9999S', 'FM9999.99S', '9999MI', 'MI9999', 'FM9999MI', 'PL9999', 'SG9999', '9999PR', 'FM9999PR', 'L9999', 'RN', 'FMrn', '9999th', '99V99', '9.99EEEE', '"a9" 9 b', '.99', '9999.', '']) f group by f;
--> f:text | array_agg:text[]
--> "a9" 9 b | {"a9 -# ","a9  0 ","a9  0 ","a9  1 ","a9  # ","a9  # ","a9  # ",NULL}
--> .99 | {-.##,-.##," .##"," .##"," .##"," .##"," .##",NULL}
--> 0999.990 | {-1234.567,-0000.100," 0000.000"," 0000.500"," 0012.000"," 0485.000"," ####.###",NULL}
--> 9,999 | {"-1,235","     0","     0","     1","    12","   485"," #,###",NULL}
--> 9.99EEEE | {-1.23e+03,-1.00e-01," 0.00e+00"," 5.00e-01"," 1.20e+01"," 4.85e+02"," 1.00e+05",NULL}
--> 999 | {-###,"   0","   0","   1","  12"," 485"," ###",NULL}
--> 9999. | {-1235,"    0","    0","    1","   12","  485"," ####.",NULL}
--> 9999.99 | {-1234.57,"    -.10","     .00","     .50","   12.00","  485.00"," ####.##",NULL}
--> 9999MI | {1235-,"   0 ","   0 ","   1 ","  12 "," 485 ","#### ",NULL}
--> 9999PR | {<1235>,"    0 ","    0 ","    1 ","   12 ","  485 "," #### ",NULL}
--> 9999S | {1235-,"   0+","   0+","   1+","  12+"," 485+",####+,NULL}
--> 9999th | {-1235,"    0th","    0th","    1st","   12th","  485th"," ####",NULL}
--> 99V99 | {-####,"  -10","    0","   50"," 1200"," ####"," ####",NULL}
--> 9G999D9 | {"-1,234.6","     -.1","      .0","      .5","    12.0","   485.0"," #,###.#",NULL}
--> FM9.999 | {-#.###,-.1,0.,.5,#.###,#.###,#.###,NULL}
--> FM990.00 | {-###.##,-0.10,0.00,0.50,12.00,485.00,###.##,NULL}
--> FM9999.99 | {-1234.57,-.1,0.,.5,12.,485.,####.##,NULL}
--> FM9999.99S | {1234.57-,.1-,0.+,.5+,12.+,485.+,####.##+,NULL}
--> FM9999MI | {1235-,0,0,1,12,485,####,NULL}
--> FM9999PR | {<1235>,0,0,1,12,485,####,NULL}
--> FMrn | {###############,###############,###############,i,xii,cdlxxxv,###############,NULL}
--> L9999 | {" -1235","     0","     0","     1","    12","   485","  ####",NULL}
--> MI9999 | {-1235,"    0","    0","    1","   12","  485"," ####",NULL}
--> PL9999 | {" -1235","+    0","+    0","+    1","+   12","+  485","+ ####",NULL}
--> RN | {###############,###############,###############,"              I","            XII","        CDLXXXV",###############,NULL}
--> S9999 | {-1235,"   +0","   +0","   +1","  +12"," +485",+####,NULL}
--> SG9999 | {-1235,"+   0","+   0","+   1","+  12","+ 485",+####,NULL}
--> `` | {"","","","","","","",NULL}
select to_char(-5, '09'), to_char(5::int8, '9.0'), to_char(0.1::float8, '0.99999999999999999999'), to_char(1234.5678::float4, '9999.9999'), to_char(12345.678::float8, '9.9EEEE'),
  to_char('nan'::numeric, '999.9'), to_char('inf'::float8, '999'), to_char('nan'::float8, '9.9EEEE');
--> to_char:text | to_char:text | to_char:text | to_char:text | to_char:text | to_char:text | to_char:text | to_char:text
--> -05 |  5.0 |  0.10000000000000 |  1234.57 |  1.2e+04 |  NaN |  ### |  #.#####
select to_char(1, '9.9.9');
--> ERROR 42601: multiple decimal points
select to_char(1, 'S9S');
--> ERROR 42601: cannot use "S" twice
select to_char(1, '9PR9');
--> ERROR 42601: "9" must be ahead of "PR"
select s, f, to_number(s, f) from (values ('12,454.8-', '99G999D9S'), ('-34,338,492', '99G999G999'), ('<564646.65>', '999999.999PR'), ('0.00001-', '9.999999S'), ('5.01-', 'FM9.999999MI'),
  (' . 0 1 -', ' 9 9 . 9 9 S'), ('$1,234.56', 'L9,999.99'), ('1234', '99V99'), ('42nd', '99th'), ('12.345', '99.9'), ('123456', '999'), ('1', ''), (null, '9')) t(s, f);
--> s:text | f:text | to_number:numeric
-->  . 0 1 - |  9 9 . 9 9 S | 0.01
--> $1,234.56 | L9,999.99 | 1234.56
--> -34,338,492 | 99G999G999 | -34338492
--> 0.00001- | 9.999999S | -0.00001
--> 1 | `` | NULL
--> 12,454.8- | 99G999D9S | -12454.8
--> 12.345 | 99.9 | 12.3
--> 1234 | 99V99 | 12.340000000000000000
--> 123456 | 999 | 123
--> 42nd | 99th | 42
--> 5.01- | FM9.999999MI | -5.01
--> <564646.65> | 999999.999PR | -564646.65
--> NULL | 9 | NULL
select to_number('abc', '999');
--> ERROR 22P02: invalid input syntax for type numeric: " "
