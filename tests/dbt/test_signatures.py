"""The reference gives each verb's signature exactly as its macro has it."""

import re

import pytest

from dbt_ols.macros import output_columns
from support.calls import Call
from support.messages import assert_refused
from support.project import REPO


def signatures(text, opening=""):
    found = re.findall(rf"{opening}\b(\w+)\(([^()]*)\)", text)
    return {name: " ".join(arguments.split()) for name, arguments in found}


@pytest.mark.parametrize("verb", output_columns())
def test_the_reference_has_the_macros_signature(verb):
    block = (REPO / "docs/reference.md").read_text(encoding="utf-8").split("```")[1]
    macro = (REPO / f"macros/{verb}.sql").read_text(encoding="utf-8")
    assert signatures(block).get(verb) == signatures(macro, "macro ")[verb]


@pytest.mark.parametrize("verb", ["predict", "evaluate"])
def test_a_level_in_the_place_of_an_expression_gets_its_name(warehouse, verb):
    assert_refused(warehouse, Call(verb, "fit", "data", 0.9), "level=0.9")
