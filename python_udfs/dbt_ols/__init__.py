"""Linear regression inside a dbt project."""

from dbt_ols.udfs import register

__all__ = ["register"]
