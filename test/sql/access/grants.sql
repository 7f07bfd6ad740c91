-- Each privilege allows just its own statements.
create role g_owner;
--> CREATE ROLE
create role g_user;
--> CREATE ROLE
create role g_third;
--> CREATE ROLE
create schema s authorization g_owner;
--> CREATE SCHEMA
set role g_owner;
--> SET
set search_path = s;
--> SET
create table t (id int primary key, n int check (n < 100));
--> CREATE TABLE
insert into t values (1, 1), (2, 2);
--> INSERT 0 2
grant usage on schema s to public;
--> GRANT
grant insert, update, delete on t to g_user;
--> GRANT
grant execute on t to g_user;
--> ERROR 0LP01: invalid privilege type EXECUTE for relation
grant usage on t to g_user;
--> ERROR 0LP01: invalid privilege type USAGE for table
grant select on schema s to g_user;
--> ERROR 0LP01: invalid privilege type SELECT for schema
grant nonsense on t to g_user;
--> ERROR 42601: unrecognized privilege type "nonsense"
grant select on t to g_nobody;
--> ERROR 42704: role "g_nobody" does not exist
grant select on nothing to g_user;
--> ERROR 42P01: relation "nothing" does not exist
grant select on t_pkey to g_user;
--> ERROR 42809: "t_pkey" is an index
grant select on sequence t to g_user;
--> ERROR 42809: "t" is not a sequence
grant select on t to public with grant option;
--> ERROR 0LP01: grant options can only be granted to roles
grant select on all tables in schema nowhere to g_user;
--> ERROR 3F000: schema "nowhere" does not exist
grant connect on database nowhere to g_user;
--> ERROR 3D000: database "nowhere" does not exist
set role g_user;
--> SET
insert into t values (3, 3);
--> INSERT 0 1
insert into t values (3, 3);
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
insert into t values (4, 4) returning id;
--> ERROR 42501: permission denied for table t
insert into t values (4, 4) returning t;
--> ERROR 42501: permission denied for table t
insert into t values (4, 4) returning *;
--> ERROR 42501: permission denied for table t
insert into t values (4, 4) returning 7;
--> ?column?:int4
--> 7
insert into t values (4, 4) on conflict do nothing;
--> INSERT 0 0
insert into t values (4, 4) on conflict (id) do nothing;
--> ERROR 42501: permission denied for table t
insert into t values (4, 4) on conflict on constraint t_pkey do update set n = 5;
--> ERROR 42501: permission denied for table t
update t set n = 0;
--> UPDATE 4
update t set n = n + 1;
--> ERROR 42501: permission denied for table t
update t set n = 0 where id = 1;
--> ERROR 42501: permission denied for table t
update t set n = (select t.id);
--> ERROR 42501: permission denied for table t
update t set n = 0 where exists (select where t.id = 1);
--> ERROR 42501: permission denied for table t
update t set n = 0 where t::text <> '';
--> ERROR 42501: permission denied for table t
update t set n = v from (values (9)) x (v) where v > 0;
--> UPDATE 4
delete from t where id = 1;
--> ERROR 42501: permission denied for table t
delete from t where false;
--> DELETE 0
merge into t using (values (1)) x (v) on id = v when matched then delete;
--> ERROR 42501: permission denied for table t
merge into t using (values (9)) x (v) on false when not matched then insert values (v, v);
--> MERGE 1
truncate t;
--> ERROR 42501: permission denied for table t
grant select on t to g_third;
--> WARNING 01007: no privileges were granted for "t"
--> GRANT
revoke delete on t from g_third;
--> WARNING 01006: no privileges could be revoked for "t"
--> REVOKE
set role g_owner;
--> SET
revoke all on t from g_user;
--> REVOKE
grant select, insert on t to g_user;
--> GRANT
set role g_user;
--> SET
insert into t values (1, 1);
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
insert into t values (5, 100);
--> ERROR 23514: new row for relation "t" violates check constraint "t_n_check"
insert into t values (1, 1) on conflict (id) do update set n = 2;
--> ERROR 42501: permission denied for table t
merge into t using (values (1)) x (v) on id = v when matched then update set n = 0;
--> ERROR 42501: permission denied for table t
prepare counted as select count(*) from t;
--> PREPARE
execute counted;
--> count:int8
--> 5
set role g_owner;
--> SET
begin;
--> BEGIN
revoke select on t from g_user;
--> REVOKE
rollback;
--> ROLLBACK
set role g_user;
--> SET
execute counted;
--> count:int8
--> 5
set role g_owner;
--> SET
revoke select on t from g_user;
--> REVOKE
set role g_user;
--> SET
execute counted;
--> ERROR 42501: permission denied for table t

