"""The `dbt-ols` command: a client of the Python API, which can also write a dbt project."""
