PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint pins

# The tests start many processes, and each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

# make run ARGS="--port 9000"
run: .venv/.run
	$(BIN)/sqlarena serve $(ARGS)

# make test ARGS="tests/episodes -x". A later -m replaces this one, and -m '' runs every test.
test: .venv/.test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder \
		-m "not slow" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlarena makemigrations --check --dry-run

# After a change to the dependencies in pyproject.toml.
COMPILE = $(BIN)/uv pip compile pyproject.toml -q --universal --python-version 3.11 --no-header --no-annotate
pins: .venv/.dev
	$(COMPILE) --group dev -o requirements-dev.txt
	$(COMPILE) --group test -c requirements-dev.txt -o requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("SQLArena needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.txt --editable .
	touch $@

.venv/.test: .venv/.run
	$(BIN)/pip install --quiet --requirement requirements.txt
	touch $@

.venv/.dev: .venv/.run requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
