name: shop
profile: shop

vars:
  last_day: "2025-12-28"  # The generated sales end here. Move it on to play another night.

models:
  shop:
    +materialized: table
    staging:
      +materialized: view

flags:
  send_anonymous_usage_stats: false