-- An owner may give up its own privileges, and take them back.
set role g_owner;
--> SET
revoke all on t from g_owner;
--> REVOKE
select count(*) from t;
--> ERROR 42501: permission denied for table t
grant all on t to g_owner;
--> GRANT

-- Grant options.
grant select on t to g_user with grant option;
--> GRANT
set role g_user;
--> SET
grant select, insert on t to g_third;
--> WARNING 01007: not all privileges were granted for "t"
--> GRANT
set role g_third;
--> SET
select count(*) from t;
--> count:int8
--> 5
set role g_owner;
--> SET
revoke select on t from g_third;
--> REVOKE
revoke select on t from g_user;
--> ERROR 2BP01: dependent privileges exist
revoke grant option for select on t from g_user cascade;
--> REVOKE
set role g_third;
--> SET
select count(*) from t;
--> ERROR 42501: permission denied for table t
set role g_user;
--> SET
select count(*) from t;
--> count:int8
--> 5

-- A view reads as its owner, and a function as its caller unless it is SECURITY DEFINER.
set role g_owner;
--> SET
create view v as select id, current_user as who from t where id = 1;
--> CREATE VIEW
create function total() returns bigint language sql as 'select count(*) from s.t';
--> CREATE FUNCTION
create function owners_total() returns text language sql security definer as $$select count(*) || ' ' || current_user from s.t$$;
--> CREATE FUNCTION
create view calls as select total();
--> CREATE VIEW
grant select on v, calls to g_third;
--> GRANT
set role g_third;
--> SET
table v;
--> id:int4 | who:name
--> 1 | g_third
table calls;
--> ERROR 42501: permission denied for table t
select total();
--> ERROR 42501: permission denied for table t
select owners_total();
--> owners_total:text
--> 5 g_owner
set role g_owner;
--> SET
revoke execute on all functions in schema s from public;
--> REVOKE
set role g_third;
--> SET
select owners_total();
--> ERROR 42501: permission denied for function owners_total
set role g_owner;
--> SET
grant execute on function owners_total to g_third;
--> GRANT
revoke usage on schema s from public;
--> REVOKE
reset role;
--> RESET
create view public.outside as select * from s.v;
--> CREATE VIEW
grant select on public.outside to g_third;
--> GRANT
grant usage on schema s to g_user;
--> GRANT
set role g_third;
--> SET
table s.v;
--> ERROR 42501: permission denied for schema s
table public.outside;
--> id:int4 | who:name
--> 1 | g_third
reset role;
--> RESET
drop view public.outside;
--> DROP VIEW
grant usage on schema s to g_third;
--> GRANT

-- Keys are kept with the owner's rights, and their values are told only to readers.
set role g_owner;
--> SET
create table child (id int references t on delete cascade);
--> CREATE TABLE
create table strict_child (id int references t);
--> CREATE TABLE
insert into strict_child values (2);
--> INSERT 0 1
grant insert on child to g_third;
--> GRANT
grant delete on t to g_third;
--> GRANT
set role g_third;
--> SET
insert into child values (1);
--> INSERT 0 1
insert into child values (77);
--> ERROR 23503: insert or update on table "child" violates foreign key constraint "child_id_fkey"
delete from t;
--> ERROR 23503: update or delete on table "t" violates foreign key constraint "strict_child_id_fkey" on table "strict_child"
set role g_owner;
--> SET
drop table strict_child;
--> DROP TABLE
grant truncate on t to g_third;
--> GRANT
set role g_third;
--> SET
delete from t;
--> DELETE 5
set role g_owner;
--> SET
select count(*) from child;
--> count:int8
--> 0

