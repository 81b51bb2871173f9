"""The dbt-duckdb plugin. A profile loads it with `plugins: [{module: dbt_ols.plugin}]`."""

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from dbt_ols.udfs import register


class Plugin(BasePlugin):
    """Adds the distribution functions to the database that dbt opens."""

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        register(conn)
