shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: target/shop.duckdb
