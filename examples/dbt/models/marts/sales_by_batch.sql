{{ config(
    materialized='incremental', incremental_strategy='microbatch', unique_key='sale_id',
    event_time='sold_at', batch_size='year', begin='2025-01-01', lookback=5
) }}

select sale_id, quantity, sold_at from {{ ref('stg_sales') }}
