-- How the system catalog shows roles and privileges.
create role c_owner createdb;
--> CREATE ROLE
create user "c ""odd" connection limit 2 valid until '2040-01-01' password 'pw' in role c_owner;
--> CREATE ROLE
create role c_reader;
--> CREATE ROLE
comment on role c_reader is 'reads';
--> COMMENT
alter role c_reader set timezone = 'Europe/Paris';
--> ALTER ROLE
grant c_reader to "c ""odd" with admin true, inherit false;
--> GRANT ROLE
create schema s authorization c_owner;
--> CREATE SCHEMA
grant usage on schema s to c_reader;
--> GRANT
set role c_owner;
--> SET
create table s.t (id serial primary key, n int not null check (n > 0));
--> CREATE TABLE
create table s.hidden (a int unique);
--> CREATE TABLE
create view s.v as select id from s.t;
--> CREATE VIEW
create function s.f(int) returns int language sql security definer return 1;
--> CREATE FUNCTION
create function s.g() returns int language sql return 1;
--> CREATE FUNCTION
select relname, relacl, relowner::regrole, pg_get_userbyid(relowner) from pg_class where relnamespace = 's'::regnamespace;
--> relname:name | relacl:aclitem[] | relowner:regrole | pg_get_userbyid:name
--> hidden | NULL | c_owner | c_owner
--> hidden_a_key | NULL | c_owner | c_owner
--> t | NULL | c_owner | c_owner
--> t_id_seq | NULL | c_owner | c_owner
--> t_pkey | NULL | c_owner | c_owner
--> v | NULL | c_owner | c_owner
grant select, update on s.t to c_reader with grant option;
--> GRANT
grant insert on s.t to "c ""odd";
--> GRANT
grant select on s.v to public;
--> GRANT
grant usage on s.t_id_seq to c_reader;
--> GRANT
revoke all on function s.g from public;
--> REVOKE
alter default privileges in schema s grant select on tables to c_reader;
--> ALTER DEFAULT PRIVILEGES
alter default privileges revoke execute on functions from public;
--> ALTER DEFAULT PRIVILEGES
create table s.later (a int);
--> CREATE TABLE
select relname, relacl from pg_class where relnamespace = 's'::regnamespace;
--> relname:name | relacl:aclitem[]
--> hidden | NULL
--> hidden_a_key | NULL
--> later | {c_owner=arwdDxtm/c_owner,c_reader=r/c_owner}
--> t | {c_owner=arwdDxtm/c_owner,c_reader=r*w*/c_owner,"\"c \"\"odd\"=a/c_owner"}
--> t_id_seq | {c_owner=rwU/c_owner,c_reader=U/c_owner}
--> t_pkey | NULL
--> v | {c_owner=arwdDxtm/c_owner,=r/c_owner}
select nspname, nspacl, nspowner::regrole from pg_namespace where nspname in ('s', 'public');
--> nspname:name | nspacl:aclitem[] | nspowner:regrole
--> public | {pg_database_owner=UC/pg_database_owner,=U/pg_database_owner} | pg_database_owner
--> s | {c_owner=UC/c_owner,c_reader=U/c_owner} | c_owner
select proname, proacl, prosecdef from pg_proc where pronamespace = 's'::regnamespace;
--> proname:name | proacl:aclitem[] | prosecdef:bool
--> f | NULL | t
--> g | {c_owner=X/c_owner} | f
select defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl from pg_default_acl;
--> defaclrole:regrole | defaclnamespace:regnamespace | defaclobjtype:char | defaclacl:aclitem[]
--> c_owner | - | f | {c_owner=X/c_owner}
--> c_owner | s | r | {c_reader=r/c_owner}
select grantor::regrole, grantee::regrole, privilege_type, is_grantable from pg_class, aclexplode(relacl) where oid in ('s.t'::regclass, 's.v'::regclass);
--> grantor:regrole | grantee:regrole | privilege_type:text | is_grantable:bool
--> c_owner | "c ""odd" | INSERT | f
--> c_owner | - | SELECT | f
--> c_owner | c_owner | DELETE | f
--> c_owner | c_owner | DELETE | f
--> c_owner | c_owner | INSERT | f
--> c_owner | c_owner | INSERT | f
--> c_owner | c_owner | MAINTAIN | f
--> c_owner | c_owner | MAINTAIN | f
--> c_owner | c_owner | REFERENCES | f
--> c_owner | c_owner | REFERENCES | f
--> c_owner | c_owner | SELECT | f
--> c_owner | c_owner | SELECT | f
--> c_owner | c_owner | TRIGGER | f
--> c_owner | c_owner | TRIGGER | f
--> c_owner | c_owner | TRUNCATE | f
--> c_owner | c_owner | TRUNCATE | f
--> c_owner | c_owner | UPDATE | f
--> c_owner | c_owner | UPDATE | f
--> c_owner | c_reader | SELECT | t
--> c_owner | c_reader | UPDATE | t
select acldefault('r', 'c_owner'::regrole), acldefault('f', 'c_owner'::regrole), acldefault('s', 'c_owner'::regrole), acldefault('d', 'c_owner'::regrole);
--> acldefault:aclitem[] | acldefault:aclitem[] | acldefault:aclitem[] | acldefault:aclitem[]
--> {c_owner=arwdDxtm/c_owner} | {=X/c_owner,c_owner=X/c_owner} | {c_owner=rwU/c_owner} | {=Tc/c_owner,c_owner=CTc/c_owner}
select * from aclexplode(null);
--> grantor:oid | grantee:oid | privilege_type:text | is_grantable:bool
select rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit, rolpassword, rolvaliduntil, rolbypassrls, rolconfig,
  shobj_description(oid, 'pg_authid') from pg_roles where rolname ~ '^(c[_ ]|pg_)';
