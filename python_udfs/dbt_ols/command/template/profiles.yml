regression:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: regression.duckdb
      plugins:
        - module: dbt_ols.plugin
      config_options:
        autoinstall_known_extensions: false
      settings:
        TimeZone: UTC
