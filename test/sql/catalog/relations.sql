create schema s;
--> CREATE SCHEMA
create table s.parent (id serial primary key, code varchar(10) not null default 'x' unique, price numeric(10,2) default 0 check (price >= 0), at timestamptz(3) default now(), tags text[], c char(4), r real, d date, i interval, u uuid, j jsonb);
--> CREATE TABLE
create table s.child (n bigint generated always as identity (start 5 increment 2), parent int references s.parent on delete cascade, a smallint, b int, twice int generated always as (b * 2) stored, constraint two unique nulls not distinct (a, b), constraint ordered check (a < b and b between 1 and 10));
--> CREATE TABLE
create index by_price on s.parent (price desc, lower(code)) include (d) where price > 10;
--> CREATE INDEX
create unique index by_u on s.parent (u);
--> CREATE INDEX
create view s.v as select id, code from s.parent where price > 1;
--> CREATE VIEW
create materialized view s.m as select id from s.v;
--> SELECT 0
create sequence s.counter as integer increment 3 maxvalue 100 cycle;
--> CREATE SEQUENCE
create function s.plus(a int, b int default 1) returns int language sql immutable strict as 'select a + b';
--> CREATE FUNCTION
create function s.pairs(n int) returns table (x int, y text) language sql as 'select n, ''a''';
--> CREATE FUNCTION
comment on schema s is 'the schema';
--> COMMENT
comment on table s.parent is 'the table';
--> COMMENT
comment on column s.parent.code is 'the column';
--> COMMENT
comment on view s.v is 'the view';
--> COMMENT
comment on constraint two on s.child is 'the constraint';
--> COMMENT
comment on function s.plus is 'the function';
--> COMMENT
select relname, relkind, relpersistence, relnatts, relchecks, relhasindex, relhasrules, relhastriggers, relispopulated, relreplident, reloptions, amname from pg_class c left join pg_am a on a.oid = relam where relnamespace = 's'::regnamespace;
--> relname:name | relkind:char | relpersistence:char | relnatts:int2 | relchecks:int2 | relhasindex:bool | relhasrules:bool | relhastriggers:bool | relispopulated:bool | relreplident:char | reloptions:text[] | amname:name
--> by_price | i | p | 3 | 0 | f | f | f | t | n | NULL | btree
--> by_u | i | p | 1 | 0 | f | f | f | t | n | NULL | btree
--> child | r | p | 5 | 1 | t | f | t | t | d | NULL | heap
--> child_n_seq | S | p | 3 | 0 | f | f | f | t | n | NULL | NULL
--> counter | S | p | 3 | 0 | f | f | f | t | n | NULL | NULL
--> m | m | p | 1 | 0 | f | t | f | t | d | NULL | heap
--> parent | r | p | 11 | 1 | t | f | t | t | d | NULL | heap
--> parent_code_key | i | p | 1 | 0 | f | f | f | t | n | NULL | btree
--> parent_id_seq | S | p | 3 | 0 | f | f | f | t | n | NULL | NULL
--> parent_pkey | i | p | 1 | 0 | f | f | f | t | n | NULL | btree
--> two | i | p | 2 | 0 | f | f | f | t | n | NULL | btree
--> v | v | p | 2 | 0 | f | t | f | t | n | NULL | NULL
select attrelid::regclass, attname, attnum, atttypid::regtype, atttypmod, attlen, attbyval, attalign, attnotnull, atthasdef, attidentity, attgenerated, attisdropped, attcollation from pg_attribute where attrelid in (select oid from pg_class where relnamespace = 's'::regnamespace) and attnum > 0;
--> attrelid:regclass | attname:name | attnum:int2 | atttypid:regtype | atttypmod:int4 | attlen:int2 | attbyval:bool | attalign:char | attnotnull:bool | atthasdef:bool | attidentity:char | attgenerated:char | attisdropped:bool | attcollation:oid
--> s.by_price | d | 3 | date | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.by_price | lower | 2 | text | -1 | -1 | f | i | f | f | `` | `` | f | 100
--> s.by_price | price | 1 | numeric | 655366 | -1 | f | i | f | f | `` | `` | f | 0
--> s.by_u | u | 1 | uuid | -1 | 16 | f | c | f | f | `` | `` | f | 0
--> s.child | a | 3 | smallint | -1 | 2 | t | s | f | f | `` | `` | f | 0
--> s.child | b | 4 | integer | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.child | n | 1 | bigint | -1 | 8 | t | d | t | f | a | `` | f | 0
--> s.child | parent | 2 | integer | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.child | twice | 5 | integer | -1 | 4 | t | i | f | t | `` | s | f | 0
--> s.child_n_seq | is_called | 3 | boolean | -1 | 1 | t | c | t | f | `` | `` | f | 0
--> s.child_n_seq | last_value | 1 | bigint | -1 | 8 | t | d | t | f | `` | `` | f | 0
--> s.child_n_seq | log_cnt | 2 | bigint | -1 | 8 | t | d | t | f | `` | `` | f | 0
--> s.counter | is_called | 3 | boolean | -1 | 1 | t | c | t | f | `` | `` | f | 0
--> s.counter | last_value | 1 | bigint | -1 | 8 | t | d | t | f | `` | `` | f | 0
--> s.counter | log_cnt | 2 | bigint | -1 | 8 | t | d | t | f | `` | `` | f | 0
--> s.m | id | 1 | integer | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.parent | at | 4 | timestamp with time zone | 3 | 8 | t | d | f | t | `` | `` | f | 0
--> s.parent | c | 6 | character | 8 | -1 | f | i | f | f | `` | `` | f | 100
--> s.parent | code | 2 | character varying | 14 | -1 | f | i | t | t | `` | `` | f | 100
--> s.parent | d | 8 | date | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.parent | i | 9 | interval | -1 | 16 | f | d | f | f | `` | `` | f | 0
--> s.parent | id | 1 | integer | -1 | 4 | t | i | t | t | `` | `` | f | 0
--> s.parent | j | 11 | jsonb | -1 | -1 | f | i | f | f | `` | `` | f | 0
--> s.parent | price | 3 | numeric | 655366 | -1 | f | i | f | t | `` | `` | f | 0
--> s.parent | r | 7 | real | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.parent | tags | 5 | text[] | -1 | -1 | f | i | f | f | `` | `` | f | 100
--> s.parent | u | 10 | uuid | -1 | 16 | f | c | f | f | `` | `` | f | 0
--> s.parent_code_key | code | 1 | character varying | 14 | -1 | f | i | f | f | `` | `` | f | 100
--> s.parent_id_seq | is_called | 3 | boolean | -1 | 1 | t | c | t | f | `` | `` | f | 0
--> s.parent_id_seq | last_value | 1 | bigint | -1 | 8 | t | d | t | f | `` | `` | f | 0
--> s.parent_id_seq | log_cnt | 2 | bigint | -1 | 8 | t | d | t | f | `` | `` | f | 0
--> s.parent_pkey | id | 1 | integer | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.two | a | 1 | smallint | -1 | 2 | t | s | f | f | `` | `` | f | 0
--> s.two | b | 2 | integer | -1 | 4 | t | i | f | f | `` | `` | f | 0
--> s.v | code | 2 | character varying | 14 | -1 | f | i | f | f | `` | `` | f | 100
--> s.v | id | 1 | integer | -1 | 4 | t | i | f | f | `` | `` | f | 0
select adrelid::regclass, adnum, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true) from pg_attrdef;
--> adrelid:regclass | adnum:int2 | pg_get_expr:text | pg_get_expr:text
--> s.child | 5 | (b * 2) | b * 2
--> s.parent | 1 | nextval('s.parent_id_seq'::regclass) | nextval('s.parent_id_seq'::regclass)
--> s.parent | 2 | 'x'::character varying | 'x'::character varying
--> s.parent | 3 | 0 | 0
--> s.parent | 4 | now() | now()
select conname, contype, conrelid::regclass, conindid::regclass, confrelid::regclass, conkey, confkey, confupdtype, confdeltype, confmatchtype, convalidated, connoinherit, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true), obj_description(oid, 'pg_constraint') from pg_constraint where connamespace = 's'::regnamespace;
--> conname:name | contype:char | conrelid:regclass | conindid:regclass | confrelid:regclass | conkey:int2[] | confkey:int2[] | confupdtype:char | confdeltype:char | confmatchtype:char | convalidated:bool | connoinherit:bool | pg_get_constraintdef:text | pg_get_constraintdef:text | obj_description:text
--> child_parent_fkey | f | s.child | s.parent_pkey | s.parent | {2} | {1} | a | c | s | t | t | FOREIGN KEY (parent) REFERENCES s.parent(id) ON DELETE CASCADE | FOREIGN KEY (parent) REFERENCES s.parent(id) ON DELETE CASCADE | NULL
--> ordered | c | s.child | - | - | {3,4} | NULL | ` ` | ` ` | ` ` | t | f | CHECK (((a < b) AND ((b >= 1) AND (b <= 10)))) | CHECK (a < b AND b >= 1 AND b <= 10) | NULL
--> parent_code_key | u | s.parent | s.parent_code_key | - | {2} | NULL | ` ` | ` ` | ` ` | t | t | UNIQUE (code) | UNIQUE (code) | NULL
--> parent_pkey | p | s.parent | s.parent_pkey | - | {1} | NULL | ` ` | ` ` | ` ` | t | t | PRIMARY KEY (id) | PRIMARY KEY (id) | NULL
--> parent_price_check | c | s.parent | - | - | {3} | NULL | ` ` | ` ` | ` ` | t | f | CHECK ((price >= (0)::numeric)) | CHECK (price >= 0::numeric) | NULL
--> two | u | s.child | s.two | - | {3,4} | NULL | ` ` | ` ` | ` ` | t | t | UNIQUE NULLS NOT DISTINCT (a, b) | UNIQUE NULLS NOT DISTINCT (a, b) | the constraint
select indexrelid::regclass, indnatts, indnkeyatts, indisunique, indisprimary, indnullsnotdistinct, indkey, indkey[0], indkey::int2[], indoption, indcollation, pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid), pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 2, false), pg_index_column_has_property(indexrelid, 1, 'desc') from pg_index where indrelid in ('s.parent'::regclass, 's.child'::regclass);
--> indexrelid:regclass | indnatts:int2 | indnkeyatts:int2 | indisunique:bool | indisprimary:bool | indnullsnotdistinct:bool | indkey:int2[] | indkey:int2 | indkey:int2[] | indoption:int2[] | indcollation:oid[] | pg_get_expr:text | pg_get_expr:text | pg_get_indexdef:text | pg_get_indexdef:text | pg_get_indexdef:text | pg_index_column_has_property:bool
--> s.by_price | 3 | 2 | f | f | f | 3 0 8 | 3 | [0:2]={3,0,8} | 3 0 | 0 100 | lower((code)::text) | (price > (10)::numeric) | CREATE INDEX by_price ON s.parent USING btree (price DESC, lower((code)::text)) INCLUDE (d) WHERE (price > (10)::numeric) | CREATE INDEX by_price ON s.parent USING btree (price DESC, lower(code::text)) INCLUDE (d) WHERE price > 10::numeric | lower((code)::text) | t
--> s.by_u | 1 | 1 | t | f | f | 10 | 10 | [0:0]={10} | 0 | 0 | NULL | NULL | CREATE UNIQUE INDEX by_u ON s.parent USING btree (u) | CREATE UNIQUE INDEX by_u ON s.parent USING btree (u) | `` | f
--> s.parent_code_key | 1 | 1 | t | f | f | 2 | 2 | [0:0]={2} | 0 | 100 | NULL | NULL | CREATE UNIQUE INDEX parent_code_key ON s.parent USING btree (code) | CREATE UNIQUE INDEX parent_code_key ON s.parent USING btree (code) | `` | f
--> s.parent_pkey | 1 | 1 | t | t | f | 1 | 1 | [0:0]={1} | 0 | 0 | NULL | NULL | CREATE UNIQUE INDEX parent_pkey ON s.parent USING btree (id) | CREATE UNIQUE INDEX parent_pkey ON s.parent USING btree (id) | `` | f
--> s.two | 2 | 2 | t | f | t | 3 4 | 3 | [0:1]={3,4} | 0 0 | 0 0 | NULL | NULL | CREATE UNIQUE INDEX two ON s.child USING btree (a, b) NULLS NOT DISTINCT | CREATE UNIQUE INDEX two ON s.child USING btree (a, b) NULLS NOT DISTINCT | b | f
select tablename, indexname, indexdef from pg_indexes where schemaname = 's';
--> tablename:name | indexname:name | indexdef:text
--> child | two | CREATE UNIQUE INDEX two ON s.child USING btree (a, b) NULLS NOT DISTINCT
--> parent | by_price | CREATE INDEX by_price ON s.parent USING btree (price DESC, lower((code)::text)) INCLUDE (d) WHERE (price > (10)::numeric)
--> parent | by_u | CREATE UNIQUE INDEX by_u ON s.parent USING btree (u)
--> parent | parent_code_key | CREATE UNIQUE INDEX parent_code_key ON s.parent USING btree (code)
--> parent | parent_pkey | CREATE UNIQUE INDEX parent_pkey ON s.parent USING btree (id)
select tablename, hasindexes, hasrules, rowsecurity from pg_tables where schemaname = 's';
--> tablename:name | hasindexes:bool | hasrules:bool | rowsecurity:bool
--> child | t | f | f
--> parent | t | f | f
select viewname, definition from pg_views where schemaname = 's';
--> viewname:name | definition:text
--> v | ` SELECT id,\n    code\n   FROM s.parent\n  WHERE (price > (1)::numeric);`
select matviewname, ispopulated, definition from pg_matviews;
--> matviewname:name | ispopulated:bool | definition:text
--> m | t | ` SELECT id\n   FROM s.v;`
select nextval('s.counter');
--> nextval:int8
--> 1
select sequencename, data_type, start_value, min_value, max_value, increment_by, cycle, cache_size, last_value from pg_sequences;
--> sequencename:name | data_type:regtype | start_value:int8 | min_value:int8 | max_value:int8 | increment_by:int8 | cycle:bool | cache_size:int8 | last_value:int8
--> child_n_seq | bigint | 5 | 1 | 9223372036854775807 | 2 | f | 1 | NULL
--> counter | integer | 1 | 1 | 100 | 3 | t | 1 | 1
--> parent_id_seq | integer | 1 | 1 | 2147483647 | 1 | f | 1 | NULL
select seqrelid::regclass, seqtypid::regtype, seqstart, seqmax from pg_sequence;
--> seqrelid:regclass | seqtypid:regtype | seqstart:int8 | seqmax:int8
--> s.child_n_seq | bigint | 5 | 9223372036854775807
--> s.counter | integer | 1 | 100
--> s.parent_id_seq | integer | 1 | 2147483647
select classoid::regclass, objsubid, description from pg_description where objoid >= 16384;
--> classoid:regclass | objsubid:int4 | description:text
--> pg_class | 0 | the table
--> pg_class | 0 | the view
--> pg_class | 2 | the column
--> pg_constraint | 0 | the constraint
--> pg_namespace | 0 | the schema
--> pg_proc | 0 | the function
select obj_description('s.parent'::regclass), obj_description('s'::regnamespace, 'pg_namespace'), col_description('s.parent'::regclass, 2), col_description('s.parent'::regclass, 1), shobj_description(0, 'pg_database');
--> obj_description:text | obj_description:text | col_description:text | col_description:text | shobj_description:text
--> the table | the schema | the column | NULL | NULL
select classid::regclass, refobjid::regclass, refobjsubid, deptype from pg_depend where refobjid in ('s.parent'::regclass, 's.v'::regclass) and classid in ('pg_rewrite'::regclass, 'pg_constraint'::regclass, 'pg_attrdef'::regclass);
--> classid:regclass | refobjid:regclass | refobjsubid:int4 | deptype:char
--> pg_attrdef | s.parent | 1 | a
--> pg_attrdef | s.parent | 2 | a
--> pg_attrdef | s.parent | 3 | a
--> pg_attrdef | s.parent | 4 | a
--> pg_constraint | s.parent | 1 | a
--> pg_constraint | s.parent | 1 | n
--> pg_constraint | s.parent | 2 | a
--> pg_constraint | s.parent | 3 | a
--> pg_constraint | s.parent | 3 | n
--> pg_rewrite | s.parent | 1 | n
--> pg_rewrite | s.parent | 2 | n
--> pg_rewrite | s.parent | 3 | n
--> pg_rewrite | s.v | 0 | i
--> pg_rewrite | s.v | 1 | n
select proname, prokind, provolatile, proisstrict, proretset, pronargs, pronargdefaults, prorettype::regtype, proargtypes, oidvectortypes(proargtypes), proallargtypes, proargmodes, proargnames, prosrc, pg_get_function_arguments(oid), pg_get_function_identity_arguments(oid), pg_get_function_result(oid), pg_get_functiondef(oid), pg_function_is_visible(oid), oid::regprocedure, oid::regproc from pg_proc where pronamespace = 's'::regnamespace;
--> proname:name | prokind:char | provolatile:char | proisstrict:bool | proretset:bool | pronargs:int2 | pronargdefaults:int2 | prorettype:regtype | proargtypes:oid[] | oidvectortypes:text | proallargtypes:oid[] | proargmodes:char[] | proargnames:text[] | prosrc:text | pg_get_function_arguments:text | pg_get_function_identity_arguments:text | pg_get_function_result:text | pg_get_functiondef:text | pg_function_is_visible:bool | oid:regprocedure | oid:regproc
--> pairs | f | v | f | t | 1 | 0 | record | 23 | integer | {23,23,25} | {i,t,t} | {n,x,y} | select n, 'a' | n integer | n integer | TABLE(x integer, y text) | `CREATE OR REPLACE FUNCTION s.pairs(n integer)\n RETURNS TABLE(x integer, y text)\n LANGUAGE sql\nAS $function$select n, 'a'$function$\n` | f | s.pairs(integer) | s.pairs
--> plus | f | i | t | f | 2 | 1 | integer | 23 23 | integer, integer | NULL | NULL | {a,b} | select a + b | a integer, b integer DEFAULT 1 | a integer, b integer | integer | `CREATE OR REPLACE FUNCTION s.plus(a integer, b integer DEFAULT 1)\n RETURNS integer\n LANGUAGE sql\n IMMUTABLE STRICT\nAS $function$select a + b$function$\n` | f | s.plus(integer,integer) | s.plus
select pg_get_ruledef(oid, true) from pg_rewrite where ev_class = 's.v'::regclass;
--> pg_get_ruledef:text
--> `CREATE RULE \"_RETURN\" AS\n    ON SELECT TO s.v DO INSTEAD  SELECT id,\n    code\n   FROM s.parent\n  WHERE price > 1::numeric;`
-- The standard's views.
select table_name, table_type, is_typed from information_schema.tables where table_schema = 's';
--> table_name:name | table_type:varchar | is_typed:varchar(3)
--> child | BASE TABLE | NO
--> parent | BASE TABLE | NO
--> v | VIEW | NO
select table_name, column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision, udt_schema, udt_name, dtd_identifier, is_identity, identity_generation, identity_start, identity_increment, identity_maximum, identity_minimum, identity_cycle, is_generated, generation_expression from information_schema.columns where table_schema = 's';
--> table_name:name | column_name:name | ordinal_position:int4 | column_default:varchar | is_nullable:varchar(3) | data_type:varchar | character_maximum_length:int4 | character_octet_length:int4 | numeric_precision:int4 | numeric_precision_radix:int4 | numeric_scale:int4 | datetime_precision:int4 | udt_schema:name | udt_name:name | dtd_identifier:name | is_identity:varchar(3) | identity_generation:varchar | identity_start:varchar | identity_increment:varchar | identity_maximum:varchar | identity_minimum:varchar | identity_cycle:varchar(3) | is_generated:varchar | generation_expression:varchar
--> child | a | 3 | NULL | YES | smallint | NULL | NULL | 16 | 2 | 0 | NULL | pg_catalog | int2 | 3 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> child | b | 4 | NULL | YES | integer | NULL | NULL | 32 | 2 | 0 | NULL | pg_catalog | int4 | 4 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> child | n | 1 | NULL | NO | bigint | NULL | NULL | 64 | 2 | 0 | NULL | pg_catalog | int8 | 1 | YES | ALWAYS | 5 | 2 | 9223372036854775807 | 1 | NO | NEVER | NULL
--> child | parent | 2 | NULL | YES | integer | NULL | NULL | 32 | 2 | 0 | NULL | pg_catalog | int4 | 2 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> child | twice | 5 | NULL | YES | integer | NULL | NULL | 32 | 2 | 0 | NULL | pg_catalog | int4 | 5 | NO | NULL | NULL | NULL | NULL | NULL | NO | ALWAYS | (b * 2)
--> parent | at | 4 | now() | YES | timestamp with time zone | NULL | NULL | NULL | NULL | NULL | 3 | pg_catalog | timestamptz | 4 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | c | 6 | NULL | YES | character | 4 | 16 | NULL | NULL | NULL | NULL | pg_catalog | bpchar | 6 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | code | 2 | 'x'::character varying | NO | character varying | 10 | 40 | NULL | NULL | NULL | NULL | pg_catalog | varchar | 2 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | d | 8 | NULL | YES | date | NULL | NULL | NULL | NULL | NULL | 0 | pg_catalog | date | 8 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | i | 9 | NULL | YES | interval | NULL | NULL | NULL | NULL | NULL | 6 | pg_catalog | interval | 9 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | id | 1 | nextval('s.parent_id_seq'::regclass) | NO | integer | NULL | NULL | 32 | 2 | 0 | NULL | pg_catalog | int4 | 1 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | j | 11 | NULL | YES | jsonb | NULL | NULL | NULL | NULL | NULL | NULL | pg_catalog | jsonb | 11 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | price | 3 | 0 | YES | numeric | NULL | NULL | 10 | 10 | 2 | NULL | pg_catalog | numeric | 3 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | r | 7 | NULL | YES | real | NULL | NULL | 24 | 2 | NULL | NULL | pg_catalog | float4 | 7 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | tags | 5 | NULL | YES | ARRAY | NULL | NULL | NULL | NULL | NULL | NULL | pg_catalog | _text | 5 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> parent | u | 10 | NULL | YES | uuid | NULL | NULL | NULL | NULL | NULL | NULL | pg_catalog | uuid | 10 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> v | code | 2 | NULL | YES | character varying | 10 | 40 | NULL | NULL | NULL | NULL | pg_catalog | varchar | 2 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
--> v | id | 1 | NULL | YES | integer | NULL | NULL | 32 | 2 | 0 | NULL | pg_catalog | int4 | 1 | NO | NULL | NULL | NULL | NULL | NULL | NO | NEVER | NULL
select table_name, view_definition, check_option from information_schema.views where table_schema = 's';
--> table_name:name | view_definition:varchar | check_option:varchar
--> v | ` SELECT id,\n    code\n   FROM s.parent\n  WHERE (price > (1)::numeric);` | NONE
select regexp_replace(constraint_name, '^\d+_\d+', ''), table_name, constraint_type, is_deferrable, enforced, nulls_distinct from information_schema.table_constraints where table_schema = 's';
--> regexp_replace:text | table_name:name | constraint_type:varchar | is_deferrable:varchar(3) | enforced:varchar(3) | nulls_distinct:varchar(3)
--> _1_not_null | child | CHECK | NO | YES | NULL
--> _1_not_null | parent | CHECK | NO | YES | NULL
--> _2_not_null | parent | CHECK | NO | YES | NULL
--> child_parent_fkey | child | FOREIGN KEY | NO | YES | NULL
--> ordered | child | CHECK | NO | YES | NULL
--> parent_code_key | parent | UNIQUE | NO | YES | YES
--> parent_pkey | parent | PRIMARY KEY | NO | YES | NULL
--> parent_price_check | parent | CHECK | NO | YES | NULL
--> two | child | UNIQUE | NO | YES | NO
select constraint_name, table_name, column_name, ordinal_position, position_in_unique_constraint from information_schema.key_column_usage where table_schema = 's';
--> constraint_name:name | table_name:name | column_name:name | ordinal_position:int4 | position_in_unique_constraint:int4
--> child_parent_fkey | child | parent | 1 | 1
--> parent_code_key | parent | code | 1 | NULL
--> parent_pkey | parent | id | 1 | NULL
--> two | child | a | 1 | NULL
--> two | child | b | 2 | NULL
select constraint_name, unique_constraint_schema, unique_constraint_name, match_option, update_rule, delete_rule from information_schema.referential_constraints;
--> constraint_name:name | unique_constraint_schema:name | unique_constraint_name:name | match_option:varchar | update_rule:varchar | delete_rule:varchar
--> child_parent_fkey | s | parent_pkey | NONE | NO ACTION | CASCADE
select table_name, column_name, constraint_name from information_schema.constraint_column_usage where table_schema = 's';
--> table_name:name | column_name:name | constraint_name:name
--> child | a | ordered
--> child | a | two
--> child | b | ordered
--> child | b | two
--> parent | code | parent_code_key
--> parent | id | child_parent_fkey
--> parent | id | parent_pkey
--> parent | price | parent_price_check
select table_name, constraint_name from information_schema.constraint_table_usage where table_schema = 's';
--> table_name:name | constraint_name:name
--> child | two
--> parent | child_parent_fkey
--> parent | parent_code_key
--> parent | parent_pkey
select check_clause from information_schema.check_constraints where constraint_schema = 's';
--> check_clause:varchar
--> ((a < b) AND ((b >= 1) AND (b <= 10)))
--> (price >= (0)::numeric)
--> code IS NOT NULL
--> id IS NOT NULL
--> n IS NOT NULL
select sequence_name, data_type, numeric_precision, start_value, maximum_value, increment, cycle_option from information_schema.sequences;
--> sequence_name:name | data_type:varchar | numeric_precision:int4 | start_value:varchar | maximum_value:varchar | increment:varchar | cycle_option:varchar(3)
--> counter | integer | 32 | 1 | 100 | 3 | YES
--> parent_id_seq | integer | 32 | 1 | 2147483647 | 1 | NO
select view_name, table_name from information_schema.view_table_usage where view_schema = 's';
--> view_name:name | table_name:name
--> v | parent
select view_name, table_name, column_name from information_schema.view_column_usage where view_schema = 's';
--> view_name:name | table_name:name | column_name:name
--> v | parent | code
--> v | parent | id
--> v | parent | price
select routine_name, routine_type, data_type, routine_body, routine_definition, is_deterministic, is_null_call from information_schema.routines where routine_schema = 's';
--> routine_name:name | routine_type:varchar | data_type:varchar | routine_body:varchar | routine_definition:varchar | is_deterministic:varchar(3) | is_null_call:varchar(3)
--> pairs | FUNCTION | record | SQL | select n, 'a' | NO | NO
--> plus | FUNCTION | integer | SQL | select a + b | YES | YES
select ordinal_position, parameter_mode, parameter_name, data_type, parameter_default from information_schema.parameters where specific_schema = 's';
--> ordinal_position:int4 | parameter_mode:varchar | parameter_name:name | data_type:varchar | parameter_default:varchar
--> 1 | IN | a | integer | NULL
--> 1 | IN | n | integer | NULL
--> 2 | IN | b | integer | 1
--> 2 | OUT | x | integer | NULL
--> 3 | OUT | y | text | NULL
select count(*) from information_schema.routines r join information_schema.parameters p using (specific_catalog, specific_schema, specific_name) where routine_schema = 's' and routine_catalog = current_database();
--> count:int8
--> 5
select schema_name from information_schema.schemata where schema_name !~ '^pg_t';
--> schema_name:name
--> information_schema
--> pg_catalog
--> public
--> s
select character_set_name, form_of_use from information_schema.character_sets;
--> character_set_name:name | form_of_use:name
--> UTF8 | UTF8
-- Names follow the search path, and a transaction sees its own changes.
select pg_table_is_visible('s.v'::regclass), pg_type_is_visible(23), 's.v'::regclass, to_regnamespace('none'), to_regproc('s.plus'), to_regprocedure('s.plus(int, integer)'), to_regproc('none');
--> pg_table_is_visible:bool | pg_type_is_visible:bool | regclass:regclass | to_regnamespace:regnamespace | to_regproc:regproc | to_regprocedure:regprocedure | to_regproc:regproc
--> f | t | s.v | NULL | s.plus | s.plus(integer,integer) | NULL
set search_path = s;
--> SET
select pg_table_is_visible('s.v'::regclass), 's.v'::regclass, pg_get_viewdef('v', true), format_type(reltype, null) from pg_class where oid = 'v'::regclass;
--> pg_table_is_visible:bool | regclass:regclass | pg_get_viewdef:text | format_type:text
--> t | v | ` SELECT id,\n    code\n   FROM parent\n  WHERE price > 1::numeric;` | v
begin;
--> BEGIN
alter table parent rename to elder;
--> ALTER TABLE
alter table elder rename code to label;
--> ALTER TABLE
select pg_get_viewdef('v'::regclass), pg_get_constraintdef(oid) from pg_constraint where contype = 'f';
--> pg_get_viewdef:text | pg_get_constraintdef:text
--> ` SELECT id,\n    label AS code\n   FROM elder\n  WHERE (price > (1)::numeric);` | FOREIGN KEY (parent) REFERENCES elder(id) ON DELETE CASCADE
rollback;
--> ROLLBACK
create temp table v (x int);
--> CREATE TABLE
select pg_table_is_visible('s.v'::regclass), relpersistence, relnamespace = pg_my_temp_schema(), pg_is_other_temp_schema(relnamespace) from pg_class where oid = 'v'::regclass;
--> pg_table_is_visible:bool | relpersistence:char | ?column?:bool | pg_is_other_temp_schema:bool
--> f | t | t | f
select table_type, table_schema ~ '^pg_temp_\d+$' from information_schema.tables where table_name = 'v';
--> table_type:varchar | ?column?:bool
--> LOCAL TEMPORARY | t
--> VIEW | f
select 'none'::regnamespace;
--> ERROR 3F000: schema "none" does not exist
select 'none'::regproc;
--> ERROR 42883: function "none" does not exist
select 'abs'::regproc;
--> ERROR 42725: more than one function named "abs"
-- Sizes.
insert into parent (code) values ('a'), ('b');
--> INSERT 0 2
select pg_relation_size('parent') > 0, pg_table_size('parent') > 0, pg_total_relation_size('parent') > 0, pg_relation_size('s.v'), pg_indexes_size('m'), pg_database_size(current_database()) > 0;
--> ?column?:bool | ?column?:bool | ?column?:bool | pg_relation_size:int8 | pg_indexes_size:int8 | ?column?:bool
--> t | t | t | 0 | 0 | t
-- The catalog cannot be changed.
--! any-message
create table pg_catalog.t (a int);
--> ERROR 42501: ...
--! any-message
drop table pg_class;
--> ERROR 42501: ...
--! any-message
alter table pg_class add column x int;
--> ERROR 42501: ...
--! any-message
truncate pg_class;
--> ERROR 42501: ...
--! any-message
create index on pg_class (relname);
--> ERROR 42501: ...
create table copy_of as select relname, relkind from pg_class where relname = 'parent';
--> SELECT 1
select * from copy_of;
--> relname:name | relkind:char
--> parent | r
create view mine as select relname from pg_class where relname = 'parent';
--> CREATE VIEW
select * from mine;
--> relname:name
--> parent
