# Everything is installed into .venv. `PYTHON` chooses the interpreter.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(BIN)/python

.PHONY: build demo docs test test-oldest bench bench-all released wheel format

.venv/ready:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1" maturin
	touch $@

.venv/group-%: pyproject.toml .venv/ready
	$(BIN)/pip install --quiet --group $*
	touch $@

build: .venv/ready
	$(BIN)/maturin develop --release --quiet $(EXTRAS)

demo: .venv/ready
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python examples/demo.py

docs: .venv/group-dev
	$(BIN)/mkdocs build --strict

test: EXTRAS := --extras all
test: .venv/group-dev build
	cargo fmt --check
	cargo clippy --workspace --all-targets -- --deny warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build --strict --quiet
	cargo test --package waykin-core
	$(BIN)/pytest --numprocesses 2

# The tests again, with the oldest version of each dependency that pyproject.toml allows.
# pandas 2 cannot use the zones of dateutil 4, and scikit-learn 1.6 warns of a graph that it unsorts.
test-oldest: build
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --upgrade --no-deps --no-strip-extras \
		--extra all pyproject.toml -o .venv/oldest.txt
	$(BIN)/uv pip install --quiet --python .venv/oldest -r .venv/oldest.txt --group test "python-dateutil<3"
	PYTHONPATH=$(CURDIR)/python .venv/oldest/bin/pytest --numprocesses 2 \
		-W ignore::DeprecationWarning -W "ignore:Precomputed sparse input was not sorted"

bench: EXTRAS := --extras all
bench: .venv/group-bench build
	$(BIN)/python -m benches $(JOBS)

bench-all: JOBS := --slow
bench-all: bench
	for part in grid steps reading forecast maps commands; do $(BIN)/python -m benches.$$part; done

# Version 0.2.0, which some benchmarks race against.
released: .venv/ready
	$(BIN)/pip install --quiet --no-deps --upgrade --target benches/build/released "git+file://$(CURDIR)@b02c30b"

# Builds the wheel from the sdist, and tries it in a clean environment outside the checkout.
wheel: .venv/ready
	rm -rf dist
	$(BIN)/maturin build --release --sdist --out dist
	$(BIN)/python .ci/try_install.py dist/*.whl

format: .venv/group-dev
	cargo fmt
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