--> rolname:name | rolsuper:bool | rolinherit:bool | rolcreaterole:bool | rolcreatedb:bool | rolcanlogin:bool | rolreplication:bool | rolconnlimit:int4 | rolpassword:text | rolvaliduntil:timestamptz | rolbypassrls:bool | rolconfig:text[] | shobj_description:text
--> c "odd | f | t | f | f | t | f | 2 | ******** | 2040-01-01 00:00:00+00 | f | NULL | NULL
--> c_owner | f | t | f | t | f | f | -1 | ******** | NULL | f | NULL | NULL
--> c_reader | f | t | f | f | f | f | -1 | ******** | NULL | f | {TimeZone=Europe/Paris} | reads
--> pg_checkpoint | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_create_subscription | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_database_owner | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_execute_server_program | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_maintain | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_monitor | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_read_all_data | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_read_all_settings | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_read_all_stats | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_read_server_files | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_signal_backend | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_stat_scan_tables | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_use_reserved_connections | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_write_all_data | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
--> pg_write_server_files | f | t | f | f | f | f | -1 | ******** | NULL | f | NULL | NULL
select usename, usecreatedb, usesuper, userepl, usebypassrls, passwd, valuntil, useconfig from pg_user where usename ~ '^c ';
--> usename:name | usecreatedb:bool | usesuper:bool | userepl:bool | usebypassrls:bool | passwd:text | valuntil:timestamptz | useconfig:text[]
--> c "odd | f | f | f | f | ******** | 2040-01-01 00:00:00+00 | NULL
select groname, grolist::regrole[] from pg_group where groname ~ '^c_';
--> groname:name | grolist:regrole[]
--> c_owner | {"\"c \"\"odd\""}
--> c_reader | {"\"c \"\"odd\""}
select roleid::regrole, member::regrole, admin_option, inherit_option, set_option from pg_auth_members where pg_get_userbyid(member) ~ '^(c[_ ]|pg_)';
--> roleid:regrole | member:regrole | admin_option:bool | inherit_option:bool | set_option:bool
--> c_owner | "c ""odd" | f | t | t
--> c_reader | "c ""odd" | t | f | t
--> pg_read_all_settings | pg_monitor | f | t | t
--> pg_read_all_stats | pg_monitor | f | t | t
--> pg_stat_scan_tables | pg_monitor | f | t | t
select setrole::regrole, setdatabase, setconfig from pg_db_role_setting where setrole = 'c_reader'::regrole;
--> setrole:regrole | setdatabase:oid | setconfig:text[]
--> c_reader | 0 | {TimeZone=Europe/Paris}
select rolpassword from pg_authid;
--> ERROR 42501: permission denied for table pg_authid
select passwd from pg_shadow;
--> ERROR 42501: permission denied for view pg_shadow
select 'c_nobody'::regrole;
--> ERROR 42704: role "c_nobody" does not exist
select to_regrole('c_nobody'), to_regrole('"c ""odd"');
--> to_regrole:regrole | to_regrole:regrole
--> NULL | "c ""odd"
select grantor, grantee, table_name, privilege_type, is_grantable, with_hierarchy from information_schema.role_table_grants where table_schema = 's' and table_name in ('t', 'v');
--> grantor:name | grantee:name | table_name:name | privilege_type:varchar | is_grantable:varchar(3) | with_hierarchy:varchar(3)
--> c_owner | PUBLIC | v | SELECT | NO | YES
--> c_owner | c "odd | t | INSERT | YES | NO
--> c_owner | c_owner | t | DELETE | YES | NO
--> c_owner | c_owner | t | INSERT | YES | NO
--> c_owner | c_owner | t | REFERENCES | YES | NO
--> c_owner | c_owner | t | SELECT | YES | YES
--> c_owner | c_owner | t | TRIGGER | YES | NO
--> c_owner | c_owner | t | TRUNCATE | YES | NO
--> c_owner | c_owner | t | UPDATE | YES | NO
--> c_owner | c_owner | v | DELETE | YES | NO
--> c_owner | c_owner | v | INSERT | YES | NO
--> c_owner | c_owner | v | REFERENCES | YES | NO
--> c_owner | c_owner | v | SELECT | YES | YES
--> c_owner | c_owner | v | TRIGGER | YES | NO
--> c_owner | c_owner | v | TRUNCATE | YES | NO
--> c_owner | c_owner | v | UPDATE | YES | NO
--> c_owner | c_reader | t | SELECT | YES | YES
--> c_owner | c_reader | t | UPDATE | YES | NO

