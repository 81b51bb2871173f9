"""The short form takes a fit's groups from its model, so they must be those of the stored fit."""

import duckdb
import pytest

from support.messages import assert_says
from support.old_formats import released
from support.project import DbtError, Project

pytestmark = pytest.mark.duckdb_only

# y is x in the even days, and 10x in the odd ones.
ROWS = "select i % 4 as day, i as x, i * (1 + 9 * (i % 2)) as y from range(12) as t(i)"
GROUPS = """{'parity': '(day + ' ~ var('shift', 0) ~ ') % 2', 'DAY': 'Day'}"""


def table(call):
    return f"{{{{ config(materialized='table') }}}} select * from {{{{ dbt_ols.{call} }}}}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("changed_groups"))
    project.models(
        sales=ROWS,
        fitted=table(f"fit(ref('sales'), y='y', x='x', group_by={GROUPS})"),
        sums=table(f"moments(ref('sales'), y='y', x='x', group_by={GROUPS})"),
        merged=table("fit_moments(ref('sums'), group_by='parity')"),
        by_day=table("fit_moments(ref('sums'), group_by='day')"),
        of_fit=table("residuals(ref('fitted'), ref('sales'))"),
        of_merged=table("residuals(ref('merged'), ref('sales'))"),
        of_days=table("residuals(ref('by_day'), ref('sales'))"),
        mapped=table("residuals(ref('fitted'), ref('sales'), group_by={'parity': 'x % 2'})"),
    )
    project.run("run")
    return project


def assert_exact(project, name):
    assert [row["residual"] for row in project.read(name)] == pytest.approx([0] * 12, abs=1e-9)


@pytest.mark.parametrize("selected", ["of_fit", "of_merged", "merged of_merged"])
def test_a_reader_refuses_a_fit_whose_group_has_since_changed(built, selected):
    assert_exact(built, selected.split()[-1])
    with pytest.raises(DbtError) as raised:
        built.run("run", "--select", selected, shift=1)
    assert_says(raised.value, "residuals", "group_by", "parity", "(day + 1) % 2", "rebuild")


def test_a_mapped_group_and_one_that_was_merged_away_may_change(built):
    built.run("run", "--select", "mapped by_day of_days", shift=1)
    assert_exact(built, "mapped")
    assert_exact(built, "of_days")


def test_the_groups_of_format_2_are_checked_too(project):
    with duckdb.connect(project.database) as client:
        client.execute(f"create table sample as from {released('rows')}")
        client.execute(f"create table fitted as from {released('line_fit', 2)}")
    project.models(
        fitted=table("fit('sample', y='y', x='x1', group_by={'g': var('g')})"),
        reader=table("predict(ref('fitted'), 'sample')"),
    )
    project.run("run", "--select", "reader", g="g")
    assert {row["fit_status"] for row in project.read("reader")} == {"ok"}
    with pytest.raises(DbtError) as raised:
        project.run("run", "--select", "reader", g="1 - g")
    assert_says(raised.value, "predict", "group_by", "1 - g")
