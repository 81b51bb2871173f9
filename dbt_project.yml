name: dbt_ols
version: 0.2.0
require-dbt-version: ">=1.10.8"
profile: dbt_ols_demo

# The demo exists only under its own profile, so a project that installs the package gets no nodes.
model-paths: ["{{ 'models' if target.profile_name == 'dbt_ols_demo' else '_none' }}"]
seed-paths: ["{{ 'seeds' if target.profile_name == 'dbt_ols_demo' else '_none' }}"]
test-paths: ["{{ 'tests/dbt/demo' if target.profile_name == 'dbt_ols_demo' else '_none' }}"]
macro-paths: [macros]

flags:
  send_anonymous_usage_stats: false
