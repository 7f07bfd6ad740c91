select oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typelem, typinput, typoutput, typreceive, typsend, typalign, typstorage, typcollation from pg_type where oid in (16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 30, 114, 700, 701, 1000, 1001, 1003, 1005, 1007, 1009, 1014, 1015, 1016, 1021, 1022, 1028, 1042, 1043, 1082, 1083, 1114, 1115, 1182, 1184, 1186, 1187, 1231, 1266, 1700, 2205, 2206, 2249, 2278, 2950, 2951, 3802, 3807, 4072);
--> oid:oid | typname:name | typlen:int2 | typbyval:bool | typtype:char | typcategory:char | typispreferred:bool | typelem:oid | typinput:regproc | typoutput:regproc | typreceive:regproc | typsend:regproc | typalign:char | typstorage:char | typcollation:oid
--> 1000 | _bool | -1 | f | b | A | f | 16 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1001 | _bytea | -1 | f | b | A | f | 17 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1003 | _name | -1 | f | b | A | f | 19 | array_in | array_out | array_recv | array_send | i | x | 950
--> 1005 | _int2 | -1 | f | b | A | f | 21 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1007 | _int4 | -1 | f | b | A | f | 23 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1009 | _text | -1 | f | b | A | f | 25 | array_in | array_out | array_recv | array_send | i | x | 100
--> 1014 | _bpchar | -1 | f | b | A | f | 1042 | array_in | array_out | array_recv | array_send | i | x | 100
--> 1015 | _varchar | -1 | f | b | A | f | 1043 | array_in | array_out | array_recv | array_send | i | x | 100
--> 1016 | _int8 | -1 | f | b | A | f | 20 | array_in | array_out | array_recv | array_send | d | x | 0
--> 1021 | _float4 | -1 | f | b | A | f | 700 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1022 | _float8 | -1 | f | b | A | f | 701 | array_in | array_out | array_recv | array_send | d | x | 0
--> 1028 | _oid | -1 | f | b | A | f | 26 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1042 | bpchar | -1 | f | b | S | f | 0 | bpcharin | bpcharout | bpcharrecv | bpcharsend | i | x | 100
--> 1043 | varchar | -1 | f | b | S | f | 0 | varcharin | varcharout | varcharrecv | varcharsend | i | x | 100
--> 1082 | date | 4 | t | b | D | f | 0 | date_in | date_out | date_recv | date_send | i | p | 0
--> 1083 | time | 8 | t | b | D | f | 0 | time_in | time_out | time_recv | time_send | d | p | 0
--> 1114 | timestamp | 8 | t | b | D | f | 0 | timestamp_in | timestamp_out | timestamp_recv | timestamp_send | d | p | 0
--> 1115 | _timestamp | -1 | f | b | A | f | 1114 | array_in | array_out | array_recv | array_send | d | x | 0
--> 114 | json | -1 | f | b | U | f | 0 | json_in | json_out | json_recv | json_send | i | x | 0
--> 1182 | _date | -1 | f | b | A | f | 1082 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1184 | timestamptz | 8 | t | b | D | t | 0 | timestamptz_in | timestamptz_out | timestamptz_recv | timestamptz_send | d | p | 0
--> 1186 | interval | 16 | f | b | T | t | 0 | interval_in | interval_out | interval_recv | interval_send | d | p | 0
--> 1187 | _interval | -1 | f | b | A | f | 1186 | array_in | array_out | array_recv | array_send | d | x | 0
--> 1231 | _numeric | -1 | f | b | A | f | 1700 | array_in | array_out | array_recv | array_send | i | x | 0
--> 1266 | timetz | 12 | f | b | D | f | 0 | timetz_in | timetz_out | timetz_recv | timetz_send | d | p | 0
--> 16 | bool | 1 | t | b | B | t | 0 | boolin | boolout | boolrecv | boolsend | c | p | 0
--> 17 | bytea | -1 | f | b | U | f | 0 | byteain | byteaout | bytearecv | byteasend | i | x | 0
--> 1700 | numeric | -1 | f | b | N | f | 0 | numeric_in | numeric_out | numeric_recv | numeric_send | i | m | 0
--> 18 | char | 1 | t | b | Z | f | 0 | charin | charout | charrecv | charsend | c | p | 0
--> 19 | name | 64 | f | b | S | f | 18 | namein | nameout | namerecv | namesend | c | p | 950
--> 20 | int8 | 8 | t | b | N | f | 0 | int8in | int8out | int8recv | int8send | d | p | 0
--> 21 | int2 | 2 | t | b | N | f | 0 | int2in | int2out | int2recv | int2send | s | p | 0
--> 22 | int2vector | -1 | f | b | A | f | 21 | int2vectorin | int2vectorout | int2vectorrecv | int2vectorsend | i | p | 0
--> 2205 | regclass | 4 | t | b | N | f | 0 | regclassin | regclassout | regclassrecv | regclasssend | i | p | 0
--> 2206 | regtype | 4 | t | b | N | f | 0 | regtypein | regtypeout | regtyperecv | regtypesend | i | p | 0
--> 2249 | record | -1 | f | p | P | f | 0 | record_in | record_out | record_recv | record_send | d | x | 0
--> 2278 | void | 4 | t | p | P | f | 0 | void_in | void_out | void_recv | void_send | i | p | 0
--> 23 | int4 | 4 | t | b | N | f | 0 | int4in | int4out | int4recv | int4send | i | p | 0
--> 24 | regproc | 4 | t | b | N | f | 0 | regprocin | regprocout | regprocrecv | regprocsend | i | p | 0
--> 25 | text | -1 | f | b | S | t | 0 | textin | textout | textrecv | textsend | i | x | 100
--> 26 | oid | 4 | t | b | N | t | 0 | oidin | oidout | oidrecv | oidsend | i | p | 0
--> 28 | xid | 4 | t | b | U | f | 0 | xidin | xidout | xidrecv | xidsend | i | p | 0
--> 2950 | uuid | 16 | f | b | U | f | 0 | uuid_in | uuid_out | uuid_recv | uuid_send | c | p | 0
--> 2951 | _uuid | -1 | f | b | A | f | 2950 | array_in | array_out | array_recv | array_send | i | x | 0
--> 30 | oidvector | -1 | f | b | A | f | 26 | oidvectorin | oidvectorout | oidvectorrecv | oidvectorsend | i | p | 0
--> 3802 | jsonb | -1 | f | b | U | f | 0 | jsonb_in | jsonb_out | jsonb_recv | jsonb_send | i | x | 0
--> 3807 | _jsonb | -1 | f | b | A | f | 3802 | array_in | array_out | array_recv | array_send | i | x | 0
--> 4072 | jsonpath | -1 | f | b | U | f | 0 | jsonpath_in | jsonpath_out | jsonpath_recv | jsonpath_send | i | x | 0
--> 700 | float4 | 4 | t | b | N | f | 0 | float4in | float4out | float4recv | float4send | i | p | 0
--> 701 | float8 | 8 | t | b | N | t | 0 | float8in | float8out | float8recv | float8send | d | p | 0
select count(*) > 0 from pg_type t join pg_proc p on p.oid = t.typreceive;
--> ?column?:bool
--> t
select typinput = 'array_in'::regproc, typinput = 'pg_catalog.array_in'::regproc from pg_type where oid = 1007;
--> ?column?:bool | ?column?:bool
--> t | t
select 'pg_class'::regclass::oid, 1259::regclass, 'pg_catalog'::regnamespace::oid, 'public'::regnamespace::oid, 'information_schema.columns'::regclass;
--> oid:oid | regclass:regclass | oid:oid | oid:oid | regclass:regclass
--> 1259 | pg_class | 11 | 2200 | information_schema.columns
select set_config('application_name', 'x', false), dattablespace, pg_encoding_to_char(encoding), pg_char_to_encoding('utf8'), datcollate, datallowconn from pg_database where datname = current_database();
--> set_config:text | dattablespace:oid | pg_encoding_to_char:name | pg_char_to_encoding:int4 | datcollate:text | datallowconn:bool
--> x | 1663 | UTF8 | 6 | C.UTF-8 | t
select extract(epoch from pg_postmaster_start_time() at time zone 'UTC') > 0, pg_is_in_recovery(), txid_current() > 0;
--> ?column?:bool | pg_is_in_recovery:bool | ?column?:bool
--> t | f | t
select count(age(xmin)) = count(*), count(tableoid) = count(*) from pg_rewrite;
--> ?column?:bool | ?column?:bool
--> t | t
select tableoid::regclass, spcname, pg_tablespace_location(oid) from pg_tablespace;
--> tableoid:regclass | spcname:name | pg_tablespace_location:text
--> pg_tablespace | pg_default | ``
--> pg_tablespace | pg_global | ``
select count(*) >= 0 from pg_locks;
--> ?column?:bool
--> t
select count(*) from pg_trigger;
--> count:int8
--> 0
select obj_description(oid, 'pg_class') is null from pg_type where oid = 23;
--> ?column?:bool
--> t
select proargtypes, prorettype, prokind from pg_proc where proname = 'cbrt';
--> proargtypes:oid[] | prorettype:oid | prokind:char
--> 701 | 701 | f
select aggkind from pg_aggregate a join pg_proc p on p.oid = a.aggfnoid where proname = 'bool_and';
--> aggkind:char
--> n
select oprkind, oprresult::regtype, pg_operator_is_visible(oid) from pg_operator where oprname = '+' and oprleft = 23 and oprright = 20;
--> oprkind:char | oprresult:regtype | pg_operator_is_visible:bool
--> b | bigint | t
select collname, collprovider, pg_collation_is_visible(oid) from pg_collation where oid < 1000;
--> collname:name | collprovider:char | pg_collation_is_visible:bool
--> C | c | t
--> POSIX | c | t
--> default | d | t
--> pg_c_utf8 | b | t
--> ucs_basic | b | t
--> unicode | i | t
select oid, amname, amtype from pg_am;
--> oid:oid | amname:name | amtype:char
--> 2 | heap | t
--> 2742 | gin | i
--> 3580 | brin | i
--> 4000 | spgist | i
--> 403 | btree | i
--> 405 | hash | i
--> 783 | gist | i
select count(*), md5(string_agg(concat_ws(' ', word, catcode, barelabel, catdesc, baredesc), ',' order by word)) from pg_get_keywords();
--> count:int8 | md5:text
--> 491 | 77330150a3dab5c5b2efe9d7b022ad86
select (information_schema._pg_expandarray('3 1'::int2vector)).*;
--> x:int2 | n:int4
--> 1 | 2
--> 3 | 1
select '1 2'::int2vector, ('1 2'::int2vector)[0], 2 = any('1 2'::int2vector), array_length('1 2 3'::oidvector, 1), unnest('4 5'::int2vector), generate_subscripts('4 5'::int2vector, 1), '1 2'::int2vector::varchar, array_to_string('1 2'::int2vector, ',');
--> int2vector:int2[] | int2vector:int2 | ?column?:bool | array_length:int4 | unnest:int2 | generate_subscripts:int4 | varchar:varchar | array_to_string:text
--> 1 2 | 1 | t | 3 | 4 | 0 | 1 2 | 1,2
--> 1 2 | 1 | t | 3 | 5 | 1 | 1 2 | 1,2
select information_schema._pg_char_max_length(1043, 14), information_schema._pg_char_octet_length(1043, 14), information_schema._pg_numeric_precision(1700, 655366), information_schema._pg_numeric_precision_radix(23, -1), information_schema._pg_numeric_scale(1700, 655366), information_schema._pg_datetime_precision(1114, -1);
--> _pg_char_max_length:int4 | _pg_char_octet_length:int4 | _pg_numeric_precision:int4 | _pg_numeric_precision_radix:int4 | _pg_numeric_scale:int4 | _pg_datetime_precision:int4
--> 10 | 40 | 10 | 2 | 2 | 6
select information_schema._pg_truetypid(a, t), information_schema._pg_truetypmod(a.*, t.*) from pg_attribute a join pg_type t on t.oid = a.atttypid where attrelid = 'pg_class'::regclass and attname = 'relname';
--> _pg_truetypid:oid | _pg_truetypmod:int4
--> 19 | -1
select * from pg_options_to_table('{a=1,b}');
--> option_name:text | option_value:text
--> a | 1
--> b | NULL
select pg_get_triggerdef(0), pg_get_partkeydef(1259), pg_get_partition_constraintdef(1259), pg_get_function_sqlbody(0), pg_get_statisticsobjdef(0), pg_get_statisticsobjdef_columns(0), pg_relation_is_publishable('pg_class'), pg_stat_get_numscans(0), pg_advisory_unlock_all();
--> pg_get_triggerdef:text | pg_get_partkeydef:text | pg_get_partition_constraintdef:text | pg_get_function_sqlbody:text | pg_get_statisticsobjdef:text | pg_get_statisticsobjdef_columns:text | pg_relation_is_publishable:bool | pg_stat_get_numscans:int8 | pg_advisory_unlock_all:void
--> NULL | NULL | NULL | NULL | NULL | NULL | f | 0 | ``
select pg_opclass_is_visible(oid), opcdefault from pg_opclass where opcname = 'int4_ops' and opcmethod = 403;
--> pg_opclass_is_visible:bool | opcdefault:bool
--> t | t
select pg_opfamily_is_visible(1976), pg_statistics_obj_is_visible(0), pg_conversion_is_visible(0), pg_ts_config_is_visible(0), pg_ts_dict_is_visible(0), pg_get_userbyid(null), to_regrole(null);
--> pg_opfamily_is_visible:bool | pg_statistics_obj_is_visible:bool | pg_conversion_is_visible:bool | pg_ts_config_is_visible:bool | pg_ts_dict_is_visible:bool | pg_get_userbyid:name | to_regrole:regrole
--> t | NULL | NULL | NULL | NULL | NULL | NULL
select * from pg_partition_ancestors('pg_class');
--> relid:regclass
set statement_timeout = '2min';
--> SET
select name, setting, unit, vartype, context, source, reset_val from pg_settings where name in ('statement_timeout', 'max_index_keys', 'bytea_output', 'standard_conforming_strings') and name <> 'max_index_keys';
--> name:text | setting:text | unit:text | vartype:text | context:text | source:text | reset_val:text
--> bytea_output | hex | NULL | enum | user | default | hex
--> standard_conforming_strings | on | NULL | bool | user | default | on
--> statement_timeout | 120000 | ms | integer | user | session | 0
select setting from pg_settings where name = 'max_index_keys';
--> setting:text
--> 32
prepare p (int) as select $1, 'a';
--> PREPARE
select name, parameter_types, result_types, from_sql from pg_prepared_statements;
--> name:text | parameter_types:regtype[] | result_types:regtype[] | from_sql:bool
--> p | {integer} | {integer,text} | t
begin;
--> BEGIN
declare c scroll cursor for select 1;
--> DECLARE CURSOR
select name, is_holdable, is_scrollable from pg_cursors;
--> name:text | is_holdable:bool | is_scrollable:bool
--> c | f | t
commit;
--> COMMIT