set role c_reader;
--> SET
select grantor, grantee, table_name, privilege_type, is_grantable from information_schema.table_privileges where table_schema = 's';
--> grantor:name | grantee:name | table_name:name | privilege_type:varchar | is_grantable:varchar(3)
--> c_owner | PUBLIC | v | SELECT | NO
--> c_owner | c_reader | later | SELECT | NO
--> c_owner | c_reader | t | SELECT | YES
--> c_owner | c_reader | t | UPDATE | YES
select grantee, table_name, privilege_type from information_schema.role_table_grants where table_schema = 's';
--> grantee:name | table_name:name | privilege_type:varchar
--> c_reader | later | SELECT
--> c_reader | t | SELECT
--> c_reader | t | UPDATE
select grantee, table_name, column_name, privilege_type from information_schema.column_privileges where table_schema = 's';
--> grantee:name | table_name:name | column_name:name | privilege_type:varchar
--> PUBLIC | v | id | SELECT
--> c_reader | later | a | SELECT
--> c_reader | t | id | SELECT
--> c_reader | t | id | UPDATE
--> c_reader | t | n | SELECT
--> c_reader | t | n | UPDATE
select grantee, object_name, object_type, privilege_type from information_schema.usage_privileges where object_schema = 's';
--> grantee:name | object_name:name | object_type:varchar | privilege_type:varchar
--> c_reader | t_id_seq | SEQUENCE | USAGE
select grantee, routine_name, privilege_type from information_schema.routine_privileges where routine_schema = 's';
--> grantee:name | routine_name:name | privilege_type:varchar
--> PUBLIC | f | EXECUTE
select table_name from information_schema.tables where table_schema = 's';
--> table_name:name
--> later
--> t
--> v
select table_name, column_name from information_schema.columns where table_schema = 's';
--> table_name:name | column_name:name
--> later | a
--> t | id
--> t | n
--> v | id
select table_name, view_definition from information_schema.views where table_schema = 's';
--> table_name:name | view_definition:varchar
--> v | NULL
select table_name, constraint_type from information_schema.table_constraints where table_schema = 's';
--> table_name:name | constraint_type:varchar
--> t | CHECK
--> t | CHECK
--> t | CHECK
--> t | PRIMARY KEY
select table_name, column_name from information_schema.constraint_column_usage where table_schema = 's';
--> table_name:name | column_name:name
select sequence_name from information_schema.sequences;
--> sequence_name:name
--> t_id_seq
select routine_name, routine_definition, security_type from information_schema.routines where routine_schema = 's';
--> routine_name:name | routine_definition:varchar | security_type:varchar
--> f | NULL | DEFINER
select schema_name from information_schema.schemata where schema_name !~ '^pg_';
--> schema_name:name
--> information_schema
--> public
--> s
select * from information_schema.enabled_roles;
--> role_name:name
--> c_reader
select tablename, tableowner from pg_tables where schemaname = 's';
--> tablename:name | tableowner:name
--> hidden | c_owner
--> later | c_owner
--> t | c_owner
select has_table_privilege('s.t', 'select'), has_table_privilege('s.t', 'INSERT, delete'), has_table_privilege('s.t'::regclass, 'update with grant option'),
  has_table_privilege('c "odd', 's.t', 'truncate'), has_table_privilege('public', 's.v', 'select'), has_table_privilege('c_owner'::regrole, 's.hidden', 'maintain'),
  has_table_privilege(1::oid, 'select'), has_table_privilege('pg_class', 'select'), has_table_privilege('pg_authid', 'select');
