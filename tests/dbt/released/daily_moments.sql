{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='day') }}

with changed_days as (
    select day, max(loaded_at) as loaded_at
    from {{ source('shop', 'sales') }}
    {% if is_incremental() %}
    where loaded_at > (select coalesce(max(loaded_at), '-infinity') from {{ this }})
    {% endif %}
    group by day
),

their_sales as (
    select * from {{ source('shop', 'sales') }}
    where day in (select day from changed_days)
)

select *
from {{ dbt_ols.moments('their_sales', y='units', x='price', group_by=['product', 'day']) }}
inner join changed_days using (day)
