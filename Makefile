PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/.app .venv/.kernels
	$(BIN)/pdfe serve

test: .venv/.dev .venv/.kernels
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e '.[dev,dask]'
	touch $@ .venv/.app

# numba's cache notices a change in a kernel's own file, but not in a function that it calls from another.
.venv/.kernels: $(shell grep -rl --include='*.py' 'pdfe.core.jit' engine) engine/pdfe/core/jit.py | $(BIN)/pip
	find engine -name '*.nb[ic]' -delete
	touch $@
