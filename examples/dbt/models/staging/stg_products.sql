{{ config(materialized='ephemeral') }}

select id as product_id, initcap(name) as product, category, price
from {{ ref('raw_products') }}
