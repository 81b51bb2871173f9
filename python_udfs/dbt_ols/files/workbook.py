"""A sheet of a workbook, as rows of text."""

from collections.abc import Iterator
from contextlib import suppress

import fastexcel

from dbt_ols.errors import Error, Option, cause
from dbt_ols.files.file import File


def sheet_names(file: File) -> list[str]:
    return _open(file).sheet_names


def sheet_rows(file: File) -> Iterator[list[str]]:
    """Every row from the first, so that a message can give the number that Excel shows."""
    workbook = _open(file)
    names = {name.lower(): name for name in workbook.sheet_names}
    if file.sheet is not None and file.sheet.lower() not in names:
        raise Error(
            f"there is no sheet {file.sheet!r}. For ",
            Option("sheet"),
            f", choose one of {workbook.sheet_names}.",
        )
    sheet = 0 if file.sheet is None else names[file.sheet.lower()]
    texts = workbook.load_sheet_eager(sheet, header_row=None, skip_rows=0, dtypes="string")
    # As text, the library rounds a number to nine decimals.
    numbers = workbook.load_sheet_eager(sheet, header_row=None, skip_rows=0, dtypes="float")
    columns = (
        map(_cell, text.to_pylist(), number.to_pylist())
        for text, number in zip(texts.columns, numbers.columns, strict=True)
    )
    return map(list, zip(*columns, strict=True))


def _open(file: File) -> fastexcel.ExcelReader:
    try:
        return fastexcel.read_excel(file.location)
    except fastexcel.FastExcelError as error:
        problem = f"{file.path} is not a workbook that can be read ({cause(error)})"
        raise Error(f"{problem}. Save it again as .xlsx or .csv.") from None


def _cell(text: str | None, number: float | None) -> str:
    with suppress(ValueError):
        if text and number is not None and float(text) != number:
            return repr(number)
    return " ".join((text or "").removesuffix(" 00:00:00").splitlines())
