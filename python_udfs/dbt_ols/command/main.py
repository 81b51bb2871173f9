"""The entry point: what is printed where, and how the process ends."""

import os
import sys
from collections.abc import Sequence

from dbt_ols.command.arguments import parser
from dbt_ols.command.signals import unwinding


def main() -> None:
    try:
        with unwinding():
            status = run(sys.argv[1:])
    except BrokenPipeError:
        status = 141  # what a shell reports for SIGPIPE
    os._exit(status)  # freeing a large table first would only add to the wait


def run(arguments: Sequence[str]) -> int:
    args = parser().parse_args(arguments)

    # --help need not wait for DuckDB.
    from dbt_ols.command import fit, report
    from dbt_ols.command.messages import in_shell_words
    from dbt_ols.errors import Error, short_errors

    try:
        with short_errors():
            text = {"fit": fit.run, "report": report.run}[args.command](args)
    except (Error, OSError) as error:
        print(f"dbt-ols: {in_shell_words(error)}", file=sys.stderr, flush=True)
        return 1
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
    return 0
