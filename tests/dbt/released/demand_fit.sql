{{ config(materialized='table') }}

select * from {{ dbt_ols.fit_moments(ref('daily_moments'), x='price', group_by='product') }}
