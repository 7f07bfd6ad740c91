-- Joins of every kind, and the conditions that may and may not cross them.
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
select * from a join b on a.k = b.k;
--> k:int4 | x:int4 | s:text | k:int4 | y:int4 | n:numeric(6,2)
--> 1 | 10 | one | 1 | 1 | 1.50
--> 1 | 10 | one | 1 | 2 | 2.25
--> 2 | 0 | deux | 2 | NULL | 3.00
--> 2 | 20 | two | 2 | NULL | 3.00
--> 5 | 5 | five | 5 | 5 | 5.00
select * from a left join b on a.k = b.k;
--> k:int4 | x:int4 | s:text | k:int4 | y:int4 | n:numeric(6,2)
--> 1 | 10 | one | 1 | 1 | 1.50
--> 1 | 10 | one | 1 | 2 | 2.25
--> 2 | 0 | deux | 2 | NULL | 3.00
--> 2 | 20 | two | 2 | NULL | 3.00
--> 3 | NULL | NULL | NULL | NULL | NULL
--> 5 | 5 | five | 5 | 5 | 5.00
--> NULL | 50 | none | NULL | NULL | NULL
select * from a right join b on a.k = b.k;
--> k:int4 | x:int4 | s:text | k:int4 | y:int4 | n:numeric(6,2)
--> 1 | 10 | one | 1 | 1 | 1.50
--> 1 | 10 | one | 1 | 2 | 2.25
--> 2 | 0 | deux | 2 | NULL | 3.00
--> 2 | 20 | two | 2 | NULL | 3.00
--> 5 | 5 | five | 5 | 5 | 5.00
--> NULL | NULL | NULL | 4 | 0 | NULL
--> NULL | NULL | NULL | NULL | 7 | 0.10
select * from a full join b on a.k = b.k;
--> k:int4 | x:int4 | s:text | k:int4 | y:int4 | n:numeric(6,2)
--> 1 | 10 | one | 1 | 1 | 1.50
--> 1 | 10 | one | 1 | 2 | 2.25
--> 2 | 0 | deux | 2 | NULL | 3.00
--> 2 | 20 | two | 2 | NULL | 3.00
--> 3 | NULL | NULL | NULL | NULL | NULL
--> 5 | 5 | five | 5 | 5 | 5.00
--> NULL | 50 | none | NULL | NULL | NULL
--> NULL | NULL | NULL | 4 | 0 | NULL
--> NULL | NULL | NULL | NULL | 7 | 0.10
select * from a join b using (k);
--> k:int4 | x:int4 | s:text | y:int4 | n:numeric(6,2)
--> 1 | 10 | one | 1 | 1.50
--> 1 | 10 | one | 2 | 2.25
--> 2 | 0 | deux | NULL | 3.00
--> 2 | 20 | two | NULL | 3.00
--> 5 | 5 | five | 5 | 5.00
select * from a full join b using (k);
--> k:int4 | x:int4 | s:text | y:int4 | n:numeric(6,2)
--> 1 | 10 | one | 1 | 1.50
--> 1 | 10 | one | 2 | 2.25
--> 2 | 0 | deux | NULL | 3.00
--> 2 | 20 | two | NULL | 3.00
--> 3 | NULL | NULL | NULL | NULL
--> 4 | NULL | NULL | 0 | NULL
--> 5 | 5 | five | 5 | 5.00
--> NULL | 50 | none | NULL | NULL
--> NULL | NULL | NULL | 7 | 0.10
select * from a right join c using (k);
--> k:int8 | x:int4 | s:text | z:int4
--> 1 | 10 | one | 100
--> 2 | 0 | deux | 200
--> 2 | 20 | two | 200
--> 4 | NULL | NULL | 400
--> 6 | NULL | NULL | 600
select * from a natural left join b natural join c;
--> k:int8 | x:int4 | s:text | y:int4 | n:numeric(6,2) | z:int4
--> 1 | 10 | one | 1 | 1.50 | 100
--> 1 | 10 | one | 2 | 2.25 | 100
--> 2 | 0 | deux | NULL | 3.00 | 200
--> 2 | 20 | two | NULL | 3.00 | 200
select k, a.k, c.k from a full join c using (k) full join b using (k) where k > 1;
--> k:int8 | k:int4 | k:int8
--> 2 | 2 | 2
--> 2 | 2 | 2
--> 3 | 3 | NULL
--> 4 | NULL | 4
--> 5 | 5 | NULL
--> 6 | NULL | 6
select j.k, a.x from a join b using (k) as j;
--> k:int4 | x:int4
--> 1 | 10
--> 1 | 10
--> 2 | 0
--> 2 | 20
--> 5 | 5
select * from (a join b using (k)) j (p, q) where q > 5;
--> p:int4 | q:int4 | s:text | y:int4 | n:numeric(6,2)
--> 1 | 10 | one | 1 | 1.50
--> 1 | 10 | one | 2 | 2.25
--> 2 | 20 | two | NULL | 3.00
select count(*) from a cross join b cross join c;
--> count:int8
--> 144
select a.k, b.k from a join b on a.k < b.k and b.y < 6;
--> k:int4 | k:int4
--> 1 | 4
--> 1 | 5
--> 2 | 4
--> 2 | 4
--> 2 | 5
--> 2 | 5
--> 3 | 4
--> 3 | 5
select a.k, b.k from a join b on a.k is not distinct from b.k;
--> k:int4 | k:int4
--> 1 | 1
--> 1 | 1
--> 2 | 2
--> 2 | 2
--> 5 | 5
--> NULL | NULL
select a.k, b.y from a left join b on a.k = b.k and b.y > 1;
--> k:int4 | y:int4
--> 1 | 2
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 5
--> NULL | NULL
select a.k, b.y from a left join b on a.k = b.k and a.x > 10;
--> k:int4 | y:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select a.k, b.y from a left join b on a.k = b.k where b.y > 1;
--> k:int4 | y:int4
--> 1 | 2
--> 5 | 5
select a.k from a left join b on a.k = b.k where b.k is null;
--> k:int4
--> 3
--> NULL
select a.k from a left join b on a.k = b.k where coalesce(b.y, 0) = 0;
--> k:int4
--> 2
--> 2
--> 3
--> NULL
select a.k, b.k from a left join b on false;
--> k:int4 | k:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select a.k, b.k from a full join b on false where a.k = 1 or b.k = 4;
--> k:int4 | k:int4
--> 1 | NULL
--> NULL | 4
select a.k, b.k from a full join b on a.k = b.k where b.y >= 0;
--> k:int4 | k:int4
--> 1 | 1
--> 1 | 1
--> 5 | 5
--> NULL | 4
--> NULL | NULL
select a.k, b.k from a full join b on a.k = b.k and a.x > 5 where a.s > 'f';
--> k:int4 | k:int4
--> 1 | 1
--> 1 | 1
--> 2 | 2
--> 5 | NULL
--> NULL | NULL
select a.k, b.k, c.k from a left join b on a.k = b.k join c on c.k = b.k;
--> k:int4 | k:int4 | k:int8
--> 1 | 1 | 1
--> 1 | 1 | 1
--> 2 | 2 | 2
--> 2 | 2 | 2
select a.k, b.k, c.k from a left join b on a.k = b.k left join c on c.k = coalesce(b.k, 6);
--> k:int4 | k:int4 | k:int8
--> 1 | 1 | 1
--> 1 | 1 | 1
--> 2 | 2 | 2
--> 2 | 2 | 2
--> 3 | NULL | 6
--> 5 | 5 | NULL
--> NULL | NULL | 6
select a.k, b.k, c.k from a left join (b join c on b.k = c.k) on a.k = b.k where a.k <= 3;
--> k:int4 | k:int4 | k:int8
--> 1 | 1 | 1
--> 1 | 1 | 1
--> 2 | 2 | 2
--> 2 | 2 | 2
--> 3 | NULL | NULL
select a.k, t.one from a left join (select k, 1 as one from b) t on a.k = t.k;
--> k:int4 | one:int4
--> 1 | 1
--> 1 | 1
--> 2 | 1
--> 2 | 1
--> 3 | NULL
--> 5 | 1
--> NULL | NULL
select a.k, e.v from a left join e on a.k = e.k;
--> k:int4 | v:int4
--> 1 | NULL
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select * from a, b, c where a.k = b.k and b.k = c.k and c.k in (1, 2);
--> k:int4 | x:int4 | s:text | k:int4 | y:int4 | n:numeric(6,2) | k:int8 | z:int4
--> 1 | 10 | one | 1 | 1 | 1.50 | 1 | 100
--> 1 | 10 | one | 1 | 2 | 2.25 | 1 | 100
--> 2 | 0 | deux | 2 | NULL | 3.00 | 2 | 200
--> 2 | 20 | two | 2 | NULL | 3.00 | 2 | 200
select a.k, b.y from a, b where (a.k = b.k and a.x = 10 and b.y = 2) or (b.k = a.k and a.x = 5 and b.y = 5);
--> k:int4 | y:int4
--> 1 | 2
--> 5 | 5
select a.k, b.y from a, b where a.k = b.k and a.x = b.k;
--> k:int4 | y:int4
--> 5 | 5
select a.k, b.y from a join b on a.k + 1 = b.k * 2;
--> k:int4 | y:int4
--> 1 | 1
--> 1 | 2
--> 3 | NULL
select a.k, b.n from a join b on a.k = b.n;
--> k:int4 | n:numeric(6,2)
--> 3 | 3.00
--> 5 | 5.00
select a.k, b::text from a left join b on a.k = b.k where a.k >= 3;
--> k:int4 | b:text
--> 3 | NULL
--> 5 | (5,5,5.00)
select count(b), count(b.*), count(*) from a left join b on a.k = b.k;
--> count:int8 | count:int8 | count:int8
--> 5 | 5 | 7
-- LATERAL
select a.k, t.* from a, lateral (select a.x + 1 as next) t;
--> k:int4 | next:int4
--> 1 | 11
--> 2 | 1
--> 2 | 21
--> 3 | NULL
--> 5 | 6
--> NULL | 51
select a.k, t.y from a, lateral (select y from b where b.k = a.k) t;
--> k:int4 | y:int4
--> 1 | 1
--> 1 | 2
--> 2 | NULL
--> 2 | NULL
--> 5 | 5
select a.k, t.* from a left join lateral (select y, a.x, 1 as one from b where b.k = a.k order by y desc limit 1) t on true;
--> k:int4 | y:int4 | x:int4 | one:int4
--> 1 | 2 | 10 | 1
--> 2 | NULL | 0 | 1
--> 2 | NULL | 20 | 1
--> 3 | NULL | NULL | NULL
--> 5 | 5 | 5 | 1
--> NULL | NULL | NULL | NULL
select a.k, t.* from a left join lateral (select count(*), sum(y) from b where b.k = a.k) t on t.count > 1;
--> k:int4 | count:int8 | sum:int8
--> 1 | 2 | 3
--> 2 | NULL | NULL
--> 2 | NULL | NULL
--> 3 | NULL | NULL
--> 5 | NULL | NULL
--> NULL | NULL | NULL
select a.k, t.* from a join lateral (select count(*) from b where b.k < a.k) t on t.count > 0;
--> k:int4 | count:int8
--> 2 | 2
--> 2 | 2
--> 3 | 3
--> 5 | 4
select a.k, t.* from a, lateral (values (a.x), (a.k)) t (v) where a.k < 3;
--> k:int4 | v:int4
--> 1 | 1
--> 1 | 10
--> 2 | 0
--> 2 | 2
--> 2 | 2
--> 2 | 20
select a.k, t.* from a, lateral (select y from b where b.k = a.k union all select a.x) t;
--> k:int4 | y:int4
--> 1 | 1
--> 1 | 10
--> 1 | 2
--> 2 | 0
--> 2 | 20
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 5
--> 5 | 5
--> NULL | 50
select a.k, t.y from a, lateral (select y from b order by y limit a.k offset 1) t where a.k < 3;
--> k:int4 | y:int4
--> 1 | 1
--> 2 | 1
--> 2 | 1
--> 2 | 2
--> 2 | 2
select a.k, b.y, t.z from a, b left join lateral (select z from c where c.k = a.k + b.y) t on true where a.k = 1;
--> k:int4 | y:int4 | z:int4
--> 1 | 0 | 100
--> 1 | 1 | 200
--> 1 | 2 | NULL
--> 1 | 5 | 600
--> 1 | 7 | NULL
--> 1 | NULL | NULL
select a.k, t.* from a, lateral (select b.k, c.k from (select * from b where y < a.k) b full join c on b.k = c.k) t (p, q) where a.k = 2;
--> k:int4 | p:int4 | q:int8
--> 2 | 1 | 1
--> 2 | 1 | 1
--> 2 | 4 | 4
--> 2 | 4 | 4
--> 2 | NULL | 2
--> 2 | NULL | 2
--> 2 | NULL | 6
--> 2 | NULL | 6
-- Subqueries in ON
select a.k, b.k from a left join b on a.k = b.k and b.y = (select min(y) from b i where i.k = b.k);
--> k:int4 | k:int4
--> 1 | 1
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 5
--> NULL | NULL
select a.k, b.k from a left join b on a.k = b.k and exists (select from c where c.k = a.k);
--> k:int4 | k:int4
--> 1 | 1
--> 1 | 1
--> 2 | 2
--> 2 | 2
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select a.k, b.k from a left join b on exists (select from c where c.k = a.k + b.k and z = 200);
--> k:int4 | k:int4
--> 1 | 1
--> 1 | 1
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL
select a.k, b.k from a join b on a.k in (select c.k + b.y from c);
--> k:int4 | k:int4
--> 1 | 4
--> 2 | 1
--> 2 | 1
--> 2 | 4
--> 2 | 4
--> 3 | 1
--> 3 | 1
--> 5 | 1
-- Grouping below a join
select a.s, count(b.y), sum(b.n), avg(b.y), min(b.y) from a left join (select b.* from b, generate_series(1, 9)) b on a.k = b.k group by a.s;
--> s:text | count:int8 | sum:numeric | avg:numeric | min:int4
--> NULL | 0 | NULL | NULL | NULL
--> deux | 0 | 27.00 | NULL | NULL
--> five | 9 | 45.00 | 5.0000000000000000 | 5
--> none | 0 | NULL | NULL | NULL
--> one | 18 | 33.75 | 1.5000000000000000 | 1
--> two | 0 | 27.00 | NULL | NULL
