-- A role with no grant can neither read nor change a table, by any route.
create role t_none;
--> CREATE ROLE
create schema open;
--> CREATE SCHEMA
grant all on schema open to t_none;
--> GRANT
create table secret (id serial primary key, word text not null check (word <> 'bad'));
--> CREATE TABLE
insert into secret (word) values ('swordfish');
--> INSERT 0 1
create view secret_view as select * from secret;
--> CREATE VIEW
create materialized view secret_copy as select * from secret;
--> SELECT 1
create function peek() returns text language sql as 'select word from public.secret';
--> CREATE FUNCTION
create function peek_all() returns setof text language sql begin atomic select word from secret; end;
--> CREATE FUNCTION
create index secret_word on secret (word);
--> CREATE INDEX
create schema closed;
--> CREATE SCHEMA
create table closed.t (a int);
--> CREATE TABLE
grant all on closed.t to t_none;
--> GRANT
create function closed.f() returns int language sql as 'select 1';
--> CREATE FUNCTION
create temp table found (a int);
--> CREATE TABLE
--! parquet found
prepare early as select * from secret;
--> PREPARE
set role t_none;
--> SET

select * from secret;
--> ERROR 42501: permission denied for table secret
select count(*) from secret;
--> ERROR 42501: permission denied for table secret
select 1 from secret where false;
--> ERROR 42501: permission denied for table secret
select * from secret limit 0;
--> ERROR 42501: permission denied for table secret
select (select word from secret);
--> ERROR 42501: permission denied for table secret
select 1 where exists (select from secret);
--> ERROR 42501: permission denied for table secret
with s as (select * from secret) select * from s;
--> ERROR 42501: permission denied for table secret
values (1) union select id from secret;
--> ERROR 42501: permission denied for table secret
select * from (values (1)) v, lateral (select * from secret) s;
--> ERROR 42501: permission denied for table secret
select * from secret tablesample system (100);
--> ERROR 42501: permission denied for table secret
select * from found;
--> ERROR 42501: permission denied for table found
select * from secret_view;
--> ERROR 42501: permission denied for view secret_view
select * from secret_copy;
--> ERROR 42501: permission denied for materialized view secret_copy
select peek();
--> ERROR 42501: permission denied for table secret
select * from peek_all();
--> ERROR 42501: permission denied for table secret
explain select * from secret;
--> ERROR 42501: permission denied for table secret
explain analyze select * from secret;
--> ERROR 42501: permission denied for table secret
explain delete from secret;
--> ERROR 42501: permission denied for table secret
execute early;
--> ERROR 42501: permission denied for table secret
prepare late as select * from secret;
--> PREPARE
execute late;
--> ERROR 42501: permission denied for table secret
explain execute late;
--> ERROR 42501: permission denied for table secret
begin;
--> BEGIN
declare c cursor for select * from secret;
--> ERROR 42501: permission denied for table secret
rollback;
--> ROLLBACK
declare c cursor with hold for select * from secret;
--> ERROR 42501: permission denied for table secret
copy secret to stdout;
--> ERROR 42501: permission denied for table secret
copy (select * from secret) to stdout;
--> ERROR 42501: permission denied for table secret
create table open.stolen as select * from secret;
--> ERROR 42501: permission denied for table secret
select * into open.stolen from secret;
--> ERROR 42501: permission denied for table secret
create temp table stolen (like secret);
--> ERROR 42501: permission denied for table secret
create materialized view open.stolen as select * from secret;
--> ERROR 42501: permission denied for table secret
create view open.window_on as select * from secret;
--> CREATE VIEW
select * from open.window_on;
--> ERROR 42501: permission denied for table secret
create function open.mine() returns text language sql security definer as 'select word from secret';
--> CREATE FUNCTION
select open.mine();
--> ERROR 42501: permission denied for table secret
create table open.checked (w text default peek());
--> CREATE TABLE
insert into open.checked default values;
--> ERROR 42501: permission denied for table secret
create table open.child (id int references secret);
--> ERROR 42501: permission denied for table secret
create table open.guess (w text);
--> CREATE TABLE
insert into open.guess values ('x');
--> INSERT 0 1
insert into open.guess select word from secret;
--> ERROR 42501: permission denied for table secret
update open.guess set w = word from secret;
--> ERROR 42501: permission denied for table secret
delete from open.guess using secret;
--> ERROR 42501: permission denied for table secret
merge into open.guess using secret on true when matched then update set w = word;
--> ERROR 42501: permission denied for table secret
alter table open.guess add check (w <> peek());
--> ERROR 42501: permission denied for table secret
alter table open.guess alter w type text using peek();
--> ERROR 42501: permission denied for table secret
alter table open.guess add column v text default peek();
--> ERROR 42501: permission denied for table secret

