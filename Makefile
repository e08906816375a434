PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# Kernels and nested commands must find this environment first.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: install demo test test-slow test-installs lint lab benchmarks peer constraints

install: $(INSTALLED)

$(INSTALLED): pyproject.toml autograder/pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt -e '.[dask]' -e './autograder[dev]'
	touch $@

demo: install
	$(BIN)/rlgrader build
	$(BIN)/rlgrader demo --out build/demo

test: install
	$(BIN)/pytest -n auto --dist worksteal

test-slow: install
	$(BIN)/pytest -n auto --dist worksteal -m slow

test-installs: install
	$(BIN)/pytest -n auto -m installs

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: install
	$(BIN)/rlcourse start work

benchmarks: install
	$(BIN)/python benchmarks/run.py $(PARTS)

# The peer needs PyTorch, which stays out of the course's own environment.
peer: install
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python build/peer
	$(BIN)/uv pip install --quiet --python build/peer/bin/python -c constraints.txt '.[peer]'

# If the test finds a pin with no wheel, add a bound under [tool.uv] in pyproject.toml.
constraints: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate --extra dev --extra dask \
		pyproject.toml autograder/pyproject.toml -o constraints.txt
	$(BIN)/pytest --quiet -m slow tests/course/test_wheels.py
