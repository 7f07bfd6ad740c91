create table t (k int primary key, a int not null, b int check (b > 0), c text, unique (a, c), constraint a_first check (b <> -1));
--> CREATE TABLE
insert into t values (1, 1, 1, 'x'), (2, 1, null, null), (3, 1, null, null);
--> INSERT 0 3
insert into t values (4, null, -1);
--> ERROR 23502: null value in column "a" of relation "t" violates not-null constraint
insert into t values (4, 1, -1);
--> ERROR 23514: new row for relation "t" violates check constraint "a_first"
insert into t values (4, 1, -2);
--> ERROR 23514: new row for relation "t" violates check constraint "t_b_check"
insert into t values (1, 2);
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
insert into t values (4, 2), (4, 3);
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
insert into t values (4, 1, 1, 'x');
--> ERROR 23505: duplicate key value violates unique constraint "t_a_c_key"
update t set c = 'x';
--> ERROR 23505: duplicate key value violates unique constraint "t_a_c_key"
update t set k = 1 where k = 2;
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
update t set a = null;
--> ERROR 23502: null value in column "a" of relation "t" violates not-null constraint
update t set k = k + 10;
--> UPDATE 3
insert into t select i, i from generate_series(100, 70000) i union all select 11, 0;
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
alter table t add unique (a);
--> ERROR 23505: could not create unique index "t_a_key"
alter table t add check (k > 11);
--> ERROR 23514: check constraint "t_k_check" of relation "t" is violated by some row
select * from t;
--> k:int4 | a:int4 | b:int4 | c:text
--> 11 | 1 | 1 | x
--> 12 | 1 | NULL | NULL
--> 13 | 1 | NULL | NULL

create table parent (k int primary key, v text);
--> CREATE TABLE
create table plain (p int references parent);
--> CREATE TABLE
create table follows (id int primary key, p int references parent on delete cascade on update cascade);
--> CREATE TABLE
create table grandchild (f int default 2 references follows on delete set default, g int references follows on delete set null);
--> CREATE TABLE
create table firm (p bigint references parent on delete restrict on update restrict);
--> CREATE TABLE
insert into parent select i from generate_series(1, 6) i;
--> INSERT 0 6
insert into plain values (1), (null);
--> INSERT 0 2
insert into plain values (7);
--> ERROR 23503: insert or update on table "plain" violates foreign key constraint "plain_p_fkey"
update plain set p = 8;
--> ERROR 23503: insert or update on table "plain" violates foreign key constraint "plain_p_fkey"
insert into follows values (1, 2), (2, 3), (3, 4);
--> INSERT 0 3
insert into grandchild values (1, 1), (3, 3);
--> INSERT 0 2
insert into firm values (5);
--> INSERT 0 1
delete from parent where k = 1;
--> ERROR 23503: update or delete on table "parent" violates foreign key constraint "plain_p_fkey" on table "plain"
update parent set k = 10 where k = 1;
--> ERROR 23503: update or delete on table "parent" violates foreign key constraint "plain_p_fkey" on table "plain"
update parent set k = k, v = 'same key';
--> UPDATE 6
delete from parent where k = 5;
--> ERROR 23503: update or delete on table "parent" violates foreign key constraint "firm_p_fkey" on table "firm"
update parent set k = 50 where k = 5;
--> ERROR 23503: update or delete on table "parent" violates foreign key constraint "firm_p_fkey" on table "firm"
update parent set k = 40 where k = 4;
--> UPDATE 1
delete from parent where k in (2, 6);
--> DELETE 2
select * from follows;
--> id:int4 | p:int4
--> 2 | 3
--> 3 | 40
select * from grandchild;
--> f:int4 | g:int4
--> 2 | NULL
--> 3 | 3
delete from parent where k = 3;
--> ERROR 23503: update or delete on table "follows" violates foreign key constraint "grandchild_f_fkey" on table "grandchild"
merge into parent using (values (40)) s(k) on parent.k = s.k when matched then delete;
--> MERGE 1
select * from grandchild;
--> f:int4 | g:int4
--> 2 | NULL
--> 2 | NULL
insert into parent values (1) on conflict (k) do update set k = 11;
--> ERROR 23503: update or delete on table "parent" violates foreign key constraint "plain_p_fkey" on table "plain"
select * from parent;
--> k:int4 | v:text
--> 1 | same key
--> 3 | same key
--> 5 | same key

create temp table tree (id int primary key, up int references tree on delete cascade on update cascade);
--> CREATE TABLE
insert into tree values (2, 1), (1, null), (3, 2), (4, 3), (5, 1), (6, 6);
--> INSERT 0 6
update tree set id = id + 10;
--> UPDATE 6
select * from tree;
--> id:int4 | up:int4
--> 11 | NULL
--> 12 | 11
--> 13 | 12
--> 14 | 13
--> 15 | 11
--> 16 | 16
delete from tree where id = 12;
--> DELETE 1
select * from tree;
--> id:int4 | up:int4
--> 11 | NULL
--> 15 | 11
--> 16 | 16

create temp table pair (a int, b text, primary key (a, b));
--> CREATE TABLE
create temp table loose (a int, b text, foreign key (a, b) references pair);
--> CREATE TABLE
create temp table whole (a int, b text, foreign key (a, b) references pair match full);
--> CREATE TABLE
insert into pair values (1, 'a');
--> INSERT 0 1
insert into loose values (1, 'a'), (9, null);
--> INSERT 0 2
insert into loose values (1, 'b');
--> ERROR 23503: insert or update on table "loose" violates foreign key constraint "loose_a_b_fkey"
insert into whole values (1, 'a'), (null, null);
--> INSERT 0 2
insert into whole values (1, null);
--> ERROR 23503: insert or update on table "whole" violates foreign key constraint "whole_a_b_fkey"
alter table loose add foreign key (a) references tree;
--> ERROR 23503: insert or update on table "loose" violates foreign key constraint "loose_a_fkey"
