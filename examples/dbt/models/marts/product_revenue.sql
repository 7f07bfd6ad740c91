select product, category, sum(quantity) as units, sum(amount)::numeric(12, 2) as revenue
from {{ ref('sales') }}
group by product, category
