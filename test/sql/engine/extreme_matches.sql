-- Subqueries that are asked whether any value is less, greater or different.
create temp table a as select nullif(g % 7, 6) as k, nullif(g % 45, 44) - 2 as x from generate_series(1, 315) g;
--> SELECT 315
create temp table b as select nullif(g % 6, 5) as k, case g % 6 when 0 then 7 when 1 then null when 2 then nullif(g % 17, 3) else 10 + g % 23 end as y from generate_series(1, 900) g;
--> SELECT 900
select sum(x) filter (where x < any (select y from b)) as t0, count(x < any (select y from b)) as n0,
  sum(x) filter (where x >= any (select y from b)) as t1, count(x >= any (select y from b)) as n1,
  sum(x) filter (where x <> any (select y from b)) as t2, count(x <> any (select y from b)) as n2,
  sum(x) filter (where x > all (select y from b)) as t3, count(x > all (select y from b)) as n3,
  sum(x) filter (where x = all (select y from b)) as t4, count(x = all (select y from b)) as n4 from a;
--> t0:int8 | n0:int8 | t1:int8 | n1:int8 | t2:int8 | n2:int8 | t3:int8 | n3:int8 | t4:int8 | n4:int8
--> 3451 | 238 | 6027 | 294 | 6006 | 308 | NULL | 245 | NULL | 308
select (select sum(x) from a where x <= any (select y from b)) as t0,
  (select sum(x) from a where x > any (select y from b)) as t1,
  (select sum(x) from a where x <> any (select y from b)) as t2,
  (select sum(x) from a where x <= all (select y from b)) as t3,
  (select sum(x) from a where x = all (select y from b)) as t4;
--> t0:int8 | t1:int8 | t2:int8 | t3:int8 | t4:int8
--> 3675 | 6027 | 6006 | NULL | NULL
select sum(x) filter (where x < any (select y from b where y > 6)) as t0, count(x < any (select y from b where y > 6)) as n0,
  sum(x) filter (where x >= any (select y from b where y > 6)) as t1, count(x >= any (select y from b where y > 6)) as n1,
  sum(x) filter (where x <> any (select y from b where y > 6)) as t2, count(x <> any (select y from b where y > 6)) as n2,
  sum(x) filter (where x > all (select y from b where y > 6)) as t3, count(x > all (select y from b where y > 6)) as n3,
  sum(x) filter (where x = all (select y from b where y > 6)) as t4, count(x = all (select y from b where y > 6)) as n4 from a;
--> t0:int8 | n0:int8 | t1:int8 | n1:int8 | t2:int8 | n2:int8 | t3:int8 | n3:int8 | t4:int8 | n4:int8
--> 3451 | 308 | 5880 | 308 | 6006 | 308 | 2331 | 308 | NULL | 308
select (select sum(x) from a where x <= any (select y from b where y > 6)) as t0,
  (select sum(x) from a where x > any (select y from b where y > 6)) as t1,
  (select sum(x) from a where x <> any (select y from b where y > 6)) as t2,
  (select sum(x) from a where x <= all (select y from b where y > 6)) as t3,
  (select sum(x) from a where x = all (select y from b where y > 6)) as t4;
--> t0:int8 | t1:int8 | t2:int8 | t3:int8 | t4:int8
--> 3675 | 5831 | 6006 | 175 | NULL
select sum(x) filter (where x < any (select y from b where y = 7)) as t0, count(x < any (select y from b where y = 7)) as n0,
  sum(x) filter (where x >= any (select y from b where y = 7)) as t1, count(x >= any (select y from b where y = 7)) as n1,
  sum(x) filter (where x <> any (select y from b where y = 7)) as t2, count(x <> any (select y from b where y = 7)) as n2,
  sum(x) filter (where x > all (select y from b where y = 7)) as t3, count(x > all (select y from b where y = 7)) as n3,
  sum(x) filter (where x = all (select y from b where y = 7)) as t4, count(x = all (select y from b where y = 7)) as n4 from a;
