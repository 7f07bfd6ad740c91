-- Join order, the side that is held, and join filters.
--! all ours
create temp table region as select g as r_id, 'r' || g as r_name from generate_series(1, 10) g;
--> SELECT 10
create temp table shop as select g as s_id, 1 + g % 10 as s_region, 's' || g as s_name from generate_series(1, 200) g;
--> SELECT 200
create temp table sale as select g as id, 1 + g % 200 as shop, date '2020-01-01' + g % 100 as day, g % 50 as units, (g % 90)::numeric(6,2) as price from generate_series(1, 10000) g;
--> SELECT 10000
explain select sum(price) from region, sale, shop where shop = s_id and s_region = r_id and r_name = 'r1';
--> QUERY PLAN:text
--> Aggregate sum := sum(price)
-->   Inner Join keys: shop = s_id; sends: #2
-->     Scan sale; columns (2/5): shop, price; receives: #2 on shop
-->     Inner Join keys: s_region = r_id; sends: #1
-->       Scan shop; columns (2/3): s_id, s_region; receives: #1 on s_region
-->       Scan region; columns (2/2): r_id, r_name; filter: r_name = 'r1'
explain select s_name, id from shop left join sale on shop = s_id;
--> QUERY PLAN:text
--> Project s_name, id
-->   Left Join keys: s_id = shop; builds left
-->     Scan shop; columns (2/3): s_id, s_name
-->     Scan sale; columns (2/5): id, shop
explain select count(*) from sale join shop on shop = s_id where s_region in (select r_id from region where r_name = 'r1');
--> QUERY PLAN:text
--> Aggregate count := count(*)
-->   Inner Join keys: shop = s_id; sends: #2
-->     Scan sale; columns (1/5): shop; receives: #2 on shop
-->     Semi Join keys: s_region = r_id; sends: #1
-->       Scan shop; columns (2/3): s_id, s_region; receives: #1 on s_region
-->       Scan region; columns (2/2): r_id, r_name; filter: r_name = 'r1'
explain select count(*) from (select shop from sale union all select s_id from shop) t join region on shop = r_id;
--> QUERY PLAN:text
--> Aggregate count := count(*)
-->   Inner Join keys: shop#2 = r_id; sends: #1
-->     UnionAll shop#2
-->       Scan sale; columns (1/5): shop; receives: #1 on shop
-->       Scan shop; columns (1/3): s_id; receives: #1 on s_id
-->     Scan region; columns (1/2): r_id
explain select s_name, avg(units) from shop join sale on shop = s_id group by s_name;
--> QUERY PLAN:text
--> Project s_name, avg := sum / sum#2
-->   Aggregate sum := sum(partial_sum), sum#2 := sum(partial_count); by: s_name
-->     Inner Join keys: s_id = shop
-->       Scan shop; columns (2/3): s_id, s_name
-->       Aggregate partial_sum := sum(units), partial_count := count(units); by: shop
-->         Scan sale; columns (2/5): shop, units
set ursus.join_order = left;
--> SET
explain select id from shop join sale on shop = s_id;
--> QUERY PLAN:text
--> Project id
-->   Inner Join keys: s_id = shop
-->     Scan shop; columns (1/3): s_id
-->     Scan sale; columns (2/5): id, shop
set ursus.join_order = right;
--> SET
explain select id from sale join shop on shop = s_id;
--> QUERY PLAN:text
--> Project id
-->   Inner Join keys: shop = s_id; builds left
-->     Scan sale; columns (2/5): id, shop
-->     Scan shop; columns (1/3): s_id
