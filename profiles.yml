dbt_ols_demo:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: target/biomass.duckdb
      threads: 4
      plugins:
        - module: dbt_ols.plugin
