name: regression
profile: regression

models:
  regression:
    +materialized: table

flags:
  send_anonymous_usage_stats: false
