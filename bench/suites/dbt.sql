-- A dozen dbt models over TPC-H's tables, in SQL that PostgreSQL, DuckDB and Polars all take.

-- name: stg_lines
select l_orderkey as order_id, l_linenumber as line, l_partkey as part_id, l_suppkey as supplier_id,
    l_quantity as quantity, l_extendedprice as gross, l_discount as discount, l_shipdate as shipped,
    l_receiptdate > l_commitdate as late, l_returnflag = 'R' as returned, lower(l_shipmode) as mode
from {{ source('tpch', 'lineitem') }};

-- name: stg_orders
select o_orderkey as order_id, o_custkey as customer_id, o_orderdate as ordered, o_totalprice as total,
    case o_orderstatus when 'F' then 'done' when 'O' then 'open' else 'partial' end as status,
    substring(o_orderpriority, 3) as priority
from {{ source('tpch', 'orders') }};

-- name: dim_places
select n_nationkey as place_id, n_name as nation, r_name as region
from {{ source('tpch', 'nation') }} n join {{ source('tpch', 'region') }} r on n.n_regionkey = r.r_regionkey;

-- name: dim_customers
select c_custkey as customer_id, c_name as name, lower(c_mktsegment) as segment, c_acctbal as balance, nation, region
from {{ source('tpch', 'customer') }} c join {{ ref('dim_places') }} p on c.c_nationkey = p.place_id;

-- name: dim_parts
select p_partkey as part_id, p_name as name, p_brand as brand, p_type like 'PROMO%' as promoted, p_retailprice as price
from {{ source('tpch', 'part') }};

-- name: fct_orders
select o.order_id, customer_id, ordered, status, lines, gross, late_lines
from {{ ref('stg_orders') }} o join (
    select order_id, count(*) as lines, sum(gross) as gross, sum(case when late then 1 else 0 end) as late_lines
    from {{ ref('stg_lines') }} group by order_id) l on o.order_id = l.order_id;

-- name: fct_returns
select l.order_id, line, part_id, customer_id, gross, shipped
from {{ ref('stg_lines') }} l join {{ ref('stg_orders') }} o on l.order_id = o.order_id where returned;

-- name: customer_value
select c.customer_id, segment, region, coalesce(orders, 0) as orders, spent, first_order, last_order
from {{ ref('dim_customers') }} c left join (
    select customer_id, count(*) as orders, sum(gross) as spent, min(ordered) as first_order, max(ordered) as last_order
    from {{ ref('fct_orders') }} group by customer_id) o on c.customer_id = o.customer_id;

-- name: order_sequence
select order_id, customer_id, row_number() over (partition by customer_id order by ordered, order_id) as nth
from {{ ref('fct_orders') }};

-- name: daily_sales
select ordered, region, segment, count(*) as orders, sum(gross) as gross
from {{ ref('fct_orders') }} o join {{ ref('dim_customers') }} c on o.customer_id = c.customer_id
group by ordered, region, segment;

-- name: brand_sales
select brand, mode, sum(quantity) as quantity, count(distinct supplier_id) as suppliers
from {{ ref('stg_lines') }} l join {{ ref('dim_parts') }} p on l.part_id = p.part_id group by brand, mode;

-- name: supplier_lateness
select supplier_id, count(*) as lines, sum(case when late then 1 else 0 end) as late_lines
from {{ ref('stg_lines') }} group by supplier_id;
