"""One interface to every engine: the macros give the SQL, and the engine runs it."""

import gc
import os
import uuid
import warnings
from functools import cached_property
from types import SimpleNamespace

import duckdb
import pyarrow as pa

import dbt_ols
from dbt_ols.macros import Macros
from support.project import PLUGIN, DbtError, Project


def _refuse(message):
    raise DbtError(message)


class Warehouse:
    """`rows("select * from {{ dbt_ols.fit('t', y='y', x='x') }}")` gives a list of dicts.

    Plain Jinja renders the macros, unless `through_dbt` is set. On DuckDB, a "table" takes its
    distributions from the UDFs, and a "view" from SQL.
    """

    through_dbt = False

    def __init__(self, project):
        self.project = project
        self.compiled = {}

    @cached_property
    def macros(self):
        return {
            materialized: Macros(
                self.name,
                target=self.project.output,
                model={"config": {"materialized": materialized}},
                run_query=self.run_query,
                exceptions=SimpleNamespace(raise_compiler_error=_refuse),
            )
            for materialized in ("table", "view")
        }

    @cached_property
    def manifest(self):
        return self.project.run("parse")

    def run_query(self, sql):
        """As much of dbt's answer as the macros read."""
        table = self.arrow(sql)
        rows = [tuple(row.values()) for row in table.to_pylist()]
        return SimpleNamespace(rows=rows, column_names=table.column_names)

    def compile(self, template, materialized="table"):
        key = template, materialized
        if key not in self.compiled:
            if self.through_dbt:
                self.compiled[key] = self.compile_with_dbt(template, materialized)
            else:
                self.compiled[key] = self.macros[materialized].render(template)
        return self.compiled[key]

    def compile_with_dbt(self, template, materialized="table"):
        model = f"{{{{ config(materialized='{materialized}') }}}}{template}"
        return self.compile_file(model) if self.project.dbt2_program else self.compile_inline(model)

    def compile_inline(self, model):
        command = ("compile", "--inline", model, "--no-populate-cache")
        try:
            return self.project.run(*command, manifest=self.manifest)[0].node.compiled_code
        finally:
            self.manifest.nodes.pop("sql_operation.consumer.inline_query", None)

    def compile_file(self, model):
        self.project.models(inline_query=model)
        self.project.run("compile")
        compiled = self.project.root / "target/compiled/consumer/models/inline_query.sql"
        return compiled.read_text(encoding="utf-8")

    def rows(self, template, materialized="table"):
        return self.arrow(self.sql(template, materialized)).to_pylist()

    def sql(self, template, materialized="table"):
        return self.compile(template, materialized) if "{{" in template else template

    def load(self, name, columns):
        """Store a table, from an Arrow table or a mapping of column name to values."""
        self.store_arrow(name, pa.table(columns))


class DuckDB(Warehouse):
    name = "duckdb"

    def __init__(self, root):
        super().__init__(Project(root, path=":memory:", plugins=PLUGIN))
        self.connection = duckdb.connect()
        dbt_ols.register(self.connection)

    def new_project(self, root):
        """An empty project on this engine, with a database of its own."""
        return Project(root)

    def read(self, project, sql):
        """Rows of a `new_project`, for a client that has none of dbt's settings or plugins."""
        with duckdb.connect(project.database, read_only=True) as client:
            return client.sql(sql).to_arrow_table().to_pylist()

    def write(self, project, name, table):
        """Store an Arrow table where a `new_project` finds it as a source."""
        with duckdb.connect(project.database) as client:
            client.register("_loading", table)
            client.execute(f"create or replace table {name} as from _loading")

    def arrow(self, sql):
        """`connection.sql` would bind the query twice, which costs more than a copy of the rows."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Arrow output on a DB-API result")
            return self.connection.execute(sql).to_arrow_table()

    def store(self, name, template):
        self.connection.execute(f"create or replace table {name} as {self.sql(template)}")

    def store_arrow(self, name, table):
        self.connection.register("_loading", table)
        self.store(name, "select * from _loading")
        self.connection.unregister("_loading")


def spark_output(root, master="local[2]"):
    """A dbt-spark target that runs in this process and listens on loopback only."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    return {
        "type": "spark",
        "method": "session",
        "host": "localhost",
        "schema": "default",
        "server_side_parameters": {
            "spark.master": master,
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(root / "warehouse"),
            "spark.sql.catalogImplementation": "in-memory",
        },
    }


def _fetch(session, sql):
    """`toArrow` leaves a cycle in Python that keeps the query's whole plan in the driver's heap."""
    table = session.sql(sql).toArrow()
    gc.collect()
    return table


class Spark(Warehouse):
    name = "spark"

    def __init__(self, root, master="local[2]"):
        from pyspark.sql import SparkSession

        output = spark_output(root, master)
        self.session = SparkSession.builder.config(
            map=output["server_side_parameters"]
        ).getOrCreate()
        self.session.sparkContext.setLogLevel("OFF")
        super().__init__(Project(root, **output))
        self.output = output

    def new_project(self, root):
        return Project(root, **self.output | {"schema": f"project_{uuid.uuid4().hex}"})

    def read(self, project, sql):
        client = self.session.newSession()
        client.catalog.setCurrentDatabase(project.schema)
        return _fetch(client, sql).to_pylist()

    def write(self, project, name, table):
        self.session.sql(f"create database if not exists {project.schema}")
        self.store_arrow(f"{project.schema}.{name}", table)

    def arrow(self, sql):
        return _fetch(self.session, sql)

    def store(self, name, template):
        self.store_frame(name, self.session.sql(self.sql(template)))

    def store_arrow(self, name, table):
        self.store_frame(name, self.session.createDataFrame(table))

    def store_frame(self, name, frame):
        frame.write.mode("overwrite").saveAsTable(name)
