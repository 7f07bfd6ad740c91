-- What is refused by name, and the settings that PostgreSQL lacks.
create temp table file (a int);
--> CREATE TABLE
--! all ours
--! parquet file
create table lasting (a int);
create view lasting as select 1;
insert into file values (1);
drop table file;
create index on file (a);
select 1; update file set a = 1;
create temp table checked (a int check (a > 0));
set standard_conforming_strings = off;
set client_encoding = 'LATIN1';
explain (format yaml) select 1;
explain (analyze, optimize false) select 1;
set ursus.thread = 1;
set ursus.disabled_rules = 'no_such_rule';
set ursus.join_order = sideways;
set ursus.memory_limit = '1024kB';
show ursus.memory_limit;
select count(*) from (select n from generate_series(1, 3000000) n group by n) s;
