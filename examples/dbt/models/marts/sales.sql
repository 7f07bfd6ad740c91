{{ config(
    materialized='incremental', unique_key='sale_id', incremental_strategy='delete+insert',
    on_schema_change='sync_all_columns', indexes=[{'columns': ['sale_id'], 'unique': true}]
) }}

select sale_id, product, category, quantity, quantity * price as amount, sold_at
from {{ ref('stg_sales') }}
join {{ ref('stg_products') }} using (product_id)
{% if is_incremental() %}
where sold_at >= (select max(sold_at)::date from {{ this }})
{% endif %}
