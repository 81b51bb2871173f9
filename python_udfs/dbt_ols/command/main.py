"""The entry point: what is printed where, and how the process ends."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from dbt_ols.command.arguments import parser
from dbt_ols.command.errors import CommandError, DbtError, explain, explain_report
from dbt_ols.command.folders import clean_up_and_die


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, clean_up_and_die)
    # Importing dbt makes a million objects and little garbage. Collecting, and freeing them all at
    # the end, would take a third of a small fit's time.
    gc.disable()
    # Ending abruptly leaves dbt's locks to multiprocessing's tracker, which frees them and warns.
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    try:
        status = run(sys.argv[1:])
    except BrokenPipeError:
        status = 141  # what a shell reports for SIGPIPE
    os._exit(status)


def run(arguments: Sequence[str]) -> int:
    args = parser().parse_args(arguments)

    import duckdb

    from dbt_ols.command import fit, report
    from dbt_ols.command.quoting import printable

    command, shorten = (fit.run, explain) if args.command == "fit" else (report.run, explain_report)
    try:
        text = command(args)
    except (CommandError, DbtError, duckdb.Error, OSError) as error:
        message = str(error) if isinstance(error, CommandError) else shorten(error)
        print(f"dbt-ols: {printable(message)}", file=sys.stderr)
        return 1
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
    return 0
