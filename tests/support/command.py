"""The `dbt-ols` command, run in this process or as a user would."""

import datetime
import html
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from dbt_ols.command.main import run
from dbt_ols.report import drawing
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


@pytest.fixture(name="drawn")
def drawn_fixture(monkeypatch):
    """The report's figures, as matplotlib holds them: in the page's order. Laying out is slow."""
    seen = []
    monkeypatch.setattr(drawing, "SCREENS", drawing.SCREENS[:1])
    monkeypatch.setattr(drawing, "svg", lambda figure: seen.append(figure) or "")
    return seen


def page_text():
    text = re.sub(r"<[^>]*>", " ", Path("report.html").read_text(encoding="utf-8"))
    return " ".join(html.unescape(text).split())


def call(*arguments, **options):
    """Run a program, which must succeed, and return what it printed."""
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_workbook(path, **sheets):
    """The least that makes an .xlsx file.

    Text that starts with # is an error value, and with = a formula without a value. The cell ^ is
    merged with the one above. A sheet named Hidden is hidden, and one named Chart is a chart.
    """

    def cell(place, value):
        if isinstance(value, datetime.date):
            return f'<c r="{place}" s="1"><v>{(value - datetime.date(1899, 12, 30)).days}</v></c>'
        if isinstance(value, datetime.timedelta):
            return f'<c r="{place}" s="2"><v>{value / datetime.timedelta(1)}</v></c>'
        if value in (None, "^"):
            return ""
        if not isinstance(value, str):
            return f'<c r="{place}"><v>{value!r}</v></c>'
        if value.startswith("="):
            return f'<c r="{place}"><f>{value[1:]}</f><v/></c>'
        if value.startswith("#"):
            return f'<c r="{place}" t="e"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{html.escape(value)}</t></is></c>'

    def row(number, values):
        cells = (cell(f"{chr(65 + i)}{number}", value) for i, value in enumerate(values))
        return f'<row r="{number}">{"".join(cells)}</row>'

    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def link(name, kind, path):
        return f'<Relationship Id="{name}" Type="{kinds}/{kind}" Target="{path}"/>'

    parts, listed, links = {}, "", ""
    for place, (name, rows) in enumerate(sheets.items(), 1):
        kind = "chartsheet" if name == "Chart" else "worksheet"
        state = "hidden" if name == "Hidden" else "visible"
        body = "".join(row(number, values) for number, values in enumerate(rows, 1))
        merged = (n for n, values in enumerate(rows) if values[:1] == ["^"])
        merges = "".join(f'<mergeCell ref="A{n}:A{n + 1}"/>' for n in merged)
        content = f"<sheetData>{body}</sheetData><mergeCells>{merges}</mergeCells>"
        parts[f"xl/{kind}s/sheet{place}.xml"] = f"<{kind}>{content}</{kind}>"
        listed += f'<sheet name="{name}" state="{state}" r:id="{name}"/>'
        links += link(name, kind, f"{kind}s/sheet{place}.xml")
    formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 46))
    book = link("book", "officeDocument", "xl/workbook.xml")
    parts |= {
        "_rels/.rels": f"<Relationships>{book}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": f"<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
