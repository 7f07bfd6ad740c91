-- What BI tools ask, in the forms in which they ask it.
create schema shop;
--> CREATE SCHEMA
create table shop.customer (id serial primary key, name varchar(40) not null unique, credit numeric(10,2) default 0);
--> CREATE TABLE
create table shop.sale (id bigint generated always as identity, line int, customer int references shop.customer on update cascade, at timestamptz, primary key (id, line));
--> CREATE TABLE
create view shop.names as select name from shop.customer;
--> CREATE VIEW
create materialized view shop.totals as select customer, count(*) from shop.sale group by 1;
--> SELECT 0
comment on table shop.sale is 'Sales';
--> COMMENT
comment on column shop.sale.at is 'When';
--> COMMENT
insert into shop.customer (name) values ('a'), ('b');
--> INSERT 0 2
-- Power BI, through Npgsql 4.0.
/*** types ***/ select ns.nspname, a.typname, a.oid, a.typrelid, a.typbasetype,
  case when pg_proc.proname = 'array_recv' then 'a' else a.typtype end as type,
  case when pg_proc.proname = 'array_recv' then a.typelem when a.typtype = 'r' then rngsubtype else 0 end as elemoid,
  case when pg_proc.proname in ('array_recv', 'oidvectorrecv') then 3 when a.typtype = 'r' then 2 when a.typtype = 'd' then 1 else 0 end as ord
from pg_type as a join pg_namespace as ns on ns.oid = a.typnamespace join pg_proc on pg_proc.oid = a.typreceive
  left outer join pg_class as cls on cls.oid = a.typrelid left outer join pg_type as b on b.oid = a.typelem
  left outer join pg_class as elemcls on elemcls.oid = b.typrelid left outer join pg_range on pg_range.rngtypid = a.oid
where a.oid in (16, 23, 25, 30, 1007, 1043, 1184, 1231, 1700, 2249, 2278, 2950)
  and (a.typtype in ('b', 'r', 'e', 'd') or a.typtype = 'c' and cls.relkind = 'c' or a.typtype = 'p' and a.typname in ('record', 'void'))
order by ord, oid;
--> nspname:name | typname:name | oid:oid | typrelid:oid | typbasetype:oid | type:char | elemoid:oid | ord:int4
--> pg_catalog | bool | 16 | 0 | 0 | b | 0 | 0
--> pg_catalog | int4 | 23 | 0 | 0 | b | 0 | 0
--> pg_catalog | text | 25 | 0 | 0 | b | 0 | 0
--> pg_catalog | varchar | 1043 | 0 | 0 | b | 0 | 0
--> pg_catalog | timestamptz | 1184 | 0 | 0 | b | 0 | 0
--> pg_catalog | numeric | 1700 | 0 | 0 | b | 0 | 0
--> pg_catalog | record | 2249 | 0 | 0 | p | 0 | 0
--> pg_catalog | void | 2278 | 0 | 0 | p | 0 | 0
--> pg_catalog | uuid | 2950 | 0 | 0 | b | 0 | 0
--> pg_catalog | oidvector | 30 | 0 | 0 | b | 0 | 3
--> pg_catalog | _int4 | 1007 | 0 | 0 | a | 23 | 3
--> pg_catalog | _numeric | 1231 | 0 | 0 | a | 1700 | 3
select typ.oid, att.attname, att.atttypid from pg_type as typ join pg_namespace as ns on ns.oid = typ.typnamespace join pg_class as cls on cls.oid = typ.typrelid join pg_attribute as att on att.attrelid = typ.typrelid where typ.typtype = 'c' and cls.relkind = 'c' and attnum > 0 and not attisdropped order by typ.oid, att.attnum;
--> oid:oid | attname:name | atttypid:oid
select pg_type.oid, enumlabel from pg_enum join pg_type on pg_type.oid = enumtypid order by oid, enumsortorder;
--> oid:oid | enumlabel:name
select TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE from INFORMATION_SCHEMA.tables where TABLE_SCHEMA not in ('information_schema', 'pg_catalog') order by TABLE_SCHEMA, TABLE_NAME;
--> table_schema:name | table_name:name | table_type:varchar
--> shop | customer | BASE TABLE
--> shop | names | VIEW
--> shop | sale | BASE TABLE
select COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE, case when data_type like '%unsigned%' then DATA_TYPE || ' unsigned' else DATA_TYPE end as DATA_TYPE from INFORMATION_SCHEMA.columns where TABLE_SCHEMA = 'shop' and TABLE_NAME = 'sale' order by TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION;
--> column_name:name | ordinal_position:int4 | is_nullable:varchar(3) | data_type:varchar
--> id | 1 | NO | bigint
--> line | 2 | NO | integer
--> customer | 3 | YES | integer
--> at | 4 | YES | timestamp with time zone
select pk.COLUMN_NAME, fk.TABLE_NAME, fk.COLUMN_NAME, fk.ORDINAL_POSITION, c.CONSTRAINT_SCHEMA || '_' || fk.TABLE_NAME || '_' || c.CONSTRAINT_NAME
from (select distinct constraint_catalog, constraint_schema, unique_constraint_schema, constraint_name, unique_constraint_name from INFORMATION_SCHEMA.referential_constraints) c
  join INFORMATION_SCHEMA.key_column_usage fk on c.CONSTRAINT_SCHEMA = fk.CONSTRAINT_SCHEMA and c.CONSTRAINT_NAME = fk.CONSTRAINT_NAME
  join INFORMATION_SCHEMA.key_column_usage pk on c.UNIQUE_CONSTRAINT_SCHEMA = pk.CONSTRAINT_SCHEMA and c.UNIQUE_CONSTRAINT_NAME = pk.CONSTRAINT_NAME
