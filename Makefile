PYTHON ?= python3
BIN := .venv/bin
export DBT_SEND_ANONYMOUS_USAGE_STATS := false

# Wheels only: later releases of these download a binary as they install.
DBT_CORE_NEXT := dbt-core==1.12.0 dbt-core-experimental-parser==2.0.0a4
DBT_2 := dbt==2.0.0rc196
DUCKDB_OF_DBT_2 := 1.5.1

# Each platform runs one test of every feature: those marked every_platform. ARGS=--all runs all.
WORKERS ?= auto
PYTEST = $(BIN)/pytest -n $(WORKERS) --dist loadfile
CHOSEN = $(PYTEST) -m every_platform $(ARGS)
INSTALL_APART = rm -rf $@ && $(BIN)/pip install -q --no-warn-conflicts --target $@

# Sets $programs to POSTGRES_BIN, or to a throwaway install from conda-forge, which needs micromamba.
# Any user may read that install, since root must run the server as another.
POSTGRES ?= 18
WITH_POSTGRES = programs="$(POSTGRES_BIN)"; if [ -z "$$programs" ]; then \
  folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && chmod 755 "$$folder" && \
  programs=$$folder/postgres/bin && \
  micromamba create -q -y -p "$$folder/postgres" -c conda-forge postgresql=$(POSTGRES); fi &&

.PHONY: demo shop test test-quick lint test-oldest test-dbt-1.12 test-dbt-2 test-spark test-postgres \
  bench bench-spark bench-postgres clean

demo: .venv/.with-demo
	$(BIN)/dbt build --profiles-dir .
	$(BIN)/dbt-ols report target/biomass.duckdb --fit biomass_fit --data stg_biomass \
	  --out target/biomass.html
	@$(BIN)/python -c "import duckdb; duckdb.connect('target/biomass.duckdb', read_only=True).sql(''' \
	  select plant, term, round(columns('estimate|std_error|statistic'), 2), \
	    format('{:.2g}', p_value) as p_value, round(columns('conf_'), 2) \
	  from biomass_coefficients order by plant, term_index''').show(max_width=120)"

shop: .venv/.with-demo
	cd examples/shop && ../../$(BIN)/dbt deps && ../../$(BIN)/dbt build $(ARGS)

test: lint
	$(PYTEST) $(ARGS)

# One test of every feature, leaving out those that start dbt or the command.
test-quick: .venv/.with-test
	$(CHOSEN) tests/verbs tests/accuracy

lint: .venv/.with-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models

test-oldest: .venv/oldest
	PYTHONPATH=$(CURDIR)/$< $(CHOSEN) --through-dbt

test-dbt-1.12: .venv/dbt-1.12
	PYTHONPATH=$(CURDIR)/$< $(CHOSEN) --through-dbt

# Python opens the files that dbt 2 does, so it needs the same DuckDB.
test-dbt-2: .venv/dbt-2 .venv/.with-test
	PYTHONPATH=$(CURDIR)/$</python $(CHOSEN) --dbt2=$(CURDIR)/$</dbt

test-spark: .venv/.with-test .venv/.with-spark
	$(BIN)/pytest -m "every_platform and not slow_on_spark" $(ARGS) --engine spark

test-postgres: .venv/.with-test
	$(WITH_POSTGRES) $(CHOSEN) --engine postgres --postgres="$$programs"

bench: .venv/.with-bench
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

bench-spark: .venv/.with-bench .venv/.with-spark
	PYTHONPATH=tests $(BIN)/python -m benchmarks.spark $(ARGS)

bench-postgres: .venv/.with-test .venv/.with-bench
	$(WITH_POSTGRES) PYTHONPATH=tests $(BIN)/python -m benchmarks.postgres "$$programs" $(ARGS)

clean:
	rm -rf .venv target logs $(addprefix examples/shop/,target logs dbt_packages)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.with-demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/.with-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e '.[$*]'
	@touch $@

# The folders below hold other releases, and go ahead of the environment's own on PYTHONPATH.
.venv/oldest: .venv/.with-test
	$(INSTALL_APART) sqlparse==0.5.0 \
	  $$(sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([^,"]*\).*/\1==\2/p' pyproject.toml)

.venv/dbt-1.12: .venv/.with-test
	$(INSTALL_APART) --only-binary :all: $(DBT_CORE_NEXT)

# dbt 2 would download a DuckDB driver, so it is given conda-forge's. That needs micromamba.
.venv/dbt-2: Makefile | $(BIN)/pip
	$(INSTALL_APART) --only-binary :all: $(DBT_2)
	$(BIN)/pip install -q --target $@/python duckdb==$(DUCKDB_OF_DBT_2) && \
	  micromamba create -q -y -p $(CURDIR)/$@/duckdb -c conda-forge libduckdb=$(DUCKDB_OF_DBT_2) \
	  || { rm -rf $@; false; }
	printf '#!/bin/sh\nLD_LIBRARY_PATH="%s/duckdb/lib" exec "%s/bin/dbt" "$$@"\n' \
	  $(CURDIR)/$@ $(CURDIR)/$@ > $@/dbt
	chmod +x $@/dbt
