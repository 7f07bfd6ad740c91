-- How subqueries become joins.
--! all ours
create temp table region as select g as r_id, 'r' || g as r_name from generate_series(1, 10) g;
--> SELECT 10
create temp table shop as select g as s_id, 1 + g % 10 as s_region, 's' || g as s_name from generate_series(1, 200) g;
--> SELECT 200
create temp table sale as select g as id, 1 + g % 200 as shop, date '2020-01-01' + g % 100 as day, g % 50 as units, (g % 90)::numeric(6,2) as price from generate_series(1, 10000) g;
--> SELECT 10000
explain (optimize false) select s_name from shop where exists (select from sale where shop = s_id and units = 1);
--> QUERY PLAN:text
--> Project s_name
-->   Filter exists
-->     Dependent Mark Join marker: exists
-->       Scan shop; columns (3/3): s_id, s_region, s_name
-->       Filter shop = s_id AND units = 1
-->         Scan sale; columns (5/5): id, shop, day, units, price
explain select s_name from shop where exists (select from sale where shop = s_id and units = 1);
--> QUERY PLAN:text
--> Project s_name
-->   Semi Join keys: s_id = shop; sends: #1
-->     Scan shop; columns (2/3): s_id, s_name; receives: #1 on s_id
-->     Scan sale; columns (2/5): shop, units; filter: units = 1
explain select s_name from shop where not exists (select from sale where shop = s_id);
--> QUERY PLAN:text
--> Project s_name
-->   Sort row_number
-->     Anti Join keys: s_id = shop; builds left
-->       Window row_number := row_number()
-->         Scan shop; columns (2/3): s_id, s_name
-->       Scan sale; columns (1/5): shop
explain select s_name from shop where s_id not in (select shop from sale);
--> QUERY PLAN:text
--> Project s_name
-->   Sort row_number
-->     Anti Join keys: s_id = shop; builds left
-->       Window row_number := row_number()
-->         Scan shop; columns (2/3): s_id, s_name
-->       Scan sale; columns (1/5): shop
explain select s_name from shop where s_id is not null and s_id not in (select shop from sale where shop > 0);
--> QUERY PLAN:text
--> Project s_name
-->   Sort row_number
-->     Anti Join keys: s_id = shop; builds left
-->       Window row_number := row_number()
-->         Scan shop; columns (2/3): s_id, s_name; filter: NOT s_id IS NULL
-->       Scan sale; columns (1/5): shop; filter: shop > 0
explain select s_name, (select count(*) from sale where shop = s_id) from shop;
--> QUERY PLAN:text
--> Project s_name, count#2 := COALESCE(count, 0)
-->   Left Join keys: s_id = shop#2
-->     Scan shop; columns (2/3): s_id, s_name
-->     Aggregate count := count(*); by: shop#2 := shop
-->       Scan sale; columns (1/5): shop
-- The few shops that are held thin the aggregate's scan.
explain select s_name from shop where s_region = 1 and s_id > (select avg(units) from sale where shop = s_id);
--> QUERY PLAN:text
--> Project s_name
-->   Inner Join keys: shop#2 = s_id; on: s_id::numeric > avg; sends: #1
-->     Aggregate avg := avg(units); by: shop#2 := shop
-->       Scan sale; columns (2/5): shop, units; receives: #1 on shop
-->     Scan shop; columns (3/3): s_id, s_region, s_name; filter: s_region = 1
-- An inequality needs the domain.
explain select r_name, (select count(*) from shop where s_region < r_id) from region;
--> QUERY PLAN:text
--> Project r_name, count#3 := count#2
-->   With outer_rows
-->     Scan region; columns (2/2): r_id, r_name
-->     With domain
-->       Aggregate by: r_id#2 := r_id
-->         CTEScan outer_rows; columns: r_id
-->       Left Join keys: r_id#3 IS NOT DISTINCT FROM r_id#4
-->         CTEScan outer_rows; columns: r_id#3, r_name
-->         Project count#2 := COALESCE(count, 0), r_id#4
-->           Left Join keys: r_id#4 IS NOT DISTINCT FROM r_id#5; builds left
-->             CTEScan domain; columns: r_id#4
-->             Project r_id#5, count := COALESCE(sum::bigint, 0)
-->               Aggregate sum := sum(partial_count); by: r_id#5
-->                 Inner Join on: s_region < r_id#5
-->                   Aggregate partial_count := count(*); by: s_region
-->                     Scan shop; columns (1/3): s_region
-->                   CTEScan domain; columns: r_id#5
explain select r_name, g from region, generate_series(1, r_id) g;
--> QUERY PLAN:text
--> Project r_name, g
-->   Expand g := generate_series(1, r_id)
-->     Scan region; columns (2/2): r_id, r_name
explain with t as (select id, units from sale) select id from t where units = 1;
--> QUERY PLAN:text
--> Project id#2 := id
-->   Scan sale; columns (2/5): id, units; filter: units = 1
explain with t as (select * from sale) select a.id from t a join t b on a.id = b.shop where b.units = 1;
--> QUERY PLAN:text
--> Project id
-->   Inner Join keys: id = shop; sends: #1
-->     Project id := sale.id
-->       Scan sale; columns (1/5): id; receives: #1 on sale.id
-->     Project shop := sale.shop
-->       Scan sale; columns (2/5): shop, units; filter: sale.units = 1
explain with t as materialized (select id, units, price from sale) select id from t where units = 1;
--> QUERY PLAN:text
--> Project id
-->   With t
-->     Scan sale; columns (2/5): id, units
-->     Filter units = 1
-->       CTEScan t; columns: id, units
explain select * from (select shop, sum(units) from sale group by shop) a join (select shop, sum(units) from sale group by shop) b on a.shop = b.shop + 1;
--> QUERY PLAN:text
--> With shared
-->   Aggregate sum := sum(units); by: shop
-->     Scan sale; columns (2/5): shop, units
-->   Inner Join keys: shop#2 = shop#3 + 1
-->     CTEScan shared; columns: shop#2, sum#2
-->     CTEScan shared; columns: shop#3, sum#3
explain select id from sale where price > all (select s_id from shop);
--> QUERY PLAN:text
--> Project id
-->   Anti Join on: price <= max
-->     Scan sale; columns (2/5): id, price
-->     Aggregate max := max(s_id::numeric); by: is_null := s_id::numeric IS NULL
-->       Scan shop; columns (1/3): s_id