-- Sequences.
create table counted (a serial, b int generated always as identity);
--> CREATE TABLE
grant insert on counted to g_user;
--> GRANT
set role g_user;
--> SET
insert into counted default values;
--> ERROR 42501: permission denied for sequence counted_a_seq
insert into counted (a) values (0);
--> INSERT 0 1
set role g_owner;
--> SET
grant usage on all sequences in schema s to g_user;
--> GRANT
grant insert, select on counted_b_seq to g_third;
--> WARNING 0LP01: sequence "counted_b_seq" only supports USAGE, SELECT, and UPDATE privileges
--> GRANT
set role g_user;
--> SET
insert into counted default values;
--> INSERT 0 1
select currval('counted_a_seq');
--> currval:int8
--> 1
select setval('counted_a_seq', 9);
--> ERROR 42501: permission denied for sequence counted_a_seq

-- Default privileges.
set role g_owner;
--> SET
alter default privileges in schema s grant select on tables to g_third;
--> ALTER DEFAULT PRIVILEGES
alter default privileges revoke execute on functions from public;
--> ALTER DEFAULT PRIVILEGES
alter default privileges for role g_user grant select on tables to g_third;
--> ERROR 42501: permission denied to change default privileges
alter default privileges in schema s grant usage on schemas to g_third;
--> ERROR 0LP01: cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS
alter default privileges grant usage on tables to g_third;
--> ERROR 0LP01: invalid privilege type USAGE for relation
create table later as select 1 as a;
--> SELECT 1
create function hidden() returns int language sql return 1;
--> CREATE FUNCTION
set role g_third;
--> SET
table later;
--> a:int4
--> 1
table counted;
--> ERROR 42501: permission denied for table counted
select hidden();
--> ERROR 42501: permission denied for function hidden
set role g_owner;
--> SET
grant select on all tables in schema s to g_third;
--> GRANT
create materialized view m as select 1 as a;
--> SELECT 1
grant maintain on m to g_user;
--> GRANT
set role g_user;
--> SET
refresh materialized view m;
--> REFRESH MATERIALIZED VIEW
vacuum m;
--> VACUUM
set role g_third;
--> SET
select count(*) from counted;
--> count:int8
--> 2

-- Ownership.
set role g_owner;
--> SET
alter table counted owner to g_user;
--> ERROR 42501: must be able to SET ROLE "g_user"
reset role;
--> RESET
grant g_user to g_owner;
--> GRANT ROLE
set role g_owner;
--> SET
alter table counted owner to g_user;
--> ERROR 42501: permission denied for schema s
grant create on schema s to g_user;
--> GRANT
alter table counted owner to g_user;
--> ALTER TABLE
reset role;
--> RESET
alter sequence counted_a_seq owner to g_third;
--> ERROR 0A000: cannot change owner of sequence "counted_a_seq"
alter index t_pkey owner to g_third;
--> WARNING 42809: cannot change owner of index "t_pkey"
--> ALTER INDEX
alter table counted owner to g_nobody;
--> ERROR 42704: role "g_nobody" does not exist
revoke g_user from g_owner;
--> REVOKE ROLE
set role g_user;
--> SET
select setval('counted_a_seq', 9);
--> setval:int8
--> 9
create table users_own (a int);
--> CREATE TABLE
reassign owned by g_owner to g_user;
--> ERROR 42501: permission denied to reassign objects
drop owned by g_owner;
--> ERROR 42501: permission denied to drop objects
set role g_owner;
--> SET
table users_own;
--> ERROR 42501: permission denied for table users_own
drop table users_own;
--> DROP TABLE
reset role;
--> RESET
alter schema s rename to renamed;
--> ALTER SCHEMA
set role g_owner;
--> SET
create table renamed.latest as select 2 as a;
--> SELECT 1
set role g_third;
--> SET
table renamed.latest;
--> a:int4
--> 2
reset role;
--> RESET
drop role g_user;
--> ERROR 2BP01: role "g_user" cannot be dropped because some objects depend on it
reassign owned by g_owner to g_user;
--> REASSIGN OWNED
set role g_owner;
--> SET
table renamed.t;
--> ERROR 42501: permission denied for schema renamed
set role g_user;
--> SET
table renamed.t;
--> id:int4 | n:int4
reset role;
--> RESET
drop role g_owner;
--> ERROR 2BP01: role "g_owner" cannot be dropped because some objects depend on it
drop owned by g_third;
--> DROP OWNED
drop owned by g_owner, g_user;
--> DROP OWNED
drop role g_owner, g_user, g_third;
--> DROP ROLE
table renamed.t;
--> ERROR 42P01: relation "renamed.t" does not exist
