"""Print the tables of docs/accuracy.md: `python tests/accuracy_report.py`."""

import os
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from support import coverage, false_findings
from support.nist import score_nist
from support.panels import panels
from support.promise import NEARLY_DEPENDENT, judge_fit, std_error_inflation
from support.samples import EVERY_KIND_OF_MODEL, hard_groups, model_of
from support.warehouse import DuckDB

N_FITS = 20_000
N_PANELS = 200
N_SIMULATIONS = 2000
SEED = 100  # Not one that the tests use.
FIGURES = ("estimate", "std_error", "sigma")
PANEL_MODELS = {
    "One effect": model_of(2, weighted=True, absorb=["unit"]),
    "Two effects": model_of(2, weighted=True, absorb=["unit", "t"]),
    "Two effects, clusters": model_of(2, absorb=["unit", "t"], std_errors="cluster"),
    "Two-way clusters": model_of(2, std_errors="cluster", cluster=["unit", "t"]),
    "Newey-West": model_of(2, std_errors="hac", order_by="t", lags=2),
    "Frequency": model_of(2, weighted=True, frequency="copies"),
}


def print_table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")
    print()


def report_nist(warehouse, folder):
    print_table(
        ["Set", "Status", "Estimates", "Standard errors"],
        [
            [name, score.status, f"{score.estimates:.1f}", f"{score.std_errors:.1f}"]
            for name, score in score_nist(warehouse, folder).items()
        ],
    )


def kind_of(exact):
    model = exact.model
    method = (
        "Ridge" if model.ridge else "Classical" if model.std_errors == "classical" else "Robust"
    )
    is_close = any(std_error_inflation(exact, term) > NEARLY_DEPENDENT for term in exact.terms)
    return method, "nearly dependent" if is_close else "well apart"


def report_errors(labels, by_kind):
    """Print each kind's worst errors, and return the number of fits that broke the promise."""

    def cells(verdicts):
        measured = [verdict.errors for verdict in verdicts if "sigma" in verdict.errors]
        errors = [[fit[figure] for fit in measured if figure in fit] for figure in FIGURES]
        return [f"{len(measured):,}", *(f"{max(e):.1e}" if e else "" for e in errors)]

    print_table(
        [*labels, "Fits", "Estimates", "Standard errors", "Sigma"],
        [[*kind, *cells(verdicts)] for kind, verdicts in by_kind.items() if kind],
    )
    verdicts = [verdict for verdicts in by_kind.values() for verdict in verdicts]
    broken = [verdict for verdict in verdicts if verdict.faults]
    print("Statuses:", dict(Counter(verdict.status for verdict in verdicts)))
    print(f"{len(broken)} of {len(verdicts):,} fits broke the promise.\n")
    for verdict in broken[:10]:
        print(verdict.exact.model, verdict.faults[0])
    return len(broken)


def report_generated_fits(warehouse):
    by_kind = defaultdict(list)
    for seed, model in enumerate(EVERY_KIND_OF_MODEL.values(), SEED):
        groups = hard_groups(model, N_FITS // len(EVERY_KIND_OF_MODEL), seed)
        for verdict in judge_fit(warehouse, model, groups).values():
            by_kind[kind_of(verdict.exact) if "sigma" in verdict.errors else ()].append(verdict)
    return report_errors(["Fit", "Terms"], dict(sorted(by_kind.items())))


def report_panels(warehouse):
    by_kind = {}
    for seed, (name, model) in enumerate(PANEL_MODELS.items(), SEED):
        groups = panels(N_PANELS, seed, copies=bool(model.frequency))
        by_kind[name,] = list(judge_fit(warehouse, model, groups).values())
    return report_errors(["Fit"], by_kind)


def report_coverage(warehouse):
    print(f"How often a 95% interval covers the truth, in {coverage.REPLICATIONS:,} simulations:\n")
    shares = {("Lift", k): v for k, v in coverage.of_lift(warehouse).items()}
    for correlation in coverage.CORRELATIONS:
        trend = f"Trend over {coverage.DAYS} days, AR(1) errors of {correlation}"
        shares |= {(trend, k): v for k, v in coverage.of_trend(warehouse, correlation).items()}
    print_table(["Figure", "Errors", "Coverage"], [[*k, f"{v:.1%}"] for k, v in shares.items()])


def report_false_findings(warehouse):
    def cells(name):
        shares = false_findings.share_found(warehouse, name, N_SIMULATIONS)
        return [name, *("no test" if share is None else f"{share:.1%}" for share in shares)]

    print_table(["Design", "Conventional", "Effective"], map(cells, false_findings.DESIGNS))

    def alarms(weeks, **errors):
        return f"{false_findings.share_alarmed(warehouse, N_SIMULATIONS, weeks, **errors):.1%}"

    print_table(
        ["Recent weeks", "Classical", "Clustered by week"],
        [[str(weeks), alarms(weeks), alarms(weeks, cluster="week")] for weeks in (4, 8, 13, 26)],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        warehouse = DuckDB(Path(root))
        if reference := os.environ.get("DBT_OLS_REFERENCE_DIR"):
            report_nist(warehouse, Path(reference) / "nist")
        else:
            print("Set DBT_OLS_REFERENCE_DIR to score NIST's data sets too.\n")
        report_coverage(warehouse)
        report_false_findings(warehouse)
        sys.exit(report_panels(warehouse) + report_generated_fits(warehouse) > 0)
