PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: setup tables test test-slurm test-release lint benchmarks

setup: $(READY)

$(READY): pyproject.toml envs/requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --editable ".[workflow,dev]"
	touch $@

tables: setup
	$(BIN)/snakemake --cores 8

# One process a core, each with one BLAS thread. tests/conftest.py makes the groups.
test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

test-slurm: setup
	$(BIN)/pytest -m slurm

test-release: setup
	$(BIN)/pytest -m release

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

benchmarks: setup
	$(BIN)/python -m benchmarks
