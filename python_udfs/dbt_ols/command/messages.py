"""Errors with the command's flags in place of the arguments of Python and the macros."""

import re
import shlex

from dbt_ols.core.wording import printable
from dbt_ols.errors import Error, Option

ARGUMENTS = (
    "x|y|categorical|reference|group_by|absorb|weights|frequency"
    "|std_errors|cluster|order_by|lags|df|ridge"
)


def in_shell_words(error: Exception) -> str:
    text = error.spelled(_flags) if isinstance(error, Error) else str(error)
    text = text.replace("`intercept` is False", "--no-intercept is given")
    text = text.replace("` is None.", "` is missing.")
    text = text.replace("`interactions`", "--interaction").replace("`curves`", "the curves")
    text = re.sub(r"`curves\['(.*?)'\]`", r"the curve of \1", text)
    text = re.sub(r"`reference\['(.*?)'\]`", r"the --reference of \1", text)
    # A macro's message has `cluster` or cluster='id'. One about the data has "`cluster` holds".
    text = re.sub(rf"`({ARGUMENTS})`(?! holds)", lambda found: _flag(found[1]), text)
    text = re.sub(rf"\b({ARGUMENTS})=(?=['\d])", lambda found: _flag(found[1]) + " ", text)
    return printable(text)


def _flags(options: list[Option]) -> str:
    words = []
    for option in options:
        if option.name == "interactions" and isinstance(option.value, list):
            option = Option("interaction", list(map(":".join, option.value)))
        flag = _flag(option.name)
        for value in option.value if isinstance(option.value, list) else [option.value]:
            # argparse would take a value such as -- for another flag.
            joint = "=" if str(value).startswith("-") else " "
            words.append(
                flag if value is None or value is True else flag + joint + shlex.quote(str(value))
            )
    return " ".join(words)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
