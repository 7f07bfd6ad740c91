-- An expression raises no error for a row that does not reach it.
create temp table a (k int, x int, s text);
--> CREATE TABLE
insert into a values (1, 10, 'one'), (2, 20, 'two'), (2, 0, 'deux'), (3, null, null), (null, 50, 'none'), (5, 5, 'five');
--> INSERT 0 6
create temp table b (k int, y int, n numeric(6,2));
--> CREATE TABLE
insert into b values (1, 1, 1.50), (1, 2, 2.25), (2, null, 3.00), (4, 0, null), (null, 7, 0.10), (5, 5, 5.00);
--> INSERT 0 6
create temp table c (k bigint, z int);
--> CREATE TABLE
insert into c values (1, 100), (2, 200), (4, 400), (6, 600);
--> INSERT 0 4
create temp table e (k int, v int);
--> CREATE TABLE
--! parquet a b c
select k, case when x <> 0 then 100 / x end from a;
--> k:int4 | case:int4
--> 1 | 10
--> 2 | 5
--> 2 | NULL
--> 3 | NULL
--> 5 | 20
--> NULL | 2
select k from a where 100 / x > 5 and x <> 0;
--> k:int4
--> 1
--> 5
select k from a where x = 0 or 100 / x > 5;
--> k:int4
--> 1
--> 2
--> 5
select * from (select 100 / x as q from a where x <> 0) t where q > 5;
--> q:int4
--> 10
--> 20
select * from (select x from a where x > 0 offset 0) t where 100 / x > 5;
--> x:int4
--> 10
--> 5
select * from (select x from a except select 0) t where 100 / x > 5;
--> x:int4
--> 10
--> 5
with t as (select 10 / y as q from b join a using (k)) select * from t, t u where t.q = 10 and u.q = 5;
--> q:int4 | q:int4
--> 10 | 5
select k, case when k = 5 then (select y from b where b.k = a.k) end from a;
--> k:int4 | case:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 5
--> NULL | NULL
select k, case when k = 99 then (select y from b) end from a;
--> k:int4 | case:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select k, case when k = 1 then (select y from b) end from a;
--> ERROR 21000: more than one row returned by a subquery used as an expression
select k, case when x = 0 then 0 else (select 100 / a.x) end from a;
--> k:int4 | ?column?:int4
--> 1 | 10
--> 2 | 0
--> 2 | 5
--> 3 | NULL
--> 5 | 20
--> NULL | 2
select k, case when x <> 0 then (select sum(z / a.x) from c) else -1 end from a;
--> k:int4 | case:int8
--> 1 | 130
--> 2 | -1
--> 2 | 65
--> 3 | -1
--> 5 | 260
--> NULL | 26
select k, case when k = 99 then (select 1 / count(*) from e) end from a;
--> k:int4 | case:int8
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select k, coalesce(x, (select y from b where b.k <> a.k and b.y > 5)) from a;
--> k:int4 | coalesce:int4
--> 1 | 10
--> 2 | 0
--> 2 | 20
--> 3 | NULL
--> 5 | 5
--> NULL | 50
select k, coalesce(k, x, (select y from b)) from a;
--> k:int4 | coalesce:int4
--> 1 | 1
--> 2 | 2
--> 2 | 2
--> 3 | 3
--> 5 | 5
--> NULL | 50
select k from a where k = 1 or (select y from b where b.k = a.k) > 0;
--> k:int4
--> 1
--> 5
select k from a where x <> 0 and (select 100 / a.x) > 5;
--> k:int4
--> 1
--> 5
select k, (select sum(10 / y) from b where b.k = a.k) from a;
--> k:int4 | sum:int8
--> 1 | 15
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 2
--> NULL | NULL
select k, (select count(*) from b where b.k = a.k and 10 / y > 1) from a;
--> k:int4 | count:int8
--> 1 | 2
--> 2 | 0
--> 2 | 0
--> 3 | 0
--> 5 | 1
--> NULL | 0
select k, (select 10 / max(y) from b where b.k = a.k) from a;
--> k:int4 | ?column?:int4
--> 1 | 5
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 2
--> NULL | NULL
select k, (select 10 / y from b where b.k = a.k and y <> 2) from a;
--> k:int4 | ?column?:int4
--> 1 | 10
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 2
--> NULL | NULL
select sum(100 / x) filter (where x <> 0), array_agg(distinct 100 / x) filter (where x <> 0) from a;
--> sum:int8 | array_agg:int4[]
--> 37 | {2,5,10,20}
select array_agg(k order by 100 / x) filter (where x <> 0) from a;
--> array_agg:int4[]
--> {NULL,2,1,5}
select a.k, 10 / b.y from a join b on a.k = b.k;
--> k:int4 | ?column?:int4
--> 1 | 10
--> 1 | 5
--> 2 | NULL
--> 2 | NULL
--> 5 | 2
--! needs-rules
select q from (select k, 10 / y as q from b) t join a using (k);
--> q:int4
--> 10
--> 2
--> 5
--> NULL
--> NULL
select a.k, sum(10 / b.y) from a join b on a.k = b.k group by a.k;
--> k:int4 | sum:int8
--> 1 | 15
--> 2 | NULL
--> 5 | 2
select count(*) from (values (1), (2), (3), (4), (5), (6), (7), (8)) t where case (random() * 2)::int when 0 then true when 1 then true when 2 then true end;
--> count:int8
--> 8
select k from a where k::numeric >= 2.4;
--> k:int4
--> 3
--> 5
select k from a where k < 2.6 and k <> 1.5;
--> k:int4
--> 1
--> 2
--> 2
select k from a where k = 2.0 or k in (1.0, 4.5) or k > 3000000000;
--> k:int4
--> 1
--> 2
--> 2
select d from (values (date '2001-02-03'), (date '2001-02-04')) t (d) where d < timestamp '2001-02-03 04:05';
--> d:date
--> 2001-02-03
select d from (values (date '2001-02-03'), (date '2001-02-04')) t (d) where d >= timestamp '2001-02-03 04:05';
--> d:date
--> 2001-02-04
