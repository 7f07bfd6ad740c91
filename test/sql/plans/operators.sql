-- Limits, aggregates and the formats of EXPLAIN.
--! all ours
create temp table region as select g as r_id, 'r' || g as r_name from generate_series(1, 10) g;
--> SELECT 10
create temp table shop as select g as s_id, 1 + g % 10 as s_region, 's' || g as s_name from generate_series(1, 200) g;
--> SELECT 200
create temp table sale as select g as id, 1 + g % 200 as shop, date '2020-01-01' + g % 100 as day, g % 50 as units, (g % 90)::numeric(6,2) as price from generate_series(1, 10000) g;
--> SELECT 10000
explain select id + 1 from sale order by price desc limit 5 offset 2;
--> QUERY PLAN:text
--> Project ?column?
-->   Limit 5; offset: 2
-->     Sort price DESC; top: 7
-->       Project ?column? := id + 1, price
-->         Scan sale; columns (2/5): id, price
explain select id from sale union all select s_id from shop limit 3;
--> QUERY PLAN:text
--> Limit 3
-->   UnionAll id
-->     Limit 3
-->       Scan sale; columns (1/5): id
-->     Limit 3
-->       Scan shop; columns (1/3): s_id
explain select id, s_name from sale left join shop on shop = s_id limit 3;
--> QUERY PLAN:text
--> Project id, s_name
-->   Limit 3
-->     Left Join keys: shop = s_id
-->       Limit 3
-->         Scan sale; columns (2/5): id, shop
-->       Scan shop; columns (2/3): s_id, s_name
explain select shop, count(distinct units) from sale group by shop;
--> QUERY PLAN:text
--> Aggregate count := count(distinct); by: shop
-->   Aggregate by: shop, distinct := units
-->     Scan sale; columns (2/5): shop, units
explain select count(distinct units), sum(price) from sale;
--> QUERY PLAN:text
--> With aggregated
-->   Aggregate partial_sum := sum(price); by: units
-->     Scan sale; columns (2/5): units, price
-->   Inner Join
-->     Aggregate count := count(distinct)
-->       Aggregate by: distinct := units#2
-->         CTEScan aggregated; columns: units#2
-->     Project sum#2 := sum
-->       Aggregate sum := sum(partial_sum#2)
-->         CTEScan aggregated; columns: partial_sum#2
explain select shop, string_agg(id::text, ',' order by day) from sale group by shop;
--> QUERY PLAN:text
--> Aggregate string_agg := string_agg(id::text, ','); by: shop
-->   Sort day
-->     Scan sale; columns (3/5): id, shop, day
explain select units, sum(price) from sale group by rollup (units);
--> QUERY PLAN:text
--> With grouped
-->   Aggregate partial_sum := sum(price); by: units
-->     Scan sale; columns (2/5): units, price
-->   UnionAll units#6, sum#5
-->     Project units#4 := units#3, sum#2 := sum
-->       Aggregate sum := sum(partial_sum#2); by: units#3 := units#2
-->         CTEScan grouped; columns: units#2, partial_sum#2
-->     Project units#5 := NULL, sum#4 := sum#3
-->       Aggregate sum#3 := sum(partial_sum#3)
-->         CTEScan grouped; columns: partial_sum#3
explain select distinct on (shop) id from sale order by shop, price desc;
--> QUERY PLAN:text
--> Project id
-->   Sort shop, price DESC
-->     Filter row_number = 1
-->       Window row_number := row_number(); partition: shop; order: price DESC; top: 1
-->         Scan sale; columns (3/5): id, shop, price
explain select net, net * 2 from (select price * units as net from sale) t;
--> QUERY PLAN:text
--> Project net := price * units::numeric, ?column? := (price * units::numeric) * 2
-->   Scan sale; columns (2/5): units, price
explain (format json) select count(*) from sale where units = 1;
--> QUERY PLAN:json
--> `[\n  {\n    \"Plan\": {\n      \"Node Type\": \"Aggregate\",\n      \"Details\": [\n        \"count := count(*)\"\n      ],\n      \"Plans\": [\n        {\n          \"Node Type\": \"Scan\",\n          \"Details\": [\n            \"sale\",\n            \"columns (1/5): units\",\n            \"filter: units = 1\"\n          ]\n        }\n      ]\n    }\n  }\n]`
explain (format dot) select count(*) from region where r_name = 'a"b';
--> QUERY PLAN:text
--> `digraph plan {\n  rankdir=BT;\n  node [shape=box];\n  n0 [label=\"Aggregate\\ncount := count(*)\"];\n  n1 [label=\"Scan\\nregion\\ncolumns (1/2): r_name\\nfilter: r_name = 'a\\\"b'\"];\n  n1 -> n0;\n}`
explain select units, units - 1, price, price * 2, count(*) from sale group by 1, 2, 3, 4;
--> QUERY PLAN:text
--> Project units, key#2 := units - 1, price, key, count
-->   Aggregate count := count(*); by: units, price, key := price * 2
-->     Scan sale; columns (2/5): units, price