where pk.TABLE_SCHEMA = 'shop' and pk.TABLE_NAME = 'customer' and pk.ORDINAL_POSITION = fk.ORDINAL_POSITION;
--> column_name:name | table_name:name | column_name:name | ordinal_position:int4 | ?column?:text
--> id | sale | customer | 1 | shop_sale_sale_customer_fkey
select i.CONSTRAINT_NAME, k.COLUMN_NAME, k.ORDINAL_POSITION, case when i.CONSTRAINT_TYPE = 'PRIMARY KEY' then 'Y' else 'N' end from INFORMATION_SCHEMA.table_constraints i join INFORMATION_SCHEMA.key_column_usage k using (CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME) where i.TABLE_SCHEMA = 'shop' and i.CONSTRAINT_TYPE in ('PRIMARY KEY', 'UNIQUE');
--> constraint_name:name | column_name:name | ordinal_position:int4 | case:text
--> customer_name_key | name | 1 | N
--> customer_pkey | id | 1 | Y
--> sale_pkey | id | 1 | Y
--> sale_pkey | line | 2 | Y
set session authorization default;
--> SET
reset all;
--> RESET
close all;
--> CLOSE CURSOR ALL
unlisten *;
--> UNLISTEN
select pg_advisory_unlock_all();
--> pg_advisory_unlock_all:void
--> ``
discard all;
--> DISCARD ALL
-- Tableau.
set client_min_messages = warning;
--> SET
set client_encoding = 'UTF8';
--> SET
set extra_float_digits = 3;
--> SET
set timezone = 'UTC';
--> SET
show lc_collate;
--> ERROR 42704: unrecognized configuration parameter "lc_collate"
create local temporary table "#probe_1" ("C" int) on commit preserve rows;
--> CREATE TABLE
insert into "#probe_1" select 1;
--> INSERT 0 1
drop table "#probe_1";
--> DROP TABLE
select * into temporary table "#probe_2" from (select 1 as "C") as "CHECKTEMP" limit 1;
--> SELECT 1
drop table "#probe_2";
--> DROP TABLE
select "S"."C" from (select 1 as "C") "S" group by 2;
--> ERROR 42P10: GROUP BY position 2 is not in select list
select n.nspname, c.relname, case n.nspname ~ '^pg_' when false then case c.relkind when 'r' then 'TABLE' when 'v' then 'VIEW' when 'm' then 'MATERIALIZED VIEW' end end, d.description
from pg_catalog.pg_namespace n, pg_catalog.pg_class c left join pg_catalog.pg_description d on c.oid = d.objoid and d.objsubid = 0 and d.classoid = 'pg_class'::regclass
where c.relnamespace = n.oid and n.nspname like 'shop' and (false or c.relkind in ('r', 'v', 'm', 'f', 'p') and n.nspname !~ '^pg_');
--> nspname:name | relname:name | case:text | description:text
--> shop | customer | TABLE | NULL
--> shop | names | VIEW | NULL
--> shop | sale | TABLE | Sales
--> shop | totals | MATERIALIZED VIEW | NULL
select a.attname, t.typname, a.attnum, a.attlen, a.atttypmod, a.attnotnull, c.relhasrules, pg_get_expr(d.adbin, d.adrelid), case t.typtype when 'd' then t.typbasetype else 0 end, t.typtypmod, attidentity
from (((pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace and c.relname like 'sale' and n.nspname like 'shop') join pg_catalog.pg_attribute a on not a.attisdropped and a.attnum > 0 and a.attrelid = c.oid) join pg_catalog.pg_type t on t.oid = a.atttypid) left join pg_attrdef d on a.atthasdef and d.adrelid = a.attrelid and d.adnum = a.attnum order by attnum;
--> attname:name | typname:name | attnum:int2 | attlen:int2 | atttypmod:int4 | attnotnull:bool | relhasrules:bool | pg_get_expr:text | case:oid | typtypmod:int4 | attidentity:char
--> id | int8 | 1 | 8 | -1 | t | f | NULL | 0 | -1 | a
--> line | int4 | 2 | 4 | -1 | t | f | NULL | 0 | -1 | ``
--> customer | int4 | 3 | 4 | -1 | f | f | NULL | 0 | -1 | ``
--> at | timestamptz | 4 | 8 | -1 | f | f | NULL | 0 | -1 | ``
--! needs-rules
select ta.attname, ia.attnum, ic.relname from pg_attribute ta, pg_attribute ia, pg_class tc, pg_index i, pg_class ic where tc.relname = 'sale' and tc.oid = i.indrelid and i.indisprimary = 't' and ia.attrelid = i.indexrelid and ta.attrelid = i.indrelid and ta.attnum = i.indkey[ia.attnum - 1] and ic.oid = i.indexrelid order by ia.attnum;
--> attname:name | attnum:int2 | relname:name
--> id | 1 | sale_pkey
--> line | 2 | sale_pkey
select 'shop'::name, a2.attname, a1.attname, i::int2, (case ref.confupdtype when 'c' then 0 else 3 end)::int2, ref.conname, cn.conname, (case when ref.condeferrable then 5 else 7 end)::int2
from ((((select cn.oid, conrelid, conkey, confrelid, confkey, generate_series(array_lower(conkey, 1), array_upper(conkey, 1)) as i, confupdtype, conname, condeferrable from pg_constraint cn, pg_class c where contype = 'f' and conrelid = c.oid and relname = 'sale') ref
  join pg_attribute a1 on a1.attrelid = ref.conrelid and a1.attnum = conkey[i]) join pg_attribute a2 on a2.attrelid = ref.confrelid and a2.attnum = confkey[i]) left join pg_constraint cn on cn.conrelid = ref.confrelid and cn.contype = 'p') order by ref.oid, ref.i;
