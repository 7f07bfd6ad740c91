-- Where conditions end up, and in what form.
--! all ours
create temp table region as select g as r_id, 'r' || g as r_name from generate_series(1, 10) g;
--> SELECT 10
create temp table shop as select g as s_id, 1 + g % 10 as s_region, 's' || g as s_name from generate_series(1, 200) g;
--> SELECT 200
create temp table sale as select g as id, 1 + g % 200 as shop, date '2020-01-01' + g % 100 as day, g % 50 as units, (g % 90)::numeric(6,2) as price from generate_series(1, 10000) g;
--> SELECT 10000
explain (optimize false) select id from sale where units > 1 + 2 and day < date '2020-01-01' + interval '1 month';
--> QUERY PLAN:text
--> Project id
-->   Filter units > 1 + 2 AND day::timestamp without time zone < '2020-01-01' + '1 mon'
-->     Scan sale; columns (5/5): id, shop, day, units, price
explain select id from sale where units > 1 + 2 and day < date '2020-01-01' + interval '1 month';
--> QUERY PLAN:text
--> Scan sale; columns (3/5): id, day, units; filter: units > 3 AND day < '2020-02-01'
explain select count(*) from sale;
--> QUERY PLAN:text
--> Aggregate count := count(*)
-->   Scan sale; columns (0/5)
explain select id from sale where 2.5 < units and (shop = 1 or shop = 2 or shop = any ('{3,4}'));
--> QUERY PLAN:text
--> Scan sale; columns (3/5): id, shop, units; filter: units >= 3 AND shop IN (1, 2, 3, 4)
explain select id from sale where 100 / units > 2 and units <> 0;
--> QUERY PLAN:text
--> Scan sale; columns (2/5): id, units; filter: units <> 0 AND 100 / units > 2
explain select id from sale where false;
--> QUERY PLAN:text
--> Values id; rows: 0
-- Below a group-by and a window on their keys, and no further than a limit.
explain select * from (select shop, sum(units) from sale group by shop) t where shop = 7 and sum > 10;
--> QUERY PLAN:text
--> Filter sum > 10
-->   Aggregate sum := sum(units); by: shop
-->     Scan sale; columns (2/5): shop, units; filter: shop = 7
explain select * from (select shop, id, rank() over (partition by shop order by units) from sale) t where shop < 9 and id > 5 and rank <= 3;
--> QUERY PLAN:text
--> Project shop, id, rank
-->   Filter id > 5 AND rank <= 3
-->     Window rank := rank(); partition: shop; order: units; top: 3
-->       Scan sale; columns (3/5): id, shop, units; filter: shop < 9
explain select * from (select id from sale limit 10) t where id > 5;
--> QUERY PLAN:text
--> Filter id > 5
-->   Limit 10
-->     Scan sale; columns (1/5): id
explain select * from (select id, 'sale' as kind from sale union all select s_id, 'shop' from shop) t where kind = 'shop' and id < 3;
--> QUERY PLAN:text
--> Project id := s_id, kind := 'shop'
-->   Scan shop; columns (1/3): s_id; filter: s_id < 3
-- Across an equality, and out of an OR.
explain select id from sale join shop on shop = s_id where s_id = 7;
--> QUERY PLAN:text
--> Project id
-->   Inner Join keys: shop = s_id; sends: #1
-->     Scan sale; columns (2/5): id, shop; filter: shop = 7; receives: #1 on shop
-->     Scan shop; columns (1/3): s_id; filter: s_id = 7
explain select id from sale, shop where (shop = s_id and units = 1 and s_region = 2) or (shop = s_id and units = 3 and s_region = 4);
--> QUERY PLAN:text
--> Project id
-->   Inner Join keys: shop = s_id; on: (units = 1 AND s_region = 2) OR (units = 3 AND s_region = 4); sends: #1
-->     Scan sale; columns (3/5): id, shop, units; filter: units IN (1, 3); receives: #1 on shop
-->     Scan shop; columns (2/3): s_id, s_region; filter: s_region IN (2, 4)
-- Outer joins.
explain select id from shop left join sale on shop = s_id and units = 1 and s_region = 2 where s_name > 's5';
--> QUERY PLAN:text
--> Project id
-->   Left Join keys: s_id = shop; on: s_region = 2; builds left; sends: #1
-->     Scan shop; columns (3/3): s_id, s_region, s_name; filter: s_name > 's5'
-->     Scan sale; columns (3/5): id, shop, units; filter: units = 1; receives: #1 on shop
explain select id from shop left join sale on shop = s_id where units = 1;
--> QUERY PLAN:text
--> Project id
-->   Inner Join keys: s_id = shop; sends: #1
-->     Scan shop; columns (1/3): s_id; receives: #1 on s_id
-->     Scan sale; columns (3/5): id, shop, units; filter: units = 1
explain select id from region, sale left join shop on shop = s_id where s_region = r_id and r_name = 'r1';
--> QUERY PLAN:text
--> Project id
-->   Inner Join keys: shop = s_id; sends: #2
-->     Scan sale; columns (2/5): id, shop; receives: #2 on shop
-->     Inner Join keys: s_region = r_id; sends: #1
-->       Scan shop; columns (2/3): s_id, s_region; filter: NOT s_region IS NULL; receives: #1 on s_region
-->       Scan region; columns (2/2): r_id, r_name; filter: r_name = 'r1'
-- Into a WITH that two readers share.
explain with t as (select shop, sum(units) from sale group by shop) select * from t a, t b where a.shop = 1 and b.shop = 2;
--> QUERY PLAN:text
--> With t
-->   Aggregate sum := sum(units); by: shop
-->     Scan sale; columns (2/5): shop, units; filter: shop IN (1, 2)
-->   Inner Join
-->     Filter shop#2 = 1
-->       CTEScan t; columns: shop#2, sum#2
-->     Filter shop#3 = 2
-->       CTEScan t; columns: shop#3, sum#3
set ursus.disabled_rules = 'push_filters,fold_constants';
--> SET
explain select id from sale where units > 1 + 2;
--> QUERY PLAN:text
--> Project id
-->   Filter units > 1 + 2
-->     Scan sale; columns (2/5): id, units
