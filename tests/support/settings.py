"""Settings of the connection, changed for the length of a block."""

import contextlib
from types import SimpleNamespace

from support.figures import one


@contextlib.contextmanager
def time_zone(warehouse, zone):
    if warehouse.name == "duckdb":
        engine, current = warehouse.connection, "current_setting('TimeZone')"
    elif warehouse.name == "postgres":
        engine, current = SimpleNamespace(sql=warehouse.execute), "current_setting('TimeZone')"
    else:
        engine, current = warehouse.session, "current_timezone()"
    before = one(warehouse.rows(f"select {current} as name"))["name"]
    engine.sql(f"set time zone '{zone}'")
    try:
        yield
    finally:
        engine.sql(f"set time zone '{before}'")


@contextlib.contextmanager
def duckdb_setting(warehouse, name, value):
    warehouse.connection.execute(f"set {name} = '{value}'")
    try:
        yield
    finally:
        warehouse.connection.execute(f"reset {name}")
