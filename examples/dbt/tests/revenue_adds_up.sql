select *
from (select sum(revenue) as by_day from {{ ref('daily_revenue') }}) as days,
     (select sum(revenue) as by_product from {{ ref('product_revenue') }}) as products
where by_day <> by_product
