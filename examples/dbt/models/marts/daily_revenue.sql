{{ config(materialized='incremental', unique_key='day', incremental_strategy='merge', on_schema_change='fail') }}

select sold_at::date as day, count(*) as sales, sum(amount) as revenue
from {{ ref('sales') }}
{% if is_incremental() %}
where sold_at >= (select max(day) from {{ this }})
{% endif %}
group by 1