--> t0:int8 | n0:int8 | t1:int8 | n1:int8 | t2:int8 | n2:int8 | t3:int8 | n3:int8 | t4:int8 | n4:int8
--> 126 | 308 | 5880 | 308 | 5957 | 308 | 5831 | 308 | 49 | 308
select (select sum(x) from a where x <= any (select y from b where y = 7)) as t0,
  (select sum(x) from a where x > any (select y from b where y = 7)) as t1,
  (select sum(x) from a where x <> any (select y from b where y = 7)) as t2,
  (select sum(x) from a where x <= all (select y from b where y = 7)) as t3,
  (select sum(x) from a where x = all (select y from b where y = 7)) as t4;
--> t0:int8 | t1:int8 | t2:int8 | t3:int8 | t4:int8
--> 175 | 5831 | 5957 | 175 | 49
select sum(x) filter (where x < any (select y from b where y > 99)) as t0, count(x < any (select y from b where y > 99)) as n0,
  sum(x) filter (where x >= any (select y from b where y > 99)) as t1, count(x >= any (select y from b where y > 99)) as n1,
  sum(x) filter (where x <> any (select y from b where y > 99)) as t2, count(x <> any (select y from b where y > 99)) as n2,
  sum(x) filter (where x > all (select y from b where y > 99)) as t3, count(x > all (select y from b where y > 99)) as n3,
  sum(x) filter (where x = all (select y from b where y > 99)) as t4, count(x = all (select y from b where y > 99)) as n4 from a;
--> t0:int8 | n0:int8 | t1:int8 | n1:int8 | t2:int8 | n2:int8 | t3:int8 | n3:int8 | t4:int8 | n4:int8
--> NULL | 315 | NULL | 315 | NULL | 315 | 6006 | 315 | 6006 | 315
select (select sum(x) from a where x <= any (select y from b where y > 99)) as t0,
  (select sum(x) from a where x > any (select y from b where y > 99)) as t1,
  (select sum(x) from a where x <> any (select y from b where y > 99)) as t2,
  (select sum(x) from a where x <= all (select y from b where y > 99)) as t3,
  (select sum(x) from a where x = all (select y from b where y > 99)) as t4;
--> t0:int8 | t1:int8 | t2:int8 | t3:int8 | t4:int8
--> NULL | NULL | NULL | 6006 | 6006
select sum(x) filter (where x < any (select y from b where y is null)) as t0, count(x < any (select y from b where y is null)) as n0,
  sum(x) filter (where x >= any (select y from b where y is null)) as t1, count(x >= any (select y from b where y is null)) as n1,
  sum(x) filter (where x <> any (select y from b where y is null)) as t2, count(x <> any (select y from b where y is null)) as n2,
  sum(x) filter (where x > all (select y from b where y is null)) as t3, count(x > all (select y from b where y is null)) as n3,
  sum(x) filter (where x = all (select y from b where y is null)) as t4, count(x = all (select y from b where y is null)) as n4 from a;
--> t0:int8 | n0:int8 | t1:int8 | n1:int8 | t2:int8 | n2:int8 | t3:int8 | n3:int8 | t4:int8 | n4:int8
--> NULL | 0 | NULL | 0 | NULL | 0 | NULL | 0 | NULL | 0
select (select sum(x) from a where x <= any (select y from b where y is null)) as t0,
  (select sum(x) from a where x > any (select y from b where y is null)) as t1,
  (select sum(x) from a where x <> any (select y from b where y is null)) as t2,
  (select sum(x) from a where x <= all (select y from b where y is null)) as t3,
  (select sum(x) from a where x = all (select y from b where y is null)) as t4;
