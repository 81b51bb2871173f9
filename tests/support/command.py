"""The `dbt-ols` command, run in this process or as a user would."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from dbt_ols.command.main import run
from support.project import REPO

BIN = Path(sys.executable).parent
BIOMASS = REPO / "seeds" / "biomass.csv"
FIT_BIOMASS = ["fit", BIOMASS, "--y", "plantAkg", "--x", "rainL"]


@dataclass
class Command:
    """Runs in this process, which saves dbt's import."""

    capture: pytest.CaptureFixture

    def output(self, *arguments):
        status = run(list(map(str, arguments)))
        printed = self.capture.readouterr()
        assert status == 0, printed.err
        return printed.out

    def table(self, *arguments):
        return pd.DataFrame(json.loads(self.output(*arguments, "--format", "json")))

    def error(self, *arguments):
        """The message, which must be one line on stderr and all that is printed."""
        status = run(list(map(str, arguments)))
        printed = self.capture.readouterr()
        assert (status, printed.out, printed.err.count("\n")) == (1, "", 1), printed
        return printed.err


@pytest.fixture(name="command")
def command_fixture(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capfd)


def call(*arguments, **options):
    """Run a program, which must succeed, and return what it printed."""
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
