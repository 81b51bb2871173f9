"""A throwaway dbt project that installs this package, driven through real dbt."""

import json
from pathlib import Path

import yaml
from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

REPO = Path(__file__).resolve().parents[2]
PLUGIN = [{"module": "dbt_ols.plugin"}]


class DbtError(Exception):
    """dbt refused a call or failed a node. The text is dbt's message."""


class Project:
    """`output` adds to the profile's target. The default is a DuckDB file without the plugin."""

    def __init__(self, root, **output):
        self.root = Path(root)
        self.database = self.root / "test.duckdb"
        if output.get("type", "duckdb") == "duckdb":
            output = {"type": "duckdb", "path": str(self.database), **output}
        profile = {"consumer": {"target": "test", "outputs": {"test": output}}}
        self.write("profiles.yml", yaml.safe_dump(profile))
        self.write("dbt_project.yml", "name: consumer\nprofile: consumer\n")
        package = self.root / "dbt_packages" / "dbt_ols"
        package.mkdir(parents=True)
        for name in ("dbt_project.yml", "macros", "models", "seeds", "python_udfs"):
            (package / name).symlink_to(REPO / name)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def models(self, **models):
        for name, sql in models.items():
            self.write(f"models/{name}.sql", sql)

    def arguments(self, *command, **variables):
        """The command line that runs `command` on this project, quietly and offline."""
        return [
            *command,
            *("--project-dir", str(self.root), "--profiles-dir", str(self.root)),
            *("--no-send-anonymous-usage-stats", "--log-level", "none"),
            *("--log-level-file", "none", "--vars", json.dumps(variables)),
        ]

    def invoke(self, *command, manifest=None, **variables):
        """Run dbt and return its result, whether or not the nodes passed."""
        n_flags = len(DEFAULT_BASE_BEHAVIOR_FLAGS)
        outcome = dbtRunner(manifest=manifest).invoke(self.arguments(*command, **variables))
        # Each adapter appends to this list and then walks it, so every run would be slower.
        del DEFAULT_BASE_BEHAVIOR_FLAGS[n_flags:]
        DuckDBConnectionManager.close_all_connections()
        if outcome.exception:
            raise DbtError(str(outcome.exception))
        return outcome

    def run(self, *command, **options):
        """Run dbt, and raise DbtError unless everything passed."""
        outcome = self.invoke(*command, **options)
        if not outcome.success:
            raise DbtError("\n".join(f"{r.node.name}: {r.message}" for r in outcome.result))
        return outcome.result
