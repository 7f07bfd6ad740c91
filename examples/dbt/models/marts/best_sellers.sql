{{ config(materialized='materialized_view', indexes=[{'columns': ['category']}]) }}

select distinct on (category) category, product, revenue
from {{ ref('product_revenue') }}
order by category, revenue desc
