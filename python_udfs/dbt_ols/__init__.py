"""Linear regression inside a dbt project."""
