"""The files that a page of the docs shows, so that tests run the page's own examples."""

import re

from support.figures import printed
from support.project import REPO

FILE_BLOCK = re.compile(
    r"^```\w*\n(?:--|#) (?P<name>[\w./-]+\.\w+)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL
)
TABLE_AFTER_BLOCK = re.compile(r"\n\n((?:\|.*\|\n)+)")


def files_on(page):
    """Path → text of each fenced block that opens with `-- models/x.sql` or `# models/x.yml`.

    `page` is relative to the repository. The opening comment is not part of the text.
    """
    blocks = FILE_BLOCK.findall((REPO / page).read_text(encoding="utf-8"))
    files = dict(blocks)
    assert files, f"{page} shows no file"
    assert len(files) == len(blocks), f"{page} shows a file twice"
    return files


def write_files(project, page, *names):
    """Write the page's files into a `Project`: those in `names`, or else all of them."""
    files = files_on(page)
    for name in names or files:
        project.write(name, files[name])


def outputs_on(page):
    """Path → the table that directly follows that file's block, as rows of column → text."""
    text = (REPO / page).read_text(encoding="utf-8")
    outputs = {}
    for block in FILE_BLOCK.finditer(text):
        if table := TABLE_AFTER_BLOCK.match(text, block.end()):
            outputs[block["name"]] = table_of(table[1])
    return outputs


def table_of(markdown):
    lines = [line.split("|")[1:-1] for line in markdown.splitlines()]
    names, _, *rows = [[cell.strip() for cell in line] for line in lines]
    return [dict(zip(names, row, strict=True)) for row in rows]


def assert_shown(shown, rows):
    """The rows, in any order, are those of a table in the docs, to the digits that it prints."""
    __tracebackhide__ = True

    def agrees(text, value):
        if isinstance(value, float):
            return text != "" and value == printed(text)
        return text == ("" if value is None else str(value))

    assert len(rows) == len(shown)
    for cells in shown:
        is_found = any(all(agrees(cells[name], row[name]) for name in cells) for row in rows)
        assert is_found, f"the docs show {cells}, and the rows are {rows}"
