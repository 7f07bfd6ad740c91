select version() like 'PostgreSQL 17.%', current_user = session_user, current_role = user, getpgusername() = current_user, current_database() = current_catalog, pg_backend_pid() > 0;
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> t | t | t | t | t | t
select current_schema(), current_schemas(false), current_schemas(true), current_schemas(null), pg_client_encoding(), getdatabaseencoding();
--> current_schema:name | current_schemas:name[] | current_schemas:name[] | current_schemas:name[] | pg_client_encoding:name | getdatabaseencoding:name
--> public | {public} | {pg_catalog,public} | NULL | UTF8 | UTF8
select set_config('application_name', 'probe', false);
--> set_config:text
--> probe
select current_setting('application_name'), current_setting('no.such', true), current_setting(null);
--> current_setting:text | current_setting:text | current_setting:text
--> probe | NULL | NULL
select current_setting('nothing');
--> ERROR 42704: unrecognized configuration parameter "nothing"
select pg_typeof(1), pg_typeof(1.5), pg_typeof('a'::varchar(2)), pg_typeof(array[now()]), pg_typeof(null), to_regtype('int8'), to_regtype('nothing'), to_regtype(null);
--> pg_typeof:regtype | pg_typeof:regtype | pg_typeof:regtype | pg_typeof:regtype | pg_typeof:regtype | to_regtype:regtype | to_regtype:regtype | to_regtype:regtype
--> integer | numeric | character varying | timestamp with time zone[] | unknown | bigint | NULL | NULL
select format_type(t, m) from (values (1700, 655366), (1043, 14), (1042, -1), (1042, null), (1015, 7), (1184, 3), (1186, 470286338), (23, null), (0, 0), (1, 0), (null, 1)) v(t, m);
--> format_type:text
--> -
--> ???
--> NULL
--> bpchar
--> character
--> character varying(10)
--> character varying(3)[]
--> integer
--> interval day to second(2)
--> numeric(10,2)
--> timestamp(3) with time zone
select num_nulls(1, null, 'a'), num_nonnulls(1, null, 'a'), pg_input_is_valid(null, 'int4');
--> num_nulls:int4 | num_nonnulls:int4 | pg_input_is_valid:bool
--> 1 | 2 | NULL
select pg_size_pretty(x), pg_size_pretty(-x::numeric) from unnest('{0,10239,10240,10485247,10485248,123456789012345678,null}'::int8[]) x;
--> pg_size_pretty:text | pg_size_pretty:text
--> 0 bytes | 0 bytes
--> 10 MB | -10 MB
--> 10 kB | -10 kB
--> 10239 bytes | -10239 bytes
--> 10239 kB | -10239 kB
--> 110 PB | -110 PB
--> NULL | NULL
select pg_sleep(0.001), pg_sleep(-1), pg_sleep(null), pg_sleep_for('1 ms'), pg_sleep_until('2000-01-01');
--> pg_sleep:void | pg_sleep:void | pg_sleep:void | pg_sleep_for:void | pg_sleep_until:void
--> `` | `` | NULL | `` | ``
set timezone = 'UTC';
--> SET
select uuid_extract_version(gen_random_uuid()), gen_random_uuid() = gen_random_uuid();
--> uuid_extract_version:int2 | ?column?:bool
--> 4 | f
select uuid_extract_version(u), uuid_extract_timestamp(u) from unnest('{C232AB00-9414-11EC-B3C8-9F6BDECED846,11111111-1111-5111-8111-111111111111,11111111-1111-1111-1111-111111111111,null}'::uuid[]) u;
--> uuid_extract_version:int2 | uuid_extract_timestamp:timestamptz
--> 1 | 2022-02-22 19:22:22+00
--> 5 | NULL
--> NULL | NULL
--> NULL | NULL
set statement_timeout = 100;
--> SET
select pg_sleep(60);
--> ERROR 57014: canceling statement due to statement timeout
