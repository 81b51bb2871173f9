"""A sheet of a workbook, as lines of CSV."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dbt_ols.errors import Error, Option, cause
from dbt_ols.files.file import File

# A cell with a formula and no value. The library gives it as an empty cell.
UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>'
)


def sheet_names(file: File) -> list[str]:
    return _open(file).sheet_names


def sheet_lines(file: File) -> Iterator[str]:
    """Every row from the first, so that a message can give the number that Excel shows."""
    workbook = _open(file)
    name = _chosen_sheet(workbook, file)
    has_merges = file.location.suffix.lower() != ".ods"  # the library cannot tell them there
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:  # a label that spans several rows is each one's
            row[left : left + 1] = rows[top][left : left + 1]
    _refuse_uncalculated(file, workbook.sheet_names.index(name))

    text = io.StringIO()
    cells = ([_as_text(cell, file.decimal or ".") for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(cells)
    return io.StringIO(text.getvalue())


def _open(file: File) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_path(file.location)
    except CalamineError as error:
        problem = f"{file.path} is not a workbook that can be read ({cause(error)})"
        raise Error(f"{problem}. Save it again as .xlsx or .csv.") from None


def _chosen_sheet(workbook: CalamineWorkbook, file: File) -> str:
    for sheet in workbook.sheets_metadata:
        is_shown = sheet.visible == SheetVisibleEnum.Visible
        is_wanted = is_shown if file.sheet is None else sheet.name.lower() == file.sheet.lower()
        if is_wanted and sheet.typ == SheetTypeEnum.WorkSheet:
            return sheet.name
    problem = "no sheet has a table" if file.sheet is None else f"there is no sheet {file.sheet!r}"
    raise Error(f"{problem}. For ", Option("sheet"), f", choose one of {workbook.sheet_names}.")


def _refuse_uncalculated(file: File, place: int) -> None:
    """Only a program writes such a workbook, and programs number the sheets' files in order."""
    part = f"xl/worksheets/sheet{place + 1}.xml"
    if zipfile.is_zipfile(file.location):
        with zipfile.ZipFile(file.location) as archive:
            found = part in archive.namelist() and UNCALCULATED.search(archive.read(part))
        if found:
            raise Error(
                f"cell {found[1].decode()} has a formula whose value was never stored."
                " Open the workbook in a spreadsheet program, and save it again."
            )


def _as_text(cell: object, decimal: str) -> str:
    """A duration is a number of days, as it is in the workbook."""
    if isinstance(cell, datetime.timedelta):
        cell = cell / datetime.timedelta(days=1)
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, bool):
        return str(cell).lower()
    return " ".join(str(cell).removesuffix(" 00:00:00").splitlines())