--> name:name | attname:name | attname:name | i:int2 | int2:int2 | conname:name | conname:name | int2:int2
--> shop | id | customer | 1 | 0 | sale_customer_fkey | customer_pkey | 7
-- Metabase.
show transaction isolation level;
--> transaction_isolation:text
--> read committed
set session characteristics as transaction isolation level read uncommitted;
--> SET
set session characteristics as transaction isolation level read committed;
--> SET
show timezone;
--> TimeZone:text
--> UTC
select nspname from pg_catalog.pg_namespace where nspname <> 'pg_toast' and (nspname !~ '^pg_temp_' or nspname = replace((pg_catalog.current_schemas(true))[1], 'x', 'y')) and nspname !~ '^pg_t' order by 1;
--> nspname:name
--> information_schema
--> pg_catalog
--> public
--> shop
with named as (select schemaname, tablename as objectname, '"' || replace(schemaname, '"', '""') || '"."' || replace(tablename, '"', '""') || '"' as quoted from (select schemaname, tablename from pg_tables union select schemaname, viewname from pg_views union select schemaname, matviewname from pg_matviews) t where schemaname !~ '^pg_' and schemaname <> 'information_schema' and has_schema_privilege(current_user, schemaname, 'usage'))
select null as role, schemaname as schema, objectname as table, has_any_column_privilege(current_user, quoted, 'select') as select, has_table_privilege(current_user, quoted, 'delete') as delete from named;
--> role:text | schema:name | table:name | select:bool | delete:bool
--> NULL | shop | customer | t | t
--> NULL | shop | names | t | t
--> NULL | shop | sale | t | t
--> NULL | shop | totals | t | t
analyze shop.customer;
--> ANALYZE
select c.relname, d.description, stat.relname is not null from pg_class c join pg_namespace n on c.relnamespace = n.oid left join pg_description d on c.oid = d.objoid and d.objsubid = '0' and d.classoid = 'pg_class'::regclass left join pg_stat_user_tables stat on n.nspname = stat.schemaname and c.relname = stat.relname where n.nspname in ('shop') and c.relkind in ('r', 'p', 'v', 'f', 'm');
--> relname:name | description:text | ?column?:bool
--> customer | NULL | t
--> names | NULL | f
--> sale | Sales | t
--> totals | NULL | t
select reltuples from pg_class where relname = 'customer';
--> reltuples:float4
--> 2
select c.column_name, case when c.udt_schema in ('public', 'pg_catalog') then format('%s', c.udt_name) else format('"%s"."%s"', c.udt_schema, c.udt_name) end, c.ordinal_position - 1, c.table_name, pk.column_name is not null,
  col_description(cast(cast(format('%I.%I', cast(c.table_schema as text), cast(c.table_name as text)) as regclass) as oid), c.ordinal_position),
  (column_default is null or lower(column_default) = 'null') and is_nullable = 'NO' and not (column_default is not null and column_default like '%nextval(%' or is_identity <> 'NO'), is_generated
