create table t (a int, b text, c int default 7);
--> CREATE TABLE
insert into t select i, 'r' || i, i * 10 from generate_series(1, 8) i;
--> INSERT 0 8
create temp table u (a int, v text);
--> CREATE TABLE
insert into u values (1, 'one'), (2, 'two'), (2, 'two'), (9, 'nine');
--> INSERT 0 4
update t set c = c + 1 where a > 6;
--> UPDATE 2
update t set a = c, c = a where a = 8 returning *;
--> a:int4 | b:text | c:int4
--> 81 | r8 | 8
update t set c = default, b = null where a = 3 returning c, b;
--> c:int4 | b:text
--> 7 | NULL
update t set b = v from u where u.a = t.a returning *;
--> a:int4 | b:text | c:int4 | a:int4 | v:text
--> 1 | one | 10 | 1 | one
--> 2 | two | 20 | 2 | two
update t x set (b, c) = ('pair', default) where x.a = 4 returning x.*;
--> a:int4 | b:text | c:int4
--> 4 | pair | 7
update t set (b, c) = (select max(v), count(*) from u where u.a = t.a) where a < 4 returning *;
--> a:int4 | b:text | c:int4
--> 1 | one | 1
--> 2 | two | 2
--> 3 | NULL | 0
update t set c = (select max(c) from t) where a in (select a from u);
--> UPDATE 2
with big as (select a from t where c > 50) update t set b = 'big' from big where big.a = t.a;
--> UPDATE 4
update t set b = w.v from u left join u w on w.a = u.a + 1 where u.a = t.a and u.a = 1 returning w::text, t.b;
--> w:text | b:text
--> (2,two) | two
update t set a = 0 where false;
--> UPDATE 0
select * from t;
--> a:int4 | b:text | c:int4
--> 1 | two | 71
--> 2 | big | 71
--> 3 | NULL | 0
--> 4 | pair | 7
--> 5 | r5 | 50
--> 6 | big | 60
--> 7 | big | 71
--> 81 | r8 | 8
update t set a = 1, a = 2;
--> ERROR 42601: multiple assignments to same column "a"
update t set z = 1;
--> ERROR 42703: column "z" of relation "t" does not exist
update t set a = 'x'::text;
--> ERROR 42804: column "a" is of type integer but expression is of type text
update t set a = max(a);
--> ERROR 42803: aggregate functions are not allowed in UPDATE
update t set (a, c) = (1, 2, 3);
--> ERROR 42601: number of columns does not match number of values
update t set (a, c) = (select 1, 2 union all select 3, 4);
--> ERROR 21000: more than one row returned by a subquery used as an expression
update t set a = 1 from t;
--> ERROR 42712: table name "t" specified more than once
update t set c = 1 / (a - 5);
--> ERROR 22012: division by zero
select * from t;
--> a:int4 | b:text | c:int4
--> 1 | two | 71
--> 2 | big | 71
--> 3 | NULL | 0
--> 4 | pair | 7
--> 5 | r5 | 50
--> 6 | big | 60
--> 7 | big | 71
--> 81 | r8 | 8

delete from t where a = 7 returning *;
--> a:int4 | b:text | c:int4
--> 7 | big | 71
delete from t using u where u.a = t.a returning t.a, v;
--> a:int4 | v:text
--> 1 | one
--> 2 | two
delete from u where not exists (select from t where t.a = u.a) and a > 1;
--> DELETE 3
update u set v = v || v returning v;
--> v:text
--> oneone
begin;
--> BEGIN
delete from t where a = 3;
--> DELETE 1
savepoint s;
--> SAVEPOINT
update t set b = 'undone';
--> UPDATE 4
delete from t;
--> DELETE 4
rollback to s;
--> ROLLBACK
insert into t values (100);
--> INSERT 0 1
update t set c = 0 where a = 100;
--> UPDATE 1
commit;
--> COMMIT
select * from t;
--> a:int4 | b:text | c:int4
--> 100 | NULL | 0
--> 4 | pair | 7
--> 5 | r5 | 50
--> 6 | big | 60
--> 81 | r8 | 8
delete from t;
--> DELETE 5
select count(*) from t;
--> count:int8
--> 0

create table big as select i, i % 7 as m from generate_series(1, 20000) i;
--> SELECT 20000
update big set i = -i where m = 3;
--> UPDATE 2857
delete from big where m = 5;
--> DELETE 2857
select count(*), sum(i) from big;
--> count:int8 | sum:int8
--> 17143 | 114302857
update big set m = (select count(*) from u where u.a = big.i) where i = (select min(i) from big where i > 0) returning i, m, (select max(v) from u where a = i);
--> i:int4 | m:int4 | max:text
--> 1 | 1 | oneone
