"""The `dbt-ols` command, run in this process or as a user would."""

import datetime
import html
import json
import subprocess
import sys
import zipfile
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
    """Runs in this process, where a test can watch it."""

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


def write_workbook(path, **sheets):
    """The least that makes an .xlsx file. Text that starts with # is an error value."""

    def cell(place, value):
        if isinstance(value, datetime.date):
            return f'<c r="{place}" s="1"><v>{(value - datetime.date(1899, 12, 30)).days}</v></c>'
        if not isinstance(value, str):
            return "" if value is None else f'<c r="{place}"><v>{value!r}</v></c>'
        if value.startswith("#"):
            return f'<c r="{place}" t="e"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{html.escape(value)}</t></is></c>'

    def row(number, values):
        cells = (cell(f"{chr(65 + i)}{number}", value) for i, value in enumerate(values))
        return f'<row r="{number}">{"".join(cells)}</row>'

    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def links(kind, folder, names):
        link = f'<Relationship Id="{{0}}" Type="{kinds}/{kind}" Target="{folder}/{{0}}.xml"/>'
        return f"<Relationships>{''.join(map(link.format, names))}</Relationships>"

    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    parts = {
        "_rels/.rels": links("officeDocument", "xl", ["workbook"]),
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": links("worksheet", "worksheets", sheets),
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
        "</styleSheet>",
    }
    for name, rows in sheets.items():
        body = "".join(row(number, values) for number, values in enumerate(rows, 1))
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
