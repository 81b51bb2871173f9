"""Asserting that a call is refused in the package's words, when it compiles or when it runs."""

import pytest


def assert_says(error, verb, *words):
    """The words must follow the verb's name, in any order or case, and not in echoed SQL."""
    __tracebackhide__ = True
    _, found, message = str(error).partition(f"dbt_ols.{verb}:")
    assert found, f"not a message of dbt_ols.{verb}: {error}"
    message = message.partition("\nLINE ")[0].lower()
    missing = [word for word in words if word.lower() not in message]
    assert not missing, f"{missing} not in: {message}"


def assert_refused(warehouse, call, *words):
    __tracebackhide__ = True
    with pytest.raises(Exception, match=rf"dbt_ols\.{call.verb}:") as raised:
        warehouse.rows(call.select())
    assert_says(raised.value, call.verb, *words)


def rows_unless_refused(warehouse, call, *words):
    """For a call that may be either right or refused: its rows, or None after such a message."""
    __tracebackhide__ = True
    try:
        return warehouse.rows(call.select())
    except Exception as error:
        assert_says(error, call.verb, *words)
        return None
