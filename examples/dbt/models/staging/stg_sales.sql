select id as sale_id, product_id, quantity, sold_at
from {{ ref('raw_sales') }}
where quantity > 0
