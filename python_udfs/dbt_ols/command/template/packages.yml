packages:
  - local: vendor/dbt_ols
