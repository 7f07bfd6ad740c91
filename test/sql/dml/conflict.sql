create table t (k int primary key, u text unique, n int not null default 0 check (n < 100));
--> CREATE TABLE
insert into t values (1, 'a'), (2, 'b');
--> INSERT 0 2
insert into t values (1, 'x') on conflict do nothing;
--> INSERT 0 0
insert into t values (3, 'a'), (4, 'c'), (4, 'd'), (5, 'd'), (6, 'c'), (6, null), (7, null) on conflict do nothing returning *;
--> k:int4 | u:text | n:int4
--> 4 | c | 0
--> 5 | d | 0
--> 6 | NULL | 0
--> 7 | NULL | 0
insert into t values (8, 'a') on conflict (k) do nothing;
--> ERROR 23505: duplicate key value violates unique constraint "t_u_key"
insert into t values (1, 'z', 5), (9, 'i', 5) on conflict (k) do update set n = t.n + excluded.n returning *;
--> k:int4 | u:text | n:int4
--> 1 | a | 5
--> 9 | i | 5
insert into t as x values (0, 'b', 1), (0, 'a', 1) on conflict on constraint t_u_key do update set n = 50 where x.n < excluded.n returning *;
--> k:int4 | u:text | n:int4
--> 2 | b | 50
insert into t select k, u from t on conflict (k) do update set (n, u) = (t.n + 1, upper(excluded.u));
--> INSERT 0 7
select * from t;
--> k:int4 | u:text | n:int4
--> 1 | A | 6
--> 2 | B | 51
--> 4 | C | 1
--> 5 | D | 1
--> 6 | NULL | 1
--> 7 | NULL | 1
--> 9 | I | 6
insert into t values (1), (1) on conflict (k) do update set n = 1;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
insert into t values (20), (20) on conflict (k) do update set n = 1;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
insert into t values (1, null, 1), (1, null, 2) on conflict (k) do update set n = 1 where excluded.n = 1;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
insert into t values (1, null, 2), (1, null, 1) on conflict (k) do update set n = 1 where excluded.n = 1;
--> INSERT 0 1
insert into t values (1, 'q', null) on conflict do nothing;
--> ERROR 23502: null value in column "n" of relation "t" violates not-null constraint
insert into t values (1, 'q', 100) on conflict (k) do update set n = 1;
--> ERROR 23514: new row for relation "t" violates check constraint "t_n_check"
insert into t values (1) on conflict (k) do update set n = 100;
--> ERROR 23514: new row for relation "t" violates check constraint "t_n_check"
insert into t values (1) on conflict (k) do update set k = 2;
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
insert into t values (1) on conflict (k) do update set n = n + 1;
--> ERROR 42702: column reference "n" is ambiguous
insert into t values (1) on conflict (k) do update set n = 1 returning excluded.n;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "excluded"
insert into t values (1) on conflict (n) do nothing;
--> ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification
insert into t values (1) on conflict do update set n = 1;
--> ERROR 42601: ON CONFLICT DO UPDATE requires inference specification or constraint name
insert into t values (1) on conflict on constraint nothing_such do nothing;
--> ERROR 42704: constraint "nothing_such" for table "t" does not exist
insert into t values (1) on conflict on constraint t_n_check do nothing;
--> ERROR 42809: constraint in ON CONFLICT clause has no associated index
select * from t;
--> k:int4 | u:text | n:int4
--> 1 | A | 1
--> 2 | B | 51
--> 4 | C | 1
--> 5 | D | 1
--> 6 | NULL | 1
--> 7 | NULL | 1
--> 9 | I | 6

create temp table e (name text, live bool, hits int default 1);
--> CREATE TABLE
insert into e values ('none', false) on conflict do nothing;
--> INSERT 0 1
create unique index on e (lower(name)) where live;
--> CREATE INDEX
insert into e values ('Ann', true), ('ann', false), ('ANN', true), ('ann', false) on conflict do nothing;
--> INSERT 0 3
insert into e values ('aNN', true) on conflict (lower(name)) where live do update set hits = e.hits + 1;
--> INSERT 0 1
insert into e values ('aNN', true) on conflict (lower(name)) do nothing;
--> ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification
select * from e;
--> name:text | live:bool | hits:int4
--> Ann | t | 2
--> ann | f | 1
--> ann | f | 1
--> none | f | 1

create temp table z (a int, b numeric, unique nulls not distinct (a, b));
--> CREATE TABLE
insert into z values (null, 1.0), (null, 1.00), (1, null) on conflict (b, a) do nothing;
--> INSERT 0 2
insert into z values (1, null), (2, null) on conflict do nothing;
--> INSERT 0 1
insert into z values (null, 1);
--> ERROR 23505: duplicate key value violates unique constraint "z_a_b_key"
select * from z;
--> a:int4 | b:numeric
--> 1 | NULL
--> 2 | NULL
--> NULL | 1.0
