"""A throwaway dbt project that installs this package, driven through real dbt."""

import json
from pathlib import Path

import duckdb
import yaml
from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from support import dbt2

REPO = Path(__file__).resolve().parents[2]
PLUGIN = [{"module": "dbt_ols.plugin"}]


class DbtError(Exception):
    """dbt refused a call or failed a node. The text is dbt's message."""


def invoke_dbt_core(arguments, manifest):
    """Half of a small run goes on writing JSON artifacts, so a test must ask for them."""
    if "--write-json" not in arguments:
        arguments = [*arguments, "--no-write-json"]
    n_flags = len(DEFAULT_BASE_BEHAVIOR_FLAGS)
    outcome = dbtRunner(manifest=manifest).invoke(arguments)
    # Each adapter appends to this list and then walks it, so every run would be slower.
    del DEFAULT_BASE_BEHAVIOR_FLAGS[n_flags:]
    DuckDBConnectionManager.close_all_connections()
    return outcome


class Project:
    """`output` adds to the profile's target. The default is a DuckDB file without the plugin."""

    dbt2_program = None  # Set by `--dbt2`, to run that in place of dbt-core.

    def __init__(self, root, **output):
        self.root = Path(root)
        self.database = self.root / "test.duckdb"
        if output.get("type", "duckdb") == "duckdb":
            output = {"type": "duckdb", "path": str(self.database), **output}
        if self.dbt2_program:
            output.pop("plugins", None)  # It has no Python to load them in.
        self.schema = output.get("schema", "main")
        self.output = output
        self.name_targets("test")
        self.configure()
        package = self.add_package("dbt_ols")
        for name in ("dbt_project.yml", "macros", "models", "seeds", "python_udfs"):
            (package / name).symlink_to(REPO / name)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def models(self, **models):
        for name, sql in models.items():
            self.write(f"models/{name}.sql", sql)

    def read(self, table):
        """A table of the DuckDB file, for a client that has none of dbt's settings or plugins."""
        with duckdb.connect(self.database, read_only=True) as client:
            return client.sql(f"from {table} order by all").to_arrow_table().to_pylist()

    def add_package(self, name):
        """The folder of a new installed package."""
        package = self.root / "dbt_packages" / name
        package.mkdir(parents=True)
        if not self.dbt2_program:  # dbt-core 1.12 counts the entries. dbt 2 would install them.
            entries = [{"local": str(folder)} for folder in package.parent.iterdir()]
            self.write("packages.yml", yaml.safe_dump({"packages": entries}))
        return package

    def name_targets(self, default, *others):
        """Write profiles.yml. The other targets have a schema of their own."""
        outputs = {default: self.output} | {n: self.output | {"schema": n} for n in others}
        profile = {"consumer": {"target": default, "outputs": outputs}}
        self.write("profiles.yml", yaml.safe_dump(profile))

    def configure(self, **settings):
        """Write dbt_project.yml with these settings."""
        names = {"name": "consumer", "profile": "consumer"}
        self.write("dbt_project.yml", yaml.safe_dump(names | settings))

    def arguments(self, *command, **variables):
        """The command line that runs `command` on this project, quietly and offline."""
        log_level = "info" if self.dbt2_program else "none"
        return [
            *command,
            *(["--no-version-check"] if self.dbt2_program else []),  # It would look for updates.
            *("--project-dir", str(self.root), "--profiles-dir", str(self.root)),
            *("--log-level", log_level, "--log-level-file", log_level),
            *("--no-send-anonymous-usage-stats", "--vars", json.dumps(variables)),
        ]

    def invoke(self, *command, manifest=None, **variables):
        """Run dbt and return its result, whether or not the nodes passed."""
        arguments = self.arguments(*command, **variables)
        if self.dbt2_program:
            outcome = dbt2.invoke(self.dbt2_program, self.root, arguments)
        else:
            outcome = invoke_dbt_core(arguments, manifest)
        if outcome.exception:
            raise DbtError(str(outcome.exception))
        return outcome

    def run(self, *command, **options):
        """Run dbt, and raise DbtError unless everything passed."""
        outcome = self.invoke(*command, **options)
        if not outcome.success:
            raise DbtError("\n".join(f"{r.node.name}: {r.message}" for r in outcome.result))
        return outcome.result
