create table t (k int primary key, v text not null default 'd', n int);
--> CREATE TABLE
insert into t values (1, 'a', 1), (2, 'b', 2), (3, 'c', 3), (4, 'd', 4);
--> INSERT 0 4
create temp table s (k int, v text);
--> CREATE TABLE
insert into s values (1, 'A'), (2, null), (5, 'E'), (6, null);
--> INSERT 0 4
merge into t using s on t.k = s.k
when matched and s.v is null then delete
when matched then update set v = s.v, n = n + 1
when not matched and v is null then insert (k) values (k)
when not matched then insert values (k, v, (select count(*) from s))
returning merge_action(), *;
--> merge_action:text | k:int4 | v:text | k:int4 | v:text | n:int4
--> DELETE | 2 | NULL | 2 | b | 2
--> INSERT | 5 | E | 5 | E | 4
--> INSERT | 6 | NULL | 6 | d | NULL
--> UPDATE | 1 | A | 1 | A | 2
select * from t;
--> k:int4 | v:text | n:int4
--> 1 | A | 2
--> 3 | c | 3
--> 4 | d | 4
--> 5 | E | 4
--> 6 | d | NULL
merge into t x using (values (1), (7)) s(k) on x.k = s.k
when not matched by source and x.k = 3 then delete
when not matched by source and x.k = 4 then do nothing
when not matched by source then update set n = 0
when not matched by target then insert (k, v) values (s.k, default)
when matched then do nothing
returning merge_action(), s.k, x.*;
--> merge_action:text | k:int4 | k:int4 | v:text | n:int4
--> DELETE | NULL | 3 | c | 3
--> INSERT | 7 | 7 | d | NULL
--> UPDATE | NULL | 5 | E | 0
--> UPDATE | NULL | 6 | d | 0
with w as (select 4 as k) merge into t using w on t.k = w.k when not matched by source and t.k > 6 then delete;
--> MERGE 1
merge into t using s on t.k = s.k when matched then update set (v, n) = (select 'm', s.k);
--> MERGE 3
merge into t using s on t.k = s.k when matched then do nothing;
--> MERGE 0
select * from t;
--> k:int4 | v:text | n:int4
--> 1 | m | 1
--> 4 | d | 4
--> 5 | m | 5
--> 6 | m | 6
merge into t using (values (1), (1)) s(k) on t.k = s.k when matched then update set n = 9;
--> ERROR 21000: MERGE command cannot affect row a second time
merge into t using (values (1), (1)) s(k) on t.k = s.k when matched then delete;
--> ERROR 21000: MERGE command cannot affect row a second time
merge into t using (values (1, true), (1, false)) s(k, go) on t.k = s.k when matched and go then update set n = 9;
--> MERGE 1
merge into t using (values (8), (8)) s(k) on t.k = s.k when not matched then insert values (k);
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
merge into t using s on t.k = s.k when matched then update set v = s.v;
--> ERROR 23502: null value in column "v" of relation "t" violates not-null constraint
merge into t using s on t.k = s.k when matched then delete when matched then do nothing;
--> ERROR 42601: unreachable WHEN clause specified after unconditional WHEN clause
merge into t using s on t.k = s.k when not matched then insert values (t.k);
--> ERROR 42P01: invalid reference to FROM-clause entry for table "t"
merge into t using s on t.k = s.k when not matched by source then update set v = s.v;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "s"
merge into s using t on t.k = s.k when matched then delete when not matched then insert default values;
--> MERGE 4
select * from t;
--> k:int4 | v:text | n:int4
--> 1 | m | 9
--> 4 | d | 4
--> 5 | m | 5
--> 6 | m | 6
select * from s;
--> k:int4 | v:text
--> 2 | NULL
--> NULL | NULL
merge into t using (select 1 as k union all select 20) x on t.k = x.k and exists (select from s where s.k = x.k + 1)
when matched then update set v = 'found'
when not matched by source and t.n > (select min(k) from s) + 2 then update set v = 'large'
when not matched then insert (k) values (x.k)
returning t.*, (select count(*) from s where s.k < t.k);
--> k:int4 | v:text | n:int4 | count:int8
--> 1 | found | 9 | 0
--> 20 | d | NULL | 1
--> 5 | large | 5 | 1
--> 6 | large | 6 | 1
