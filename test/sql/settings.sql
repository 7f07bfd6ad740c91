-- SET, RESET and SHOW.
show datestyle;
--> DateStyle:text
--> ISO, MDY
set datestyle = iso, dmy;
--> SET
show datestyle;
--> DateStyle:text
--> ISO, DMY
set datestyle = 'nonsense';
--> ERROR 22023: invalid value for parameter "DateStyle": "nonsense"
reset datestyle;
--> RESET
set time zone 'asia/tokyo';
--> SET
show timezone;
--> TimeZone:text
--> Asia/Tokyo
select timestamptz '2024-05-01 00:00+00';
--> timestamptz:timestamptz
--> 2024-05-01 09:00:00+09
set timezone = 'Nowhere/Land';
--> ERROR 22023: invalid value for parameter "TimeZone": "Nowhere/Land"
begin;
--> BEGIN
set local timezone = 'America/New_York';
--> SET
show timezone;
--> TimeZone:text
--> America/New_York
commit;
--> COMMIT
show timezone;
--> TimeZone:text
--> Asia/Tokyo
begin;
--> BEGIN
set timezone = 'UTC';
--> SET
rollback;
--> ROLLBACK
show timezone;
--> TimeZone:text
--> Asia/Tokyo
set local timezone = 'UTC';
--> WARNING 25P01: SET LOCAL can only be used in transaction blocks
--> SET
reset all;
--> RESET
show timezone;
--> TimeZone:text
--> UTC
set extra_float_digits = 4;
--> ERROR 22023: 4 is outside the valid range for parameter "extra_float_digits" (-15 .. 3)
set extra_float_digits = 'x';
--> ERROR 22023: invalid value for parameter "extra_float_digits": "x"
set extra_float_digits = 0;
--> SET
select 0.1::float8 + 0.2::float8;
--> ?column?:float8
--> 0.3
set extra_float_digits to default;
--> SET
set statement_timeout = '90s';
--> SET
show statement_timeout;
--> statement_timeout:text
--> 90s
set statement_timeout = 120000;
--> SET
show statement_timeout;
--> statement_timeout:text
--> 2min
set statement_timeout = '1 parsec';
--> ERROR 22023: invalid value for parameter "statement_timeout": "1 parsec"
set statement_timeout = 20;
--> SET
select count(*) from generate_series(1, 100000) a, generate_series(1, 1000000) b where a + b < 0;
--> ERROR 57014: canceling statement due to statement timeout
reset statement_timeout;
--> RESET
set work_mem = '1024MB';
--> SET
show work_mem;
--> work_mem:text
--> 1GB
set search_path = "$user", other, "Mixed";
--> SET
show search_path;
--> search_path:text
--> "$user", other, "Mixed"
reset search_path;
--> RESET
set application_name = a, b;
--> ERROR 22023: SET application_name takes only one argument
set client_encoding = 'utf-8';
--> SET
show client_encoding;
--> client_encoding:text
--> UTF8
set client_min_messages = error;
--> SET
commit;
--> COMMIT
set client_min_messages = loud;
--> ERROR 22023: invalid value for parameter "client_min_messages": "loud"
set enable_hashjoin = maybe;
--> ERROR 22023: parameter "enable_hashjoin" requires a Boolean value
set enable_hashjoin = false;
--> SET
show enable_hashjoin;
--> enable_hashjoin:text
--> off
set server_version = '1';
--> ERROR 55P02: parameter "server_version" cannot be changed
set no_such_thing = 1;
--> ERROR 42704: unrecognized configuration parameter "no_such_thing"
show no_such_thing;
--> ERROR 42704: unrecognized configuration parameter "no_such_thing"
show my.option;
--> ERROR 42704: unrecognized configuration parameter "my.option"
set my.option = 'x';
--> SET
show my.option;
--> my.option:text
--> x
select set_config('my.option', 'y', false);
--> set_config:text
--> y
select current_setting('my.option'), current_setting('server_version_num')::int / 10000;
--> current_setting:text | ?column?:int4
--> y | 17
