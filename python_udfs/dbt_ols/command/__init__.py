"""The `dbt-ols` command. It writes dbt projects and shows their tables; the macros do the maths."""