--> has_table_privilege:bool | has_table_privilege:bool | has_table_privilege:bool | has_table_privilege:bool | has_table_privilege:bool | has_table_privilege:bool | has_table_privilege:bool | has_table_privilege:bool | has_table_privilege:bool
--> t | f | t | t | t | t | NULL | t | f
select has_any_column_privilege('s.t', 'update'), has_column_privilege('s.t', 'n', 'insert'), has_column_privilege('s.t', 2::int2, 'select'), has_column_privilege('s.t', 9::int2, 'select'),
  has_sequence_privilege('s.t_id_seq', 'usage'), has_sequence_privilege('s.t_id_seq', 'update'), has_function_privilege('s.f(int)', 'execute'),
  has_function_privilege('s.g()', 'execute'), has_function_privilege('abs(int)', 'execute');
--> has_any_column_privilege:bool | has_column_privilege:bool | has_column_privilege:bool | has_column_privilege:bool | has_sequence_privilege:bool | has_sequence_privilege:bool | has_function_privilege:bool | has_function_privilege:bool | has_function_privilege:bool
--> t | f | t | NULL | t | f | t | f | t
select has_schema_privilege('s', 'usage'), has_schema_privilege('s', 'create'), has_schema_privilege('public', 'create'), has_schema_privilege('pg_catalog', 'usage'),
  has_database_privilege(current_database(), 'connect'), has_database_privilege(current_database(), 'create'), has_database_privilege(current_database(), 'temp');
--> has_schema_privilege:bool | has_schema_privilege:bool | has_schema_privilege:bool | has_schema_privilege:bool | has_database_privilege:bool | has_database_privilege:bool | has_database_privilege:bool
--> t | f | f | t | t | f | t
select has_table_privilege('s.t', 'usage');
--> ERROR 22023: unrecognized privilege type: "usage"
select has_table_privilege('s.nothing', 'select');
--> ERROR 42P01: relation "s.nothing" does not exist
select has_table_privilege('c_nobody', 's.t', 'select');
--> ERROR 42704: role "c_nobody" does not exist
select has_column_privilege('s.t', 'nothing', 'select');
--> ERROR 42703: column "nothing" of relation "t" does not exist
select has_sequence_privilege('s.t', 'usage');
--> ERROR 42809: "s.t" is not a sequence
select has_schema_privilege('nowhere', 'usage');
--> ERROR 3F000: schema "nowhere" does not exist
select has_database_privilege('nowhere', 'connect');
--> ERROR 3D000: database "nowhere" does not exist
select pg_has_role('c_reader', 'usage'), pg_has_role('c_owner', 'member'), pg_has_role('c "odd', 'c_reader', 'member'), pg_has_role('c "odd', 'c_reader', 'usage'),
  pg_has_role('c "odd', 'c_reader', 'set'), pg_has_role('c "odd', 'c_reader', 'member with admin option'), pg_has_role('c "odd', 'c_owner', 'usage with admin option');
--> pg_has_role:bool | pg_has_role:bool | pg_has_role:bool | pg_has_role:bool | pg_has_role:bool | pg_has_role:bool | pg_has_role:bool
--> t | f | t | f | t | t | f
select pg_has_role('c_reader', 'select');
--> ERROR 22023: unrecognized privilege type: "select"
set role "c ""odd";
--> SET
select * from information_schema.applicable_roles;
--> grantee:name | role_name:name | is_grantable:varchar(3)
--> c "odd | c_owner | NO
--> c "odd | c_reader | YES
select * from information_schema.administrable_role_authorizations;
--> grantee:name | role_name:name | is_grantable:varchar(3)
--> c "odd | c_reader | YES
select pg_cancel_backend(pg_backend_pid());
--> ERROR 42501: permission denied to cancel query
select pg_terminate_backend(pg_backend_pid());
--> ERROR 42501: permission denied to terminate process
select usename = session_user, query, state from pg_stat_activity where pid = pg_backend_pid();
--> ?column?:bool | query:text | state:text
--> t | <insufficient privilege> | NULL
reset role;
--> RESET
select left(rolpassword, 19) from pg_authid where rolname ~ '^c[_ ]';
--> left:text
--> NULL
--> NULL
--> SCRAM-SHA-256$4096:
select state, query, backend_type, wait_event, xact_start <= now() from pg_stat_activity where pid = pg_backend_pid();
--> state:text | query:text | backend_type:text | wait_event:text | ?column?:bool
--> active | select state, query, backend_type, wait_event, xact_start <= now() from pg_stat_activity where pid = pg_backend_pid(); | client backend | NULL | t
select pg_cancel_backend(2147483647), pg_terminate_backend(2147483647, 10);
--> WARNING 01000: PID 2147483647 is not a PostgreSQL backend process
--> WARNING 01000: PID 2147483647 is not a PostgreSQL backend process
--> pg_cancel_backend:bool | pg_terminate_backend:bool
--> f | f
drop owned by c_reader;
--> DROP OWNED
drop owned by c_owner, "c ""odd";
--> DROP OWNED
drop role c_owner, "c ""odd", c_reader;
--> DROP ROLE