--> t0:int8 | t1:int8 | t2:int8 | t3:int8 | t4:int8
--> NULL | NULL | NULL | NULL | NULL
select sum(x) filter (where x < any (select y from b where b.k = a.k)) as t0, count(x < any (select y from b where b.k = a.k)) as n0,
  sum(x) filter (where x >= any (select y from b where b.k = a.k)) as t1, count(x >= any (select y from b where b.k = a.k)) as n1,
  sum(x) filter (where x <> any (select y from b where b.k = a.k)) as t2, count(x <> any (select y from b where b.k = a.k)) as n2,
  sum(x) filter (where x > all (select y from b where b.k = a.k)) as t3, count(x > all (select y from b where b.k = a.k)) as n3,
  sum(x) filter (where x = all (select y from b where b.k = a.k)) as t4, count(x = all (select y from b where b.k = a.k)) as n4 from a;
--> t0:int8 | n0:int8 | t1:int8 | n1:int8 | t2:int8 | n2:int8 | t3:int8 | n3:int8 | t4:int8 | n4:int8
--> 1121 | 240 | 3333 | 264 | 3425 | 266 | 3215 | 241 | 1723 | 266
select (select sum(x) from a where x <= any (select y from b where b.k = a.k)) as t0,
  (select sum(x) from a where x > any (select y from b where b.k = a.k)) as t1,
  (select sum(x) from a where x <> any (select y from b where b.k = a.k)) as t2,
  (select sum(x) from a where x <= all (select y from b where b.k = a.k)) as t3,
  (select sum(x) from a where x = all (select y from b where b.k = a.k)) as t4;
--> t0:int8 | t1:int8 | t2:int8 | t3:int8 | t4:int8
--> 1208 | 3306 | 3425 | 1845 | 1723
select sum(x) filter (where x < any (select y from b where b.k is not distinct from a.k)) as t0, count(x < any (select y from b where b.k is not distinct from a.k)) as n0,
  sum(x) filter (where x >= any (select y from b where b.k is not distinct from a.k)) as t1, count(x >= any (select y from b where b.k is not distinct from a.k)) as n1,
  sum(x) filter (where x <> any (select y from b where b.k is not distinct from a.k)) as t2, count(x <> any (select y from b where b.k is not distinct from a.k)) as n2,
  sum(x) filter (where x > all (select y from b where b.k is not distinct from a.k)) as t3, count(x > all (select y from b where b.k is not distinct from a.k)) as n3,
  sum(x) filter (where x = all (select y from b where b.k is not distinct from a.k)) as t4, count(x = all (select y from b where b.k is not distinct from a.k)) as n4 from a;
--> t0:int8 | n0:int8 | t1:int8 | n1:int8 | t2:int8 | n2:int8 | t3:int8 | n3:int8 | t4:int8 | n4:int8
--> 1614 | 239 | 4149 | 263 | 4283 | 265 | 2690 | 240 | 865 | 265
select (select sum(x) from a where x <= any (select y from b where b.k is not distinct from a.k)) as t0,
  (select sum(x) from a where x > any (select y from b where b.k is not distinct from a.k)) as t1,
  (select sum(x) from a where x <> any (select y from b where b.k is not distinct from a.k)) as t2,
  (select sum(x) from a where x <= all (select y from b where b.k is not distinct from a.k)) as t3,
  (select sum(x) from a where x = all (select y from b where b.k is not distinct from a.k)) as t4;
--> t0:int8 | t1:int8 | t2:int8 | t3:int8 | t4:int8
--> 1733 | 4112 | 4283 | 1039 | 865
select count(*) from a where exists (select from b where y - 20 > x and b.k = a.k);
--> count:int8
--> 28
select count(*) from a where not exists (select from b where y < x or a.k = 1);
--> count:int8
--> 24
select count(*) from a where exists (select from b where y > x and y < x + 2);
--> count:int8
--> 224
select count(*) from a where exists (select from b where y > x or b.k is null);
--> count:int8
--> 315
select count(*) from a where exists (select from b where (y > x) is not true);
--> count:int8
--> 315
select count(*) from a where x::text > all (select y::text from b where y is not null);
--> count:int8
--> 0
select count(*) from a where x::float8 < any (select case when y = 7 then 'NaN' else -y::float8 end from b);
--> count:int8
--> 308
select count(*) from a where x > 0 and x * interval '1 day' >= all (select y * interval '23 hours' from b where y > 0);
--> count:int8
--> 77