from information_schema.columns c left join (select tc.table_schema, tc.table_name, kc.column_name from information_schema.table_constraints tc join information_schema.key_column_usage kc on tc.constraint_name = kc.constraint_name and tc.table_schema = kc.table_schema and tc.table_name = kc.table_name where tc.constraint_type = 'PRIMARY KEY') pk on c.table_schema = pk.table_schema and c.table_name = pk.table_name and c.column_name = pk.column_name
where c.table_schema !~ '^information_schema|catalog_history|pg_' and c.table_schema in ('shop')
union all
select a.attname, format('%s', t.typname), a.attnum - 1, c.relname, false, null, false, 'NEVER' from pg_class c join pg_attribute a on a.attrelid = c.oid join pg_type t on t.oid = a.atttypid where c.relkind = 'm' and a.attnum >= 1;
--> column_name:name | format:text | ?column?:int4 | table_name:name | ?column?:bool | col_description:text | ?column?:bool | is_generated:varchar
--> at | timestamptz | 3 | sale | f | When | f | NEVER
--> count | int8 | 1 | totals | f | NULL | f | NEVER
--> credit | numeric | 2 | customer | f | NULL | f | NEVER
--> customer | int4 | 0 | totals | f | NULL | f | NEVER
--> customer | int4 | 2 | sale | f | NULL | f | NEVER
--> id | int4 | 0 | customer | t | NULL | f | NEVER
--> id | int8 | 0 | sale | t | NULL | f | NEVER
--> line | int4 | 1 | sale | t | NULL | t | NEVER
--> name | varchar | 0 | names | f | NULL | f | NEVER
--> name | varchar | 1 | customer | f | NULL | t | NEVER
select nspname, typname from pg_type t join pg_namespace n on n.oid = t.typnamespace where t.oid in (select distinct enumtypid from pg_enum e);
--> nspname:name | typname:name
select fk.attname, pk.attname from pg_constraint c join pg_attribute fk on c.conrelid = fk.attrelid join pg_attribute pk on c.confrelid = pk.attrelid where c.contype = 'f'::char and fk.attnum = any(c.conkey) and pk.attnum = any(c.confkey);
--> attname:name | attname:name
--> customer | id
select count(*) from shop.customer tablesample system (100);
--> count:int8
--> 2
-- DBeaver.
select current_schema(), session_user = current_user, version() ~ '^PostgreSQL 17';
--> current_schema:name | ?column?:bool | ?column?:bool
--> public | t | t
show search_path;
--> search_path:text
--> "$user", public
select count(*) from (select db.oid, db.* from pg_catalog.pg_database db where datname = current_database()) d;
--> count:int8
--> 1
select name, setting from (select * from pg_catalog.pg_settings where name = 'standard_conforming_strings') s;
--> name:text | setting:text
--> standard_conforming_strings | on
select length(string_agg(word, ',')) from pg_catalog.pg_get_keywords() where word <> all ('{a,abs,absolute,select}'::text[]);
--> length:int4
--> 3759
select * from pg_catalog.pg_enum where 1 <> 1 limit 1;
--> oid:oid | enumtypid:oid | enumsortorder:float4 | enumlabel:name
select reltype from pg_catalog.pg_class where 1 <> 1 limit 1;
--> reltype:oid
select nspname, description from (select n.*, d.description from pg_catalog.pg_namespace n left join pg_catalog.pg_description d on d.objoid = n.oid and d.objsubid = 0 and d.classoid = 'pg_namespace'::regclass) n where nspname !~ '^pg_t';
--> nspname:name | description:text
--> information_schema | NULL
--> pg_catalog | system catalog schema
--> public | standard public schema
--> shop | NULL
select typname, relkind, base from (select t.*, c.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) as base from pg_catalog.pg_type t left join pg_catalog.pg_type et on et.oid = t.typelem left join pg_catalog.pg_class c on c.oid = t.typrelid where t.typname is not null and (c.relkind is null or c.relkind = 'c') and (et.typcategory is null or et.typcategory <> 'C')) t where typname ~ '^_?(int[248]|text)$';
--> typname:name | relkind:char | base:text
--> _int2 | NULL | NULL
--> _int4 | NULL | NULL
--> _int8 | NULL | NULL
--> _text | NULL | NULL
--> int2 | NULL | NULL
--> int4 | NULL | NULL
--> int8 | NULL | NULL
--> text | NULL | NULL
select relname, description, partition_expr, partition_key, size from (select c.*, d.description, pg_catalog.pg_get_expr(c.relpartbound, c.oid) as partition_expr, pg_catalog.pg_get_partkeydef(c.oid) as partition_key, pg_total_relation_size(c.oid) >= pg_relation_size(c.oid) as size from pg_catalog.pg_class c left join pg_catalog.pg_description d on d.objoid = c.oid and d.objsubid = 0 and d.classoid = 'pg_class'::regclass where c.relnamespace = 'shop'::regnamespace and c.relkind not in ('i', 'I', 'c')) c;
--> relname:name | description:text | partition_expr:text | partition_key:text | size:bool
--> customer | NULL | NULL | NULL | t
--> customer_id_seq | NULL | NULL | NULL | t
--> names | NULL | NULL | NULL | t
--> sale | Sales | NULL | NULL | t
--> sale_id_seq | NULL | NULL | NULL | t
--> totals | NULL | NULL | NULL | t
select relname, attname, def_value, description, objid::regclass from (select c.relname, a.*, pg_catalog.pg_get_expr(ad.adbin, ad.adrelid, true) as def_value, dsc.description, dep.objid from pg_catalog.pg_attribute a join pg_catalog.pg_class c on a.attrelid = c.oid left join pg_catalog.pg_attrdef ad on a.attrelid = ad.adrelid and a.attnum = ad.adnum left join pg_catalog.pg_description dsc on c.oid = dsc.objoid and a.attnum = dsc.objsubid left join pg_depend dep on dep.refobjid = a.attrelid and dep.deptype = 'i' and dep.refobjsubid = a.attnum and dep.classid = dep.refclassid where not a.attisdropped and c.oid = 'shop.sale'::regclass and attnum > 0) a;
--> relname:name | attname:name | def_value:text | description:text | objid:regclass
--> sale | at | NULL | When | NULL
--> sale | customer | NULL | NULL | NULL
--> sale | id | NULL | NULL | shop.sale_id_seq
--> sale | line | NULL | NULL | NULL
select relname, keys, amname, pred, scans >= 0 from (select i.*, i.indkey as keys, c.relname, am.amname, pg_catalog.pg_get_expr(i.indpred, i.indrelid) as pred, pg_catalog.pg_relation_size(i.indexrelid), pg_catalog.pg_stat_get_numscans(i.indexrelid) as scans from pg_catalog.pg_index i join pg_catalog.pg_class c on c.oid = i.indexrelid left join pg_am am on am.oid = c.relam where c.relnamespace = 'shop'::regnamespace) i;
--> relname:name | keys:int2[] | amname:name | pred:text | ?column?:bool
--> customer_name_key | 2 | btree | NULL | t
--> customer_pkey | 1 | btree | NULL | t
--> sale_pkey | 1 2 | btree | NULL | t
select conname, source from (select c.*, case when c.contype = 'f' then "substring"(pg_get_constraintdef(c.oid), 7) else null end as source from pg_catalog.pg_constraint c where connamespace = 'shop'::regnamespace) c;
--> conname:name | source:text
--> customer_name_key | NULL
--> customer_pkey | NULL
--> sale_customer_fkey | N KEY (customer) REFERENCES shop.customer(id) ON UPDATE CASCADE
--> sale_pkey | NULL
-- Grafana.
select current_setting('server_version_num')::int / 100;
--> ?column?:int4
--> 1700
set search_path = "$user", shop;
--> SET
select case when quote_ident(table_schema) in (select case when trim(s[i]) = '"$user"' then user else trim(s[i]) end from generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1), array_upper(string_to_array(current_setting('search_path'), ','), 1)) as i, string_to_array(current_setting('search_path'), ',') s) then quote_ident(table_name) else quote_ident(table_schema) || '.' || quote_ident(table_name) end as "table"
from information_schema.tables where quote_ident(table_schema) not in ('information_schema', 'pg_catalog')
order by case when quote_ident(table_schema) in (select trim(s[i]) from generate_series(1, 2) as i, string_to_array(current_setting('search_path'), ',') s) then 0 else 1 end, 1;
--> table:text
--> customer
--> names
--> sale
select quote_ident(column_name) as "column", data_type as "type" from information_schema.columns where case when array_length(parse_ident('shop.sale'), 1) = 2 then quote_ident(table_schema) = (parse_ident('shop.sale'))[1] and quote_ident(table_name) = (parse_ident('shop.sale'))[2] else quote_ident(table_name) = 'shop.sale' and quote_ident(table_schema) in (select trim(s[i]) from generate_series(1, 2) as i, string_to_array(current_setting('search_path'), ',') s) end;
--> column:text | type:varchar
--> at | timestamp with time zone
--> customer | integer
--> id | bigint
--> line | integer
-- DataGrip and connectorx.
select round(extract(epoch from pg_postmaster_start_time() at time zone 'UTC')) > 0, case when pg_catalog.pg_is_in_recovery() then null else (pg_catalog.txid_current() % 4294967296)::varchar::bigint end >= 0;
--> ?column?:bool | ?column?:bool
--> t | t
select count(*) from pg_class where relnamespace = 'shop'::regnamespace and pg_catalog.age(xmin) <= coalesce(nullif(greatest(pg_catalog.age(1::varchar::xid), -1), -1), 2147483647);
--> count:int8
--> 9
select count(*) from (select l.transactionid::varchar::bigint from pg_catalog.pg_locks l where l.transactionid is not null order by pg_catalog.age(l.transactionid) desc limit 1) l;
--> count:int8
--> 0
select * from pg_catalog.pg_timezone_names where name = 'UTC';
--> name:text | abbrev:text | utc_offset:interval | is_dst:bool
--> UTC | UTC | 00:00:00 | f
select abbrev, utc_offset from pg_catalog.pg_timezone_abbrevs where abbrev in ('EDT', 'JST');
--> abbrev:text | utc_offset:interval
--> EDT | -04:00:00
--> JST | 09:00:00
select count(*) from pg_extension where extname <> 'plpgsql';
--> count:int8
--> 0
select castcontext from pg_cast where castsource = 'int4'::regtype and casttarget in ('int8'::regtype, 'int2'::regtype, 'bool'::regtype, 'text'::regtype);
--> castcontext:char
--> a
--> e
--> i
begin;
--> BEGIN
begin;
--> WARNING 25001: there is already a transaction in progress
--> BEGIN
select 1;
--> ?column?:int4
--> 1
commit;
--> COMMIT
