"""Short messages, from the long ones of DuckDB and dbt."""

import re


class CommandError(Exception):
    """A fault that the user can mend. The text names the cause and the remedy."""


class DbtError(Exception):
    """dbt's own long message."""


def cause(message: object) -> str:
    """The line that says what went wrong, without headings, SQL or the stack of macros."""
    for line in str(message).splitlines():
        if line.strip() and not re.fullmatch(r"\s*\w+ Error( in .*)?", line):
            return re.sub(r"^\s*([\w ]+ Error: )?(dbt_ols\.\w+: )?", "", line)
    return type(message).__name__


def explain(message: object) -> str:
    """`cause`, with the options of `dbt-ols fit` as the remedies."""
    text = str(message)
    line = re.search(r"CSV Error on Line: (\d+)", text)
    where = f"line {line[1]}" if line else "the file"
    if "Invalid unicode" in text:
        return "the file is not UTF-8 text. Pass --encoding latin-1 or --encoding utf-16."
    if "does not support the encoding" in text:
        return "--encoding takes utf-8, utf-16 or latin-1."
    if found := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
        return (
            f"{where} has {found[2]} fields, and the header has {found[1]}."
            " Correct the line, or pass --delimiter."
        )
    if "Error when sniffing file" in text:
        return (
            "the file is not a table with as many fields on each line as in its header. Check its"
            " quotes, line endings and any notes below it, or pass --delimiter or --skip."
        )
    if line:
        return f"{where}: {cause(re.sub(r'.*(CSV Error on|Original) Line: .*', '', text))}"
    return re.sub(r"`(categorical|group_by|std_errors|cluster|ridge)`", _option, cause(message))


def explain_report(message: object) -> str:
    """`cause`, less any advice to list a category: `dbt-ols report` reads those from the fit."""
    remedy = ". Check that you passed the --data, --y and --x that the fit had."
    return re.sub(r"[.,] [^.,]*`categorical`.*", remedy, cause(message))


def _option(argument: re.Match[str]) -> str:
    return "--" + argument[1].replace("_", "-")
