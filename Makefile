PYTHON ?= python3
BIN := .venv/bin
OLDEST_DUCKDB := 1.5.6
export DBT_SEND_ANONYMOUS_USAGE_STATS := false

.PHONY: demo test lint test-oldest-duckdb test-spark bench bench-spark clean

demo: .venv/.with-demo
	$(BIN)/dbt build --profiles-dir .
	$(BIN)/dbt-ols report target/biomass.duckdb --fit biomass_fit --data stg_biomass \
	  --y biomass_kg --x rain_l --out target/biomass.html
	@$(BIN)/python -c "import duckdb; duckdb.connect('target/biomass.duckdb', read_only=True).sql(''' \
	  select plant, term, round(columns('estimate|std_error|statistic'), 2), \
	    format('{:.2g}', p_value) as p_value, round(columns('conf_'), 2) \
	  from biomass_coefficients order by plant, term_index''').show(max_width=120)"

test: lint
	$(BIN)/pytest -n auto

lint: .venv/.with-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models

test-oldest-duckdb: .venv/.with-test
	$(BIN)/pip install -q --upgrade --no-deps --target .venv/oldest duckdb==$(OLDEST_DUCKDB)
	PYTHONPATH=$(CURDIR)/.venv/oldest $(BIN)/pytest -n auto

test-spark: .venv/.with-test .venv/.with-spark
	$(BIN)/pytest --engine spark

bench: .venv/.with-bench
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

bench-spark: .venv/.with-bench .venv/.with-spark
	PYTHONPATH=tests $(BIN)/python -m benchmarks.spark

clean:
	rm -rf .venv target logs

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.with-demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/.with-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[$*]'
	@touch $@