insert into secret (word) values ('x');
--> ERROR 42501: permission denied for table secret
update secret set word = 'x';
--> ERROR 42501: permission denied for table secret
delete from secret;
--> ERROR 42501: permission denied for table secret
merge into secret using (values (1)) v on true when matched then delete;
--> ERROR 42501: permission denied for table secret
merge into secret using (values (1)) v on true when matched then do nothing;
--> ERROR 42501: permission denied for table secret
truncate secret;
--> ERROR 42501: permission denied for table secret
drop table secret;
--> ERROR 42501: must be owner of table secret
drop table found;
--> ERROR 42501: must be owner of table found
drop view secret_view;
--> ERROR 42501: must be owner of view secret_view
drop index secret_word;
--> ERROR 42501: must be owner of index secret_word
drop sequence secret_id_seq;
--> ERROR 42501: must be owner of sequence secret_id_seq
drop function peek();
--> ERROR 42501: must be owner of function peek
drop schema closed cascade;
--> ERROR 42501: must be owner of schema closed
drop schema public cascade;
--> ERROR 42501: must be owner of schema public
alter table secret rename to mine;
--> ERROR 42501: must be owner of table secret
alter table secret set schema open;
--> ERROR 42501: must be owner of table secret
alter table secret owner to t_none;
--> ERROR 42501: must be owner of table secret
alter table secret add column extra int;
--> ERROR 42501: must be owner of table secret
alter table secret drop column word;
--> ERROR 42501: must be owner of table secret
alter index secret_word rename to mine;
--> ERROR 42501: must be owner of index secret_word
alter schema closed rename to mine;
--> ERROR 42501: must be owner of schema closed
alter schema closed owner to t_none;
--> ERROR 42501: must be owner of schema closed
alter function peek() owner to t_none;
--> ERROR 42501: must be owner of function peek
create index on secret (id);
--> ERROR 42501: must be owner of table secret
comment on table secret is 'mine';
--> ERROR 42501: must be owner of table secret
comment on column secret.word is 'mine';
--> ERROR 42501: must be owner of relation secret
refresh materialized view secret_copy;
--> ERROR 42501: permission denied for materialized view secret_copy
create or replace view secret_view as select 1 as id, 'x'::text as word;
--> ERROR 42501: permission denied for schema public
create or replace function peek() returns text language sql as $$select 'x'$$;
--> ERROR 42501: permission denied for schema public
vacuum secret;
--> WARNING 01000: permission denied to vacuum "secret", skipping it
--> VACUUM
analyze secret;
--> WARNING 01000: permission denied to analyze "secret", skipping it
--> ANALYZE
grant select on secret to t_none;
--> ERROR 42501: permission denied for table secret
revoke all on secret from public;
--> ERROR 42501: permission denied for table secret
grant usage on schema closed to t_none;
--> ERROR 42501: permission denied for schema closed
select nextval('secret_id_seq');
--> ERROR 42501: permission denied for sequence secret_id_seq
select setval('secret_id_seq', 5);
--> ERROR 42501: permission denied for sequence secret_id_seq
select currval('secret_id_seq');
--> ERROR 42501: permission denied for sequence secret_id_seq
select * from secret_id_seq;
--> ERROR 42501: permission denied for sequence secret_id_seq
alter sequence secret_id_seq restart;
--> ERROR 42501: must be owner of sequence secret_id_seq
create sequence open.s owned by secret.id;
--> ERROR 55000: sequence must have same owner as table it is linked to
create table public.mine (a int);
--> ERROR 42501: permission denied for schema public
create table closed.mine (a int);
--> ERROR 42501: permission denied for schema closed
alter table open.guess set schema public;
--> ERROR 42501: permission denied for schema public
select * from closed.t;
--> ERROR 42501: permission denied for schema closed
select * from closed.nothing;
--> ERROR 42501: permission denied for schema closed
insert into closed.t values (1);
--> ERROR 42501: permission denied for schema closed
select closed.f();
--> ERROR 42501: permission denied for schema closed
set search_path = closed, public;
--> SET
select * from t;
--> ERROR 42P01: relation "t" does not exist
select current_schemas(false);
--> current_schemas:name[]
--> {public}
reset search_path;
--> RESET
reset role;
--> RESET

-- What its owner cannot do, a definition does not do for a superuser either.
select * from open.window_on;
--> ERROR 42501: permission denied for table secret
select open.mine();
--> ERROR 42501: permission denied for table secret
set role t_none;
--> SET
create materialized view open.bait as select peek() with no data;
--> CREATE MATERIALIZED VIEW
reset role;
--> RESET
refresh materialized view open.bait;
--> ERROR 42501: permission denied for table secret
table secret;
--> id:int4 | word:text
--> 1 | swordfish
drop owned by t_none;
--> DROP OWNED
drop role t_none;
--> DROP ROLE
