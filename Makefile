PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench

demo: .venv/.installed ## Run a simulated station with its dashboard
	$(BIN)/pollenmon demo $(ARGS)

test: .venv/.installed-tools
	$(BIN)/pytest --numprocesses auto --dist loadfile $(ARGS)

lint: .venv/.installed-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# Without these links, mypy and import-linter would pass having read almost nothing.
	for folder in api drivers migrations monitor; do test -f src/pollenmon/$$folder/__init__.py || exit 1; done
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-tools ## Print the speed table; ARGS names a part of it
	$(BIN)/python -m benchmarks.speed $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/.installed-tools: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[test,lint]"
	touch $@ .venv/.installed
