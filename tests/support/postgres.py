"""A throwaway Postgres server on loopback, and the `Warehouse` that speaks to it."""

import contextlib
import io
import json
import os
import re
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg2
import pyarrow as pa
import pytest
from pyarrow import csv

from support.project import DbtError, Project
from support.warehouse import Warehouse

COLUMN_TYPES = {
    pa.bool_(): "boolean",
    pa.int16(): "smallint",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float32(): "real",
    pa.float64(): "double precision",
    pa.string(): "text",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp",
    pa.timestamp("us", "UTC"): "timestamptz",
}
TYPE_IDS = [16, 21, 23, 20, 700, 701, 25, 1082, 1114, 1184]
ARROW_TYPES = dict(zip(TYPE_IDS, COLUMN_TYPES, strict=True))
NUMERIC, JSONB = 1700, 3802


@contextlib.contextmanager
def server(programs):
    """The dbt target of a new server with default settings, for a role that is no superuser."""
    owner = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
    password = uuid.uuid4().hex
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        os.chmod(folder, 0o777)  # noqa: PTH101
        Path(folder, "password").write_text(password)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def run(program, *arguments):
            command = [Path(programs, program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "-Uadmin",
            "-Ascram-sha-256",
            "--pwfile=password",
            "-EUTF8",
            "--no-locale",
            "-N",
        )
        options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1"
        run("pg_ctl", "start", "-w", "-l", "log", "-o", options)
        try:
            login = {"host": "127.0.0.1", "port": port, "password": password}
            with contextlib.closing(
                _connect(login | {"user": "admin", "dbname": "postgres"})
            ) as db:
                db.cursor().execute("create role analyst login password %s", [password])
                db.cursor().execute("create database shop owner analyst")
            yield {"type": "postgres", **login, "user": "analyst", "dbname": "shop"}
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def _connect(output):
    login = {name: output[name] for name in ("host", "port", "user", "password", "dbname")}
    connection = psycopg2.connect(**login)
    connection.autocommit = True
    return connection


def in_postgres_words(sql):
    """A test's own SQL, with the two types that Postgres names otherwise."""
    return re.sub(r"\bas string\b", "as text", re.sub(r"\bas double\)", "as float8)", sql))


def _column_type(kind):
    if pa.types.is_list(kind):
        return _column_type(kind.value_type) + "[]"
    if pa.types.is_decimal(kind):
        return "numeric"
    if pa.types.is_timestamp(kind):
        return "timestamptz" if kind.tz else "timestamp"
    return COLUMN_TYPES.get(kind, "bigint" if pa.types.is_integer(kind) else "text")


def _array(column, values):
    """A numeric can have more digits than Arrow's decimals, so it comes as a float."""
    if column.type_code == JSONB:
        return pa.array([{"json": json.dumps(value)} for value in values])
    if column.type_code == NUMERIC:
        return pa.array([value if value is None else float(value) for value in values])
    return pa.array(values, ARROW_TYPES.get(column.type_code))


def _fetch(connection, sql):
    cursor = connection.cursor()
    cursor.execute(sql)
    columns = list(zip(*cursor.fetchall(), strict=True)) or [[] for _ in cursor.description]
    arrays = list(map(_array, cursor.description, columns))
    return pa.Table.from_arrays(arrays, [column.name for column in cursor.description])


class Postgres(Warehouse):
    name = "postgres"

    def __init__(self, root, output):
        self.output = output
        self.connection = _connect(output)
        self.execute("set jit = off")  # As a model's hook does. `read` has the defaults.
        super().__init__(Project(root, **output, schema="public"))

    def new_project(self, root):
        return Project(root, **self.output, schema=f"project_{uuid.uuid4().hex}")

    def sql(self, template, materialized="table"):
        self.compiled.clear()  # A verb's SQL depends on the columns that its fit has now.
        try:
            return super().sql(in_postgres_words(template), materialized)
        except DbtError as error:
            if "absorb one" in str(error):
                pytest.skip("two absorbed effects are refused on Postgres")
            raise

    def read(self, project, sql):
        with contextlib.closing(_connect(self.output)) as client:
            client.cursor().execute(f"set search_path = {project.schema}")
            return _fetch(client, in_postgres_words(sql)).to_pylist()

    def write(self, project, name, table):
        self.execute(f"create schema if not exists {project.schema}")
        self.store_arrow(f"{project.schema}.{name}", table)

    def execute(self, sql):
        self.connection.cursor().execute(sql)

    def arrow(self, sql):
        return _fetch(self.connection, sql)

    def store(self, name, template):
        self.execute(f"create table _storing as {self.sql(template)}")
        self.execute(f"drop table if exists {name} cascade; alter table _storing rename to {name}")

    def store_arrow(self, name, table):
        # A plain name is stored in lower case, as by a `create table` without quotes.
        names = [n.lower() if n.isascii() and n.isidentifier() else n for n in table.column_names]
        quoted = [name.replace('"', '""') for name in names]
        types = map(_column_type, table.schema.types)
        columns = ", ".join(f'"{name}" {kind}' for name, kind in zip(quoted, types, strict=True))
        self.execute(f"drop table if exists {name} cascade; create table {name} ({columns})")
        for place, column in enumerate(table.columns):
            if pa.types.is_list(column.type):
                texts = [
                    v if v is None else f"{{{json.dumps(v)[1:-1]}}}" for v in column.to_pylist()
                ]
                table = table.set_column(place, names[place], pa.array(texts, pa.string()))
        text = io.BytesIO()
        csv.write_csv(table, text, csv.WriteOptions(include_header=False))
        text.seek(0)
        self.connection.cursor().copy_expert(f"copy {name} from stdin (format csv)", text)
