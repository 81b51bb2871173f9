"""Every verb as a view, which is dbt's default, built by dbt on each engine."""

from pytest import approx

from support.project import Project

ROWS = "select * from (values (1, 3), (2, 5), (3, 8), (4, 9)) as points (x, y)"
VIEWS = {
    "v_fit": "fit(ref('v_rows'), 'y', 'x')",
    "v_moments": "moments(ref('v_rows'), 'y', 'x', {'half': 'x > 2'})",
    "v_merged": "fit_moments(ref('v_moments'), 'x')",
    "v_coefficients": "coefficients(ref('v_merged'))",
    "v_predictions": "predict(ref('v_fit'), ref('v_rows'), 'x')",
    "v_residuals": "residuals(ref('v_fit'), ref('v_rows'), 'y', 'x')",
    "v_accuracy": "evaluate(ref('v_fit'), ref('v_rows'), 'y', 'x')",
}


def test_views_are_read_by_a_client_with_default_settings(warehouse, tmp_path):
    project = Project(tmp_path, **warehouse.output_for_views)
    views = {name: f"select * from {{{{ dbt_ols.{call} }}}}" for name, call in VIEWS.items()}
    project.models(v_rows=ROWS, **views)
    project.run("run")

    def value(query):
        return warehouse.new_client_value(project, query)

    # y = 1 + 2.1x, with residuals -0.1, -0.2, 0.7 and -0.4.
    assert value("select max(estimate) from v_coefficients") == approx(2.1)
    assert value("select max(predicted) from v_predictions") == approx(9.4)
    assert value("select max(residual) from v_residuals") == approx(0.7)
    assert value("select mean_abs_error from v_accuracy") == approx(0.35)
